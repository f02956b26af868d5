import pytest

from tests.html.reading import URL, read, reason, rows, targets, words_by_field
from webmill.html.parser import Pages


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<table><tr><td>red</td><td>kite</td></tr></table>", "red\nkite"),
        ("<p>barn<br>owl <b>S</b>parrow night<wbr>jar", "barn\nowl Sparrow nightjar"),
        ("<ul><li><span>quince</span></ul>", "quince"),
        ("<article>one</article><article>two</article>", "one\ntwo"),
        ("<p>gap <3 mm, medlar</p><script>var damson</script><!-- sloe -->", "gap <3 mm, medlar"),
        ("", ""),
        ("<pre>a\n  b</pre> c \n d", "a\n  b\nc d"),
        ("<svg><title>icon</title><text>x</text><text>y</text></svg>", "x\ny"),
        ("<my-card>a&amp;b &eacute;</my-card><template>no</template>", "a&b é"),
        ("<h2>Use<a href=#use>¶</a></h2>see <a href=law>§ 3</a>", "Use\nsee § 3"),
    ],
)
def test_text_is_what_a_browser_shows(html, text):
    assert read(html)["text"] == text


def test_xhtml_may_close_a_script_in_its_start_tag():
    assert read('<title/><script src="a.js"/><p>kept', "application/xhtml+xml")["text"] == "kept"


@pytest.mark.parametrize(
    ("html", "fields"),
    [
        ("<nav>a</nav><h1>b</h1>c", {"template": "a", "heading": "b", "main": "c"}),
        ("<footer>a</footer><article><footer>b</footer></article>", {"template": "a", "main": "b"}),
        ("<div role='Banner x'>a</div><p class=footers>b", {"template": "a", "main": "b"}),
        ("<ul class='x navbar'>a</ul><main><p id=sidebar>b", {"template": "a", "main": "b"}),
        ("<nav>left open<div role=main>b", {"template": "left open", "main": "b"}),
        ("<body class=sidebar>a", {"main": "a"}),
    ],
)
def test_fields(html, fields):
    assert words_by_field(read(html)) == fields


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title> A\n b &lt;i&gt;</title><title>second</title><h1>c", "A b <i>"),
        ("<title> </title>x<h2>First</h2><h3>second</h3>", "First"),
        ("<svg><title>icon</title></svg>text", ""),
        (f"<title>{'é' * 9000}</title>", "é" * 1000),
    ],
    ids=range(4),
)
def test_title(html, title):
    assert read(html)["title"] == title


@pytest.mark.parametrize(("tag", "language"), [("pt-BR", "pt"), ("EN_us", "en"), ("{{x}}", None)])
def test_language(tag, language):
    assert read(f"<html lang='{tag}'>")["language"] == language


def test_links_are_read_as_a_browser_reads_them():
    page = read(
        f"""<!-- <base href="/old/"> --><!--{"x" * 5000}--><base href="/new/"><base href="/late/">
        <a href="http://[oops/">a</a><a href="javascript:go()">b</a><a href="data:,hi">c</a>
        <a href="file:///etc/passwd">d</a><a src=pic>e</a><link rel=stylesheet href=s.css>
        <a href=" leaf#top"> A <b>leaf</b> </a><script>load("./ghost")</script>"""
    )
    assert page["links"] == [{"target": "http://site.test/new/leaf", "anchor": "A leaf"}]


def test_frames_and_areas_are_links_and_nofollow_is_not():
    page = read("<iframe src=/i></iframe><area href=/m><a rel='ugc NoFollow' href=/n>n</a>")
    assert targets(page) == ["http://site.test/i", "http://site.test/m"]
    assert targets(read("<frameset><frame src=/f></frameset>")) == ["http://site.test/f"]


def test_a_fragment_alone_leads_to_the_base():
    assert targets(read("<a href=#top>up</a>")) == []
    assert targets(read("<a href=#top>up</a><base href=/b>")) == ["http://site.test/b"]


def test_a_long_anchor_is_cut_between_characters():
    assert read(f"<a href=y>{'灯' * 200}")["links"][0]["anchor"] == "灯" * 85


@pytest.mark.parametrize(
    ("head", "header", "noindex", "followed"),
    [
        ('<META NAME="Robots" CONTENT="NoIndex">', "", True, True),
        ("", "noindex", True, True),
        ("", "webmill: nofollow", False, False),
        ("<!-- <meta name=robots content=noindex> -->", "", False, True),
        ("<meta name=googlebot content=none>", "", False, True),
        ("<meta name=robots content=all><meta name=webmill content=none>", "", True, False),
        ("<meta name=robots content='index, max-image-preview:none'>", "", False, True),
    ],
)
def test_robots_directives(head, header, noindex, followed):
    page = read(f"{head}<a href=b>b</a>", directives=header)
    assert (page["noindex"], bool(page["links"])) == (noindex, followed)


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0;url=next", "http://site.test/x/next"),
        ("5 , URL = '/a b' ignored", "http://site.test/a%20b"),
        ("0; /it's", "http://site.test/it's"),
        ("30", None),
        ("30; url=p", None),
        ("url=next", None),
        ("0;url=javascript:go()", None),
    ],
)
def test_refresh(content, target):
    assert read(f'<meta http-equiv=Refresh content="{content}">')["refresh"] == target


def test_canonical():
    html = "<base href=/b/><link rel=icon href=i><link rel=Canonical href=c#top>"
    assert read(html)["canonical"] == "http://site.test/b/c"
    assert read("<link rel=canonical href=''>")["canonical"] is None


def test_needs_script():
    sentence = "Please turn on JavaScript in your browser to use this application."
    pages = Pages()
    pages.add(sentence.encode(), "text/plain", URL)
    pages.add_html(f"<div>Loading</div><noscript>{sentence}</noscript><script></script>", URL)
    pages.add_html(f"<script></script>{sentence}", URL)
    pages.add_html("<script type=application/ld+json>{}</script>", URL)
    pages.add_html("<script></script>", URL)
    assert [page["needs_script"] for page in rows(pages)] == [False, True, False, False, True]


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ("<p>a", "TEXT/HTML; charset=utf-8", "a"),
        ("<p>a\r\nb", "text/plain", "<p>a\nb"),
        ("\ufeff\n<!DOCTYPE html>a", "", "a"),
        ("\ufeff<p>a".encode("utf-16-le"), "", "a"),
        ("a <b> c", "application/octet-stream", "a <b> c"),
    ],
)
def test_the_type_or_else_the_bytes_choose_the_format(body, content_type, text):
    assert read(body, content_type)["text"] == text


def test_other_types_are_refused():
    assert reason("<p>a", "image/png") == "unsupported content type"


def test_decoded_text_may_hold_half_a_surrogate_pair():
    pages = Pages()
    pages.add_html("a\ud800b", URL)
    assert [page["text"] for page in rows(pages)] == ["a?b"]


def test_an_empty_batch_has_the_same_columns():
    pages = Pages()
    pages.add_html("<a href=y>y</a>", URL)
    assert Pages().table().schema == pages.table().schema
