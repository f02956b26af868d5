"""Find codecs by name: webmill's own, those of installed packages, and those in users' files.

A store names its codec but never a file, so that reading someone else's store runs none of their
code. It is the reader who lists files, in an environment variable.
"""

import os
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from webmill import plugins
from webmill.errors import UsageError, unknown
from webmill.index.codecs.codec import MAX_VALUE, Codec
from webmill.index.coding import decode_lists, encode_lists

LOCATIONS = {
    "vbyte": "vbyte:CODEC",
    "gamma": "elias:GAMMA",
    "delta": "elias:DELTA",
    "golomb": "golomb:CODEC",
    "intervals": "intervals:CODEC",
}
BUILT_IN = ("packed", *LOCATIONS)
GROUP, FILES_VARIABLE = "webmill.codecs", "WEBMILL_CODECS"
TRIALS = ([0], [MAX_VALUE], [0] * 300, [1 << bit for bit in range(32)], [3, 0, 0, 200] * 70)


def codec_names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *plugins.installed(GROUP), *_files()]))


def codec_source(name: str) -> str | None:
    """The text of a codec's file, for tasks on other machines; None if it is installed."""
    if name in BUILT_IN:
        return None
    if name in _files():
        return plugins.read_source("codec", _files()[name])
    if name in plugins.installed(GROUP):
        return None
    if name.endswith(".py"):
        raise UsageError(
            f"postings.codec takes a name: set it to {Path(name).stem}, and name the file in the "
            f"environment, as {FILES_VARIABLE}={name}"
        )
    fault = unknown("codec", name, codec_names())
    raise UsageError(f"{fault} (a file of your own must be listed in {FILES_VARIABLE})")


def find_codec(name: str, source: str | None = None) -> Codec | None:
    """None stands for packed blocks, which the kernels have built in."""
    return None if name == "packed" else _load(name, source or codec_source(name))


def _files() -> dict[str, str]:
    paths = os.environ.get(FILES_VARIABLE, "").split(os.pathsep)
    return {Path(path).stem: path for path in paths if path}


@cache
def _load(name: str, source: str | None) -> Codec:
    codec: Codec | None
    if name in BUILT_IN:
        codec = resolve_name(f"webmill.index.codecs.{LOCATIONS[name]}")
    elif source is None:
        codec = plugins.installed(GROUP)[name].load()
    else:
        codec = getattr(plugins.run_source("codec", f"{name}.py", source), "CODEC", None)
    if not isinstance(codec, Codec):
        raise UsageError(f"the codec {name} defines no CODEC = Codec(encode, decode)")
    if name not in BUILT_IN:
        _try_out(name, codec)
    return codec


def _try_out(name: str, codec: Codec) -> None:
    """Refuse a codec that would write an index that cannot be read."""
    from numba.core.errors import NumbaError

    for trial in TRIALS:
        values, offsets = np.array(trial, np.uint32), np.array([0, len(trial)])
        try:
            data, bounds = encode_lists(codec, values, offsets)
            at, ends = (bounds + data.ctypes.data).reshape(2, 1)
            decoded = decode_lists(codec, at, ends, offsets)
        except NumbaError as error:
            cause = " ".join(str(error).splitlines()[1:3])
            raise UsageError(f"Numba cannot compile the codec {name}: {cause}") from error
        if at != ends or not np.array_equal(decoded, values):
            raise UsageError(
                f"the codec {name} does not read back what it wrote for a list of "
                f"{len(trial)} that starts with {trial[0]}"
            )
