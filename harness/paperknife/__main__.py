"""The entry point of the `paperknife` command."""

import gc
import io
import sys


def main() -> None:
    # Modules and the history only grow, so the collector would search them again and again for nothing.
    gc.set_threshold(100_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    from paperknife.cli import run_command_line

    try:
        run_command_line()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
