import pyarrow as pa

from webmill.mining.listing import Termset, top_termsets
from webmill.mining.tables import TERMSETS


def test_a_subject_is_listed_once():
    supports = {"a": 30, "ab": 10, "abc": 9, "ax": 9, "xy": 8, "cd": 3, "de": 2, "f": 9}
    rows = pa.table({"terms": [list(terms) for terms in supports], "support": [*supports.values()]})
    assert top_termsets(rows, 5) == [Termset(("a", "b", "c"), 9), Termset(("d", "e"), 2)]
    assert top_termsets(TERMSETS.empty(), 5) == []
