import asyncio

import webmill
from webmill.web.lanes import Lane
from webmill.web.searches import AT_ONCE, Searches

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
        searches = Searches(Lane(2, 1000))
        pending = (searches.search("me", collection, query, **options) for query, options in asked)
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


def test_a_visitor_waits_for_no_more_than_a_batch_of_anothers(collection):
    answered = []

    async def gather():
        searches = Searches(Lane(2, 1000))

        async def ask(visitor, query, k):
            await searches.search(visitor, collection, query, k=k)
            answered.append(visitor)

        flood = (ask("eager", f"rye {n}", 1) for n in range(4 * AT_ONCE))
        await asyncio.gather(*flood, ask("modest", "rye", 2))

    asyncio.run(gather())
    assert answered.index("modest") == AT_ONCE
