"""The settings of this package."""

from webmill.section import Section


class LogSettings(Section):
    heading = "logs"
