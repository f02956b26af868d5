"""How work is cut into tasks."""

from pydantic import Field

from webmill.section import MB, Section


class EngineSettings(Section):
    heading = "engine"

    partition_bytes: int = Field(64 * MB, ge=1)
    """The input of one shuffled partition, and twice that of one map task."""
    task_bytes: int = Field(512 * MB, ge=1)
    """The most data that one task takes whole, to run all of an iteration's steps by itself."""
    shared_bytes: int = Field(1024 * MB, ge=1)
    """The largest table that every task of a step may read whole."""
