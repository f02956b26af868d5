"""The manual agrees with the code."""

import re

import pytest

from docs import settings_page
from tests.manual import BLOCK, CONFS, PAGES, blocks, first_untrue_line
from webmill.api.conf_file import read_conf
from webmill.settings import KEYS, SECTIONS, resolve

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
FILE_SUFFIXES = ("csv", "html", "json", "jsonl", "log", "md", "parquet", "py", "toml", "tsv", "txt")


def anchors_of(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_settings_page_is_current():
    assert settings_page.PAGE.read_text() == settings_page.page(), (
        "run python docs/settings_page.py"
    )


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


@each_page
def test_the_settings_that_are_named_exist(page):
    named = re.findall(rf"(?:--set '?|`)((?:{'|'.join(SECTIONS)})\.\w+)[`= ]", page.read_text())
    not_ours = {"spark.speculation", "pages.text", "pages.main_text", "pages.language"}
    assert {key for key in named if not key.endswith(FILE_SUFFIXES)} - not_ours <= set(KEYS)


@each_page
def test_no_command_is_hidden_from_the_test_of_examples(page):
    untagged = [block.text for block in blocks(page) if not block.language]
    indented = re.findall(r"\n\n {4}(.+)", BLOCK.sub("", page.read_text()))
    assert [text for text in untagged + indented if "webmill " in text] == []


def test_the_examples_of_settings_are_valid(tmp_path):
    shown = [block.text for page in PAGES for block in blocks(page) if block.language == "toml"]
    sections = re.compile(rf"^\[({'|'.join(SECTIONS)})\]", re.M)
    for text in [*filter(sections.search, shown), *(conf.read_text() for conf in CONFS)]:
        (tmp_path / "conf.toml").write_text(text)
        resolve(read_conf(tmp_path / "conf.toml")[1])


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize(
    ("shown", "untrue"),
    [("a  1\n\nc …", None), ("a 2", "a 2"), ("c 3 x\na 1", "a 1"), ("c 3", "c 3")],
)
def test_shown_output_is_compared_line_by_line(shown, untrue):
    assert first_untrue_line(shown, "a 1\nb 2\nc 3 x\n") == untrue
