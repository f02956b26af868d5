"""Judge outages host by host."""

import pyarrow as pa
import pyarrow.compute as pc

from webmill.crawl.buckets import hosts_of
from webmill.crawl.settings import CrawlSettings
from webmill.crawl.tables import URLS, State
from webmill.engine import Plan, Run, Step, Task, named

HOSTS_NAMED = 10


def pages_by_host(urls: pa.Table, task: Task) -> dict[str, object]:
    """Only those of the index: a page that is left out is `skipped`, whether or not it is stale."""
    pages = urls.filter(
        pc.field("body_hash").is_valid() & (pc.field("state") != State.SKIPPED.value)
    )
    is_stale = pc.equal(pages["state"], State.STALE.value)
    return {"host": hosts_of(pages["url"]), "reason": pc.if_else(is_stale, pages["reason"], None)}


def find_hosts_down(pages: pa.Table, task: Task) -> None:
    counts = [([], "count_all"), ("reason", "count"), ("reason", "min")]
    hosts = pages.group_by("host", use_threads=False).aggregate(counts)
    share = task.settings(CrawlSettings).max_outage_share
    for host in hosts.filter(pc.field("reason_count") > pc.field("count_all") * share).to_pylist():
        stale, total, reason = host["reason_count"], host["count_all"], host["reason_min"]
        task.count(f"_down {host['host']} did not give {stale:,} of its {total:,} pages ({reason})")


JUDGE = Step(
    "outages",
    reads=URLS.only("url", "state", "reason", "body_hash"),
    map=pages_by_host,
    key="host",
    reduce=find_hosts_down,
)


def judge(run: Run) -> Plan:
    down = sorted(named("_down", (yield JUDGE)))
    days = run.settings(CrawlSettings).outage_days
    for host in down[:HOSTS_NAMED]:
        run.alert(f"{host}; their last copies stay for up to {days:g} days")
    if len(down) > HOSTS_NAMED:
        run.alert(f"{len(down) - HOSTS_NAMED:,} more hosts are down")
