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
references = st.lists(st.sampled_from(PARTS), max_size=6).map("".join)


@settings(max_examples=200)
@given(st.lists(references, max_size=30))
def test_a_batch_resolves_as_each_link_would_alone(written):
    pages = Pages()
    for base in BASES:
        pages.add_html("".join(f'<a href="{reference}"></a>' for reference in written), base)
    for base, page in zip(BASES, rows(pages), strict=True):
        resolved = dict.fromkeys(urls.resolve(base, reference) for reference in written)
        assert targets(page) == [url for url in resolved if url not in (None, base)]


def test_a_link_can_tell_where_its_anchor_is_in_the_text():
    pages = Pages()
    pages.add_html("<p>Première <a href=a>one</a>, then <a href=b>the other</a>", "http://a.test/")
    [page] = pages.table(with_places=True).to_pylist()
    anchors = [page["text"].encode()[link["start"] : link["end"]] for link in page["links"]]
    assert anchors == [b"one", b"the other"]
