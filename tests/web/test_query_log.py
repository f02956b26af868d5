import pytest

import webmill
from tests.web.support import app_of, running


def test_the_log_has_no_addresses_and_log_mining_reads_it(notes, tmp_path):
    store, log = notes("rye bread"), tmp_path / "queries.tsv"
    with running(app_of(store, query_log=log)) as client:
        for visitor in "192.0.2.1", "192.0.2.2", "192.0.2.3":
            client.headers["X-Forwarded-For"] = visitor
            client.get("/search", params={"q": "rye"})
            client.get("/api/search", params={"q": "rye\tbread\n\x1b"})
            for unlogged in "search?q=rye&page=2", "api/search?q=ry&log=false", "api/complete?q=r":
                client.get(unlogged)
        client.get("/search", params={"q": '=1+"2'})
    header, *rows = (line.split("\t") for line in log.read_text().splitlines())
    assert header == ["user", "time", "query"]
    assert [query for _, _, query in rows] == ["rye", "rye bread"] * 3 + [' =1+"2']
    assert (len({user for user, _, _ in rows}), "192.0.2" in log.read_text()) == (3, False)
    assert log.stat().st_mode & 0o077 == 0

    notes("rye bread", also="logs", settings={"logs.files": str(log)})
    assert [related.query for related in webmill.open(store).related_queries("rye")] == [
        "rye bread"
    ]


def test_it_is_kept_neither_in_the_store_nor_in_another_file(notes, tmp_path):
    store = notes("rye")
    with pytest.raises(webmill.UsageError, match="outside"):
        app_of(store, query_log=store / "queries.tsv")
    with pytest.raises(webmill.UsageError, match="other than a query log"):
        app_of(store, query_log=tmp_path / "notes" / "note.txt")
    assert (tmp_path / "notes" / "note.txt").read_text() == "rye"
