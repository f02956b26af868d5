"""Snapshots: the manifests that say which parts make up each table at one moment."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from webmill.errors import WebmillError
from webmill.store.folder import Folder
from webmill.store.parts import Part

FORMAT = 1
MANIFEST_NAME = re.compile(r"(\d{6,})\.json")


class Source(NamedTuple):
    location: str
    prefix: str | None
    """What goes in front of its ids; None for seeds, whose pages' ids are their URLs."""


@dataclass(frozen=True)
class Snapshot:
    number: int = 0
    run: str = ""
    sources: list[Source] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that the user chose, by dotted key."""
    tables: dict[str, list[Part]] = field(default_factory=dict)
    records: dict[str, Any] = field(default_factory=dict)
    """What each job reported, and what the engine needs to reuse its work, by the job's name."""

    @property
    def part_names(self) -> set[str]:
        return {part.name for parts in self.tables.values() for part in parts}

    def to_json(self) -> str:
        tables = {name: [part._asdict() for part in parts] for name, parts in self.tables.items()}
        sources = [source._asdict() for source in self.sources]
        manifest = {"format": FORMAT, **vars(self), "sources": sources, "tables": tables}
        return json.dumps(manifest)


def manifest_name(number: int) -> str:
    return f"snapshots/{number:06d}.json"


def snapshot_numbers(folder: Folder) -> list[int]:
    matches = map(MANIFEST_NAME.fullmatch, folder.names("snapshots"))
    return sorted(int(match[1]) for match in matches if match)


def newest_snapshot(folder: Folder) -> Snapshot | None:
    while numbers := snapshot_numbers(folder):
        try:
            return read_snapshot(folder, numbers[-1])
        except FileNotFoundError:  # a run has just replaced and deleted it
            if snapshot_numbers(folder) == numbers:
                raise
    return None


def read_snapshot(folder: Folder, number: int) -> Snapshot:
    name = manifest_name(number)
    try:
        manifest = json.loads(folder.open(name).read())
        if (version := manifest.pop("format")) > FORMAT:
            raise WebmillError(
                f"{folder.location} has store format {version}, and this webmill reads up to "
                f"{FORMAT}: upgrade webmill"
            )
        listed = manifest.pop("tables")
        tables = {table: [Part(**part) for part in parts] for table, parts in listed.items()}
        sources = [Source(**source) for source in manifest.pop("sources")]
        return Snapshot(**manifest, sources=sources, tables=tables)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise WebmillError(
            f"{folder.path(name)} is damaged ({error}): remove it to use the snapshot before it"
        ) from error
