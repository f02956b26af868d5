"""The settings of this package."""

from webmill.section import Section


class FocusSettings(Section):
    heading = "focus"


class StructureSettings(Section):
    heading = "structure"


class HiddenSettings(Section):
    heading = "hidden"
