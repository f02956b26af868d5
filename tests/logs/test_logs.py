"""Query logs, from their files to related queries and concepts."""

import gzip
import json
import random
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta, timezone
from itertools import permutations
from urllib.parse import quote, quote_plus

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import webmill
from tests.support import cli, shared, write_jsonl
from webmill import TroubleError, UsageError, WebmillError
from webmill.arrays import hash_strings
from webmill.store.folder import Folder

pytestmark = pytest.mark.usefixtures("in_process")

START = 1_706_700_000  # on 31 January 2024
PAGES = {
    "cat": "The jaguar is a big cat",
    "panther": "A panther hunts",
    "car": "The jaguar is a sports car",
    "dealer": "Any car dealer",
}
SENSES = [["jaguar", "big cat", "panther"]] * 4 + [["jaguar", "sports car", "dealer"]] * 3


def drawn_searches(seed, count=600):
    draw = random.Random(seed)
    queries = [f"rye {n}" for n in range(25)] + ["crème, brûlée", "c++ & 100%"]
    searches = [
        (f"10.0.0.{draw.randrange(25)}", START + draw.randrange(0, 7000, 50), query)
        for query in draw.choices(queries, [1 / (n % 24 + 1) ** 1.5 for n in range(27)], k=count)
    ]
    return searches + [("10.9.9.9", START + n, query) for n, query in enumerate(queries)]


def naive(searches, min_users=3):
    """The tables `queries` and `related_queries`, straight from their definitions."""
    sessions = []
    for user, time, query in sorted(searches):
        if not sessions or sessions[-1][0] != user or time - sessions[-1][1] > 600:
            sessions.append((user, time, set()))
        sessions[-1][2].add(query)
    users, uses, pairs = defaultdict(set), Counter(), Counter()
    for user, _, queries in sessions:
        if len(queries) <= 10:
            uses.update(queries)
            pairs.update(permutations(queries, 2))
            for query in queries:
                users[query].add(user)
    common = {query for query in users if len(users[query]) >= min_users}
    rules = [(*p, n, n / uses[p[0]]) for p, n in pairs.items() if n >= min_users and {*p} <= common]
    queries = [(query, len(users[query]), uses[query]) for query in sorted(common)]
    return queries, sorted(rules, key=lambda rule: (rule[0], -rule[2], rule[1]))


def mined(store):
    tables = map(webmill.open(store).table, ["queries", "related_queries"])
    return tuple([tuple(row.values()) for row in table.to_pylist()] for table in tables)


def clock(time, form, hours=0):
    return datetime.fromtimestamp(time, timezone(timedelta(hours=hours))).strftime(form)


def tsv(searches, time=str):
    return "user\ttime\tquery\n" + "".join(f"{u}\t{time(t)}\t{q}\n" for u, t, q in searches)


def csv(searches, mark=","):
    rows = [("Query", "AnonID", "QueryTime"), *((q, u, t) for u, t, q in searches)]
    return "".join(mark.join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)


def access(searches, before="", escape=quote_plus, after=' "-" "Firefox"'):
    return "".join(
        f"{before.format(n)}{user} - - [{clock(time, '%d/%b/%Y:%H:%M:%S %z', n % 3)}] "
        f'"GET /find?faq=1&q={escape(query)}&page=1 HTTP/1.1" 200 5{after}\n'
        for n, (user, time, query) in enumerate(searches)
    )


@pytest.fixture
def mine(tmp_path):
    pages = write_jsonl(tmp_path / "p.jsonl", [{"id": k, "text": v} for k, v in PAGES.items()])

    def run(content=None, name="log.txt", only=("logs",), **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        chosen = {key.replace("__", "."): value for key, value in settings.items()}
        chosen = {"logs.files": tmp_path / name} | chosen
        return webmill.run(pages, tmp_path / "store", only=only, settings=chosen).jobs[-1]

    run.store = tmp_path / "store"
    return run


@pytest.mark.parametrize(("min_users", "partition_bytes"), [(3, 1 << 26), (3, 3000), (1, 5000)])
def test_the_tables_are_those_of_the_definitions(mine, min_users, partition_bytes):
    searches = drawn_searches(partition_bytes)
    mine(tsv(searches), logs__min_users=min_users, engine__partition_bytes=partition_bytes)
    assert mined(mine.store) == naive(searches, min_users)
    assert len(mined(mine.store)[1]) > 20


FORMS = {
    "csv": csv,
    "semicolons": lambda rows: ("Our searches\r\n\r\n" + csv(rows, ";")).encode("cp1252"),
    "utf-16": lambda rows: tsv(rows).encode("utf-16"),
    "bom": lambda rows: tsv(rows).encode("utf-8-sig"),
    "mac": lambda rows: tsv(rows).replace("\n", "\r"),
    "untidy": lambda rows: tsv(
        [(u, t, f' "{q.upper()}"  '.replace(" ", "  ")) for u, t, q in rows]
    ),
    "stray quotes": lambda rows: tsv([(u, t, '"' * (t % 7 == 0) + q) for u, t, q in rows]),
    "ragged": lambda rows: tsv([(u, t, q + "\t1\tclick" * (t % 3 == 0)) for u, t, q in rows]),
    "milliseconds": lambda rows: tsv(rows, lambda t: t * 1000),
    "compact": lambda rows: tsv(rows, lambda t: clock(t, "%Y%m%d%H%M%S")),
    "iso": lambda rows: tsv(rows, lambda t: datetime.fromtimestamp(t, UTC).isoformat()),
    "zones": lambda rows: tsv(rows, lambda t: clock(t, "%F %T.5 %z", t % 7 - 3)),
    "american": lambda rows: tsv(rows, lambda t: clock(t, "%m/%d/%Y %I:%M:%S %p")),
    "german": lambda rows: tsv(rows, lambda t: clock(t, "%d.%m.%Y %T")),
    "combined": access,
    "common": lambda rows: access(rows, escape=quote, after=""),
    "syslog": lambda rows: access(rows, before="Jan 31 web nginx[{}]: "),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_log_gives_the_same_tables(mine, form):
    searches = drawn_searches(0, 200)
    report = mine(FORMS[form](searches), engine__partition_bytes=10_000)
    assert mined(mine.store) == naive(searches)
    assert list(report.skipped) == ["session of a robot"]


def test_rotated_logs_are_one_log(mine, tmp_path):
    searches = drawn_searches(1)
    (tmp_path / "access.log.1.gz").write_bytes(gzip.compress(access(searches[::2]).encode()))
    (tmp_path / "access.log.2").write_text("")
    mine(access(searches[1::2]), "access.log", logs__files=str(tmp_path / "access.log*"))
    assert mined(mine.store) == naive(searches)


def test_an_access_log_counts_only_answered_searches_by_people(mine):
    line = access([("10.0.0.1", START, "rye")])
    others = [
        line.replace("Firefox", "Mozilla/5.0 (compatible; Examplebot/2.1)"),
        line.replace(" 200 ", " 404 "),
        line.replace("/find", "/complete"),
        line.replace("&q=rye", "").replace('"-"', '"http://localhost/find?q=rye"'),
        '10.0.0.1 - - [broken\n\xff"\n',
    ]
    log = (line + "".join(others).replace("rye", "oats")).encode("latin-1")
    mine(log, logs__path="/find", logs__min_users=1)
    assert mined(mine.store) == ([("rye", 1, 1)], [])


@pytest.mark.parametrize("form", [tsv, csv])
def test_a_search_for_a_line_of_an_access_log_leaves_a_table_a_table(mine, form):
    pasted = '1.2.3.4 - - [31/Jan/2024:23:59:59 +0100] "GET / HTTP/1.1" 502'
    searches = drawn_searches(7, 200)
    mine(form([("ann", START, pasted), *searches]))
    assert mined(mine.store) == naive(searches)


def test_columns_and_times_of_other_forms_are_named(mine):
    searches = drawn_searches(2)
    log = tsv(searches, lambda t: clock(t, "%y%m%d at %H%M%S")).partition("\n")[2]
    with pytest.raises(WebmillError, match=r"logs\.columns") as refusal:
        mine(log)
    assert searches[0][0] not in str(refusal.value)
    with pytest.raises(WebmillError, match=r"logs\.time_format"):
        mine(logs__columns="user=1,time=2,query=3")
    mine(logs__columns="user=1,time=2,query=3", logs__time_format="%y%m%d at %H%M%S")
    assert mined(mine.store) == naive(searches)


def test_a_spreadsheets_day_numbers_are_not_taken_for_seconds(mine):
    searches = drawn_searches(5)
    with pytest.raises(WebmillError, match="days or to seconds"):
        mine(tsv(searches, lambda t: 25_569 + t / 86_400))
    mine(logs__time_format="days")
    assert mined(mine.store) == naive(searches)


def test_broken_lines_are_counted_and_the_rest_is_mined(mine):
    searches = drawn_searches(3)
    report = mine(tsv(searches) + "ann\tnoon\trye 1\n\t5\trye 1\n\nbob\n")
    assert report.skipped["line without a user, a time or a query"] == 3
    assert mined(mine.store) == naive(searches)


def test_no_user_and_no_rare_query_is_in_the_store_even_while_it_runs(mine, monkeypatch):
    users = [f"visitor{n}@example.org" for n in range(4)]
    searches = [(user, START, query) for user in users for query in ("rye", "oats")]
    searches += [
        (users[n % 2], START + 999 * n, q) for n in range(9) for q in ("rye", "my illness")
    ]
    monkeypatch.setattr(Folder, "delete", lambda *_: None)  # so that scratch files stay
    monkeypatch.setattr(Folder, "delete_tree", lambda *_: None)
    mine(tsv(searches) + f"{users[0]}\tnoon\trye\n", engine__partition_bytes=200)
    files = [path for path in mine.store.rglob("*") if path.is_file()]
    assert any(path.match("sessions-*.arrow") for path in files)
    written = b"".join(path.read_bytes() for path in files)
    assert b"visitor" not in written
    assert not any(mark.tobytes() in written for mark in hash_strings(pa.array(users)))
    collection = webmill.open(mine.store)
    tables = str([collection.table(name).to_pylist() for name in collection.tables])
    assert "visitor" not in tables
    assert "illness" not in tables
    assert [rule.query for rule in collection.related_queries("rye")] == ["oats"]


def test_a_log_in_a_sources_folder_is_no_page(tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "page.txt").write_text("rye")
    (site / "access.log").write_text(access(drawn_searches(6)))
    store, settings = tmp_path / "store", {"logs.files": site / "access.log*"}
    webmill.run(site, store, only="logs", settings=settings)
    assert webmill.open(store).table("pages")["id"].to_pylist() == ["page.txt"]
    assert mined(store) == naive(drawn_searches(6))


def test_each_night_mines_a_log_that_changed_and_outlasts_one_that_is_gone(mine, tmp_path):
    searches = drawn_searches(4)
    mine(tsv(searches[:300]))
    assert (mine().unchanged, mined(mine.store)) == (True, naive(searches[:300]))
    assert (mine(tsv(searches)).unchanged, mined(mine.store)) == (False, naive(searches))

    mine(only=["index"])
    assert mined(mine.store) == naive(searches)

    [part] = (mine.store / "current" / "related_queries").glob("*.parquet")
    part.write_bytes(b"damaged")
    webmill.verify(mine.store, repair=True)
    assert mined(mine.store) == naive(searches)

    (tmp_path / "log.txt").unlink()
    with pytest.raises(TroubleError, match="no file"):
        mine()
    assert mined(mine.store) == naive(searches)
    with pytest.raises(WebmillError, match="no file") as refusal:
        mine(logs__min_users=9)  # the old tables would break the new floor
    assert not isinstance(refusal.value, TroubleError)
    mine(logs__files=[])
    assert mined(mine.store) == ([], [])


def test_a_concept_is_one_sense_and_expands_the_query(mine):
    log = [(f"u{n}", START, query) for n, session in enumerate(SENSES) for query in session]
    mine(tsv(log), only=["index", "logs"])
    collection = webmill.open(mine.store)
    assert collection.related_queries(" Jaguar", 3) == [
        ("big cat", 4 / 7, 4),
        ("panther", 4 / 7, 4),
        ("dealer", 3 / 7, 3),
    ]
    assert collection.related_queries("absent") == collection.concepts("?") == []
    cats, cars = collection.concepts("jaguar")
    assert (cats, cars) == (("big cat", "panther"), ("dealer", "sports car"))

    def found(concept, relation):
        query = collection.with_concept("jaguar", concept, relation)
        return [hit.id for hit in collection.search(query)]

    assert found(cats, "generalization") == ["cat"]
    assert sorted(found(cats, "synonym")) == ["car", "cat", "panther"]
    assert (found(cats, None)[0], found(cars, None)[0]) == ("cat", "car")
    assert sorted(found(['-cat) NOT id:"car'], None)) == ["car", "cat", "dealer"]
    with pytest.raises(UsageError, match="unknown relation"):
        found(cats, "cousin")

    search = "search", "jaguar", "-s", mine.store, "--json", "--relation", "association"
    assert json.loads(cli(*search, "--concept", 2).stdout)["id"] == "car"
    assert "has no concept 3" in cli(*search, "--concept", 3).stderr


def test_the_job_runs_by_itself_on_a_real_log(tmp_path):
    log = shared("queries/trec-session-2013.tsv")
    webmill.job("logs", {"searches": log}, tmp_path, settings={"logs.min_users": 1})
    rules = pq.read_table(tmp_path / "related_queries").to_pylist()
    related = [rule["related"] for rule in rules if rule["query"] == "scooter brands"]
    assert "scooter brands reliable" in related
