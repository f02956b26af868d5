"""File a document that is not in the store, with the store's model."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa

from webmill.api.analyse.categories import open_hierarchy
from webmill.api.reader import View
from webmill.categories import tables
from webmill.categories.describing import Evidence, describe
from webmill.categories.filing import as_rows, file_pages
from webmill.categories.methods import text_method
from webmill.categories.model import Model
from webmill.categories.names import Names
from webmill.categories.results import Proposal, Reason
from webmill.categories.sparse import NONE, Best
from webmill.errors import WebmillError
from webmill.index.forward import count_terms
from webmill.index.spans import analyse_pages
from webmill.table import STRING

REASONS_SHOWN = 8
NO_MENTIONS = pa.schema(dict.fromkeys(["id", "field", "text"], STRING)).empty_table()

Judgement = tuple[Best, Callable[[int], list[Reason]]]
"""One page's chances, and what speaks for the category with some number."""


class Categorizer:
    def __init__(self, view: View) -> None:
        self._settings, hierarchy = view.settings, view.opened(open_hierarchy)
        chosen, self._names = self._settings.categories, None
        if chosen.goes_by_names(self._settings.crawl.directory):
            self._names = Names(view.read(tables.CATEGORY_NAMES), hierarchy, self._settings.text)
            self._categories = pa.array(hierarchy.categories, STRING)
            return
        self._method = text_method(chosen)
        self._model = Model.from_tables(view.read(tables.MODEL_KEYS), view.read(tables.MODEL))
        self._categories = self._model.categories
        if not self._model.matrices:
            raise WebmillError(
                "the store has learnt nothing: label pages of two categories or more"
            )

    def propose(self, page: pa.Table, k: int) -> list[Proposal]:
        chances, reasons = (
            self._by_names(self._names, page) if self._names else self._by_model(page)
        )
        settings = self._settings.categories.model_copy(update={"per_category": None})
        rows = as_rows(page["id"], chances)
        filed = file_pages(rows, self._categories, tables.LABELS.empty(), settings)["category"]
        return [
            Proposal(name, float(score), name in filed.to_pylist(), reasons(number)[:REASONS_SHOWN])
            for number, score in zip(chances.columns[0, :k], chances.values[0], strict=False)
            if number != NONE and (name := self._categories[number].as_py())
        ]

    def _by_model(self, page: pa.Table) -> Judgement:
        terms, vocabulary = count_terms(analyse_pages(page, self._settings.text))
        evidence = Evidence(page, terms, NO_MENTIONS)
        bag = describe(evidence, self._method.indexing.fields, self._settings.text)
        words = dict(
            zip(vocabulary["term"].to_pylist(), vocabulary["word"].to_pylist(), strict=True)
        )

        def in_words(reason: Reason) -> Reason:
            """As the document spells them, and not as stems."""
            if reason.kind == "example":
                return reason
            field, colon, stems = reason.text.rpartition(":")
            spelt = " ".join(words.get(stem, stem) for stem in stems.split(" "))
            return replace(reason, text=field + colon + spelt)

        def reasons(category: int) -> list[Reason]:
            return list(map(in_words, self._method.reasons(self._model, bag, category)))

        return self._method.chances(self._model, bag), reasons

    def _by_names(self, names: Names, page: pa.Table) -> Judgement:
        mentions = names.mentions(page)
        return names.chances(mentions), lambda category: names.reasons(mentions, category)
