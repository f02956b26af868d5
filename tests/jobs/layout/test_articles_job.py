"""The stage `articles`."""

import gzip
import json
import re
from collections import Counter
from statistics import harmonic_mean, mean

import pytest

import webmill
from tests.layout.test_articles import news, story
from tests.support import assert_same_collection, build, shared, write_jsonl

pytestmark = pytest.mark.usefixtures("in_process")
OPTIONS = {"only": "articles", "settings": {"index.segment_bytes": 4000}}


def test_articles_follow_a_site_as_it_changes(tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "notes.txt").write_text("\n".join(story("plain")))
    assert build(site, tmp_path / "store", **OPTIONS).tables["articles"] == 0
    for numbers in (range(1), range(1, 12)):
        for number in numbers:
            (site / f"{number:02d}.html").write_text(news(number, "<p>Support our journalism."))
        ours = build([], tmp_path / "store", **OPTIONS)
        assert_same_collection(ours, build(site, tmp_path / f"fresh-{number}", **OPTIONS), [])
    assert ours.table("articles").to_pylist() == [
        {"id": f"{n:02d}.html", "title": f"Story {n}", "body": "\n".join(story(n)), "date": None}
        for n in range(12)
    ]


def test_it_needs_a_store(tmp_path):
    source = write_jsonl(tmp_path / "pages.jsonl", [{"id": "a", "text": "amber"}])
    with pytest.raises(webmill.UsageError, match="--also articles"):
        webmill.job("articles", {"pages": source}, tmp_path / "out")


def shingles(text):
    words = re.findall(r"\w+", text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False))


@pytest.mark.parametrize("with_urls", [True, False])
def test_real_news_pages(with_urls, tmp_path):
    folder = shared("articles")
    truth = json.loads((folder / "ground-truth.json").read_text())
    records = [
        {
            "id": name,
            "url": page["url"] if with_urls else None,
            "html": gzip.decompress((folder / "html" / f"{name}.html.gz").read_bytes()).decode(),
        }
        for name, page in truth.items()
    ]
    source = write_jsonl(tmp_path / "pages.jsonl", records)
    rows = build(source, tmp_path / "store", only="articles").table("articles").to_pylist()
    pairs = [(shingles(row["body"]), shingles(truth[row["id"]]["articleBody"])) for row in rows]
    assert len(pairs) == len(truth)
    precision = mean((ours & right).total() / ours.total() for ours, right in pairs)
    recall = mean((ours & right).total() / right.total() for ours, right in pairs)
    assert harmonic_mean([precision, recall]) >= 0.98
