"""All the settings as one model, and how a store's, a file's and a caller's are combined."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, get_origin

from pydantic import ValidationError

from webmill.categories.settings import CategorySettings
from webmill.cluster.settings import SubmitSettings
from webmill.copies.settings import CopySettings
from webmill.crawl.settings import CrawlSettings
from webmill.engine.runners.settings import MrjobSettings, SparkSettings
from webmill.engine.settings import EngineSettings
from webmill.errors import UsageError, unknown
from webmill.focus.settings import FocusSettings, HiddenSettings, StructureSettings
from webmill.graph.settings import GraphSettings, NoiseSettings, PageRankSettings, RelatedSettings
from webmill.index.settings import IndexSettings, PostingsSettings
from webmill.layout.settings import ArticleSettings, TemplateSettings
from webmill.logs.settings import LogSettings
from webmill.mining.settings import RuleSettings, TermsetSettings
from webmill.refresh.settings import PageSettings, RefreshSettings
from webmill.search.settings import SearchSettings
from webmill.section import Section
from webmill.sources.settings import ReadSettings
from webmill.store.settings import StoreSettings
from webmill.text.settings import TextSettings

PathLike = str | os.PathLike[str]
Choices = dict[str, Any]
"""The settings that a user chose, by dotted key."""


class Settings(Section):
    crawl: CrawlSettings
    read: ReadSettings
    refresh: RefreshSettings
    pages: PageSettings
    text: TextSettings
    index: IndexSettings
    postings: PostingsSettings
    pagerank: PageRankSettings
    termsets: TermsetSettings
    graph: GraphSettings
    related: RelatedSettings
    noise: NoiseSettings
    copies: CopySettings
    templates: TemplateSettings
    articles: ArticleSettings
    rules: RuleSettings
    logs: LogSettings
    categories: CategorySettings
    focus: FocusSettings
    structure: StructureSettings
    hidden: HiddenSettings
    search: SearchSettings
    store: StoreSettings
    engine: EngineSettings
    spark: SparkSettings
    mrjob: MrjobSettings
    submit: SubmitSettings


SECTIONS: dict[str, type[Section]] = dict(Settings.__annotations__)
KEYS = [
    f"{heading}.{name}" for heading, section in SECTIONS.items() for name in section.model_fields
]
CRAWLING = ("crawl", "focus", "structure", "hidden")
"""The headings of the settings that say what is fetched."""
PATH_KEYS = [f"{heading}.{name}" for heading, section in SECTIONS.items() for name in section.paths]


def dotted(settings: Mapping[str, Any] | None) -> Choices:
    """Accept {"crawl": {"delay": 0}} as well as {"crawl.delay": 0}."""
    flat: Choices = {}
    for key, value in (settings or {}).items():
        nested = value.items() if isinstance(value, Mapping) else [("", value)]
        flat |= {f"{key}.{name}".rstrip("."): inner for name, inner in nested}
    return flat


def takes_a_list(key: str) -> bool:
    check_keys([key])
    heading, name = key.split(".")
    return get_origin(SECTIONS[heading].model_fields[name].annotation) in (list, tuple)


def check_keys(keys: Iterable[str]) -> None:
    for key in keys:
        if key not in KEYS:
            same_heading = [known for known in KEYS if known.split(".")[0] == key.split(".")[0]]
            raise unknown("setting", key, same_heading or KEYS)


def resolve(choices: Choices) -> Settings:
    check_keys(choices)
    nested: dict[str, Choices] = {heading: {} for heading in SECTIONS}
    for key, value in choices.items():
        heading, name = key.split(".")
        nested[heading][name] = value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        fault = error.errors()[0]
        key, why = ".".join(map(str, fault["loc"][:2])), fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "list_type" and isinstance(choices[key], str):  # a list of one
            return resolve(choices | {key: [choices[key]]})
        raise UsageError(f"{key} cannot be {choices[key]!r}: {why[0].lower()}{why[1:]}") from None


def to_remember(settings: Settings) -> Choices:
    """What differs from the defaults. How one run took place says nothing of the store."""
    places = {"spark", "mrjob", "submit", "refresh"}
    return dotted(settings.model_dump(mode="json", exclude_defaults=True, exclude=places))
