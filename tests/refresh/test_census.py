"""A source that collapses keeps its pages until the operator accepts the change."""

import pytest

import webmill
from tests.support import cli, found


@pytest.fixture
def sources(tmp_path):
    for name in ("wiki", "notes"):
        (tmp_path / name).mkdir()
        for number in range(12):
            (tmp_path / name / f"{number}.txt").write_text(f"{name} page {number}")
    webmill.run([tmp_path / "wiki", tmp_path / "notes"], tmp_path / "store", only="index")
    (tmp_path / "notes" / "0.txt").write_text("cobalt")
    return tmp_path


def test_a_source_that_loses_most_pages_is_held_until_accepted(sources):
    for page in list(sources.glob("wiki/*"))[:9]:
        page.unlink()
    for _night in range(2):
        result = cli("run", "-s", sources / "store", "--only", "index")
        assert result.returncode == 1
        assert "wiki would go from 12 pages to 3" in result.stderr
        assert "--accept-changes" in result.stderr
    collection = webmill.open(sources / "store")
    assert len(found(collection, "wiki")) == 12
    assert found(collection, "cobalt") == ["notes/0.txt"]

    assert (
        cli("run", "-s", sources / "store", "--only", "index", "--accept-changes").returncode == 0
    )
    assert len(found(webmill.open(sources / "store"), "wiki")) == 3


def test_a_source_whose_pages_become_one_text_is_held(sources):
    for page in sources.glob("wiki/*"):
        page.write_text("Please sign in")
    with pytest.raises(webmill.TroubleError, match="same text for 12 of its 12") as raised:
        webmill.run(store=sources / "store", only="index")
    assert raised.value.report.snapshot == 2
    assert found(webmill.open(sources / "store"), "sign") == []


def test_a_folder_that_is_gone_is_held(sources):
    (sources / "wiki").rename(sources / "elsewhere")
    with pytest.raises(webmill.TroubleError, match="wiki"):
        webmill.run(store=sources / "store", only="index")
    collection = webmill.open(sources / "store")
    assert (len(found(collection, "wiki")), found(collection, "cobalt")) == (12, ["notes/0.txt"])
