"""Where a submitted run goes."""

from webmill.section import Section


class SubmitSettings(Section):
    heading = "submit"
