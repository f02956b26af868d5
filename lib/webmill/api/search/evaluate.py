"""Score ranking models, settings, stores and other systems' runs on judged queries."""

import os
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import product
from typing import Any, TypeVar

from webmill import settings as configuration
from webmill.api import collection
from webmill.api.reader import check_k
from webmill.errors import UsageError, WebmillError
from webmill.evaluation.comparison import Evaluation, compare
from webmill.evaluation.measures import DEFAULT_MEASURES, Judge, parse_measures
from webmill.evaluation.trec import Qrels, Ranking, read_qrels, read_run, trec_id
from webmill.settings import PathLike
from webmill.sources.queries import read_queries

T = TypeVar("T")
Paths = PathLike | Sequence[PathLike]


def evaluate(
    qrels: PathLike,
    queries: PathLike | None = None,
    store: Paths = "store",
    *,
    models: str | Sequence[str] = (),
    runs: Paths = (),
    sweep: Mapping[str, Sequence[Any]] | None = None,
    expand: bool = False,
    measures: str | Sequence[str] = DEFAULT_MEASURES,
    k: int = 1000,
    topic_field: str = "title",
    conf: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Evaluation:
    """Score the runs, then each store with each model and each combination of swept values.

    `expand` adds each of those again with feedback. All are tested against the first.
    """
    parsed, run_paths, stores = parse_measures(_listed(measures)), _listed(runs), _listed(store)
    check_k(k)
    if queries is None and (models or sweep or expand or not run_paths):
        raise UsageError("to rank with a store give --queries FILE; to score a run, --run FILE")
    choices = _combinations(configuration.dotted(sweep))

    judged, notes = read_qrels(os.fspath(qrels)), list[str]()
    texts: dict[str, str] = {}
    if queries is not None:
        path = os.fspath(queries)
        texts = _only_judged(path, read_queries(path, topic_field), judged, notes)
        if left_out := len(judged) - len(texts):
            notes.append(f"{path} lacks {left_out:,} of the judged queries, which are left out.")
        judged = {query: judged[query] for query in texts}

    judge, scores = Judge(judged, parsed), {}
    for path in run_paths:
        ranking = _only_judged(path, read_run(path), judged, notes)
        if lacking := len(judged) - len(ranking):
            notes.append(f"{path} has no hits for {lacking:,} of the queries, which score 0.")
        scores[path] = judge.score({query: _top(hits, k) for query, hits in ranking.items()})

    is_alone = not run_paths and len(stores) == len(choices) == 1 and not expand
    names = _listed(models) or (["bm25", "default"] if is_alone else ["default"])
    for location, chosen in product(stores if texts else [], choices):
        opened = collection.open(
            location, conf=conf, settings=configuration.dotted(settings) | chosen
        )
        if chosen is choices[0]:
            notes += _absent_documents(location, opened, judged)
        for model, expands in product(names, [False, True][: 1 + expand]):
            label = [location] * (len(stores) > 1) + [model] + ["expand"] * expands
            label += [f"{key.removeprefix('search.')}={value}" for key, value in chosen.items()]
            scores[" ".join(label)] = judge.score(_rank(opened, texts, k, model, expands))
    return compare(scores, list(judged), notes)


def _listed(names: Paths) -> list[str]:
    given = [names] if isinstance(names, str | os.PathLike) else names
    return list(dict.fromkeys(os.fspath(name) for name in given))


def _combinations(sweep: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    configuration.check_keys(sweep)
    for key, values in sweep.items():
        if isinstance(values, str) or not isinstance(values, Iterable) or not len(values):
            raise UsageError(f"a sweep of {key} takes a list of values")
        if not key.startswith("search."):
            raise UsageError(
                f"{key} is fixed when a store is built. Build one for each value, with webmill run "
                f"SOURCE -s STORE --set {key}=VALUE, and give each to eval with -s"
            )
        for value in values:  # before any of the work
            configuration.resolve({key: value})
    return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]


def _only_judged(path: str, given: dict[str, T], judged: Qrels, notes: list[str]) -> dict[str, T]:
    """Under the ids of the judgements: TREC's files write one topic as 051 and as 51."""
    unpadded = {query.lstrip("0"): query for query in judged if query not in given}
    ids = {name: name if name in judged else unpadded.get(name.lstrip("0")) for name in given}
    kept = {query: given[name] for name, query in ids.items() if query is not None}
    if not kept:
        raise WebmillError(
            f"no query of {path} is judged: its ids are like {next(iter(given))}, "
            f"and the judged ones like {next(iter(judged))}"
        )
    if unjudged := len(given) - len(kept):
        notes.append(f"{path}: scoring leaves out {unjudged:,} of its queries.")
    return kept


def _absent_documents(store: str, opened: collection.Collection, judged: Qrels) -> list[str]:
    relevant = {name for grades in judged.values() for name, grade in grades.items() if grade > 0}
    ids = opened.table("addresses")["id"]
    absent = set(relevant)
    for chunk in ids.chunks:
        absent.difference_update(map(trec_id, chunk.to_pylist()))
    if not absent:
        return []
    own = f"Its own ids are like {ids[0].as_py()}." if len(ids) else "It has no pages."
    return [
        f"{store} lacks {len(absent):,} of the {len(relevant):,} relevant documents, such as "
        f"{min(absent)}. {own}"
    ]


def _top(scores: dict[str, float], k: int) -> dict[str, float]:
    """Ties go to the later id, as in trec_eval."""
    return dict(nlargest(k, scores.items(), key=lambda hit: (hit[1], hit[0])))


def _rank(
    opened: collection.Collection, texts: dict[str, str], k: int, model: str, expand: bool
) -> Ranking:
    hits = opened.search_many(list(texts.values()), k, model=model, expand=expand)
    found: list[dict[str, float]] = [{} for _ in texts]
    for batch in hits.select(["query", "id", "score"]).to_batches(1 << 16):
        for query, name, score in zip(*batch.to_pydict().values(), strict=True):
            found[query][trec_id(name)] = score
    return dict(zip(texts, found, strict=True))
