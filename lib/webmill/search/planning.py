"""From the text of queries to the plans that are ranked, with all that a request adds to them."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from webmill.categories.tables import CATEGORY_NAMES
from webmill.errors import UsageError
from webmill.search.filters import Filters
from webmill.search.index import Index
from webmill.search.model import Model
from webmill.search.request import Request
from webmill.search.scoring.ranker import Ranker
from webmill.search.settings import SearchSettings
from webmill.search.syntax import parser
from webmill.search.syntax.clauses import EVERY_PAGE, Plan
from webmill.search.syntax.planner import plan_queries
from webmill.search.syntax.query import Query

if TYPE_CHECKING:
    from webmill.search.rewriting.translating import Translator

MAX_QUERY_CHARACTERS = 1_000_000


class Planning:
    """The rewriting is imported only when it is used, since SciPy takes a moment to load."""

    def __init__(self, index: Index, filters: Filters, settings: SearchSettings) -> None:
        self._filters, self._translator = filters, cache(self._open_translator)
        self._translates = bool(settings.category_weight and index.rows(CATEGORY_NAMES))

    def parse(self, typed: str, is_formal: bool = True) -> Query:
        if len(typed) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"a query may have up to {MAX_QUERY_CHARACTERS:,} characters")
        if is_formal:
            return parser.parse(typed, self._filters.is_field)
        return parser.parse_prose(typed)

    def adds_nothing(self, request: Request, model: Model) -> bool:
        """Whether a query's own words are all that is ranked."""
        is_rewritten = request.expand or self._translates or model.scores_termsets
        return not (is_rewritten or request.category or request.site) and model.prior is None

    def plans(
        self, texts: Sequence[str], request: Request, ranker: Ranker, is_formal: bool = True
    ) -> list[Plan]:
        model, queries = ranker.model, [self.parse(typed, is_formal) for typed in texts]
        plans = plan_queries(queries, model, self._filters.is_filter)
        if self._translates:
            plans = list(map(self._translator(model).widened, plans))
        if within := self._filters.within(request.category, request.site):
            plans = [  # an empty query lists all that lies within
                plan._replace(program=plan.program if query.texts else [EVERY_PAGE], within=within)
                for plan, query in zip(plans, queries, strict=True)
            ]
        if model.scores_termsets:
            from webmill.search.rewriting.set_scores import by_termsets

            plans = [by_termsets(plan, ranker) for plan in plans]
        if request.expand:
            from webmill.search.rewriting.expansion import expanded

            plans = [expanded(plan, ranker) for plan in plans]
        return plans

    def like(self, page: int, request: Request, ranker: Ranker) -> Plan:
        from webmill.search.rewriting.expansion import like

        within = self._filters.within(request.category, request.site)
        return like(page, ranker)._replace(within=within)

    def _open_translator(self, model: Model) -> "Translator":
        from webmill.search.rewriting.translating import Translator

        return Translator(model, self._filters.groups)
