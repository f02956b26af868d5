"""A hash of the code that a job runs. What other code made is never reused."""

import inspect
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module, metadata, resources
from importlib.resources.abc import Traversable
from itertools import chain, islice

from xxhash import xxh3_64, xxh3_64_hexdigest

from webmill.engine.messages import JobReference


@cache
def code_version(job: JobReference) -> str:
    own = job.source or _hash_of_package(re.split("[.:]", job.location)[0])
    return xxh3_64_hexdigest(f"{own} {_hash_of_package('webmill')} {_libraries()}".encode())


@cache
def _hash_of_package(name: str) -> str:
    module = import_module(name)
    if not hasattr(module, "__path__"):
        return inspect.getsource(module)
    hasher = xxh3_64()
    for source in _sources(resources.files(module)):
        hasher.update(source.read_bytes())
    return hasher.hexdigest()


def _sources(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith(".py"):
            yield entry
        elif entry.name.isidentifier() and entry.name != "__pycache__" and entry.is_dir():
            yield from _sources(entry)


@cache
def _libraries() -> str:
    """A new stemmer or parser gives other terms."""
    required = (line for line in metadata.requires("webmill") or () if ";" not in line)
    names = (re.split(r"[^\w.-]", line)[0] for line in required)
    first_found = (islice(metadata.distributions(name=name), 1) for name in names)
    # Each text holds the version, which would take 40 ms to parse out.
    texts = (found.read_text("METADATA") for found in chain.from_iterable(first_found))
    return xxh3_64_hexdigest("".join(filter(None, texts)).encode())
