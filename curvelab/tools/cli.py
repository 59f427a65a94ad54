"""The `curvelab` command."""

import argparse
import io
import os
import sys
from collections.abc import Collection
from difflib import get_close_matches
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from curvelab.course import lessons
from curvelab.library.errors import InputError

USAGE = """\
usage:
  curvelab [FOLDER] [flags]    copy the lessons to FOLDER (curvelab-lessons), and open JupyterLab
  curvelab update [FOLDER]     put each lesson's newer edition beside the one in FOLDER
  curvelab demo [FILE] [flags] show the explorers alone, for a projector: the course's,
                               or those that your own notebook or .py file makes
  curvelab site [FOLDER] [--from FOLDER]
                               write the course, or your own folder of notebooks, as a web site
                               that needs no server (curvelab-site)
  curvelab solved [FOLDER]     write the lessons with every exercise solved (curvelab-solved)
  curvelab worksheet [FOLDER] [--students N] [--problems N] [--seed N]
                               write practice sheets and their key (curvelab-worksheet)

Flags such as --no-browser and --port 8890 go on to JupyterLab or Voilà.
No command overwrites a file of yours."""
TYPO_SIMILARITY = 0.75  # difflib's score for a four-letter word with one letter wrong


def main(argv: list[str] | None = None) -> None:
    args = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):  # a folder's name may not suit the console
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if "-h" in args or "--help" in args or args == ["help"]:
            print(USAGE)
        elif args == ["--version"]:
            print(f"curvelab {version('curvelab')}")
        elif args and args[0] in COMMANDS:
            COMMANDS[args[0]](args[1:])
        else:
            _open_lab(args)
    except (InputError, OSError) as error:
        sys.exit(f"curvelab: {error}")


def split_flags(args: list[str], switches: Collection[str]) -> tuple[list[str], list[str]]:
    """Separate the positional arguments from the flags. `switches` are flags that take no value.

    ["mine", "--port", "8890"] gives ["mine"] and ["--port", "8890"].
    """
    positionals = []
    flags = []
    expects_value = False
    for arg in args:
        if arg.startswith("-") or expects_value:
            flags.append(arg)
        else:
            positionals.append(arg)
        expects_value = arg.startswith("-") and "=" not in arg and arg.lstrip("-") not in switches
    return positionals, flags


def _path(typed: str) -> Path:
    return Path(typed).expanduser().resolve()


def _one_path(positionals: list[str], kind: str) -> Path | None:
    """The only positional argument, if there is one. `kind` is "file" or "folder"."""
    if len(positionals) > 1:
        raise InputError(
            f"Give one {kind}, not {len(positionals)}. Put a name with spaces in quotes."
        )
    return _path(positionals[0]) if positionals else None


def _lessons_folder(positionals: list[str]) -> Path:
    """The folder that was named, or the default. A mistyped command is not taken for a new one."""
    for name in positionals:
        similar = get_close_matches(name.lower(), COMMANDS, n=1, cutoff=TYPO_SIMILARITY)
        if similar and Path(name).name == name and not Path(name).is_dir():
            raise InputError(
                f"Did you mean `curvelab {similar[0]}`? A command comes first. "
                f"For a folder called {name}, write ./{name}"
            )
    return _one_path(positionals, "folder") or _path("curvelab-lessons")


def _check_flags(flags: list[str], app: Any, program: str) -> None:
    """Refuse a flag that the Jupyter application lacks, since it would only warn of it."""
    for flag in flags:
        name = flag.partition("=")[0]
        # A name with a dot is a setting, as in --ServerApp.ip.
        if name.startswith("--") and "." not in name and name[2:] not in app.flags | app.aliases:
            raise InputError(f"{program} has no flag {name}.\n\n{USAGE}")


def _open_lab(args: list[str]) -> None:
    """Copy the lessons that the folder lacks, and run JupyterLab there."""
    from jupyterlab.labapp import LabApp

    from curvelab.server import hide_news

    positionals, flags = split_flags(args, LabApp.flags)
    folder = _lessons_folder(positionals)
    _check_flags(flags, LabApp, "JupyterLab")
    _copy_lessons(folder)
    os.chdir(folder)

    # Jupyter refuses a setting that is given twice, so a default yields to the user's flag.
    defaults = {
        "--ServerApp.root_dir": folder,
        "--LabApp.default_url": f"/lab/tree/{lessons.paths()[0].name}",
    }
    for name, value in defaults.items():
        if not any(flag.startswith(name) for flag in flags):
            flags.insert(0, f"{name}={value}")
    server = LabApp.initialize_server(["--allow-root", *flags])
    hide_news(server)

    names = "".join(f"  {lesson.name}\n" for lesson in lessons.newer_than(folder))
    if names:
        notice = (
            f"\nThese lessons have a newer edition:\n{names}"
            "To put each beside your own copy, which stays as it is, run:\n"
            f'  curvelab update "{folder}"\n'
        )
        # Print it once the server runs, or the server's log would push it off the screen.
        server.io_loop.add_callback(print, notice, flush=True)
    server.start()


def _update(args: list[str]) -> None:
    positionals, flags = split_flags(args, ())
    if flags:
        raise InputError(f"`curvelab update` takes only a folder, not {flags[0]}.")
    folder = _lessons_folder(positionals)
    if not any((folder / lesson.name).exists() for lesson in lessons.paths()):
        raise InputError(f"There are no lessons in {folder}. Name the folder that has yours.")
    written = lessons.update(folder)
    for path in written:
        print(f"Wrote {path}")
    print("Your own copies are as they were." if written else "Every lesson is up to date.")


def _demo(args: list[str]) -> None:
    from .demo.app import DemoApp

    # Voilà runs as root without this flag of JupyterLab's, and does not know it.
    positionals, flags = split_flags([arg for arg in args if arg != "--allow-root"], DemoApp.flags)
    user_file = _one_path(positionals, "file")
    _check_flags(flags, DemoApp, "Voilà")
    DemoApp.serve(flags, user_file)


def _folder_parser(command: str) -> argparse.ArgumentParser:
    """A parser for a command that writes to a folder, by default curvelab-COMMAND."""
    parser = argparse.ArgumentParser(f"curvelab {command}")
    parser.add_argument("folder", nargs="?", type=_path, default=f"curvelab-{command}")
    return parser


def _site(args: list[str]) -> None:
    parser = _folder_parser("site")
    parser.add_argument("--from", dest="source", type=_path, default=lessons.paths()[0].parent)
    folder, source = vars(parser.parse_args(args)).values()
    if not all(map(find_spec, ["jupyterlite_pyodide_kernel", "latex2mathml", "pip"])):
        raise InputError(
            "The site's tools are not installed. In curvelab's repository, run: "
            'python -m pip install ".[site]"'
        )
    from .site.build import build

    for step in build(folder, source):
        print(step, flush=True)
    print(f"The site is in {folder}. To try it at http://localhost:8000, run:")
    print(f'  python -m http.server --bind localhost --directory "{folder}"')


def _solved(args: list[str]) -> None:
    _copy_lessons(_folder_parser("solved").parse_args(args).folder, solved=True)


def _worksheet(args: list[str]) -> None:
    from curvelab.course.worksheet import write_worksheet

    parser = _folder_parser("worksheet")
    for name, default in {"students": 30, "problems": 3, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    for path in write_worksheet(**vars(parser.parse_args(args))):
        print(f"Wrote {path}")


def _copy_lessons(folder: Path, solved: bool = False) -> None:
    """Copy the lessons that the folder lacks, and say how many."""
    copied = len(lessons.copy_to(folder, solved))
    kept = len(lessons.with_glossary()) - copied
    ending = f"; left {kept} there as they were." if kept else "."
    print(f"Copied {copied} notebooks to {folder}{ending}", flush=True)


COMMANDS = {
    "demo": _demo,
    "site": _site,
    "solved": _solved,
    "update": _update,
    "worksheet": _worksheet,
}
