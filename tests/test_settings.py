import pytest

from tests.support import ROOT
from webmill import UsageError, settings
from webmill.api.conf_file import read_conf


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"crawl.dealy": 1}, "did you mean crawl.delay"),
        ({"crawl.delay": "-1"}, "crawl.delay cannot be '-1'"),
        ({"crawl.delay": "nan"}, "finite"),
        ({"crawl.exclude": "("}, "no regular expression"),
        ({"termsets.min_support": 0}, "greater than 0"),
        ({"termsets.min_support": 2.5}, "whole count"),
        ({"text.stemmer": "klingon"}, "choose from auto"),
    ],
)
def test_a_bad_setting_is_named(choices, message):
    with pytest.raises(UsageError, match=message):
        settings.resolve(choices)


def test_one_value_will_do_for_a_list():
    chosen = settings.resolve({"pages.forget": "a,b", "store.also": "hits"})
    assert (chosen.pages.forget, chosen.store.also) == (["a,b"], ["hits"])


def test_a_share_of_the_baskets_is_exact():
    assert settings.resolve({"termsets.min_support": "0.14"}).termsets.min_count(50) == 7


@pytest.mark.parametrize("path", sorted((ROOT / "conf").glob("*.toml")), ids=lambda path: path.name)
def test_the_example_configurations_are_valid(path):
    _, choices = read_conf(path)
    assert choices
    settings.resolve(choices)
