"""After any series of changes to local sources, a store equals one that is built afresh."""

import random

import pytest

import webmill
from tests.support import assert_same_collection, build, write_jsonl

WORDS = [
    f"{start}{end}" for start in ("am", "co", "fe", "mo") for end in ("ber", "balt", "rn", "ss")
]
NAMES = [f"{folder}/{number}.html" for folder in "ab" for number in range(15)]
SETTINGS = {"index.segment_bytes": 3000, "termsets.min_support": 2, "refresh.accept_changes": True}


def prose(rng):
    return " ".join(rng.choices(WORDS, k=rng.randint(0, 40)))


def write_page(rng, site):
    links = "".join(
        f'<a href="../{name}">{rng.choice(WORDS)}</a> ' for name in rng.sample(NAMES, 3)
    )
    page = site / rng.choice(NAMES)
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(f"<title>{rng.choice(WORDS)}</title><nav>{links}</nav><p>{prose(rng)}")


def write_records(rng, site):
    """The files share some ids, and a column's type depends on which of them there are."""
    records = [{"id": f"r{rng.randrange(12)}", "text": prose(rng)} for _ in range(3)]
    records[0]["year"] = rng.choice([1999, 2.5, "soon", None])
    write_jsonl(site.with_name("records") / f"{rng.randrange(3)}.jsonl", records)


def delete(rng, site):
    rng.choice(sorted([*site.glob("*/*"), *site.with_name("records").glob("*")])).unlink()


def move(rng, site):
    rng.choice(sorted(site.glob("*/*"))).replace(site / rng.choice(NAMES))


def touch(rng, site):
    rng.choice(sorted(site.glob("*/*"))).touch()


def texts(collection):
    return {row["id"]: (row["title"], row["text"]) for row in collection.table("pages").to_pylist()}


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("seed", range(3))
def test_every_night_equals_a_fresh_build(seed, tmp_path):
    rng, site = random.Random(seed), tmp_path / "site"
    sources = [site, tmp_path / "records"]
    sources[1].mkdir()
    for change in [write_page] * 30 + [write_records] * 2:
        change(rng, site)
    before = texts(build(sources, tmp_path / "store", settings=SETTINGS))

    for night in range(6):
        for change in rng.choices(
            [write_page, write_records, delete, move, touch], k=rng.randint(0, 4)
        ):
            change(rng, site)
        ours = build([], tmp_path / "store", settings=SETTINGS)
        fresh = build(sources, tmp_path / f"fresh-{night}", settings=SETTINGS)
        assert_same_collection(ours, fresh, WORDS[:3])

        now = texts(fresh)
        expected = {
            name: "added" if name not in before else "changed" if name in now else "removed"
            for name in before | now
            if before.get(name) != now.get(name)
        }
        assert {row["id"]: row["change"] for row in ours.table("changes").to_pylist()} == expected
        before = now


@pytest.mark.usefixtures("in_process")
def test_only_the_changed_file_is_parsed(tmp_path):
    for number in range(5):
        (tmp_path / f"{number}.txt").write_text("amber")
    webmill.run(tmp_path, tmp_path / "store", only="pages")
    (tmp_path / "3.txt").write_text("cobalt")
    jobs = {job.job: job for job in webmill.run(store=tmp_path / "store", only="pages").jobs}
    assert jobs["read"].counters == {"documents": 1, "unchanged": 4}
