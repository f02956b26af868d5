import tomllib

import pytest

from tests.engine.runners.support import manual_block
from webmill import plugins


@pytest.fixture
def example_file(tmp_path):
    (tmp_path / "word_counts.py").write_text(manual_block("python"))
    return tmp_path / "word_counts.py"


@pytest.fixture
def example_name(tmp_path, monkeypatch):
    """The manual's job, installed with the manual's entry point where only this process looks."""
    [(group, entries)] = tomllib.loads(manual_block("toml"))["project"]["entry-points"].items()
    [(name, target)] = entries.items()
    (info := tmp_path / "site/word_counts-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: word-counts\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    (info.parent / "word_counts.py").write_text(manual_block("python"))
    monkeypatch.syspath_prepend(info.parent)
    plugins.installed.cache_clear()
    yield name
    plugins.installed.cache_clear()
