"""Accept a page's canonical URL if it names an indexed page with nearly the same main text.

Sites often name a missing page, or their front page, so the claim alone moves no link.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import Column, chain_ends, encode, find_sorted, whole
from webmill.copies.settings import CopySettings
from webmill.copies.shingles import Shingles, resemblances, shingle_sets
from webmill.engine import STRING, Job, Plan, Run, Step, Table, Task
from webmill.errors import UsageError
from webmill.graph.tables import CANONICALS, LINKS, OUTLINKS, REDIRECTS
from webmill.index.tables import ORIGINS, SEGMENTS

from ..copies.texts import IDS, TEXTS, read_main_texts
from .following import NAME, PLACE, follow_all, follow_into

DECLARED = ORIGINS.only("id", "url", "canonical", "is_stored")
CLAIMS = replace(OUTLINKS, name="claims", scratch=True)
FOLLOWED = replace(LINKS, name="followed_claims", scratch=True)
PAIR = {"source": STRING, "target": STRING}
SHINGLED = Table("shingled_claims", PAIR | {"shingles": pa.large_list(pa.int32())}, scratch=True)
ACCEPTED = Table("accepted_claims", PAIR, scratch=True)


def list_claims(pages: pa.Table, task: Task) -> dict[str, Column]:
    named, url = pc.field("canonical"), pc.coalesce(pc.field("url"), pc.field("id"))
    claims = pages.filter(pc.field("is_stored") & (named != pc.field("id")) & (named != url))
    if len(claims):
        task.count("claimed", len(claims))
    return {"source": claims["id"], "target": claims["canonical"], "anchor": pa.nulls(len(claims))}


def shingles_of(ids: Column, task: Task) -> Shingles:
    texts = read_main_texts(task).take(find_sorted(ids, task.read(IDS)["id"]))
    return shingle_sets(texts, task.settings(CopySettings).shingle_words)


def indexed(claims: pa.Table, task: Task) -> pa.Table:
    return claims.filter(claims["is_internal"])


def shingle_claimants(claims: pa.Table, task: Task) -> pa.Table:
    return claims.append_column("shingles", shingles_of(claims["source"], task).as_column())


def judge(claims: pa.Table, task: Task) -> pa.Table | None:
    if not len(claims):
        return None
    named, targets = encode(claims["target"])
    both = [whole(claims["shingles"]), shingles_of(targets, task).as_column()]
    sets = Shingles.from_column(pa.concat_arrays(both))
    scores = resemblances(sets, np.arange(len(claims)), len(claims) + named)
    return claims.filter(scores >= task.settings(CopySettings).threshold)


def settle(claims: pa.Table, task: Task) -> pa.Table:
    """Follow each chain of claims to its end. Those that run in a circle do not count."""
    claims = claims.sort_by("source")
    last = chain_ends(find_sorted(claims["target"], claims["source"]))
    ends = claims["target"].take(last[last >= 0])
    return pa.table({"id": claims["source"].filter(last >= 0), "canonical": ends})


LIST = Step("list", reads=DECLARED, map=list_claims, writes=[CLAIMS])
FOLLOW = follow_into(FOLLOWED)
SHINGLE = Step(
    "shingle",
    reads=FOLLOWED,
    map=indexed,
    key="source",
    ranges=SEGMENTS,
    reduce=shingle_claimants,
    aligned=[TEXTS],
    writes=[SHINGLED],
)
JUDGE = Step(
    "judge",
    reads=SHINGLED,
    key="target",
    ranges=SEGMENTS,
    reduce=judge,
    aligned=[TEXTS],
    writes=[ACCEPTED],
)
SETTLE = Step("settle", reads=ACCEPTED, partitions=1, reduce=settle, writes=[CANONICALS])


def plan(run: Run) -> Plan:
    if not run.has(SEGMENTS):
        raise UsageError("canonicals needs a store's segments: use webmill run --only pages")
    yield LIST
    yield from follow_all(run, CLAIMS, FOLLOW)
    if run.rows(FOLLOWED):
        yield SHINGLE
    if run.rows(SHINGLED):
        yield JUDGE
        yield SETTLE


STEPS = (LIST, NAME, PLACE, FOLLOW, SHINGLE, JUDGE, SETTLE)
JOB = Job(*STEPS, plan=plan, needs=["pages"], reads=[DECLARED, REDIRECTS])
