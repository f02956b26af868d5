import gzip
import random
import tracemalloc
import zlib
from contextlib import suppress
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

from tests.sources.support import attributes, members, read, record, response, saved
from tests.support import shared
from webmill.html.errors import UnreadableError
from webmill.sources.archives import PAGE_RECORDS, read_archive
from webmill.sources.batches import Reader
from webmill.sources.files import ContentError
from webmill.sources.http_messages import parse_response
from webmill.sources.pieces import list_pieces
from webmill.sources.settings import ReadSettings

ESCOPETE, EXAMPLE = "https://an.wikipedia.org/wiki/Escopete", "http://example.com/"
PUBLIC = {
    "commoncrawl/whirlwind.warc": {ESCOPETE: "Guadalachara"},
    "commoncrawl/whirlwind.warc.gz": {ESCOPETE: "Guadalachara"},
    "commoncrawl/whirlwind.warc.wet": {ESCOPETE: "Menú principal"},
    "commoncrawl/whirlwind.warc.wet.gz": {ESCOPETE: "Menú principal"},
    "commoncrawl/whirlwind.warc.wat": {},
    "commoncrawl/whirlwind.warc.wat.gz": {},
    "warcio/example-iana.org-chunked.warc": {"http://www.iana.org/": "DNS Root"},
    "warcio/example-resource.warc.gz": {EXAMPLE: "illustrative examples"},
    "warcio/example.arc": {EXAMPLE: "illustrative examples"},
    "warcio/example.arc.gz": {EXAMPLE: "illustrative examples"},
    "warcio/example.warc": {EXAMPLE: "illustrative examples"},
    "warcio/example.warc.gz": {EXAMPLE: "illustrative examples"},
    "warcio/post-test.warc.gz": {},
}
SITE = "http://site.test"
PAGES = [response(f"{SITE}/{n}", f"<p>page {n} {random.Random(n).random()}") for n in range(6)]


@pytest.mark.parametrize("name", PUBLIC)
def test_public_archives_give_their_pages(name):
    result = read(shared(f"formats/warc/{name}"))
    assert result.ids == list(PUBLIC[name])
    assert all(words in result.texts[url] for url, words in PUBLIC[name].items())
    assert set(result.reasons) <= {"revisit record", "unsupported content type"}


@pytest.mark.parametrize("name", PUBLIC)
def test_records_offsets_and_bodies_are_those_of_warcio(name):
    path, expected = shared(f"formats/warc/{name}"), []
    with path.open("rb") as file:
        for theirs in (archive := ArchiveIterator(file, arc2warc=True)):
            if theirs.rec_type.encode() in PAGE_RECORDS:
                url, body = theirs.rec_headers["WARC-Target-URI"], theirs.content_stream().read()
                expected.append((url, body, archive.get_record_offset()))
    ours = [
        (
            row["url"],
            parse_response(row["block"]).body(10**6) if row["kind"] == "response" else row["block"],
            row["offset"],
        )
        for row in read_archive(str(path), 10**6, lambda *_: None)
    ]
    assert ours == expected


def test_a_row_keeps_its_file_offset_and_date():
    path = shared("formats/warc/warcio/example.arc")
    [row] = read(path).rows
    assert row["captured_at"] == datetime(2014, 2, 16, 5, 2, 21, tzinfo=UTC)
    assert attributes(row) == {
        "archive": str(path),
        "archive_offset": str(path.read_bytes().index(EXAMPLE.encode())),
        "captured_at": "2014-02-16T05:02:21+00:00",
    }


def test_a_wet_record_has_its_first_line_as_title():
    [row] = read(shared("formats/warc/commoncrawl/whirlwind.warc.wet.gz")).rows
    assert row["title"] == "Escopete - Biquipedia, a enciclopedia libre"


def test_a_response_is_read_as_it_was_sent(tmp_path):
    packed = gzip.compress(b"<p>a brass lantern", compresslevel=0)
    cut = packed.index(b"lantern") + 3
    chunks = b"".join(b"%x\r\n%s\r\n" % (len(c), c) for c in (packed[:cut], packed[cut:], b""))
    last = members(response(f"{SITE}/cut", random.Random(0).randbytes(400).hex()))
    whole = members(
        record(f"{SITE}/", b"GET / HTTP/1.1\r\n\r\n", "request"),
        response(f"{SITE}/", chunks, "Transfer-Encoding: chunked", "Content-Encoding: gzip"),
        response(f"{SITE}/gone", "<p>not found", status=404),
    )
    path = saved(tmp_path, "a.warc.gz", whole + last[: len(last) // 2])
    result = read(path)
    assert result.texts == {f"{SITE}/": "a brass lantern"}
    assert sorted(entry[:2] for entry in result.skipped) == [
        (f"{path}@{len(whole)}", "archive record cut short"),
        (f"{SITE}/gone", "HTTP 404"),
    ]


@pytest.mark.parametrize(
    ("header", "pack"),
    [
        ("Content-Encoding: deflate", zlib.compress),
        ("Content-Encoding: deflate", lambda body: zlib.compress(body, wbits=-15)),
        ("Content-Encoding: br", lambda body: pa.compress(body, "brotli", asbytes=True)),
        ("content-encoding: ZSTD", lambda body: pa.compress(body, "zstd", asbytes=True)),
        ("Content-Encoding: gzip, gzip", lambda body: gzip.compress(gzip.compress(body))),
        ("Content-Encoding: gzip", bytes),
        ("Transfer-Encoding: chunked", bytes),
    ],
)
def test_codings(tmp_path, header, pack):
    path = saved(tmp_path, "a.warc", response(f"{SITE}/", pack(b"<p>lantern"), header))
    assert read(path).texts == {f"{SITE}/": "lantern"}


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.warc.gz", gzip.compress),
        ("a.warc.gz", lambda data: members(data[:333], b"", data[333:])),
        ("a.warc.zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
        ("no-suffix", bytes),
    ],
)
def test_any_packing_of_the_file(tmp_path, name, pack):
    plain = read(saved(tmp_path, "plain.warc", b"".join(PAGES)))
    assert len(plain.rows) == len(PAGES)
    assert read(saved(tmp_path, name, pack(b"".join(PAGES)))).texts == plain.texts


def test_an_archive_inside_a_response_adds_no_pages(tmp_path):
    inner = response(f"{SITE}/inner.warc", b"".join(PAGES), "Content-Type: application/warc")
    assert read(saved(tmp_path, "a.warc", inner + PAGES[0]), task_bytes=1).ids == [f"{SITE}/0"]


def long_archive(count=60):
    return [response(f"{SITE}/{n}", random.Random(n).randbytes(5000).hex()) for n in range(count)]


def pieces_of(path, task_bytes):
    return list_pieces(str(path), "", 0, "", ReadSettings(task_bytes=task_bytes), print)


def test_stretches_of_a_file_give_the_pages_and_offsets_of_the_whole(tmp_path):
    content = bytearray(members(*long_archive()))
    content[len(content) // 2] ^= 0xFF
    path = saved(tmp_path, "a.warc.gz", bytes(content))
    whole, cut = read(path), read(path, task_bytes=100_000)
    assert len(pieces_of(path, 100_000)) > 5
    assert (len(whole.rows), whole.skipped) == (59, cut.skipped)
    assert [(row["text"], row["attributes"]) for row in cut.rows] == [
        (row["text"], row["attributes"]) for row in whole.rows
    ]
    assert [row["origin"] for row in cut.rows] == sorted(row["origin"] for row in cut.rows)


@pytest.mark.parametrize("level", [0, 6])
def test_no_cut_is_made_in_a_gzipped_archive_inside_a_response(tmp_path, level):
    inner = members(*long_archive())
    outer = gzip.compress(response(f"{SITE}/a.gz", inner, "Content-Type: application/gzip"), level)
    assert any(members(page) in outer for page in long_archive())
    path = saved(tmp_path, "a.warc.gz", outer + members(PAGES[0]))
    assert read(path, task_bytes=1).ids == [f"{SITE}/0"]


def test_a_file_that_is_gzipped_whole_stays_one_piece(tmp_path):
    path = saved(tmp_path, "a.warc.gz", gzip.compress(b"".join(long_archive()), 1))
    assert [piece.is_bulky for piece in pieces_of(path, 100_000)] == [True]


def test_noindex_is_honoured(tmp_path):
    records = [
        response(f"{SITE}/meta", '<meta name="robots" content="noindex"><p>a'),
        response(f"{SITE}/header", "<p>b", "X-Robots-Tag: noindex"),
        response(f"{SITE}/other", "<p>c", "X-Robots-Tag: otherbot: noindex"),
    ]
    result = read(saved(tmp_path, "a.warc", b"".join(records)))
    assert (result.ids, result.reasons) == ([f"{SITE}/other"], ["noindex", "noindex"])


def test_a_damaged_member_costs_one_record(tmp_path):
    damaged = bytearray(members(PAGES[2]))
    damaged[60] ^= 0xFF
    before = members(*PAGES[:2]) + damaged
    result = read(saved(tmp_path, "a.warc.gz", before + members(*PAGES[3:])))
    assert result.ids == [f"{SITE}/{n}" for n in (0, 1, 3, 4, 5)]
    assert attributes(result.rows[2])["archive_offset"] == str(len(before))
    assert result.reasons == ["archive record damaged"]


def test_a_wrong_length_costs_no_other_record(tmp_path):
    wrong = PAGES[0].replace(b"Content-Length: ", b"Content-Length: x")
    result = read(saved(tmp_path, "a.warc", wrong + PAGES[1]))
    assert (result.ids, result.reasons) == ([f"{SITE}/1"], ["archive record damaged"])


def test_a_file_that_is_no_archive_is_refused(tmp_path):
    with pytest.raises(ContentError, match="is no WARC or ARC file"):
        read(saved(tmp_path, "a.warc.gz", "<html>Access denied</html>"))


def test_a_batch_is_sized_by_its_bodies_as_they_are_unpacked(tmp_path):
    packed = gzip.compress(b"x" * 100_000)
    records = [response(f"{SITE}/{n}", packed, "Content-Encoding: gzip") for n in range(6)]
    pieces = pieces_of(saved(tmp_path, "a.warc", b"".join(records)), 150_000)
    batches = Reader(ReadSettings(task_bytes=150_000), print).cut(pieces)
    assert [len(batch.rows) for batch in batches] == [2, 2, 2]


def test_input_past_each_limit_takes_little_memory(tmp_path):
    flood = b"x" * 30_000_000
    content = members(
        response(f"{SITE}/bomb", gzip.compress(flood, 1), "Content-Encoding: gzip"),
        response(f"{SITE}/large", flood),
        b"WARC/1.0\r\nWARC-Type: " + flood + b"\r\n\r\n",
        PAGES[0],
        b"WARC/1.0\r\nWARC-Type: response\r\nContent-Length: 99999999999999\r\n\r\n",
    )
    path = saved(tmp_path, "a.warc.gz", content)
    read(saved(tmp_path, "warm.warc", PAGES[0]))
    tracemalloc.start()
    result = read(path, max_bytes=1_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.ids == [f"{SITE}/0"]
    assert sorted(result.reasons) == [
        "archive record cut short",
        "archive record damaged",
        *["larger than read.max_bytes"] * 2,
    ]
    assert peak < len(flood) / 2


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_fuzzed_archives_keep_the_records_before_the_damage(tmp_path, name):
    records = [members(page) if name.endswith(".gz") else page for page in PAGES]
    clean = read(saved(tmp_path, name, b"".join(records))).texts
    for seed in range(150):
        rng, content = random.Random(seed), bytearray(b"".join(records))
        start = rng.randrange(len(records[0]), len(content))
        content[start : start + rng.choice([0, 1, 9, 10**6])] = rng.randbytes(
            rng.choice([0, 1, 30])
        )
        result = read(saved(tmp_path, name, bytes(content)))
        intact = sum(len(b"".join(records[: n + 1])) <= start for n in range(len(records)))
        assert list(result.texts.items())[:intact] == list(clean.items())[:intact], seed
        if name.endswith(".gz") and len(result.rows) < len(PAGES):
            assert result.skipped or len(content) == len(b"".join(records[:intact])), seed


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from(["chunked", "gzip", "deflate", "br", "zstd"]), max_size=3),
    st.lists(
        st.sampled_from([b"\x1f\x8b\x08", b"5\r\n", b"ffffffff\r\n"]) | st.binary(), max_size=5
    ),
)
def test_fuzzed_messages_give_a_bounded_body_or_a_reason(codings, parts):
    head = f"HTTP/1.1 200 OK\r\nTransfer-Encoding: {','.join(codings)}\r\n\r\n".encode()
    with suppress(UnreadableError):
        assert len(parse_response(head + b"".join(parts)).body(1000)) <= 1001
