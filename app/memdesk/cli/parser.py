"""Builds the parser of the one command that was asked for."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, HelpFormatter, Namespace, RawDescriptionHelpFormatter
from functools import partial
from pathlib import Path

from memdesk.cli import commands
from memdesk.cli.arguments import COMMON, FORMAT, Argument, Handler
from memdesk.errors import MemdeskError
from memdesk.version import __version__

_ABOUT = """\
Review what AI coding agents remember.

  memdesk            open the window
  memdesk DIR        open it on one project or store
  memdesk demo       try it on invented stores"""
_EXITS = """\
exit codes:
  0 done   1 findings   2 unassessed, or a wrong call   3 refused, with nothing changed"""


class _Formatter(RawDescriptionHelpFormatter):
    """Wraps a description, and keeps the lines of the example and the exit codes."""

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        if "\n" in text:
            return super()._fill_text(text, width, indent)
        return HelpFormatter._fill_text(self, text, width, indent)


def parse(arguments: list[str]) -> Namespace:
    first = arguments[0] if arguments else ""
    if first in commands.NAMES:
        return parser_for(first).parse_intermixed_args(arguments[1:])

    from memdesk.cli.commands import window

    if first == "render-preview":  # The window runs this as a process that it can stop.
        return Namespace(run=window.render_preview)
    if first and not first.startswith("-") and not Path(first).exists():
        from difflib import get_close_matches

        if near := get_close_matches(first, commands.NAMES, 1, cutoff=0.7):
            raise MemdeskError(f"{first!r} is not a command.", f"Did you mean `memdesk {near[0]}`?")
    # The list imports every command, which opening the window should not wait for.
    wants_help = any(each.startswith(("-h", "--h")) for each in arguments)
    parser = ArgumentParser(
        prog="memdesk",
        usage="memdesk [DIR] | memdesk COMMAND [-h] ...",
        description=_ABOUT,
        epilog="\n\n".join([*map(_listing, commands.JOBS), _EXITS]) if wants_help else None,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("folder", type=Path, nargs="?", help=SUPPRESS)
    parser.add_argument("--version", action="version", version=f"memdesk {__version__}")
    # Each command's own help explains these, and here they would come before the commands.
    unlisted = tuple((names, settings | {"help": SUPPRESS}) for names, settings in COMMON)
    return _with(parser, unlisted, window.window).parse_args(arguments)


def _listing(job: str) -> str:
    lines = (f"  {name:<10} {commands.command(name).summary}" for name in commands.names_of(job))
    return "\n".join([f"{job}:", *lines])


def parser_for(name: str) -> ArgumentParser:
    command = commands.command(name)
    parser = ArgumentParser(
        prog=f"memdesk {name}",
        description=command.description,
        epilog=f"example:\n  memdesk {name} {command.example}\n\n{_EXITS}",
        # Left to find the width itself, argparse imports shutil and three compressors.
        formatter_class=partial(_Formatter, width=80),
    )
    shared = () if name == "hook" else COMMON if name in ("check", "diff") else (FORMAT, *COMMON)
    return _with(parser, (*command.arguments, *shared), command.run)


def _with(parser: ArgumentParser, arguments: tuple[Argument, ...], run: Handler) -> ArgumentParser:
    for names, settings in arguments:
        parser.add_argument(*names, **settings)
    parser.set_defaults(run=run)
    return parser
