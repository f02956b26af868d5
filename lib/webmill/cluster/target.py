"""What every place that a run can be sent to has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from math import ceil
from typing import ClassVar, NamedTuple

from webmill.cluster.bundle import PYTHON, Bundle
from webmill.cluster.settings import SubmitSettings
from webmill.engine.runners.settings import SparkSettings, by_key

EXECUTOR_CORES = 2
# Python's memory counts as overhead. Two such executors fill the 12 GB that YARN gets on m5.xlarge.
MEMORY = {
    "spark.executor.cores": str(EXECUTOR_CORES),
    "spark.executor.memory": "2g",
    "spark.executor.memoryOverhead": "4g",
    "spark.driver.memory": "2g",
    "spark.driver.memoryOverhead": "3g",
}


class State(NamedTuple):
    name: str
    has_ended: bool = False
    reason: str = ""


class Target(ABC):
    poll_seconds: ClassVar[float] = 15

    def __init__(self, bundle: Bundle, submit: SubmitSettings, spark: SparkSettings) -> None:
        self.bundle, self.submit, self.spark = bundle, submit, spark
        self.id = ""
        """The platform's name for the run, once it has started."""

    @property
    @abstractmethod
    def size(self) -> str:
        """Where the run goes and what it takes there, in words."""

    @property
    def summary(self) -> str:
        return f"On {self.size}, for at most {self.submit.hours:g} hours."

    @property
    @abstractmethod
    def logs(self) -> str: ...

    @abstractmethod
    def describe(self) -> str:
        """Exactly what `start` sends."""

    def check_settings(self, crawls: bool) -> None:  # noqa: B027
        """Refuse what the settings alone show to be wrong. A dry run goes only this far."""

    @abstractmethod
    def check(self, crawls: bool) -> None:
        """Refuse what is bound to fail, before anything is uploaded."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def stop(self) -> None:
        """End whatever `start` began, even if `start` itself did not return."""

    @property
    @abstractmethod
    def how_to_stop(self) -> str:
        """A command that does the same."""

    def _properties(self, own: Mapping[str, str]) -> dict[str, str]:
        """Spark's properties for the run. The user's win, unless tasks would run twice."""
        chosen = {"spark.app.name": self.bundle.name, **own, **by_key(self.spark.conf)}
        return chosen | {"spark.speculation": "false"}

    def _options(self, own: Mapping[str, str]) -> list[str]:
        """spark-submit's options for these properties and the bundle's archives."""
        pairs = [("--conf", f"{key}={value}") for key, value in self._properties(own).items()]
        pairs += [("--archives", self.bundle.archives)] if self.bundle.archives else []
        return [word for pair in pairs for word in pair]

    @property
    def _fixed_executors(self) -> dict[str, str]:
        return {
            "spark.dynamicAllocation.enabled": "false",
            "spark.executor.instances": str(ceil(self.submit.workers / EXECUTOR_CORES)),
        }

    @property
    def _shipped_python(self) -> dict[str, str]:
        return {"spark.pyspark.python": PYTHON} if self.bundle.libraries else {}
