import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from webmill.errors import UsageError
from webmill.focus.expressions import Describer
from webmill.focus.navigation import Navigation
from webmill.focus.routes import learn_navigation
from webmill.table import STRING

PATHS = st.lists(st.sampled_from([*"//ab1?=&.-_'(+[", "%20", "12", ".html"]), max_size=7).map(
    lambda pieces: "/" + "".join(pieces)
)


def describe(wanted, others=()):
    is_wanted = np.arange(len(wanted) + len(others)) < len(wanted)
    return Describer(pa.array([*wanted, *others], STRING)).describe(is_wanted, ~is_wanted)


@pytest.mark.parametrize(
    ("wanted", "others", "expected"),
    [
        (["/artist/12", "/artist/31"], ["/album/3"], r"/artist/\d+"),
        (["/a/rye.html", "/a/oat-cake.html"], ["/b/c.html"], r"/a/[^/?]+\.html"),
        (["/sql-abort.html", "/sql-drop.html"], ["/intro.html"], r"/sql-[^/?]+\.html"),
        (["/x/list.html", "/y/z/list.html"], ["/x/a.html"], r"/([^/?]+/)+list\.html"),
        (["/show?id=3&v=full", "/show?id=x&v=full"], [], r"/show\?id=[^&]*&v=full"),
        (["/2023/05/a", "/2023/05/b"], [], r"/\d+/\d+/[^/?]+"),
    ],
)
def test_urls_are_generalised_as_far_as_they_differ(wanted, others, expected):
    assert describe(wanted, others) == [expected]


@settings(max_examples=40)
@given(st.lists(PATHS, min_size=2, max_size=8, unique=True))
def test_every_wanted_path_is_matched_and_the_file_reads_back(paths):
    wanted = paths[: len(paths) // 2]
    expressions = describe(wanted, paths[len(wanted) :])
    assert all(any(re.fullmatch(one, path) for one in expressions) for path in wanted)
    navigation = Navigation([expressions, ["/it's"]], expressions)
    assert Navigation.parse(navigation.as_text(), "file") == navigation


def test_a_chain_of_next_pages_is_one_step():
    links = {"/": ["/about", "/list/1"]}
    links |= {f"/list/{n}": [f"/list/{n + 1}", f"/item/{n}"] for n in range(1, 30)}
    paths = sorted({*links, *(target for targets in links.values() for target in targets)})
    pairs = np.array([(paths.index(a), paths.index(b)) for a in links for b in links[a]])
    urls = pa.array([f"http://a.test{path}" for path in paths], STRING)
    is_like = np.array(["item" in path for path in paths])
    learnt = learn_navigation(urls, *pairs.T, np.array(paths) == "/", is_like)
    assert learnt == Navigation([[r"/list/\d+"]], [r"/item/\d+"])


def test_a_step_leads_to_itself_the_next_and_the_targets():
    navigation = Navigation([["/a."], ["/b."], ["/c."]], ["/t"])
    names = ["", "a1", "b1", "c1", "t", "x"]
    urls = pa.array([f"http://a.test/{name}" for name in names], STRING)
    sources, codes = np.divmod(np.arange(36), 6)
    follows = navigation.follows(urls, np.arange(6) == 0, sources, urls, codes).reshape(6, 6)
    reached = [" ".join(np.array(names)[row]) for row in follows]
    assert reached == ["a1 t", "a1 b1 t", "b1 c1 t", "c1 t", "", ""]


@pytest.mark.parametrize(
    "text", ["steps = [", "", "targets = ['(']", "targets = [1]", "target = ['a']", "steps = 3"]
)
def test_a_bad_file_is_named(text):
    with pytest.raises(UsageError, match=r"way\.toml"):
        Navigation.parse(text, "way.toml")
