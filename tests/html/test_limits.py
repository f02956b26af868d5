import pytest

from tests.html.reading import read, reason, targets
from webmill.html import tree
from webmill.html.errors import TANGLED


def attributes(count):
    return " ".join(f"a{number}" for number in range(count))


@pytest.mark.parametrize("opener", ["<div>", "<b>", "<table><td>", "<template>", "<svg>"])
def test_nesting(opener):
    assert reason(opener * 1_000_000) == "elements nested over 5,000 deep"


def test_nesting_within_the_limit():
    assert read("<div>" * 4990 + "deep")["text"] == "deep"
    assert read("<p>unclosed" * 20_000)["text"].count("unclosed") == 20_000


def test_attributes():
    assert read(f"<p {attributes(1000)}>kept")["text"] == "kept"
    assert reason(f"<p {attributes(200_000)}>") == "a tag with over 1,000 attributes"


def test_links():
    assert len(read("<a href=y></a>" * 200_000)["links"]) == 1
    assert reason("<a href=y></a>" * 200_001) == "over 200,000 links"


def test_links_that_each_repeat_a_long_base():
    base = f"<base href=/{'b' * 5000}/>"
    assert len(targets(read(base + "<a href=y></a>" * 9000))[0]) > 5000
    assert reason(base + "<a href=y></a>" * 20_000) == "too many links for so long an address"


def test_an_overlong_address_costs_only_itself():
    page = read(f"<a href={'a' * 9000}>long</a><a href=y>short</a>")
    assert targets(page) == ["http://site.test/x/y"]


@pytest.mark.parametrize(
    "left_open",
    [
        "".join(f"<b id={number}>" for number in range(2000)),
        f"<b title={'x' * 200_000}>",
        f"<a href={'x' * 1000}>",
    ],
    ids=["many elements", "a long attribute", "a long address"],
)
def test_formatting_that_is_copied_into_every_paragraph(left_open):
    assert reason(f"<p>{left_open}" + "<p>x" * 5000) == TANGLED


def test_the_densest_honest_markup_is_read():
    assert read("<p>x" * 300_000)["text"].count("x") == 300_000


def test_whatever_else_is_slow_runs_out_of_time(monkeypatch):
    monkeypatch.setattr(tree, "SPARE_SECONDS", 0)
    monkeypatch.setattr(tree, "SECONDS_PER_BYTE", 0)
    assert reason("".join(f"<body a{number}>" for number in range(100_000))) == TANGLED


@pytest.mark.parametrize("extra", [-1, 0, 1])
def test_a_page_that_ends_where_the_clock_is_read(extra):
    size = tree.BYTES_BETWEEN_CLOCKS + extra
    assert read("x" * size)["text"] == "x" * size
