import json

from typer.testing import CliRunner

from tests.search.stores import LIBRARY, store_of
from webmill.cli.main import app


def suggest(*arguments):
    command = ["suggest", "-s", str(store_of(LIBRARY)), *arguments]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def test_complete():
    assert suggest("--complete", "wh", "-k", "2").stdout == "wheat\t2\nwheels\t1\n"
    assert json.loads(suggest("--complete", "sta", "--json", "-k", "1").stdout)["text"] == "starter"


def test_a_correction_comes_with_its_count_of_hits():
    assert json.loads(suggest("braed", "--json").stdout) == {"text": "bread", "pages": 2}
    done = suggest("bread")
    assert (done.exit_code, done.stdout, done.stderr) == (0, "", "Nothing to suggest.\n")
