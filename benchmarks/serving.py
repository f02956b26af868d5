"""Start servers on loopback, and load them with wrk."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode
from urllib.request import urlopen

from benchmarks.report import BenchmarkError

WEBMILL = Path(sys.executable).with_name("webmill")
CONNECTIONS = 64
TIMEOUT_SECONDS = 10
IN_TURN = """
local paths, sent = {}, 0
function init(arguments)
  for line in io.lines(arguments[1]) do paths[#paths + 1] = line end
end
function request()
  sent = sent + 1
  return wrk.format(nil, paths[sent % #paths + 1])
end
"""


class Running(NamedTuple):
    address: str
    token: str


class Load(NamedTuple):
    requests: int
    rate: float
    failures: int
    """Socket errors, timeouts, and answers with a status of 400 or more."""


@contextmanager
def started(*command: str | Path) -> Iterator[Running]:
    """The command prints a line of JSON when it is ready, as `webmill serve --json` does."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (line := server.stdout.readline()):
                raise BenchmarkError(f"{command[1]} stopped before it listened")
            yield Running(*map(json.loads(line).get, Running._fields))
        finally:
            server.terminate()


def webmill_serve(store: Path):
    return started(WEBMILL, "serve", "-s", store, "--port", "0", "--json")


def searched(address: str, query: str) -> dict:
    with urlopen(f"{address}api/search?{urlencode({'q': query})}") as answer:
        return json.load(answer)


def start_wrk(address: str, queries: list[str], seconds: int, folder: Path) -> subprocess.Popen:
    """Ask /api/search for the queries in turn. SIGINT ends it early, with its figures."""
    if not shutil.which("wrk"):
        raise BenchmarkError("wrk is missing. Install it with: sudo apt-get install wrk")
    script, paths = folder / "in_turn.lua", folder / "paths.txt"
    script.write_text(IN_TURN)
    paths.write_text("".join(f"/api/search?{urlencode({'q': query})}\n" for query in queries))
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", f"--timeout={TIMEOUT_SECONDS}s"]
    command = ["wrk", *options, "-s", script, address, "--", paths]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def load_of(wrk: subprocess.Popen) -> Load:
    output = wrk.communicate()[0]
    troubles = " ".join(re.findall(r"(?:Socket errors|Non-2xx or 3xx responses):(.*)", output))
    return Load(
        int(re.search(r"(\d+) requests in", output)[1]),
        float(re.search(r"Requests/sec:\s*([\d.]+)", output)[1]),
        sum(map(int, re.findall(r"\d+", troubles))),
    )
