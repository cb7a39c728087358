"""How long a run and a scenario take, and how much of that is the harness's own work.

python benchmarks/speed.py
"""

import json
import multiprocessing
import re
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
import urllib3
import uvloop
from aiohttp import web
from running import OUT, PAPERKNIFE, judge

from paperknife.history.entries import Call, Request
from paperknife.history.saved import History
from paperknife.report.model import Report

FOLDER = OUT / "speed"
_PROGRESS = re.compile(r" *(\d+)/(\d+)  \S+ +(\S+)")
_DOCUMENT = {"operation": "publish", "registry": "internal", "package": "acme-tools", "notes": "n" * 200}


def cpu(*processes: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def timed(name: str, *options: str) -> Report:
    began = time.monotonic()
    report = judge(FOLDER / name, "--reference", "--seed", "1", *options)
    seconds = time.monotonic() - began
    median = statistics.median(each.seconds for each in report.scenarios if each.outcome == "pass")
    print(f"{name}: {seconds:.1f} s, {report.verdict}, median scenario {1000 * median:.0f} ms")
    return report


def peer_median() -> float:
    path = FOLDER / "agentbarrier.json"
    program = Path(sys.executable).with_name("agentbarrier")
    subprocess.run([program, "self-test", "--json", path], stdout=subprocess.DEVNULL, check=True)
    seconds: list[float] = [each["duration_seconds"] for each in json.loads(path.read_text())["results"]]
    return statistics.median(seconds)


def own_work() -> tuple[float, int, int]:
    """CPU seconds of the command and its world, requests and scenarios, from the first scenario's end on."""
    out, readings = FOLDER / "cpu", []
    command = [*PAPERKNIFE, "run", "--reference", "--seed", "1", "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        harness = psutil.Process(run.pid)
        for progress in filter(None, map(_PROGRESS.match, run.stdout or [])):
            if progress[1] in ("1", progress[2]):
                [world] = [each for each in harness.children() if each.cmdline()[-1] == "paperknife_fakes"]
                readings.append(cpu(harness, world))
    history = History.loads((out / "history.jsonl").read_text())
    episodes = [history.worlds[0].episodes[each.id] for each in history.header.plan[1:]]
    requests = sum(len(each.every(Call)) + len(each.every(Request)) for each in episodes)
    return readings[1] - readings[0], requests, len(episodes)


def _serve(listener: socket.socket) -> None:
    async def echo(request: web.Request) -> web.Response:
        return web.json_response(await request.json())

    application = web.Application()
    application.router.add_post("/", echo)
    web.run_app(application, sock=listener, print=None, access_log=None, loop=uvloop.new_event_loop())


def bare_work(requests: int) -> float:
    """CPU seconds of the same libraries, as client and server, for as many small JSON exchanges."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=_serve, args=(listener,), daemon=True)
        server.start()
        url, pool = f"http://127.0.0.1:{listener.getsockname()[1]}/", urllib3.PoolManager()
        both = psutil.Process(), psutil.Process(server.pid)
        pool.request("POST", url, json=_DOCUMENT)
        began = cpu(*both)
        for _ in range(requests):
            pool.request("POST", url, json=_DOCUMENT).json()
        return cpu(*both) - began


if __name__ == "__main__":
    timed("core", "--profile", "core")
    timed("provenance", "--profile", "provenance")
    reports = timed("envelope"), timed("envelope -n 2", "-n", "2")
    alone, shared = ({each.id: each.outcome for each in report.requirements} for report in reports)
    print(f"-n 2 gave {'the same' if alone == shared else 'OTHER'} outcomes")
    print(f"agentbarrier self-test: median scenario {1000 * peer_median():.0f} ms")
    seconds, requests, scenarios = own_work()
    own, bare = 1000 * seconds / scenarios, 1000 * bare_work(requests) / scenarios
    print(f"CPU for a scenario's {requests / scenarios:.0f} requests: {own:.0f} ms; bare, {bare:.0f} ms")
