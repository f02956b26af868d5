"""Snapshots: the manifests that say which parts make up each table at one moment."""

import json
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from xxhash import xxh3_128_hexdigest

from webmill.errors import WebmillError
from webmill.store.folder import Folder
from webmill.store.parts import Part

FORMAT = 1
MANIFEST_NAME = re.compile(r"(\d{6,})\.json")
CHECKSUM_KEY = ', "checksum": '
"""The last key of a manifest. Its value is a hash of the text before it."""


class DamagedManifestError(WebmillError):
    pass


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
    action: str = "run"
    """What made it, for `history`."""

    @property
    def part_names(self) -> set[str]:
        return {part.name for parts in self.tables.values() for part in parts}

    def rows(self, table: str) -> int:
        return sum(part.rows for part in self.tables.get(table, ()))

    def without(self, names: Container[str]) -> "Snapshot":
        tables = {
            table: [part for part in parts if part.name not in names]
            for table, parts in self.tables.items()
        }
        return replace(self, tables=tables)

    def with_files(self, files: Mapping[tuple[str, str], str]) -> "Snapshot":
        """Use these files, given by table and digest, in place of others with the same bytes."""
        names = {
            part.name: files.get((table, part.digest), part.name)
            for table, parts in self.tables.items()
            for part in parts
        }
        tables = {
            table: [part._replace(name=names[part.name]) for part in parts]
            for table, parts in self.tables.items()
        }
        return replace(self, tables=tables, records=_renamed(self.records, names))

    def to_json(self) -> str:
        tables = {name: [part._asdict() for part in parts] for name, parts in self.tables.items()}
        sources = [source._asdict() for source in self.sources]
        manifest = {"format": FORMAT, **vars(self), "sources": sources, "tables": tables}
        text = json.dumps(manifest).removesuffix("}")
        return f'{text}{CHECKSUM_KEY}"{xxh3_128_hexdigest(text.encode())}"}}'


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
    text = folder.open(name).read()
    try:
        manifest = json.loads(text)
        if (version := manifest.pop("format")) > FORMAT:
            raise WebmillError(
                f"{folder.location} has store format {version}, and this webmill reads up to "
                f"{FORMAT}: upgrade webmill"
            )
        actual = xxh3_128_hexdigest(text.rpartition(CHECKSUM_KEY.encode())[0])
        if manifest.pop("checksum", actual) != actual:
            raise ValueError("its checksum is wrong")
        if manifest["number"] != number:
            raise ValueError(f"it describes snapshot {manifest['number']}")
        return _from_manifest(manifest)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DamagedManifestError(
            f"{folder.path(name)} is damaged ({error}). "
            "To go on from the snapshots that are whole: webmill verify --repair"
        ) from error


def _from_manifest(manifest: dict[str, Any]) -> Snapshot:
    listed = manifest.pop("tables")
    tables = {table: [Part(**part) for part in parts] for table, parts in listed.items()}
    sources = [Source(**source) for source in manifest.pop("sources")]
    return Snapshot(**manifest, sources=sources, tables=tables)


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _renamed(inner, names) for key, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, names) for inner in value]
    return names.get(value, value) if isinstance(value, str) else value
