"""The termsets job, inside one task and by count distribution."""

import gzip
import random

import pyarrow.parquet as pq
import pytest

import webmill
from tests.jobs.in_process import run_job
from tests.mining.oracle import brute_force, of_kind
from tests.support import build, found, shared, write_jsonl

DISTRIBUTED = {"engine.task_bytes": 1, "engine.partition_bytes": 2000}
BOTH_WAYS = pytest.mark.parametrize("way", [{}, DISTRIBUTED], ids=["one task", "distributed"])


def supports(table):
    counted = {tuple(row["terms"]): row["support"] for row in table.to_pylist()}
    assert len(counted) == len(table)
    return counted


def mine(folder, baskets, way, **termsets):
    """Three files, so that no task sees all the baskets."""
    files = [folder / f"baskets{number}.txt" for number in range(3)]
    for number, file in enumerate(files):
        file.write_text("".join(" ".join(basket) + "\n" for basket in baskets[number::3]))
    report, steps = run_job("termsets", {"baskets": files}, folder, way | {"termsets": termsets})
    assert ("whole" if way else "candidates") not in steps
    return supports(pq.read_table(folder / "termsets")), report.notes, steps


def random_baskets(seed, count, items):
    draw = random.Random(seed)
    return [[f"t{draw.randrange(items)}" for _ in range(draw.randint(1, 8))] for _ in range(count)]


@pytest.fixture(scope="module")
def chess():
    with gzip.open(shared("itemsets/chess.dat.gz"), "rt") as file:
        return [line.split() for line in file]


@pytest.mark.parametrize(("support", "count"), [(2877, 622), (2557, 8227)])
def test_chess_has_its_published_counts_both_ways(chess, support, count, tmp_path):
    whole = mine(tmp_path, chess, {}, min_support=support, max_size=0)[:2]
    assert len(whole[0]) == count
    way = DISTRIBUTED | {"engine.partition_bytes": 400_000}
    assert mine(tmp_path, chess, way, min_support=support, max_size=0)[:2] == whole


def test_chess_from_its_own_file(tmp_path):
    settings = {"termsets": {"min_support": 1918, "max_size": 0}}
    inputs = {"baskets": shared("itemsets/chess.dat.gz")}
    assert webmill.job("termsets", inputs, tmp_path, settings=settings).tables["termsets"] == 254944


@BOTH_WAYS
@pytest.mark.parametrize("seed", range(8))
def test_every_count_equals_brute_force(seed, way, tmp_path):
    baskets, min_count = random_baskets(seed, 1 + 30 * seed, 3 + 3 * seed), 1 + seed % 4
    mined, _, _ = mine(tmp_path, baskets, way, min_support=min_count, max_size=seed % 5)
    assert mined == brute_force(baskets, min_count, seed % 5 or 8)


@BOTH_WAYS
@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize(("seed", "max_size"), [(0, None), (1, None), (2, 1), (3, 2), (4, None)])
def test_closed_and_maximal_sets_equal_brute_force(seed, max_size, kind, way, tmp_path):
    """Under a size limit too, where the largest sets only look closed or maximal."""
    baskets = random_baskets(seed, 1 + 12 * seed, 1 + 3 * seed)
    limits = {"min_support": 1 + seed // 2} | ({"max_size": max_size} if max_size else {})
    mined, [note], _ = mine(tmp_path, baskets, way, kind=kind, **limits)
    assert mined == of_kind(kind, baskets, 1 + seed // 2, max_size)
    assert f"{kind} sets of {f'up to {max_size}' if max_size else 'any size'}" in note


@BOTH_WAYS
def test_the_cap_on_closed_sets_names_the_size_that_is_complete(way, tmp_path):
    baskets = [[item for item in "abcdefghij" if item != missing] for missing in "abcdefghij"]
    mined, notes, _ = mine(tmp_path, baskets, way, kind="closed", min_support=1, max_sets=200)
    size = 2 if way else 3  # count distribution knows a size only from the next
    assert mined == of_kind("closed", baskets, 1, size)
    assert f"up to {size} terms" in notes[0]
    assert "termsets.max_sets" in notes[1]


@pytest.mark.parametrize("kind", ["frequent", "maximal"])
def test_baskets_that_fit_one_task_as_numbers_are_mined_there(kind, tmp_path):
    baskets = [[term * 40 for term in basket] for basket in random_baskets(0, 200, 20)]
    way = DISTRIBUTED | {"engine.task_bytes": 30_000}
    mined, _, steps = mine(tmp_path, baskets, way, kind=kind, min_support=5, max_size=0)
    assert steps[-1] == "numbered"
    frequent = brute_force(baskets, 5, 8)
    assert mined == (frequent if kind == "frequent" else of_kind(kind, baskets, 5, None))


def test_a_level_with_many_candidates_is_counted_in_passes(tmp_path):
    baskets = random_baskets(0, 400, 60)
    mined, notes, steps = mine(tmp_path, baskets, DISTRIBUTED, min_support=5, max_sets=400)
    assert steps.index("next") - steps.index("candidates") > 2
    assert mined == brute_force(baskets, 5, 4)
    assert len(notes) == 1


@BOTH_WAYS
@pytest.mark.parametrize(("max_sets", "size"), [(3, 1), (54, 1), (55, 2), (174, 2), (175, 3)])
def test_the_cap_keeps_whole_sizes_and_is_named(max_sets, size, way, tmp_path):
    baskets = [list("abcdefghij")] * 6  # 10, 45, 120 and 210 sets
    mined, notes, _ = mine(tmp_path, baskets, way, max_sets=max_sets)
    assert mined == brute_force(baskets, 5, size)
    assert f"up to {size} terms" in notes[0]
    assert "termsets.max_sets" in notes[1]


@BOTH_WAYS
def test_support_is_a_count_of_pages(way, tmp_path):
    texts = ["flint steel " * 10, *["flint steel"] * 6, *["wick tallow"] * 6, *["ash"] * 37]
    records = [{"id": str(n), "text": f"{text} only{n}"} for n, text in enumerate(texts)]
    settings = way | {"termsets.min_support": 0.14, "termsets.keywords": 0}
    source = write_jsonl(tmp_path / "pages.jsonl", records)
    store = build(source, tmp_path / "store", only="termsets", settings=settings)
    expected = {("ash",): 37, ("flint",): 7, ("steel",): 7, ("flint", "steel"): 7}
    assert supports(store.table("termsets")) == expected


def test_a_shared_footer_does_not_explode(tmp_path):
    footer = " ".join(f"footer{chr(97 + n // 10)}{chr(97 + n % 10)}x" for n in range(60))
    records = [{"id": str(n), "text": f"page{n} topic{n % 3} {footer}"} for n in range(30)]
    store = build(write_jsonl(tmp_path / "pages.jsonl", records), tmp_path / "store")
    assert supports(store.table("termsets")) == {(f"topic{n}",): 10 for n in range(3)}


def test_nothing_in_common_gives_an_empty_table_and_a_working_search(tmp_path):
    records = [{"id": word, "text": word} for word in ("oak", "ash", "elm")]
    source = write_jsonl(tmp_path / "pages.jsonl", records)
    store = build(source, tmp_path / "store", settings={"termsets.min_support": 2})
    assert len(store.table("termsets")) == 0
    assert found(store, "ash") == ["ash"]


def test_a_support_of_zero_is_refused_before_any_work(tmp_path):
    with pytest.raises(webmill.UsageError, match=r"\Atermsets.min_support cannot be 0.*\Z"):
        webmill.job("termsets", {"baskets": "x"}, tmp_path, settings={"termsets.min_support": 0})
    assert not any(tmp_path.iterdir())
