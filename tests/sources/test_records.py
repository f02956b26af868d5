import bz2
import csv
import gzip
import io
import json
import random
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.sources.support import attributes, read, saved, write
from webmill.sources.delimited import read_delimited
from webmill.sources.files import ContentError
from webmill.sources.pieces import list_pieces
from webmill.sources.settings import ReadSettings

TEXTS = {"007": "café, au lait", "NA": 'a "b"\nc'}
CSV = 'id,text\n007,"café, au lait"\nNA,"a ""b""\nc"\n'
JSONL = "".join(
    json.dumps({"id": k, "text": v}, ensure_ascii=False) + "\n" for k, v in TEXTS.items()
)
NEWS = """<DOC>
<DOCNO> FT911-1 </DOCNO>
<DOCID>77</DOCID>
<HEADLINE><P>Mill   sold</P></HEADLINE>
<TEXT>Grain &amp; flour, if 1 < 2</TEXT>
</DOC>
"""
WEB = """<DOC>
<DOCNO>GX0-1</DOCNO>
<DOCHDR>
http://site.test/a/
HTTP/1.1 200 OK
Content-Type: text/html
</DOCHDR>
<title>Home</title><a href="b">next</a>
</DOC>
"""


def parquet(columns, **options):
    pq.write_table(pa.table(columns), sink := pa.BufferOutputStream(), **options)
    return sink.getvalue().to_pybytes()


PARQUET = parquet({"id": list(TEXTS), "text": list(TEXTS.values())}, row_group_size=1)
SAVED = {
    "clean.csv": CSV,
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r"),
    "bom.csv": CSV.encode("utf-8-sig"),
    "unicode.tsv": 'ID\tText \n007\tcafé, au lait\nNA\t"a ""b""\nc"'.encode("utf-16"),
    "titled.csv": 'sep=;\nOur list;;\n;;\nid;text;\n007;café, au lait;\n;;\nNA;"a ""b""\nc"\n\n',
    "spaced.csv": 'id, text\n007, "café, au lait"\nNA, "a ""b""\nc" \n',
    "packed.csv.zst": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "clean.jsonl": JSONL,
    "windows.jsonl": JSONL.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "unicode.jsonl": JSONL.encode("utf-16"),
    "lines.json.gz": gzip.compress(JSONL.encode()),
    "packed.ndjson.bz2": bz2.compress(JSONL.encode()),
    "clean.parquet": PARQUET,
    "packed.parquet.gz": gzip.compress(PARQUET),
}


@pytest.mark.parametrize("task_bytes", [1, 10**6])
@pytest.mark.parametrize("name", SAVED)
def test_the_same_records_however_they_are_saved(tmp_path, name, task_bytes):
    result = read(saved(tmp_path, name, SAVED[name]), task_bytes=task_bytes)
    assert (result.texts, result.skipped) == (TEXTS, [])


def test_one_bad_line_of_json_costs_only_itself(tmp_path):
    lines = [
        '{"id": 1, "text": "a\u2028b"}',
        r'{"id": 2, "text": "half \ud83d"}',
        '{"id": 3, "text": ',
        "[" * 100_000,
        json.dumps({"id": 5, "text": "x" * 300_000}),
        '{"id": 6}',
        '{"id": 7.0, "text": "last"}',
    ]
    path = saved(tmp_path, "a.jsonl", "\n".join(lines))
    result = read(path, max_bytes=200_000)
    assert result.texts == {"1": "a\u2028b", "2": "half \ufffd", "7": "last"}
    assert sorted(item for item, _, _ in result.skipped) == [f"{path}:{n}" for n in (3, 4, 5, 6)]


@pytest.mark.parametrize("task_bytes", [1, 10**6])
def test_one_bad_row_costs_only_itself(tmp_path, task_bytes):
    rows = ['1,"two\nlines",x', '2,"never closed,x', '3,"so" he said,x', "4,a,b,c", "5,short", "6"]
    path = saved(tmp_path, "a.csv", "\n".join(["id,text,tag", *rows, f"7,{'y' * 200_000},x"]))
    result = read(path, task_bytes=task_bytes)
    assert result.texts == {
        "1": "two\nlines",
        "2": '"never closed',
        "3": '"so" he said',
        "5": "short",
        "7": "y" * 200_000,
    }
    assert [item for item, _, _ in result.skipped] == [f"{path}:6", f"{path}:8"]


def test_a_row_past_the_limit_is_skipped(tmp_path):
    path = saved(tmp_path, "a.csv", f"id,text\n1,a\n2,{'x' * 5000}\n3,c\n")
    result = read(path, max_bytes=1000, task_bytes=100)
    assert (result.ids, result.skipped) == (
        ["1", "3"],
        [(f"{path}:3", "larger than read.max_bytes", "")],
    )


CELLS = st.text('ab é",;\t\n|', max_size=6)


@settings(max_examples=150)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=6), st.sampled_from(",;\t|"), st.integers(1, 40))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter, size):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("a", "b"), *rows])
    path = saved(tmp_path_factory.getbasetemp(), "round-trip.csv", text.getvalue())
    tables = read_delimited(str(path), [["a"], ["b"]], size, 1000, pytest.fail)
    assert [(r["a"] or "", r["b"] or "") for table in tables for r in table.to_pylist()] == rows


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", CSV), ("a.jsonl", JSONL), ("a.trec", NEWS + WEB), ("a.parquet", PARQUET)],
    ids=["csv", "jsonl", "trec", "parquet"],
)
def test_a_fuzzed_file_in_a_folder_never_costs_its_neighbour(tmp_path, name, content):
    scraps = [b'"', b"\n", b"\r", b",", b"\0", b"\xff", b"\\ud83d", b"<DOC>", b"</DOC>", b"[", b""]
    for seed in range(120):
        rng = random.Random(seed)
        damaged = bytearray(content if isinstance(content, bytes) else content.encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(damaged))
            damaged[at : at + rng.randint(0, 2)] = rng.choice(scraps)
        write(tmp_path, {name: bytes(damaged), "z.txt": "whole"})
        assert read(tmp_path, task_bytes=rng.choice([1, 30, 999])).ids[-1] == "z.txt", seed


def test_a_cut_file_keeps_its_records_and_says_so(tmp_path):
    rng = random.Random(0)
    lines = [json.dumps({"id": n, "text": rng.randbytes(500).hex()}) for n in range(2000)]
    result = read(
        saved(tmp_path, "a.jsonl.gz", gzip.compress("\n".join(lines).encode(), 1)[:-9000])
    )
    assert len(result.rows) > 1500
    assert result.reasons == ["rest of a damaged file"]


def test_columns_are_named_by_a_setting(tmp_path):
    path = saved(tmp_path, "a.csv", "Key,Head,Lead,Body,id,text\nk1,Mills,one,two,9,other\n")
    [row] = read(path, columns="id=key, title=Head, text=lead+body").rows
    assert (row["id"], row["title"], row["text"]) == ("k1", "Mills", "one\ntwo")
    assert attributes(row) == {"record_id": "9", "record_text": "other"}
    with pytest.raises(ValidationError, match="ROLE=COLUMN"):
        read(path, columns="body=text")


def test_a_file_without_a_header_has_numbered_columns(tmp_path):
    path = saved(tmp_path, "collection.tsv", '1\t2\n7\t"Yes," she said\n8\tno, no\n')
    texts = read(path, columns={"id": 1, "text": 2}).texts
    assert texts == {"1": "2", "7": '"Yes," she said', "8": "no, no"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "key,body\n1,a\n", "needs the columns id or url and text or html.*read.columns"),
        ("a.csv", "id,text,Text\n1,a,b\n", "two columns called text"),
        ("a.jsonl", '{"key": 1}\n', "no usable record; line 1: it needs the columns"),
        ("a.json", '{\n"id": 1,\n"text": "a"}', "one object a line"),
        ("a.parquet", "id,text\n", "cannot read"),
    ],
)
def test_a_named_file_that_gives_nothing_is_an_error(tmp_path, name, content, message):
    with pytest.raises(ContentError, match=message):
        read(saved(tmp_path, name, content))


def test_html_links_and_further_columns(tmp_path):
    columns = {
        "id": ["a", "b", None, None],
        "url": [None, None, "HTTP://Site.test", None],
        "text": ["plain", None, None, "lost"],
        "html": [None, '<title>T</title><a href="a">to a</a>', "<p>web", None],
        "links": [["b", "http://site.test"], None, None, None],
        "seen": pa.array([datetime(2020, 1, 2), None, None, None], pa.timestamp("ns")),
    }
    result = read(saved(tmp_path, "a.parquet", parquet(columns)), "two/")
    assert result.texts == {"two/a": "plain", "two/b": "to a", "http://site.test/": "web"}
    targets = [[link["target"] for link in row["links"]] for row in result.rows]
    assert targets == [["two/b", "http://site.test/"], ["two/a"], []]
    assert attributes(result.rows[0]) == {"seen": "2020-01-02T00:00:00+00:00"}
    assert result.reasons == ["record without id or url"]


def test_trec_news_and_web_documents(tmp_path):
    broken = "<DOC>\n<DOCNO>open</DOCNO>\n"
    path = saved(tmp_path, "ft911_1.gz", gzip.compress((NEWS + broken + WEB).encode()))
    result = read(tmp_path)
    assert result.texts == {"FT911-1": "Grain & flour, if 1 < 2", "GX0-1": "next"}
    news, web = result.rows
    assert (news["title"], web["title"], web["url"]) == ("Mill sold", "Home", "http://site.test/a/")
    assert web["links"] == [{"target": "http://site.test/a/b", "anchor": "next"}]
    assert result.skipped == [(f"{path}:7", "malformed record", "no </DOC>")]
    assert read(path, max_bytes=len(WEB) - 20).reasons[-1] == "larger than read.max_bytes"


def test_html_keeps_its_canonical_url(tmp_path):
    record = {"url": "http://a.test/print", "html": "<link rel=canonical href=/mill><p>A mill"}
    (tmp_path / "pages.jsonl").write_text(json.dumps(record))
    assert [row["canonical"] for row in read(tmp_path / "pages.jsonl").rows] == [
        "http://a.test/mill"
    ]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_json_array_holds_records(tmp_path, indent, encoding):
    records = [{"id": "a", "text": "crème, [{"}, {"no": "text"}, {"id": "b", "text": "]"}]
    written = json.dumps(records, indent=indent, ensure_ascii=False)
    path = saved(tmp_path, "r.json", written.encode(encoding))
    saved(tmp_path, "other.json", '[{"colour": "red"}]')
    result = read(tmp_path)
    assert result.texts == {"other.json": '[{"colour": "red"}]', "a": "crème, [{", "b": "]"}
    assert [item for item, _, _ in result.skipped] == [f"{path}:{6 if indent else 1}"]


def test_a_json_array_that_is_cut_short_keeps_its_first_records(tmp_path):
    result = read(saved(tmp_path, "r.json", '[{"id": 1, "text": "kept"},\n{"id": 2, "te'))
    assert (result.texts, result.reasons) == ({"1": "kept"}, ["malformed record"])


def test_a_space_after_each_comma_is_no_part_of_a_cell(tmp_path):
    [row] = read(saved(tmp_path, "r.csv", "id, text, year\n1, rye, 1999\n")).rows
    assert (row["text"], attributes(row)) == ("rye", {"year": "1999"})


def test_small_row_groups_share_a_piece_and_every_row_is_read_once(tmp_path):
    ids = [f"{n:03}" for n in range(200)]
    path = saved(tmp_path, "r.parquet", parquet({"id": ids, "text": ids}, row_group_size=3))
    pieces = list_pieces(str(path), "", 0, "", ReadSettings(task_bytes=1000), pytest.fail)
    assert 2 < len(pieces) < 20
    assert read(path, task_bytes=1000).ids == ids


def test_not_a_number_is_a_missing_value(tmp_path):
    lines = '{"id": 1, "title": NaN, "text": "rye"}\n{"id": NaN, "text": "oats"}'
    result = read(saved(tmp_path, "r.jsonl", lines))
    assert [(row["id"], row["title"]) for row in result.rows] == [("1", None)]
    assert result.reasons == ["record without id or url"]


def test_a_table_and_json_lines_give_the_same_documents(tmp_path):
    cells = {
        "id": ["a", " b ", "", "HTTP://Site.test"],
        "url": ["", "http://site.test/x/../y#z", "http://[oops", "notes/c"],
        "text": ["", "rye"],
        "html": ["", "<title>Own</title><a href=a>oats</a>", "<div>" * 9000],
        "title": [" ", "Given"],
        "links": ["", "a http://Site.test a"],
        "year": [1999],
    }
    rng = random.Random(0)
    rows = [{name: rng.choice([None, *cells[name]]) for name in cells} for _ in range(120)]
    lines = read(saved(tmp_path, "r.jsonl", "\n".join(map(json.dumps, rows))), "two/")
    columns = {name: [row[name] for row in rows] for name in cells}
    table = read(saved(tmp_path, "r.parquet", parquet(columns)), "two/")
    for row in (*lines.rows, *table.rows):
        del row["source"], row["origin"]
    assert (table.rows, table.reasons) == (lines.rows, lines.reasons)
    assert set(table.reasons) == {"record without id or url", "elements nested over 5,000 deep"}
    assert set(table.ids) == {
        "two/a", "two/b", "HTTP://Site.test", "http://site.test/y", "http://[oops", "two/notes/c",
    }  # fmt: skip


def test_a_comma_inside_a_heading_does_not_cost_cells_their_indent(tmp_path):
    path = saved(tmp_path, "r.csv", 'id,text,"town, state"\n1,"  rye",x\n')
    assert read(path).rows[0]["text"] == "  rye"


def test_a_cell_of_mere_padding_is_empty(tmp_path):
    [row] = read(saved(tmp_path, "r.csv", "id, year, text\n1, , rye\n")).rows
    assert attributes(row) == {}


def test_a_cell_of_links_may_be_nested_to_any_depth(tmp_path):
    rows = "".join(f"{depth},rye,{'[' * depth}{']' * depth}\n" for depth in range(100, 2000, 100))
    assert len(read(saved(tmp_path, "r.csv", f"id,text,links\n{rows}")).ids) == 19
