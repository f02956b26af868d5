"""Offer another query for the one that was typed: spelt right, or with its last word finished."""

import re
from collections.abc import Callable, Iterator, Sequence

from webmill.kernel import Array
from webmill.search.syntax.query import Group, Node, Query
from webmill.search.vocabulary import Completion, Vocabulary
from webmill.text.analyser import tokenise_texts

MAX_CORRECTED_WORDS = 8  # each takes a pass over the vocabulary


def did_you_mean(
    typed: str,
    query: Query,
    is_filter: Callable[[str], bool],
    df_of: Callable[[Sequence[str]], Array],
    vocabulary: Vocabulary,
) -> str | None:
    """The query with each word that no page has replaced by the nearest that some have."""
    words = tokenise_texts(list(sought_texts(query.root, is_filter)), is_query=True).words
    unknown = [word for word, df in zip(words, df_of(words), strict=True) if not df]
    unknown, corrected = unknown[:MAX_CORRECTED_WORDS], typed
    for word, better in zip(unknown, vocabulary.corrections(unknown), strict=True):
        if better:
            alone = rf"(?<![^\W_]){re.escape(word)}(?![^\W_]|\*)"
            corrected = re.sub(alone, better, corrected, flags=re.IGNORECASE)
    return corrected if corrected != typed else None


def completions(typed: str, k: int, vocabulary: Vocabulary) -> list[Completion]:
    """The text with its last word finished in the k ways that most pages have."""
    encoded = typed.rstrip(" *").encode(errors="replace")
    extents = tokenise_texts([encoded.decode()], is_query=True, with_extents=True).extents
    start, end = extents[-1] if len(extents) else (len(encoded), len(encoded))
    before, prefix = encoded[:start].decode(), encoded[start:end].decode().lower()
    return [Completion(before + word, pages) for word, pages in vocabulary.complete(prefix, k)]


def sought_texts(node: Node, is_filter: Callable[[str], bool]) -> Iterator[str]:
    if isinstance(node, Group):
        for inner in (*node.required, *node.optional):
            yield from sought_texts(inner, is_filter)
    elif not (node.field and is_filter(node.field)):
        yield node.text
