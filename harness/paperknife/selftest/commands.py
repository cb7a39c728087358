"""Many `paperknife` commands, each in a fork of this process, so that the harness is loaded only once."""

import multiprocessing
import os
import sys
import tempfile
from collections import deque
from collections.abc import Generator, Mapping
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import IO, TypeVar, cast

from rich.text import Text

from paperknife.report.html import page_template
from paperknife.running.launch import collect_scenarios
from paperknife.stage.cast import draw_cast

Name = TypeVar("Name")


def run_commands(commands: Mapping[Name, list[str]], at_a_time: int) -> Generator[tuple[Name, int, str]]:
    """Each one's exit code and output, as it ends."""
    _load_what_every_run_needs()
    waiting = deque(commands)
    running: dict[BaseProcess, tuple[Name, IO[str]]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_a_time:
                name = waiting.popleft()
                output: IO[str] = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
                fork = multiprocessing.get_context("fork").Process(target=_run, args=(commands[name], output))
                running[fork] = name, output
                fork.start()
            ended = wait([process.sentinel for process in running])
            for process in [each for each in running if each.sentinel in ended]:
                process.join()
                name, output = running.pop(process)
                with output:
                    output.seek(0)
                    yield name, cast(int, process.exitcode), Text.from_ansi(output.read()).plain
    finally:
        for child in multiprocessing.active_children():
            child.terminate()


def _load_what_every_run_needs() -> None:
    import_module("paperknife.running.scenario_run")
    collect_scenarios()
    page_template()
    draw_cast(0, "")


def _run(arguments: list[str], output: IO[str]) -> None:
    from paperknife.cli import run_command_line

    for stream in (sys.stdout, sys.stderr):
        os.dup2(output.fileno(), stream.fileno())
    sys.argv[1:] = arguments
    run_command_line()
