"""What the query logs relate to a query."""

from collections.abc import Sequence

from webmill.api.reader import Reader, View, check_k
from webmill.logs.concepts import Related, Rules, with_concept
from webmill.logs.tables import RELATED_QUERIES


class LogMining(Reader):
    def related_queries(self, query: str, k: int = 5) -> list[Related]:
        """What those who typed this query also typed, likeliest first."""
        check_k(k)
        return self._ask(lambda view: view.opened(_open_rules).related(query, k))

    def concepts(self, query: str) -> list[tuple[str, ...]]:
        """Groups of related queries, each for one sense or aspect of the query."""
        least = self._view.settings.logs.concept_confidence
        return self._ask(lambda view: view.opened(_open_rules).concepts(query, least))

    def with_concept(self, query: str, concept: Sequence[str], relation: str | None = None) -> str:
        """The query expanded by a concept, for `search`.

        A "synonym" or "specialisation" gives the query OR the concept, and a "generalisation" or
        "association" the query AND it. With no relation, the concept's words are added.
        """
        return with_concept(query, concept, relation)


def _open_rules(view: View) -> Rules:
    return Rules(view.read(RELATED_QUERIES))
