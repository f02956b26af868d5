import random

import pytest

from tests.support import build, write_jsonl

WORDS = ["mill", "Mills", "milling", "rye", "Straße", "灯塔", "C++", "the", "1999"]


def tables_of(folder, postings):
    chance = random.Random(1)
    form = "<title>{}</title><nav>{}</nav><h1>{}</h1><p>{}"
    pages = (
        form.format(*(" ".join(chance.choices(WORDS, k=chance.randrange(9))) for _ in range(4)))
        for _ in range(30)
    )
    records = [{"id": number, "html": html} for number, html in enumerate(["<p>", *pages])]
    settings = {"index.segment_bytes": 4000} | postings
    source = write_jsonl(folder / "pages.jsonl", records)
    store = build(source, folder / "store", only="terms", settings=settings)
    return [store.sql(f"from {name} order by 1").to_pylist() for name in ("terms", "vocabulary")]


@pytest.fixture(scope="module")
def from_text(tmp_path_factory):
    """Pruned postings cannot serve."""
    return tables_of(tmp_path_factory.mktemp("forward"), {"postings.keep": 0.5})


@pytest.mark.parametrize(("level", "codec"), [("record", "packed"), ("block", "gamma")])
def test_terms_from_postings_equal_those_from_text(tmp_path, from_text, level, codec):
    assert len(from_text[0]) == 31
    assert tables_of(tmp_path, {"postings.level": level, "postings.codec": codec}) == from_text
