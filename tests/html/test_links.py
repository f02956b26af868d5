from itertools import product
from string import ascii_lowercase

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.html.reading import rows, targets
from webmill import urls
from webmill.html.parser import Pages

PARTS = [
    *"//..?:@\\ \t\n|é%",
    "..",
    "../",
    "a",
    "b.html",
    "a/",
    ".c",
    "#",
    "file:",
    "0x7f",
    "%2e",
    "%7e",
    "http:",
    "https://",
]
BASES = [
    "http://h.test/",
    "http://h.test/d/one",
    "http://h.test/d/two?q=/z",
    "https://h.test:8/d/e/",
    "file:///d/one",
]
references = st.lists(st.sampled_from(PARTS), max_size=8).map("".join)


@settings(max_examples=120)
@given(st.lists(references, max_size=30), st.sampled_from(["a href", "iframe src"]))
def test_a_batch_resolves_as_each_link_would_alone(written, tag):
    pages = Pages()
    for base in BASES:
        pages.add_html("".join(f'<{tag}="{reference}"></iframe>' for reference in written), base)
    for base, page in zip(BASES, rows(pages), strict=True):
        resolved = dict.fromkeys(urls.resolve(base, each.partition("#")[0]) for each in written)
        assert targets(page) == [url for url in resolved if url not in (None, base)]


def test_links_that_agree_in_target_and_kept_anchor_are_one():
    long, pages = "x" + "é" * 127, Pages()
    links = [
        ("d/b", " one "),
        ("./d/%62", "one"),
        ("d/b", "two"),
        ("c", f"{long}é"),
        ("c", f"{long}ж"),
    ]
    pages.add_html("".join(f"<a href={to}>{label}</a>" for to, label in links), "http://a.test/")
    assert [tuple(link.values()) for link in rows(pages)[0]["links"]] == [
        ("http://a.test/d/b", "one"),
        ("http://a.test/d/b", "two"),
        ("http://a.test/c", long),
    ]


def test_a_link_can_tell_where_its_anchor_is_in_the_text():
    pages = Pages()
    pages.add_html("<p>Première <a href=a>one</a>, then <a href=b>the other</a>", "http://a.test/")
    [page] = pages.table(with_places=True).to_pylist()
    anchors = [page["text"].encode()[link["start"] : link["end"]] for link in page["links"]]
    assert anchors == [b"one", b"the other"]


def test_links_that_differ_in_a_few_letters_are_all_kept():
    names = [f"00aaaaaaa{a}aaa{b}aaa{c}" for a, b, c in product(ascii_lowercase, repeat=3)]
    pages = Pages()
    pages.add_html("".join(f"<a href={name}></a>" for name in names), "http://a.test/")
    assert len(pages.table()["links"][0]) == len(names)
