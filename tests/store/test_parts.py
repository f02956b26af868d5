import pyarrow as pa
import pytest

from webmill.errors import WebmillError
from webmill.store.folder import Folder
from webmill.store.lookup import Lookup
from webmill.store.parts import read_part, write_part
from webmill.table import STRING, Table

WORDS = Table("words", {"word": STRING}, sorted_by="word", row_group_bytes=32)


def written(tmp_path, count):
    rows = WORDS.conform({"word": [f"{number:05d}" for number in range(count)]})
    return write_part(Folder(tmp_path), "run", WORDS, 0, rows), rows


@pytest.mark.parametrize("count", [0, 5, 5000])
def test_any_damage_to_a_footer_is_named(tmp_path, count):
    part, rows = written(tmp_path, count)
    assert read_part(Folder(tmp_path), part) == rows
    whole = (tmp_path / part.name).read_bytes()
    size = 8 + int.from_bytes(whole[-8:-4], "little")
    places = range(len(whole) - size, len(whole), size // 50)
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    for damaged in (*flipped, whole[:-1], whole[:3], b""):
        (tmp_path / part.name).write_bytes(damaged)
        with pytest.raises(WebmillError, match=f"{part.name} is damaged"):
            Lookup(Folder(tmp_path), WORDS, part)


def test_a_parts_bytes_do_not_depend_on_how_its_rows_were_gathered(tmp_path):
    part, rows = written(tmp_path, 50)
    in_pieces = pa.Table.from_batches(rows.to_batches(1))
    assert write_part(Folder(tmp_path), "run", WORDS, 0, in_pieces).digest == part.digest
