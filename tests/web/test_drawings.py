from itertools import combinations

from webmill.web.drawing import diagram, keyword_plots


def test_a_job_stands_right_of_its_needs_and_implied_arrows_are_left_out():
    needs = {"a": [], "b": ["a"], "c": ["a", "b"], "d": ["a", "gone"], "e": ["c", "d"], "f": []}
    drawn = diagram.lay_out(needs)
    columns = {job: x // diagram.COLUMN for job, (x, _) in drawn.corners.items()}
    assert columns == {"a": 0, "f": 0, "b": 1, "d": 1, "c": 2, "e": 3}
    assert (len(set(drawn.corners.values())), len(drawn.arrows)) == (6, 5)


def test_no_two_keywords_cover_each_other(collection):
    for query in "flour", "mill", "rye", "wheel":
        found = collection.suggest(query)
        for marks in keyword_plots.roc(found)[1], keyword_plots.graph(found)[1]:
            assert {m.label.text for m in marks} == {s.keyword for s in found.narrow + found.widen}
            assert not any(a.label.overlaps(b.label, -2) for a, b in combinations(marks, 2))
