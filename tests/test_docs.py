"""The manual agrees with the code."""

import re

import pytest

from docs import settings_page
from tests.support import ROOT
from webmill.settings import KEYS, SECTIONS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_settings_page_is_current():
    assert settings_page.PAGE.read_text() == settings_page.page(), (
        "run python docs/settings_page.py"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_settings_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    named = re.findall(rf"--set '?((?:{'|'.join(SECTIONS)})\.\w+)", text)
    assert set(named) <= set(KEYS)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
