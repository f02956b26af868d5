"""Plan what to read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from webmill.api.reader import Reader, View
from webmill.assist.plans import KeyGraph, Keyword, ReadingPlan

if TYPE_CHECKING:
    from webmill.assist.operators import Operators
    from webmill.assist.planner import Planner


class Planning(Reader):
    def plan(self, concept: str, known: Sequence[str] = (), *, depth: int = 4) -> ReadingPlan:
        """Up to `depth` pages that lead from the known words to the concept, each with why."""
        return self._ask(lambda view: _planner(view, concept, known).best(depth))

    def judge_plan(
        self, concept: str, pages: Sequence[str], known: Sequence[str] = ()
    ) -> ReadingPlan:
        """The same account of a reading list of your own, given as ids or URLs."""

        def judge(view: View) -> ReadingPlan:
            numbers = [view.pages.number_of(page) for page in pages]
            return _planner(view, concept, known).along(numbers)

        return self._ask(judge)

    def keygraph(self, page: str) -> KeyGraph:
        """The keywords and foundations of the page with this id or URL."""
        return self._ask(lambda view: _keygraph(view, page))


def _planner(view: View, concept: str, known: Sequence[str]) -> "Planner":
    from webmill.assist.planner import Planner

    words = [known] if isinstance(known, str) else list(known)
    return Planner(view.searcher, view.opened(_open_operators), concept, words)


def _open_operators(view: View) -> "Operators":
    from webmill.assist.operators import Operators

    return Operators(view.searcher.index)


def _keygraph(view: View, page: str) -> KeyGraph:
    from webmill.assist.contents import contents_of

    index = view.searcher.index
    [content] = contents_of(index, [view.pages.number_of(page)])
    words, (foundations, strengths) = content.words.to_pylist(), content.graph
    best = max(strengths.values(), default=1)
    return KeyGraph(
        [Keyword(words[term], strength / best) for term, strength in strengths.items()],
        [tuple(words[term] for term in group) for group in foundations],
    )
