import random
from fractions import Fraction
from itertools import combinations

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import webmill
from tests.jobs.in_process import run_job
from tests.mining.oracle import brute_force
from tests.support import build, write_jsonl

EXAMPLE = [list(basket) for basket in ["abc", "abc", "ab", "ad", "cd"]]


def by_sides(rules):
    found = {
        (tuple(row.pop("antecedent")), tuple(row.pop("consequent"))): tuple(row.values())
        for row in rules.to_pylist()
    }
    assert len(found) == len(rules)
    return found


def rules_of(folder, baskets, min_support, **rules):
    settings = {"termsets.min_support": min_support, "rules": rules}
    report, _ = run_job("rules", {"baskets": pa.table({"terms": baskets})}, folder, settings)
    return by_sides(pq.read_table(folder / "rules")), report.notes


def by_definition(baskets, min_support, min_confidence, min_lift, max_consequent):
    supports, rules = brute_force(baskets, min_support, 4), {}
    for terms, support in supports.items():
        for size in range(1, min(len(terms), (max_consequent or 4) + 1)):
            for consequent in combinations(terms, size):
                antecedent = tuple(term for term in terms if term not in consequent)
                confidence = Fraction(support, supports[antecedent])
                lift = confidence * len(baskets) / supports[consequent]
                if confidence >= Fraction(str(min_confidence)) and lift >= Fraction(str(min_lift)):
                    rules[antecedent, consequent] = pytest.approx((support, confidence, lift))
    return rules


def test_the_worked_example(tmp_path):
    rules, _ = rules_of(tmp_path, EXAMPLE, 2)
    assert rules[("b",), ("a",)] == (3, 1, 1.25)
    assert rules[("a",), ("b",)] == (3, 0.75, 1.25)


@pytest.mark.parametrize("seed", range(6))
def test_every_rule_equals_its_definition(seed, tmp_path):
    draw = random.Random(seed)
    baskets = [draw.choices("abcdéfZ", k=draw.randint(1, 7)) for _ in range(10 + 10 * seed)]
    limits = {"min_confidence": seed / 10, "min_lift": seed % 2 * 1.2, "max_consequent": seed % 3}
    assert rules_of(tmp_path, baskets, 2, **limits)[0] == by_definition(baskets, 2, **limits) != {}


def test_the_cap_keeps_whole_sizes_and_is_named(tmp_path):
    rules, notes = rules_of(tmp_path, [list("abcdef")] * 2, 2, max_rules=89)  # 30, then 60
    assert len(rules) == 30
    assert "rules of 3 terms and more would exceed rules.max_rules" in notes[-1]


def test_nothing_frequent_gives_no_rules(tmp_path):
    assert rules_of(tmp_path, [["a"], ["b"]], 2)[0] == {}


def test_a_store_of_maximal_sets_has_all_its_rules_and_keeps_them(tmp_path, in_process):
    records = [{"id": str(n), "text": " ".join(basket)} for n, basket in enumerate(EXAMPLE)]
    settings = {"termsets": {"min_support": 2, "keywords": 0, "kind": "maximal"}}
    source, options = write_jsonl(tmp_path / "pages.jsonl", records), {"only": "rules"}
    store = build(source, tmp_path / "store", settings=settings, **options)
    assert store.table("termsets")["terms"].to_pylist() == [["d"], ["a", "b", "c"]]
    assert by_sides(store.table("rules")) == by_definition(EXAMPLE, 2, 0.5, 0, 1)
    again = webmill.run([], tmp_path / "store", **options)
    assert [job.unchanged for job in again.jobs if job.job == "rules"] == [True]
