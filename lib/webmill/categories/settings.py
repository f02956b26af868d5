"""The settings of this package."""

from webmill.section import Section


class CategorySettings(Section):
    heading = "categories"
