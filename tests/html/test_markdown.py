import pytest

from tests.html.reading import read, reason, words_by_field
from webmill.html import markdown
from webmill.html.errors import TANGLED


def test_title_headings_and_links():
    source = "# The *kite*\n\nSee [owls](owl.md#a).\n\n|a|b|\n|-|-|\n|c|d|\n\n```\n# <code>\n```\n"
    page = read(source, "text/markdown")
    assert page["title"] == "The kite"
    assert words_by_field(page) == {"heading": "The kite", "main": "See owls. a b c d # <code>"}
    assert page["links"] == [{"target": "http://site.test/x/owl.md", "anchor": "owls"}]


@pytest.mark.parametrize(
    "matter",
    [
        "---\ntitle: It's <b>: a\nlang: de\ntags: birds\n---\n",
        "\ufeff---\r\n# note\r\nTitle: 'It''s <b>: a'\r\nlang: de-AT\r\ntags: birds\r\n...\r\n",
        "---\ntitle: >-\n  It's\n  <b>: a\nlang: de\ntags: birds\n---\n",
        '+++\ntitle = "It\'s <b>: a"\nlanguage = "de"\ntags = "birds"\n+++\n',
    ],
)
def test_front_matter(matter):
    page = read(f"{matter}# Head\nbody", "text/markdown")
    assert (page["title"], page["language"]) == ("It's <b>: a", "de")
    assert words_by_field(page) == {"template": "birds", "heading": "Head", "main": "body"}


def test_a_rule_at_the_top_is_no_front_matter():
    page = read("---\nplain words\n\n---\nmore", "text/markdown")
    assert words_by_field(page) == {"main": "plain words more"}


def test_a_tag_named_in_prose_does_not_swallow_the_rest():
    page = read("Use a <title> or <textarea> tag.\n\n<script>no</script>\n\nend", "text/markdown")
    assert page["text"] == "Use a <title> or <textarea> tag.\nend"


def test_a_very_long_file_is_read_as_it_is_written(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_CHARACTERS", 5)
    assert read("# a <b>", "text/markdown")["text"] == "# a <b>"


def test_a_definition_is_not_repeated_without_end():
    assert len(markdown.markdown_to_html(f"[a]: /{'x' * 20_000}\n\n" + "[a] " * 500)) < 500_000


def test_markup_that_grows_manyfold_is_refused():
    assert reason((">" * 900 + "a\n\n") * 200, "text/markdown") == TANGLED


def test_nesting_is_never_dropped():
    assert read(">" * 900 + "deep", "text/markdown")["text"] == "deep"
    assert read(">" * 9000 + "deep", "text/markdown")["text"] == ">" * 9000 + "deep"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<div><style>p {}</style><script>no</script>a</div>\n\nend", "a\nend"),
        ('<p align="center"><iframe src="v"></iframe></p>\n\nend', "end"),
        ("Use a\n<template> tag.\n\nend", "Use a <template> tag.\nend"),
        ("- *a*<script> tag\n\n<script>no</script>\n\nend", "a<script> tag\nend"),
        ("Write <title>Rye</title> there.", "Write <title>Rye there."),
    ],
)
def test_only_a_whole_element_outside_a_sentence_hides_its_text(source, text):
    assert read(source, "text/markdown")["text"] == text
