import asyncio

import webmill
from webmill.web.searches import Searches

QUERIES = [
    "rye",
    "mill wheel",
    '"wheat flour"',
    "",
    "heron",
    "absent",
    "bread -rye",
    "sour*",
    "the",
]


def ask_together(collection, asked):
    async def gather():
        searches = Searches()
        pending = (searches.search(collection, query, **options) for query, options in asked)
        return await asyncio.gather(*pending, return_exceptions=True)

    return asyncio.run(gather())


def test_searches_that_wait_together_get_what_each_would_alone(collection):
    choices = [{"k": 1}, {"k": 4, "offset": 1, "explain": True}, {"model": "dirichlet"}]
    asked = [(query, options) for query in QUERIES * 4 for options in choices]
    alone = [collection.search(query, **options) for query, options in asked]
    together = ask_together(collection, asked)
    assert (together, [hits.total for hits in together]) == (alone, [hits.total for hits in alone])


def test_only_the_query_at_fault_fails(notes):
    collection = webmill.open(notes("rye bread", settings={"postings.level": "record"}))
    good, bad = ask_together(collection, [("rye", {}), ('"rye bread"', {})])
    assert (good.total, type(bad)) == (1, webmill.UsageError)
