"""Find where a WARC that is gzipped record by record can be cut, without unpacking it all."""

import re
from itertools import islice

from zlib_ng import zlib_ng as zlib

from webmill.section import KB, MB
from webmill.sources.files import open_stored
from webmill.sources.gzip_members import GZIP, MAGIC

MAX_STRETCHES = 64
# A captured archive does not shrink, so gzip keeps its members as they are, and they look like the
# file's own. But it breaks them off with a header at least once in so many bytes.
PROOF_BYTES = 64 * KB
WINDOW_BYTES, MAX_TRIES, MAX_RECORD_BYTES = 512 * KB, 16, 16 * MB


def stretch_starts(path: str, size: int, stretch_bytes: int) -> list[int]:
    """Where to start reading, from 0 on. No cut is made where none is found nearby."""
    count, starts = min(size // stretch_bytes, MAX_STRETCHES), {0}
    with open_stored(path) as file:
        for near in (size * number // count for number in range(1, count)):
            file.seek(near)
            window = memoryview(file.read(WINDOW_BYTES))
            members = (found.start() for found in islice(re.finditer(MAGIC, window), MAX_TRIES))
            starts.add(next((near + at for at in members if _begins_records(window[at:])), 0))
    return sorted(starts)


def _begins_records(packed: memoryview) -> bool:
    """Whether sound members, each a record, follow one another for over PROOF_BYTES."""
    position = 0
    while position <= PROOF_BYTES:
        member = zlib.decompressobj(GZIP)
        try:
            record = member.decompress(packed[position:], MAX_RECORD_BYTES)
        except zlib.error:
            return False
        if not (member.eof and record.startswith(b"WARC/")):
            return False
        position = len(packed) - len(member.unused_data)
    return True
