"""Articles of generated news pages, alone and among their siblings."""

import random
from datetime import date

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from tests.html.test_walk import tag_soup
from tests.layout.sites import documents, framed, prose
from webmill.layout.articles import extract_articles
from webmill.layout.outlines import outlines_of, samples_of
from webmill.layout.patterns import clusters, learn_patterns
from webmill.layout.settings import ArticleSettings
from webmill.layout.shapes import likeness, shape_of_html


def articles(pages, urls=None):
    parsed, settings = documents(pages, urls), ArticleSettings()
    outlines = outlines_of(parsed)
    patterns = learn_patterns(samples_of(outlines), settings.similarity)
    return extract_articles(outlines, parsed, patterns, settings).to_pylist()


def bodies(pages):
    return [article["body"] for article in articles(pages)]


def story(seed, count=4):
    return [prose((seed, number)) for number in range(count)]


def paragraphs(lines, tag="<p>"):
    return "".join(f"{tag}{line}</p>" for line in lines)


def news(seed, inside="", after=""):
    head = f"<h1>Story {seed}</h1><p>By Our Correspondent</p>"
    return framed(f"{head}<div>{paragraphs(story(seed))}{inside}</div>{after}")


def test_a_lone_page_gives_its_title_and_body():
    [article] = articles([f"<title>Story 1 | The Quay</title>{news(1)}"])
    assert (article["title"], article["body"]) == ("Story 1", "\n".join(story(1)))


@pytest.mark.parametrize(
    "clutter",
    [
        "<figure><img alt='A heron on the weir'><figcaption>{text}</figcaption></figure>",
        "<div class=postShareBar>{text}</div>",
        "<div id=related-stories><p>{text}</div>",
        "<aside>{text}</aside>",
        "<div style='display:none'>{text}</div>",
        "<p><a href=/other>{text}</a>",
        "<div>Advertisement</div>",
        "<h2>More like this</h2>",
    ],
)
def test_clutter_in_the_story_is_left_out(clutter):
    assert bodies([news(1, clutter.format(text=prose("clutter", 20)))]) == ["\n".join(story(1))]


def test_headings_lists_quotes_and_links_of_the_story_stay():
    inside = "<h2>Part two</h2><ul><li>Oak<li>Ash</ul><div class=social><blockquote>Well said"
    inside += "</blockquote></div><p>It <b>end</b>s, as <a href=/r>a report</a> says."
    more = ["Part two", "Oak", "Ash", "Well said", "It ends, as a report says."]
    assert bodies([news(1, inside)]) == ["\n".join(story(1) + more)]


def test_names_do_not_rule_the_story_out():
    page = f"<div class=has-sidebar><div>{paragraphs(story(1), '<p class=share-text>')}</div></div>"
    assert bodies([page]) == ["\n".join(story(1))]


def test_longer_comments_are_not_the_body():
    comments = f"<div id=comments>{paragraphs(story('readers', 20))}</div>"
    assert bodies([news(1, after=comments)]) == ["\n".join(story(1))]


def test_a_story_in_pieces_is_joined():
    first, second = story(1, 9), story(2, 1)
    pieces = [f"<div><div class=text>{paragraphs(lines)}</div></div>" for lines in (second, first)]
    assert bodies([framed("<p class=ad>Buy now".join(pieces))]) == ["\n".join(second + first)]


def test_a_pattern_drops_what_siblings_share():
    appeal = prose("appeal")
    pages = [news(seed, f"<p>{appeal}") for seed in range(2)]
    assert bodies(pages[:1]) == ["\n".join([*story(0), appeal])]
    assert bodies(pages) == ["\n".join(story(seed)) for seed in range(2)]


def test_a_pattern_knows_where_the_body_is():
    def page(seed, letters):
        return news(seed, after=f"<div class=x>{paragraphs(story(-seed, letters))}</div>")

    assert bodies([page(1, 12)]) == ["\n".join(story(-1, 12))]
    pages = [page(1, 12), *(page(seed, 1) for seed in range(2, 50))]  # more than a sample
    assert bodies(pages) == ["\n".join(story(seed)) for seed in range(1, 50)]


@pytest.mark.parametrize("count", [2, 5])
def test_versions_of_one_story_keep_it(count):
    pages = [news(1, f"<p>Updated {n} times.") for n in range(count)]
    assert bodies(pages) == ["\n".join([*story(1), f"Updated {n} times."]) for n in range(count)]


def test_section_pages_and_short_pages_are_no_articles():
    teasers = "".join(f"<h2><a href=/{n}>Story {n}</a></h2><p>{prose(n, 55)}" for n in range(10))
    pages = [framed(f"<h1>World</h1>{teasers}"), framed("<p>Write to us."), "<a href=/>Home</a>"]
    assert [article["id"] for article in articles([*pages, news(1)])] == ["http://site.test/003"]


def test_a_title_needs_no_heading():
    words = " ".join(story(1)[0].split()[:5])
    page = framed(f"<div>{words}</div><div>3 May</div><div>{paragraphs(story(1))}</div>")
    assert articles([page])[0]["title"] == words


META = "<meta property='article:published_time' content='2021-03-04T23:00:00-05:00'>"
DATA = '<script type="application/ld+json">{"a": 1, "datePublished": "2020-02-03"}</script>'
TIME = "<time datetime=2019-01-02>Wednesday</time>"


@pytest.mark.parametrize(
    ("markup", "path", "day"),
    [
        (TIME + DATA + META, "2018/05/06/x", date(2021, 3, 4)),
        (TIME + DATA, "x", date(2020, 2, 3)),
        (f"<nav><time datetime=2030-01-01></time></nav>{TIME}", "x", date(2019, 1, 2)),
        ("<meta name=date content=2021-02-30>", "2018/05/06/x", date(2018, 5, 6)),
        ("<meta name=date content='Tue, 19 Nov 2019 08:00:00 GMT'>", "x", date(2019, 11, 19)),
        ("<meta name=date content=soon>", "2018/13/06/x", None),
    ],
)
def test_the_date(markup, path, day):
    assert articles([markup + news(1)], [f"http://site.test/{path}"])[0]["date"] == day


def test_a_date_in_the_text_above_the_story():
    def dated(n, line):
        content = f"<h1>Story {n}</h1><div>{line}</div><div>{paragraphs(story(n))}</div>"
        return framed(f"<div>Today is 9 May 2024</div>{content}")

    pages = [dated(1, "By Ann, 3rd March 2020"), dated(2, "Mar. 4, 2020 at 9:30"), dated(3, "Ann")]
    urls = [f"http://site.test/2020/03/{n}-things" for n in (10, 11, 12)]
    days = [article["date"] for article in articles(pages, urls)]
    assert days == [date(2020, 3, 3), date(2020, 3, 4), None]


def test_clusters_are_those_of_average_linkage():
    rng = random.Random(1)
    for _ in range(10):
        kinds = [rng.sample("abcdefghijklmnopq", rng.randint(2, 12)) for _ in range(3)]
        pages = [[name for name in rng.choice(kinds) if rng.random() < 0.9] for _ in range(12)]
        shapes = [shape_of_html("".join(f"<p class={n}>x" for n in page)) for page in pages]
        distances = [1 - likeness(a, b) for at, a in enumerate(shapes) for b in shapes[at + 1 :]]
        labels = fcluster(linkage(distances, "average"), 0.1501, "distance")
        expected = {tuple(np.flatnonzero(labels == label)) for label in labels}
        assert set(map(tuple, clusters(shapes, 0.8499))) == expected


def test_on_any_markup_an_article_is_made_of_its_own_page():
    rng = random.Random(2)
    pages = [f"{tag_soup(rng)}<p>{prose(n)}{tag_soup(rng)}" for n in range(200)]
    urls = [f"http://site{n // 4:02d}.test/{n % 4}" for n in range(200)]
    texts = dict(zip(urls, documents(pages, urls)["text"].to_pylist(), strict=True))
    found = articles(pages, urls)
    assert len(found) > 10
    for article in found:
        lines = iter(texts[article["id"]].split())
        assert all(word in lines for word in article["body"].split())
    assert found[-1] in articles(pages[100:], urls[100:])
