"""The settings of this package."""

from webmill.section import Section


class CopySettings(Section):
    heading = "copies"
