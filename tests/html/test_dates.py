from datetime import date

import pytest

from webmill.html.dates import day_in


@pytest.mark.parametrize(
    "text",
    [
        *("2021-07-14T23:00:00-05:00", "2021/7/14", "20210714", "2021年7月14日", "14.07.2021"),
        *("Wed, 14 Jul 2021 08:00", "JULY\xa014th, 2021", "14 juillet 2021", "14. Juli 2021"),
        *("14 de julio de 2021", "14/07/2021", "7/14/2021", "14 July 2021, updated 2022-01-01"),
    ],
)
def test_the_ways_to_write_a_day(text):
    assert day_in(text) == date(2021, 7, 14)


@pytest.mark.parametrize("text", ["", "03/04/2021", "2021-02-30", "July 2021", "no. 12021-07-14"])
def test_what_names_no_one_day(text):
    assert day_in(text) is None
