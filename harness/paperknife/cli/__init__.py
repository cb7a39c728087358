"""The `paperknife` command. Each subcommand has a module."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from paperknife.cli.calibrate import calibrate
from paperknife.cli.common import BAD_USAGE, console
from paperknife.cli.doctor import doctor
from paperknife.cli.explore import explore
from paperknife.cli.init import init
from paperknife.cli.listing import list_everything
from paperknife.cli.report import report
from paperknife.cli.run import run
from paperknife.cli.selftest import selftest
from paperknife.cli.verify import verify
from paperknife.errors import ConfigError
from paperknife.report.text import inert

# `run` and `calibrate` remove an earlier result before they refuse anything, so they look at stray words.
_UNPARSED = {"allow_extra_args": True, "ignore_unknown_options": True}

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(init)
app.command()(doctor)
app.command(context_settings=_UNPARSED)(run)
app.command(context_settings=_UNPARSED)(explore)
app.command()(report)
app.command()(verify)
app.command("list")(list_everything)
app.command()(selftest)
app.command(context_settings=_UNPARSED)(calibrate)


def _show_version(asked: bool) -> None:
    if asked:
        console.print(version("paperknife"))
        raise typer.Exit


@app.callback()
def _paperknife(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Adversarial acceptance tests for release authorization brokers."""


def run_command_line() -> None:
    try:
        app()
    except ConfigError as problem:
        print(f"paperknife: {inert(str(problem), longest=2000)}", file=sys.stderr)
        sys.exit(BAD_USAGE)
