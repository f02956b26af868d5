import pytest

import webmill
from tests.support import write_jsonl
from webmill.errors import WebmillError

pytestmark = pytest.mark.usefixtures("in_process")

FOOTER = " Subscribe to our newsletter today, follow us online, read our privacy policy."
RECORDS = [
    {"url": "http://bread.test/1", "text": "A rye loaf needs a sour starter." + FOOTER},
    {"url": "http://www.bread.test:81/2", "text": "Rye starter." + FOOTER * 3, "language": "de-AT"},
    {"url": "http://notbread.test/3", "text": "Gears turn the shaft of the mill." + FOOTER},
    *({"url": f"http://mill.test/{n}", "text": f"Sail {n}." + FOOTER} for n in range(10, 30)),
]


def selected(folder, **focus):
    if not (source := folder / "records.jsonl").exists():
        write_jsonl(source, RECORDS)
    report = webmill.run(source, folder / "store", only="pages", settings={"focus": focus})
    ids = webmill.open(folder / "store").table("pages")["id"].to_pylist()
    return sorted(url.rpartition("/")[2] for url in ids), next(
        j for j in report.jobs if j.job == "read"
    )


@pytest.mark.parametrize(
    ("focus", "expected", "reason"),
    [
        ({"words": "rye starters"}, ["1", "2"], "off the topic"),
        ({"hosts": "Bread.test"}, ["1", "2"], "not on one of focus.hosts"),
        ({"languages": "de"}, ["2"], "not in one of focus.languages"),
        (
            {"min_length": 100, "max_length": 200},
            ["1", "3"],
            "outside focus.min_length and focus.max_length",
        ),
    ],
)
def test_records_are_selected_as_they_are_read(tmp_path, focus, expected, reason):
    ids, report = selected(tmp_path, **focus)
    assert (ids, report.skipped) == (expected, {reason: len(RECORDS) - len(expected)})


def test_examples_are_weighed_against_the_source_and_an_edit_of_them_reads_it_again(tmp_path):
    (example := tmp_path / "example.txt").write_text("My rye starter" + FOOTER)
    assert selected(tmp_path, examples=[example])[0] == ["1", "2"]
    assert selected(tmp_path)[1].counters["unchanged"] == 2
    example.write_text("A shaft with gears" + FOOTER)
    assert selected(tmp_path)[0] == ["3"]


def test_no_example_is_fetched_without_a_crawl(tmp_path):
    with pytest.raises(WebmillError, match="only a crawl fetches"):
        selected(tmp_path, examples="http://127.0.0.1:9/")


def test_examples_need_no_ids(tmp_path):
    examples = write_jsonl(tmp_path / "examples.jsonl", [{"text": "Gears\nand a shaft"}])
    assert selected(tmp_path, examples=[examples])[0] == ["3"]
