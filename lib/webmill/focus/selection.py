"""Say which documents are not wanted, and why."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webmill.arrays import numbers
from webmill.focus.settings import FocusSettings
from webmill.focus.terms import main_texts
from webmill.focus.topic import Topic
from webmill.kernel import Array
from webmill.table import STRING
from webmill.text.languages import languages_of

OFF_TOPIC = "off the topic"


def judge(documents: pa.Table, settings: FocusSettings, topic: Topic | None) -> pa.Table:
    """Each document's score, and the reason to leave it out, if any. The cheap tests come first,
    and a document that fails one gets no score."""
    reasons, scores = np.full(len(documents), None), np.full(len(documents), np.nan)
    rows = np.arange(len(documents))
    for test in _TESTS:
        for reason, fails in test(documents, settings).items():
            reasons[rows[fails]] = reason
            rows, documents = rows[~fails], documents.filter(~fails)
    if topic:
        scores[rows], is_relevant = topic.score_pages(topic.read(documents), documents["url"])
        reasons[rows[~is_relevant]] = OFF_TOPIC
    return pa.table(
        {"score": pa.array(scores, mask=np.isnan(scores)), "reason": pa.array(reasons, STRING)}
    )


def _host(documents: pa.Table, settings: FocusSettings) -> dict[str, Array]:
    if not settings.hosts:
        return {}
    names = "|".join(re.escape(host.lstrip("*.")) for host in settings.hosts)
    found = pc.match_substring_regex(documents["url"], rf"(?i)^\w+://([^/]*\.)?({names})([:/]|$)")
    return {"not on one of focus.hosts": ~numbers(found.fill_null(False))}


def _length(documents: pa.Table, settings: FocusSettings) -> dict[str, Array]:
    if not settings.min_length and settings.max_length is None:
        return {}
    lengths = numbers(pc.utf8_length(main_texts(documents)).fill_null(0))
    longest = np.inf if settings.max_length is None else settings.max_length
    fails = (lengths < settings.min_length) | (lengths > longest)
    return {"outside focus.min_length and focus.max_length": fails}


def _language(documents: pa.Table, settings: FocusSettings) -> dict[str, Array]:
    if not settings.languages:
        return {}
    tags = pc.utf8_lower(languages_of(documents["text"], documents["language"]))
    languages = pc.replace_substring_regex(tags, "[-_].*", "")
    wanted = pa.array([re.split("[-_]", tag)[0] for tag in settings.languages], STRING)
    return {"not in one of focus.languages": ~numbers(pc.is_in(languages, wanted))}


_TESTS = (_host, _length, _language)
