"""One visitor's slow requests keep nobody from searching."""

import asyncio
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice
from threading import Event

from webmill import Collection
from webmill.copies.findings import Findings
from webmill.web.lanes import Lane


def test_visitors_take_turns():
    served = []

    async def gather():
        lane = Lane(1, 9)

        async def ask(visitor):
            async with lane.turn(visitor):
                await asyncio.sleep(0)
                served.append(visitor)

        await asyncio.gather(*map(ask, "aaaabbc"))

    asyncio.run(gather())
    assert "".join(served) == "abcabaa"


def test_a_flood_of_copy_checks_runs_one_at_a_time_beside_search(client, monkeypatch):
    begun, has_begun, may_end = [], Event(), Event()

    def check(collection, text, k=10):
        begun.append(text)
        has_begun.set()
        may_end.wait(60)
        return Findings(0, 0, False, [])

    monkeypatch.setattr(Collection, "copies_in", check)
    forms = [("/api/copies", {"json": {"text": "a"}}), ("/copies", {"data": {"text": "a"}})] * 25
    with ThreadPoolExecutor(len(forms)) as threads:
        answers = as_completed([threads.submit(client.post, to, **body) for to, body in forms])
        try:
            refused = {answer.result().status_code for answer in islice(answers, len(forms) - 4)}
            has_begun.wait(60)
            others = [client.get(f"{path}?q=rye") for path in ("/search", "/api/search", "/plan")]
            assert (refused, len(begun)) == ({429}, 1)
            assert [answer.status_code for answer in others] == [200] * 3
        finally:
            may_end.set()
        assert [answer.result().status_code for answer in answers] == [200] * 4
