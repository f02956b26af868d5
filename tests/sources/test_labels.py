import pytest

from webmill import WebmillError
from webmill.sources.labels import read_labels, read_taxonomy


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", "id,category\n007,a/b\n007,c\n8,\n9\n"),
        ("excel.csv", '\ufeffMy labels\r\n\r\nURL;Category\r\n007;"a / b; c"\r\n;\r\n'),
        ("bare.tsv", "007\ta/b|c\n"),
        ("lists.jsonl", '{"id": "007", "categories": ["a/b", "c"]}\n{"id": 8, "category": null}'),
    ],
)
def test_labels_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    labels = read_labels(str(tmp_path / name)).to_pydict()
    assert labels == {"page": ["007", "007"], "category": ["a/b", "c"]}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_labels, "id,category\n", "holds no labels"),
        (
            read_labels,
            "id\n7\n",
            "needs the columns id or url and category or categories; found id$",
        ),
        (read_labels, "id,category\n,a\n", "a label without an id"),
        (read_labels, "id,category\n7,a,b\n", "given.csv:2: malformed record: 3 cells"),
        (read_taxonomy, "category,link\na,b\na,c\n", "a links to both b and c"),
        (read_taxonomy, "category,parent\na,a/b\n", "cycle: a -> a/b -> a"),
    ],
)
def test_faults_are_named(tmp_path, read, content, message):
    (tmp_path / "given.csv").write_text(content)
    with pytest.raises(WebmillError, match=message):
        read(str(tmp_path / "given.csv"))
