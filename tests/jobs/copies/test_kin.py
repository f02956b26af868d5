"""Replicas, genealogy, and the commands on copies."""

import json

import pytest
from typer.testing import CliRunner

import webmill
from tests.copies.plagiarism import misjudged
from tests.copies.texts import edited, prose
from tests.support import build, shared, write_jsonl
from webmill.cli.main import build_app

pytestmark = pytest.mark.usefixtures("in_process")
SMALL = {"index.segment_bytes": 8000, "engine.partition_bytes": 4000}


def rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns or table.column_names).to_pylist()]


def command(*arguments, **options):
    return CliRunner().invoke(
        build_app(), [*map(str, arguments)], catch_exceptions=False, **options
    )


def as_json(*arguments):
    return [json.loads(line) for line in command(*arguments, "--json").stdout.splitlines()]


def test_a_replica_needs_both_the_paths_and_the_content(tmp_path):
    def site(host, pages, path="{}/", text="{}"):
        urls = {page: f"http://{host}/{path.format(page)}" for page in pages}
        return [{"url": url, "text": text.format(prose(page, 80))} for page, url in urls.items()]

    records = [
        *site("main.test", range(10)),
        *site("mirror.test", [0, 1, 2, 3, 20, 21], "{}/index.html", "{} mirrored today"),
        *site("part.test", [0, 1, 2]),
        *site("renamed.test", range(8), "old-{}/"),
        *site("alike.test", range(8), text="the same software"),
        *site("quoting.test", [7, 8, 9, 30, 31, 32, 33]),
    ]
    source = write_jsonl(tmp_path / "sites.jsonl", records)
    stored = build(source, tmp_path / "full", only="replicas", settings=SMALL).table("replicas")
    assert rows(stored, "site", "replica_of", "shared_pages", "share", "group_site") == [
        ("mirror.test", "main.test", 4, 4 / 6, "main.test"),
        ("part.test", "main.test", 3, 1, "main.test"),
        ("part.test", "mirror.test", 3, 1, "main.test"),
    ]
    assert stored["score"].to_pylist() == pytest.approx([1.5, 1, 1])
    webmill.run(source, tmp_path / "bare", only="copies")
    listed = as_json("copies", "--replicas", "-s", tmp_path / "bare")
    assert listed == [pytest.approx(row) for row in stored.to_pylist()]


def test_a_mirror_may_lie_in_a_folder_and_hold_a_page_in_several_versions(tmp_path):
    records = [
        {"url": f"{root}/{version}/{page}.html", "text": prose(page, 80)}
        for root in ("http://main.test/docs", "http://mirror.test/pub/main")
        for version in ("v1", "v2", "v3")
        for page in range(2)
    ]
    store = build(write_jsonl(tmp_path / "sites.jsonl", records), tmp_path / "store", only="copies")
    assert rows(store.replicas()) == [("mirror.test", "main.test", 6, 3, 1, "main.test")]


@pytest.mark.parametrize("settings", [{}, SMALL])
def test_genealogy(settings, tmp_path):
    old = {name: prose(name, 300) for name in ("oak", "ash", "elm", "yew")} | {"tiny": "A mill"}
    old["oak-too"] = f"{old['oak']} too"

    def quote(name, count):
        return " ".join(old[name].split()[100 : 100 + count])

    new = {
        "ash": old["ash"],
        "elm": f"{quote('oak', 80)} rewritten",
        "moved": edited(old["yew"], 1, 0),
        "http://b.test/both": f"{quote('oak', 50)} {prose(1, 90)} {quote('elm', 60)}",
        "short-quote": f"{quote('ash', 49)} {prose(2, 90)}",
        "small": "A mill",
        "empty": "",
    }
    store, source = tmp_path / "store", tmp_path / "pages.jsonl"
    for texts in (old, new):
        write_jsonl(source, [{"id": name, "text": text} for name, text in texts.items()])
        now = build(source, store, only=["genealogy", "ranks", "copies"], settings=settings)
    assert sorted(rows(now.table("genealogy"))) == [
        ("ash", "unchanged", 0),
        ("elm", "edited", 0),
        ("empty", "orphan", 0),
        ("http://b.test/both", "child", 2),
        ("moved", "copy", 1),
        ("short-quote", "orphan", 0),
        ("small", "copy", 1),
    ]
    parents = now.table("parents").sort_by("id")
    assert rows(parents, "id", "parent", "shared_words", "is_same_site")[:2] == [
        ("http://b.test/both", "elm", 60, False),
        ("http://b.test/both", "oak", 50, False),
    ]
    assert rows(parents, "parent", "is_same_site")[2:] == [("yew", True), ("tiny", True)]
    assert parents["parent_rank"].to_pylist() == pytest.approx([1 / 6] * 4)

    assert as_json("genealogy", "-s", store) == parents.to_pylist()
    assert "1 unchanged, 1 edited, 2 copy, 1 child" in command("genealogy", 1, "-s", store).stderr
    assert set(now.genealogy(store).pages["kind"].to_pylist()) == {"unchanged"}
    with pytest.raises(webmill.UsageError, match="no snapshot 7"):
        now.genealogy(7)
    with pytest.raises(webmill.UsageError, match="snapshot 1 is the oldest"):
        now.genealogy(new=1)
    with pytest.raises(webmill.UsageError, match="needs --in earlier_pages"):
        webmill.job("genealogy", {"pages": source}, tmp_path / "out")


def test_the_copies_command(tmp_path):
    (folder := tmp_path / "pages").mkdir()
    mill, store = f"{prose(1, 20)} \x1b[31m[bold]red {prose(2, 40)}", tmp_path / "store"
    for name, text in {"a": mill, "b": f"{mill} too", "c": mill, "d": prose(3, 60)}.items():
        (folder / f"{name}.txt").write_text(text)
    webmill.run(folder, store, only=["postings", "copies"])
    (essay := tmp_path / "essay.html").write_text(f"<nav>{prose(3, 60)}</nav><p>{mill}")

    def copies(*arguments):
        return as_json("copies", *arguments, "-s", store)

    assert copies() == [{"group_id": "a.txt", "pages": 3, "title": ""}]
    others = [(row["id"], row["is_exact"]) for row in copies("--of", "a.txt")]
    assert (others, copies("--of", "d.txt")) == ([("c.txt", True), ("b.txt", False)], [])
    copied, own = copies(essay, folder / "d.txt", "--others", "-k", 2)
    assert (copied["share"], [each["id"] for each in copied["sources"]]) == (1, ["a.txt", "b.txt"])
    assert (own["is_copied"], own["sources"]) == (False, [])
    shown = command("copies", "-", "-s", store, input=mill).stdout
    assert "100% from a.txt" in shown
    assert "[31m[bold]red" in shown
    assert "\x1b" not in shown
    assert not copies(write_jsonl(tmp_path / "empty.txt", []))[0]["is_copied"]

    (tmp_path / "essay.docx").write_bytes(b"PK\3\4\0\0\0" * 9)
    for name in ("essay.docx", "missing.txt", "pages"):
        with pytest.raises(webmill.WebmillError, match=f"cannot read .*{name}"):
            copies(tmp_path / name)
    done = CliRunner().invoke(build_app(), ["copies", "missing.txt", str(essay), "-s", str(store)])
    assert ("100% from a.txt" in done.stdout, done.exit_code) == (True, 1)


def test_the_short_answers_are_judged_right(tmp_path):
    haystack = write_jsonl(tmp_path / "other.jsonl", [{"id": "other", "text": prose(1, 100)}])
    assert len(misjudged(shared("plagiarism"), haystack, tmp_path / "store")) <= 4
