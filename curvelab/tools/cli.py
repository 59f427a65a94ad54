"""The `curvelab` command."""

import argparse
import os
import sys
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from curvelab.course import lessons
from curvelab.library.errors import InputError

USAGE = """\
usage:
  curvelab [FOLDER] [flags]    copy the lessons to FOLDER (curvelab-lessons), and open JupyterLab
  curvelab update [FOLDER]     put each lesson's newer edition beside the one in FOLDER
  curvelab demo [FILE] [flags] show the explorers alone, for a projector: the course's,
                               or those that your own notebook or .py file makes
  curvelab site [FOLDER]       write the course as a web site that needs no server (curvelab-site)
  curvelab solved [FOLDER]     write the lessons with every exercise solved (curvelab-solved)
  curvelab worksheet [FOLDER] [--students N] [--problems N] [--seed N]
                               write practice sheets and their key (curvelab-worksheet)

Flags such as --no-browser and --port 8890 go on to JupyterLab or Voilà.
No command overwrites a file of yours."""
NEARLY = 0.75  # difflib's likeness of a four-letter word with one letter wrong


def main(argv: Sequence[str] | None = None) -> None:
    args = list(sys.argv[1:] if argv is None else argv)
    try:
        if "-h" in args or "--help" in args or args == ["help"]:
            print(USAGE)
        elif args == ["--version"]:
            print(f"curvelab {version('curvelab')}")
        elif args and args[0] in COMMANDS:
            COMMANDS[args[0]](args[1:])
        else:
            _lab(args)
    except (InputError, OSError) as error:
        sys.exit(f"curvelab: {error}")


def split_flags(args: list[str], switches: Collection[str]) -> tuple[list[str], list[str]]:
    """Tell plain words from flags and their values. `switches` are the flags that take no value."""
    words, flags, wants_value = [], [], False
    for arg in args:
        if arg.startswith("-") or wants_value:
            flags.append(arg)
        else:
            words.append(arg)
        wants_value = arg.startswith("-") and "=" not in arg and arg.lstrip("-") not in switches
    return words, flags


def _folder(words: list[str]) -> Path:
    """A word that is nearly a command is more likely a slip than a new folder's name."""
    for word in words:
        near = get_close_matches(word.lower(), COMMANDS, n=1, cutoff=NEARLY)
        if near and Path(word).name == word and not Path(word).is_dir():
            raise InputError(
                f"Did you mean `curvelab {near[0]}`? A command comes first. "
                f"For a folder called {word}, write ./{word}"
            )
    if len(words) > 1:
        raise InputError(f"Give one folder, not {len(words)}. Put a name with spaces in quotes.")
    return Path(words[0] if words else "curvelab-lessons").expanduser().resolve()


def _check_flags(flags: list[str], known: Collection[object], program: str) -> None:
    """Jupyter only warns of an unknown flag. One with a dot is a setting, as in --ServerApp.ip."""
    for flag in flags:
        name = flag.partition("=")[0]
        if name.startswith("--") and "." not in name and name[2:] not in known:
            raise InputError(f"{program} has no flag {name}.\n\n{USAGE}")


def _lab(args: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    from curvelab.server import hide_news

    words, flags = split_flags(args, LabApp.flags)
    folder = _folder(words)
    _check_flags(flags, [*LabApp.flags, *LabApp.aliases], "JupyterLab")
    _tell(lessons.copy_to(folder), folder)
    news = _news(folder)
    os.chdir(folder)
    ours = {
        "ServerApp.root_dir": folder,
        "LabApp.default_url": f"/lab/tree/{lessons.paths()[0].name}",
    }
    defaults = [
        f"--{k}={v}" for k, v in ours.items() if not any(f.startswith(f"--{k}") for f in flags)
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in flags:
        defaults.append("--allow-root")
    server = LabApp.initialize_server([*defaults, *flags])
    hide_news(server)
    if news:  # once the server runs, or its own messages would push this off the screen
        server.io_loop.add_callback(print, news, flush=True)
    server.start()


def _news(folder: Path) -> str:
    names = "".join(f"  {lesson.name}\n" for lesson in lessons.newer_than(folder))
    command = f'curvelab update "{folder}"'
    advice = f"To put each beside your own copy, which stays as it is, run:\n  {command}\n"
    return f"\nThese lessons have a newer edition:\n{names}{advice}" if names else ""


def _update(args: list[str]) -> None:
    words, flags = split_flags(args, ())
    if flags:
        raise InputError(f"`curvelab update` takes only a folder, not {flags[0]}.")
    folder = _folder(words)
    if not any((folder / lesson.name).exists() for lesson in lessons.paths()):
        raise InputError(f"There are no lessons in {folder}. Name the folder that has yours.")
    written = lessons.update(folder)
    for path in written:
        print(f"Wrote {path}")
    print("Your own copies are as they were." if written else "Every lesson is up to date.")


def _demo(args: list[str]) -> None:
    from curvelab.tools.demo.app import DemoApp
    from curvelab.tools.demo.own import code_of

    words, flags = split_flags([arg for arg in args if arg != "--allow-root"], DemoApp.flags)
    if len(words) > 1:
        raise InputError(f"Give one file, not {len(words)}. Put a name with spaces in quotes.")
    _check_flags(flags, [*DemoApp.flags, *DemoApp.aliases], "Voilà")
    own = Path(words[0]).expanduser().resolve() if words else None
    if own:
        code_of(own)  # a file that cannot be read is refused before a server starts
    DemoApp.serve(flags, own)


def _parser(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"curvelab {command}")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(f"curvelab-{command}"))
    return parser


def _site(args: list[str]) -> None:
    folder = _parser("site").parse_args(args).folder.expanduser().resolve()
    if not all(map(find_spec, ["jupyterlite_pyodide_kernel", "pip"])):
        raise InputError(
            "The site's tools are not installed. In curvelab's repository, run: "
            'python -m pip install ".[site]"'
        )
    from curvelab.tools.site.build import build

    for step in build(folder):
        print(step, flush=True)
    print(f"The site is in {folder}. To try it at http://localhost:8000, run:")
    print(f'  python -m http.server --bind localhost --directory "{folder}"')


def _solved(args: list[str]) -> None:
    folder = _parser("solved").parse_args(args).folder
    _tell(lessons.copy_to(folder, solved=True), folder)


def _worksheet(args: list[str]) -> None:
    from curvelab.course.worksheet import write_worksheet

    parser = _parser("worksheet")
    for name, default in {"students": 30, "problems": 3, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    for path in write_worksheet(**vars(parser.parse_args(args))):
        print(f"Wrote {path}")


def _tell(copied: list[Path], folder: Path) -> None:
    kept = len(lessons.paths()) - len(copied)
    print(
        f"Copied {len(copied)} lessons to {folder}"
        + (f"; left {kept} there as they were." if kept else "."),
        flush=True,
    )


COMMANDS = {
    "demo": _demo,
    "site": _site,
    "solved": _solved,
    "update": _update,
    "worksheet": _worksheet,
}
