"""The entry point: picks the command, and turns errors into words and exit codes."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
import threading

from memdesk.errors import MemdeskError


def run() -> None:
    if sys.stdout is None:  # A Windows program with no console.
        sys.stdout = sys.stderr = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # A scan builds many objects and no cycles. With `freeze` below, this saves a fifth of a check.
    gc.set_threshold(500_000)
    code: int | None = None
    atexit.register(lambda: _skip_shutdown_if_busy(code))  # First, so that it runs after Qt's.
    try:
        code = main(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 2
    except KeyboardInterrupt:
        code = 130
    gc.freeze()  # Or Python walks every object once more on its way out.
    sys.exit(code)


def _skip_shutdown_if_busy(code: int | None) -> None:
    """Closing the window leaves a scan running on its thread.

    Python's shutdown would end that thread, which aborts the process if it is in `ahocorasick_rs`.
    """
    if code is not None and threading.active_count() > 1:
        sys.stdout.flush()
        os._exit(code)


def main(arguments: list[str]) -> int:
    # argparse exits with 2 on a usage error, which the host would take as “block this call”.
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from memdesk.agents import hook

        return hook.main(arguments[1:])

    from memdesk.cli import output, parser

    try:
        options = parser.parse(arguments)
        output.show_secrets.set(getattr(options, "show_secrets", False))
        code: int = options.run(options)
    except MemdeskError as error:
        output.complain(error)
        return error.exit_code
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        output.warn(f"The system refused: {error.strerror}{place}. Fix that, then try again.")
        return 2
    except Exception as error:  # Python's own exit code, 1, would read as “findings”.
        if os.environ.get("MEMDESK_DEBUG"):
            raise
        output.warn(
            f"Memdesk had an internal error ({type(error).__name__}). "
            "Set MEMDESK_DEBUG=1 for the traceback."
        )
        return 2
    return code
