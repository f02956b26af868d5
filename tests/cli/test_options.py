from webmill.cli.options import parse_settings


def test_a_repeated_setting_adds_to_a_list_and_replaces_anything_else():
    given = ["crawl.exclude=[ab]", 'crawl.exclude=[ "c", "d" ]', "crawl.delay=1", "crawl.delay=2"]
    assert parse_settings(given) == {"crawl.exclude": ["[ab]", "c", "d"], "crawl.delay": "2"}
