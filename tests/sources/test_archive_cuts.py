import gzip
import random

import pytest

from webmill.section import KB, MB
from webmill.sources import pieces
from webmill.sources.archives import read_archive
from webmill.sources.files import ContentError
from webmill.sources.settings import ReadSettings


def written(folder, records_in_member):
    noise = random.Random(1)
    head = b"WARC/1.0\r\nWARC-Type: resource\r\nContent-Length: 4000\r\n\r\n"
    members = (
        gzip.compress(b"".join(head + noise.randbytes(4000) for _ in range(records_in_member)))
        for _ in range(120 // records_in_member)
    )
    (path := folder / "a.warc.gz").write_bytes(b"".join(members))
    return str(path)


def pieces_of(path):
    return pieces.list_pieces(path, "", 0, "", ReadSettings(task_bytes=400 * KB), pytest.fail)


@pytest.mark.parametrize("records_in_member", [1, 3])
def test_stretches_give_the_records_and_offsets_of_the_whole(tmp_path, records_in_member):
    path = written(tmp_path, records_in_member)
    stretches = [read_archive(path, MB, pytest.fail, p.start, p.end) for p in pieces_of(path)]
    assert len(stretches) > 2
    whole = list(read_archive(path, MB, pytest.fail))
    assert [record for stretch in stretches for record in stretch] == whole


def test_a_file_that_could_not_be_cut_is_not_taken_for_its_first_stretch(tmp_path, monkeypatch):
    def fail(*_):
        raise ContentError("Input/output error")

    first, *_ = pieces_of(path := written(tmp_path, 1))
    monkeypatch.setattr(pieces, "stretch_starts", fail)
    [whole] = pieces_of(path)
    assert whole.origin != first.origin
