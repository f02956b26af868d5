"""The settings of this package."""

from webmill.section import Section


class TemplateSettings(Section):
    heading = "templates"


class ArticleSettings(Section):
    heading = "articles"
