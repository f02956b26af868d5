import sys

from webmill.cli.columns import print_columns

ROWS = [["https://mills.example.org/machinery/gears.html", "Of gears and their teeth", "7"]]


def test_a_narrow_terminal_keeps_the_numbers_and_the_end_of_an_address(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "41")
    print_columns(ROWS)
    assert capsys.readouterr().out == "  ".join(ROWS[0]) + "\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_columns(ROWS)
    assert capsys.readouterr().out == "…hinery/gears.html  Of gears and thei…  7\n"


def test_wide_characters_line_up(capsys):
    print_columns([["水車", "1"], ["weirs", "20"]], numbers_from=1)
    assert capsys.readouterr().out == "水車    1\nweirs  20\n"
