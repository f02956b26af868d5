import re
from pkgutil import iter_modules

from tests.support import cli
from webmill.cli import commands


def test_help_lists_every_command_once():
    listed = re.findall(r"^  ([a-z]+)  ", cli("--help").stdout, re.MULTILINE)
    assert sorted(listed) == [module.name for module in iter_modules(commands.__path__)]
