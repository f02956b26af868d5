"""Seed lists, queries, links and baskets, as spreadsheets and Windows save them."""

import pytest

from tests.sources.support import saved
from webmill.errors import UsageError, WebmillError
from webmill.graph.tables import LINKS
from webmill.mining.tables import BASKETS
from webmill.sources.lists import read_list
from webmill.sources.queries import read_queries
from webmill.sources.table_files import read_table

A, B = SEEDS = ["http://a.test/", "http://b.test/x?y=1,2"]
QUERIES = {"1": "tide mill", "2": '"post mill", café'}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("seeds", f"# ours\n{A}\n\n  {B}#part \n"),
        ("seeds.txt", f"{A}\r\n{B}\r\n".encode("utf-16")),
        ("seeds.txt", f'URL\n"{A}"\t\n"{B}"\t\n'.encode("utf-8-sig")),
        ("seeds.csv", f'{A},,\n"{B}",,\n,,\n'),
        ("seeds.csv", f"url\n{A}\n{B}\n"),
        ("seeds.csv", f"Sites to crawl;\n;\nName;URL\nfirst;{A}\nsecond;{B}\n"),
    ],
)
def test_seed_lists(tmp_path, name, content):
    assert read_list(str(saved(tmp_path, name, content))) == (SEEDS, [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", f"{A}\nis where I read\nabout mills"),
        ("notes.txt", f"See\n{A}"),
        ("a.csv", f"url,body\n{A},words\n{A},more\n"),
        ("a.csv", f"id,url\n1,{A}\n"),
        ("a.tsv", f"{A}\tword\n"),
        ("a.csv", f"{A},word\n"),
        ("a.md", A),
        ("a.bin", b"\xff\0\xfe"),
    ],
)
def test_other_files_with_urls_in_them_are_no_seed_lists(tmp_path, name, content):
    assert read_list(str(saved(tmp_path, name, content))) is None


def test_archives_in_a_list_are_files_and_a_bad_line_is_named(tmp_path):
    assert read_list(str(saved(tmp_path, "l", f"{A}\n{A}a.warc.gz"))) == ([A], [f"{A}a.warc.gz"])
    with pytest.raises(UsageError, match=r"line 3: 'b\.test' is not an http"):
        read_list(str(saved(tmp_path, "l", f"{A}\n\nb.test\n")))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.tsv", '1\ttide mill\n2\t"post mill", café\n'),
        (
            "q.txt",
            'qid\tquery\r\n1\ttide mill\t\r\n\t\r\n2\t"""post mill"", café"'.encode("utf-16"),
        ),
        ("q.csv", '1,tide mill\n2,"""post mill"", café"\n'.encode("cp1252")),
        ("q.csv", 'Queries;\nQuery;ID\ntide mill;1\n"""post mill"", café";2\n'),
        ("q.jsonl", '{"_id": 1, "text": "tide mill"}\n{"_id": 2, "text": "\\"post mill\\", café"}'),
        (
            "topics",
            "<top>\n<num> Number: 001\n<title> tide\nmill\n<desc> more\n</top>\n"
            '<top><num>2</num><title>"post mill", café</title></top>',
        ),
    ],
)
def test_queries(tmp_path, name, content):
    assert read_queries(str(saved(tmp_path, name, content))) == QUERIES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\ta\ntide mill\n", "line 2: expected an id"),
        ("1\ta\n1\tb", "twice"),
        ("", "no queries"),
        ("1\ta\tnote", "more than two columns"),
    ],
)
def test_bad_queries(tmp_path, content, message):
    with pytest.raises(WebmillError, match=message):
        read_queries(str(saved(tmp_path, "q.tsv", content)))


@pytest.mark.parametrize(
    "content",
    [
        "<top><num> Number: 07 <title> a <desc> Description:\nb & c <narr> Narrative: d </top>",
        '<topics><topic number="7" type="x"><query>a</query><question>b &amp; c</question>'
        "<narrative>d</narrative></topic></topics>",
    ],
)
def test_each_field_of_a_topic(tmp_path, content):
    path = str(saved(tmp_path, "topics", content))
    fields = [read_queries(path, field) for field in ("title", "desc", "narr")]
    assert fields == [{"7": "a"}, {"7": "b & c"}, {"7": "d"}]


def rows_of(path, table):
    batches = read_table(str(path), table, pytest.fail)
    return [row for batch in batches for row in batch.select(table.required).to_pylist()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("l.csv", "source,target\n007,NA\n"),
        ("l.csv", "Links;;\r\nTarget;Source;\r\n NA ;007;\r\n;;\r\n".encode("utf-8-sig")),
        ("l.txt", "source\ttarget\n007\tNA".encode("utf-16")),
        ("l.jsonl", '{"source": "007", "target": "NA"}'),
        ("l.txt", "# Directed graph\n# FromNodeId\tToNodeId\n007\tNA\n"),
        ("l.edges", "%comment\r\nSource Target\r\n\r\n  007   NA 0.5\r\n"),
    ],
)
def test_links(tmp_path, name, content):
    assert rows_of(saved(tmp_path, name, content), LINKS) == [{"source": "007", "target": "NA"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.dat", "rye oats \nrye\n"),
        ("b.txt", "rye\toats\r\n\r\nrye\t\r\n".encode("utf-16")),
        ("b.csv", 'sep=;\n# Exported\n"rye";oats;\n;;\nrye;;\n'),
    ],
)
def test_baskets(tmp_path, name, content):
    rows = rows_of(saved(tmp_path, name, content), BASKETS)
    assert [next(iter(row.values())) for row in rows] == [["rye", "oats"], ["rye"]]


def test_names_between_tabs_may_have_spaces_and_a_lone_name_is_refused(tmp_path):
    assert rows_of(saved(tmp_path, "l", "a b\tc"), LINKS) == [{"source": "a b", "target": "c"}]
    assert rows_of(saved(tmp_path, "l", "# none"), LINKS) == []
    with pytest.raises(WebmillError, match="has the line 'c,d'"):
        rows_of(saved(tmp_path, "l", "a b\nc,d"), LINKS)


def test_names_may_be_lined_up_with_tabs_but_keep_no_comma(tmp_path):
    assert rows_of(saved(tmp_path, "l", "a\t\tb\t1"), LINKS) == [{"source": "a", "target": "b"}]
    with pytest.raises(WebmillError, match="has the line 'a, b'"):
        rows_of(saved(tmp_path, "l", "a, b\nb, c"), LINKS)
