"""The reference names every command, function, method and path, and nothing that is not there."""

import inspect
import re

from typer.main import get_command

import webmill
from tests.support import ROOT
from webmill.cli.main import build_app
from webmill.web.app import API

ERRORS = ["WebmillError", "UsageError", "NotBuiltError"]
TEXT = (ROOT / "docs" / "reference.md").read_text()


def commands():
    for name, command in get_command(build_app()).commands.items():
        inner = getattr(command, "commands", {})
        yield from [(f"{name} {its}", one) for its, one in inner.items()] or [(name, command)]


def test_commands_and_their_options():
    rows = re.findall(r"^\| `([^`]+)` \| `(?:webmill)?\.", TEXT, re.MULTILINE)
    unclaimed = set(rows)
    for name, command in commands():
        ours = [row for row in rows if f"{row} ".startswith(f"{name} ")]
        options = {option for parameter in command.params for option in parameter.opts}
        assert ours, name
        assert set(re.findall(r"--[\w-]+", " ".join(ours))) <= options, name
        unclaimed -= set(ours)
    assert unclaimed == set()


def test_python_names_and_their_first_arguments():
    for prefix, owner, public in (
        ("webmill", webmill, [*webmill._HOMES, *ERRORS]),
        ("", webmill.Collection, [name for name in dir(webmill.Collection) if name[0] != "_"]),
    ):
        calls = re.findall(rf"`{prefix}\.(\w+)(?:\((.*?)\))?`", TEXT)
        assert {name for name, _ in calls} == set(public)
        for name, written in calls:
            if arguments := re.findall(r"\w+", written):
                parameters = [*inspect.signature(getattr(owner, name)).parameters][not prefix :]
                assert arguments == parameters[: len(arguments)], name


def test_http_paths():
    paths = {route.path for router in API for route in router.routes}
    assert set(re.findall(r"`(/api/[^`]+)`", TEXT)) == paths
