from collections import Counter, defaultdict

import pyarrow as pa

from webmill.categories.examples import choose_examples
from webmill.categories.labelling import kinship
from webmill.table import STRING


def chosen(is_labelled, limit=1000):
    """Of 200 pages on 20 sites, which alternate between two categories."""
    urls = pa.array([f"http://www.site{n // 10}.example/{n}" for n in range(200)], STRING)
    pages = pa.table({"id": urls, "url": urls, "title": urls})
    rows = [n for n in range(200) if is_labelled(n)]
    categories = ["rare" if n == rows[0] else "ab"[n % 2] for n in rows]
    labels = pa.table({"id": urls.take(rows), "category": categories})
    return choose_examples(labels, pa.table(kinship(pages)), limit).to_pylist()


def folds_by_site(examples):
    folds = defaultdict(set)
    for example in examples:
        folds[example["id"].split("/")[2]].add(example["fold"])
    return folds.values()


def test_sites_are_held_out_whole_only_if_the_other_pages_are_on_other_sites():
    assert all(len(folds) == 1 for folds in folds_by_site(chosen(lambda n: n < 100)))
    assert all(len(folds) > 1 for folds in folds_by_site(chosen(lambda n: n % 10 < 6)))


def test_a_sample_of_the_examples_keeps_every_category():
    sample = chosen(lambda n: n < 100, limit=21)
    assert Counter(example["category"] for example in sample) == {"a": 10, "b": 10, "rare": 1}
