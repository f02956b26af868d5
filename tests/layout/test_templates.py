"""What is learnt as template, and what must never be."""

import random

import pyarrow as pa
import pytest

from tests.html.test_walk import tag_soup
from tests.layout.sites import MENU, NOTICE, documents, framed, prose
from webmill.index.spans import main_text
from webmill.layout.outlines import SAMPLE_PAGES, SECTION_PAGES, outlines_of, sample_of, samples_of
from webmill.layout.removal import blocks_of
from webmill.layout.templates import learn
from webmill.text.fields import Field


def main_texts(pages, urls=None):
    parsed = documents(pages, urls)
    outlines = outlines_of(parsed)
    blocks = blocks_of(outlines, learn(samples_of(outlines)))
    mains = main_text(pa.table({"text": parsed["text"], "blocks": blocks})).to_pylist()
    texts = parsed["text"].to_pylist()
    return [text if main is None else main for main, text in zip(mains, texts, strict=True)]


def texts(pages):
    return documents(pages)["text"].to_pylist()


@pytest.mark.parametrize("count", [3, 10, 100])
def test_a_menu_and_a_notice_are_template(count):
    contents = [f"<h1>Title {n}</h1><p>{prose(n)}" for n in range(count)]
    assert main_texts(list(map(framed, contents))) == texts(contents)


def test_a_page_needs_no_wrappers_and_little_text():
    links = "<a href=/>Home</a> | <a href=/a>About</a>"
    pages = [f"{links}<br>{prose(n, 5)}<br>(c) Quayside" for n in range(5)]
    assert main_texts(pages) == [prose(n, 5) for n in range(5)]


def test_what_varies_inside_navigation_is_template_too():
    def page(n):
        trail = f"<ul><li><a href=/>Start</a><li><a href=/{n}>Part {n}</a><li>Page {n}</ul>"
        contents = "".join(f"<li><a href=#{k}>{prose((n, k), 9)}</a>" for k in range(n))
        notice = f"<div>{NOTICE}<p>{n} May</div>"
        banner = "<p>Closed today!" * (n == 4)
        return (
            f"{trail}{banner}<div><p>{prose(n)}</div><div>{MENU}<ol>{contents}</ol></div>{notice}"
        )

    expected = ["Closed today!\n" * (n == 4) + prose(n) for n in range(12)]
    assert main_texts([page(n) for n in range(12)]) == expected


def test_navigation_needs_no_line_that_pages_share():
    def page(n):
        bar = (
            f"<div><p>Next: <a href=/>{prose(n + 1, 2)}</a>, Up: <a href=/>{prose(-n, 2)}</a></div>"
        )
        return f"{bar}<div><p>{prose(n)}</div>{bar}"

    assert main_texts([page(n) for n in range(8)]) == list(map(prose, range(8)))


def test_pages_that_are_lists_of_links_keep_them_all():
    pages = ["".join(f"<li><a href=/>{prose((n, k), 3)}</a>" for k in range(5)) for n in range(8)]
    assert main_texts(pages) == texts(pages)


@pytest.mark.parametrize(
    "content",
    [
        "<h1>{title}</h1><h2>Ingredients</h2><p>{text}<h2>Method</h2><p>Heat the oven.<p>{title}",
        "<h2>Description</h2><p>{text}",
        "<p>{text}<table><tr><td>Weight<td>{n} kg<tr><td>Height<td>{n} cm</table>",
        "<h1>{title}</h1><p>{text}<div><h2>Albums</h2><ul><li><a href=/{n}>{title}</a></ul></div>",
        "<div><h1><a href=/{n}>{title}</a></h1><p><a href=/all>All</a> of {n}</div><p>{text}",
        "<p>{text}<p><a href=/object>Inherited from Object</a><p>{title} {text}",
    ],
)
def test_content_that_every_page_repeats_stays(content):
    contents = [content.format(n=n, title=prose(-n, 4), text=prose(n)) for n in range(1, 20)]
    assert main_texts(list(map(framed, contents))) == texts(contents)


@pytest.mark.parametrize(
    "pages",
    [[framed(prose(0))], [framed(prose(0)), framed(prose(1))], [framed(prose(0))] * 40],
    ids=["one", "two", "identical"],
)
def test_too_few_different_pages_give_no_template(pages):
    assert main_texts(pages) == texts(pages)


def test_near_copies_keep_what_they_share():
    shared = "".join(f"<p>{prose(('shared', k))}" for k in range(5))
    contents = [f"{shared}<p>{prose(n)}" for n in range(20)] + [f"<p>{prose(n)}" for n in "abc"]
    assert main_texts(list(map(framed, contents))) == texts(contents)


def test_an_odd_page_neither_spoils_the_template_nor_loses_its_content():
    pages = [framed(f"<p>{prose(n)}") for n in range(9)]
    odd = [f"<div>{MENU}<p>{prose('long', 200)}</div>", f"<div>{MENU}<h1>Gone</h1></div>", "Hello"]
    assert main_texts(pages + odd) == [*map(prose, range(9)), prose("long", 200), "Gone", "Hello"]


def test_each_site_layout_and_language_has_its_own_template():
    def other(content):
        return f"<p><a href=/>Shop</a><div>{content}</div>"

    def french(content):
        return "<html lang=fr>" + framed(content, MENU.replace("Home", "Accueil"), "")

    pages = [frame(prose((frame, n))) for frame in (framed, other, french) for n in range(5)]
    pages.append(framed(prose("alone")))
    urls = [f"http://{'a' if n < 15 else 'b'}.test/{n:02d}" for n in range(16)]
    expected = [prose((frame, n)) for frame in (framed, other, french) for n in range(5)]
    assert main_texts(pages, urls) == expected + texts(pages[-1:])


def test_a_top_folder_may_have_a_menu_of_its_own_but_keeps_what_else_it_repeats():
    def page(folder, n):
        content = f"<p>{prose((folder, n))}<div><h2>Part of <a href=/>{folder}</a></h2></div>"
        return content, framed(content, MENU.replace("</a>", f" {folder}</a>"))

    places = [(folder, n) for folder in ("de", "en", "fr") for n in range(4)]
    contents, pages = zip(*(page(*place) for place in places), strict=True)
    urls = [f"http://site.test/{folder}/{n}/index.html" for folder, n in places]
    assert main_texts(pages, urls) == texts(contents)


def test_batches_change_nothing(monkeypatch):
    pages = [framed(f"<p>{prose(n)}") for n in range(9)]
    urls = [f"http://site{n // 3}.test/{n}" for n in range(9)]
    monkeypatch.setattr("webmill.layout.outlines.BATCH_BYTES", 500)
    assert main_texts(pages, urls) == list(map(prose, range(9)))


def test_the_sample_of_samples_is_the_sample():
    outlines = outlines_of(documents([framed(prose(n % 90)) for n in range(200)]))
    pieces = [samples_of(outlines.slice(start, 70)) for start in (140, 0, 70)]
    whole = sample_of(samples_of(outlines))
    assert sample_of(pa.concat_tables(pieces)) == whole
    assert len(set(whole["digest"].to_pylist())) == SAMPLE_PAGES
    assert len(whole) == SAMPLE_PAGES + SECTION_PAGES


def fields_by_byte(blocks):
    starts = [0, *(block["end"] for block in blocks)]
    pairs = zip(starts, blocks, strict=False)
    return [block["field"] for start, block in pairs for _ in range(block["end"] - start)]


def test_on_any_markup_text_only_ever_moves_to_the_template():
    rng = random.Random(1)
    pages = [framed(tag_soup(rng)) for _ in range(300)] + ["", "<pre> </pre>"]
    outlines = outlines_of(documents(pages))
    learnt = blocks_of(outlines, learn(samples_of(outlines)))
    assert learnt != outlines["blocks"].combine_chunks()
    for before, after in zip(outlines["blocks"].to_pylist(), learnt.to_pylist(), strict=True):
        pairs = zip(fields_by_byte(before), fields_by_byte(after), strict=True)
        assert all(new in (old, Field.TEMPLATE) for old, new in pairs)
