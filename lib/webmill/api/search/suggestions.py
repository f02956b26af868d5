"""Suggest keywords for a query, and list the termsets."""

from typing import TYPE_CHECKING

from webmill.api.reader import Reader, View, check_k
from webmill.errors import NotBuiltError, UsageError
from webmill.search.request import Request

if TYPE_CHECKING:
    from webmill.assist.keywords import Suggester
    from webmill.assist.keywords_results import Cluster, Contrast, Suggestions
    from webmill.mining.listing import Termset


class Suggesting(Reader):
    def suggest(self, query: str, k: int = 10, *, category: str | None = None) -> "Suggestions":
        """Up to k keywords that narrow the query and k that widen it, best first.

        With a category, their hits are those of a search in that category.
        """
        return self._ask(lambda view: view.opened(_open_suggester).suggest(query, k, category))

    def compare_rules(
        self,
        query: str,
        against: "Suggesting | None" = None,
        k: int = 10,
        *,
        category: str | None = None,
        against_category: str | None = None,
    ) -> list["Contrast"]:
        """What the query implies more surely here than in another store or category, and less."""
        from webmill.assist.keywords_views import contrasts

        if against is None and category == against_category:
            raise UsageError("name another store or another category to compare with")

        def compare(view: View, other_view: View) -> list["Contrast"]:
            ours = view.opened(_open_suggester).ask(query, k, category)
            theirs = other_view.opened(_open_suggester).ask(query, k, against_category)
            return contrasts(ours, theirs, k)

        return self._ask(lambda view: (against or self)._ask(lambda its: compare(view, its)))

    def clusters(self, query: str, k: int = 50, *, category: str | None = None) -> list["Cluster"]:
        """The best k hits, grouped under the keywords that narrow the query."""
        from webmill.assist.keywords_views import clusters

        def group(view: View) -> list["Cluster"]:
            suggester = view.opened(_open_suggester)
            hits = view.searcher.search(query, Request(k, category=category))
            return clusters(suggester.weights, suggester.suggest(query, 10, category), hits)

        return self._ask(group)

    def top_termsets(self, k: int = 10) -> list["Termset"]:
        """The main subjects: common termsets of two terms or more, none overlapping another."""
        from webmill.mining.listing import top_termsets
        from webmill.mining.tables import TERMSETS

        check_k(k)
        if not self._view.has(TERMSETS):
            raise NotBuiltError("termsets", "--also termsets")
        return self._ask(lambda view: top_termsets(view.read(TERMSETS), k))


def _open_suggester(view: View) -> "Suggester":
    from webmill.assist.keywords import Suggester

    return Suggester(view.searcher)
