"""Run tasks as Hadoop-streaming steps, through mrjob."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mrjob.job import MRJob
from mrjob.protocol import StandardJSONProtocol

from webmill.engine.messages import Stage, TaskResult, TaskSpec
from webmill.engine.runners import records

Line = tuple[int, tuple[int, str]]


class StreamingStage(MRJob):  # type: ignore[misc]
    """Each input line is a task. Chunks cross the shuffle as base64."""

    INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = StandardJSONProtocol

    def mapper(self, _: None, line: str) -> Iterator[Line]:
        role, _tab, spec = line.partition("\t")
        if role == "task":
            return _as_lines(records.run_task(spec))
        return _as_lines([records.plan_records(TaskSpec.model_validate_json(spec))])

    def reducer(self, partition: int, values: Iterable[tuple[int, str]]) -> Iterator[Line]:
        decoded = ((task, b64decode(text)) for task, text in values)
        return _as_lines(records.reduce_partition(partition, decoded))


def _as_lines(output: Iterable[records.Record]) -> Iterator[Line]:
    return ((partition, (task, b64encode(data).decode())) for partition, (task, data) in output)


class MrjobRunner:
    def __init__(self, workers: int, settings: Mapping[str, Any]) -> None:
        self._workers = workers

    def run(self, stage: Stage) -> Iterator[TaskResult]:
        lines = [f"task\t{task.model_dump_json()}\n" for task in stage.tasks]
        lines += [f"reducer\t{task.model_dump_json()}\n" for task in stage.reducers]
        with TemporaryDirectory(prefix="webmill-tasks-") as folder:
            for number, line in enumerate(lines):
                Path(folder, f"{number}.task").write_text(line, encoding="utf-8")
            job = StreamingStage(
                ["--no-conf", "-r", "inline", f"--num-cores={self._workers}", folder]
            )
            with job.make_runner() as runner:
                runner.run()
                for _, (_, result) in job.parse_output(runner.cat_output()):
                    yield TaskResult.model_validate_json(b64decode(result))

    def close(self) -> None:
        pass
