"""What all commands share in reading their words and in their help."""

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from webmill.cli.main import build_app


@pytest.mark.parametrize(
    ("line", "concept", "known"),
    [
        ("rye bread --known oats rye", "rye bread", "oats rye"),
        ("--known=oats salt --depth 2 rye --known water", "rye", "oats salt water"),
        ("--known oats salt -- rye --known a b", "rye --known a b", "oats salt"),
    ],
)
def test_known_takes_the_words_up_to_the_next_option(line, concept, known):
    given = get_command(build_app("plan")).commands["plan"].make_context("", line.split()).params
    assert (" ".join(given["words"]), " ".join(given["known"])) == (concept, known)


@pytest.mark.parametrize(
    ("command", "name"), [("run", "SOURCE"), ("sql", "QUERY"), ("links related", "PAGE")]
)
def test_help_shows_no_python_types(command, name):
    shown = CliRunner().invoke(build_app(), [*command.split(), "--help"]).stdout
    assert f"Arguments:\n  {name}  " in shown
    assert "--store" in shown
