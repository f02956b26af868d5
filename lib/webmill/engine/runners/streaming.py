"""One stage as a Hadoop-streaming step. mrjob runs this file as the mapper and the reducer."""

import json
import os
import sys
import threading
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from itertools import groupby
from operator import itemgetter
from typing import Any

from mrjob.job import MRJob
from mrjob.protocol import StandardJSONProtocol
from mrjob.step import MRStep

from webmill.engine.runners import records
from webmill.startup import hurry

Line = tuple[int, Any]
"""(partition, (map task, offset, part of a chunk in base64)), or (RESULTS, a result as JSON)."""

RESULTS = -1
LINE_BYTES = 1 << 20  # Hadoop holds several copies of a line in a small heap
HEARTBEATS = 10  # within the time for which Hadoop lets a task be silent


class StreamingStage(MRJob):  # type: ignore[misc]
    """Each input line is a task."""

    INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = StandardJSONProtocol

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--shuffles", action="store_true")

    def steps(self) -> list[MRStep]:
        reducer = self.reduce if self.options.shuffles else None
        return [MRStep(mapper=self.run_task, reducer=reducer)]

    def run_task(self, _: None, line: str) -> Iterator[Line]:
        results: list[str] = []
        task, reducers = json.loads(line)
        for partition, (number, data) in records.run_first(task, reducers, 1, results.append):
            for at in range(0, len(data), LINE_BYTES):
                yield partition, (number, at, b64encode(data[at : at + LINE_BYTES]).decode())
        yield RESULTS, results[0]

    def reduce(self, partition: int, values: Iterable[Any]) -> Iterator[Line]:
        results = list(values) if partition == RESULTS else []
        if partition != RESULTS:
            pieces = sorted((number, at, b64decode(text)) for number, at, text in values)
            chunks = [
                (number, b"".join(piece for *_, piece in same_chunk))
                for number, same_chunk in groupby(pieces, itemgetter(0))
            ]
            pieces.clear()
            records.run_reducer(chunks, 1, results.append)
        return ((RESULTS, result) for result in results)

    def execute(self) -> None:
        self.sandbox(self.stdin, self.stdout, self.stderr)  # the records keep these streams
        with redirect_stdout(sys.__stderr__), redirect_stderr(sys.__stderr__), self._heartbeats():
            super().execute()

    @contextmanager
    def _heartbeats(self) -> Iterator[None]:
        """Hadoop kills a task that writes nothing for too long, as a slow crawl round would."""
        seconds = (int(os.environ.get("mapreduce_task_timeout", 0)) or 600_000) / 1000  # noqa: SIM112
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(seconds / HEARTBEATS):
                self.set_status("working")

        (thread := threading.Thread(target=beat, daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            thread.join()


if __name__ == "__main__":
    hurry()
    # What C code or a child process prints must not land among the records either.
    sys.stdout = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    StreamingStage.run()
