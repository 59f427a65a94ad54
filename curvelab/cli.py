"""The `curvelab` command."""

import argparse
import os
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from curvelab.course import lessons
from curvelab.errors import InputError

USAGE = """\
usage:
  curvelab [FOLDER] [flags]    copy the lessons to FOLDER (curvelab-lessons), and open JupyterLab
  curvelab demo [flags]        show the explorers alone, for a projector
  curvelab solved [FOLDER]     write the lessons with every exercise solved (curvelab-solved)
  curvelab worksheet [FOLDER] [--students N] [--problems N] [--seed N]
                               write practice sheets and their key (curvelab-worksheet)

Flags such as --no-browser and --port 8890 go on to JupyterLab or Voilà.
No command overwrites a file."""


def main(argv: Sequence[str] | None = None) -> None:
    args = list(sys.argv[1:] if argv is None else argv)
    if "-h" in args or "--help" in args:
        print(USAGE)
        return
    commands = {"demo": _demo, "solved": _solved, "worksheet": _worksheet}
    try:
        commands[args[0]](args[1:]) if args and args[0] in commands else _lab(args)
    except (InputError, OSError) as error:
        sys.exit(f"curvelab: {error}")


def split_folder(args: list[str], switches: Collection[str]) -> tuple[Path, list[str]]:
    """Tell the folder from the flags' values. `switches` are the flags that take no value."""
    folders, flags, wants_value = [], [], False
    for arg in args:
        if arg.startswith("-") or wants_value:
            flags.append(arg)
        else:
            folders.append(arg)
        wants_value = arg.startswith("-") and "=" not in arg and arg.lstrip("-") not in switches
    if len(folders) > 1:
        raise InputError(f"Give one folder, not {len(folders)}. Put a name with spaces in quotes.")
    return Path(folders[0] if folders else "curvelab-lessons").expanduser().resolve(), flags


def _lab(args: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    folder, flags = split_folder(args, LabApp.flags)
    _tell(lessons.copy_to(folder), folder)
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
    LabApp.launch_instance([*defaults, *flags])


def _demo(args: list[str]) -> None:
    from voila.app import Voila

    page = Path(__file__).parent / "demo" / "demo.ipynb"
    ours = [
        "--template=curvelab",
        "--Voila.kernel_websocket_connection_class=curvelab.server.PromptConnection",
    ]
    Voila.launch_instance([str(page), *ours, *(arg for arg in args if arg != "--allow-root")])


def _parser(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"curvelab {command}")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(f"curvelab-{command}"))
    return parser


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
