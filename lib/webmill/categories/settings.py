"""Where labels come from, and how the other pages are filed."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from webmill.graph.settings import Measure
from webmill.section import Section

MethodName = Literal[
    "default",
    "text",
    "knn",
    "rocchio",
    "perceptron",
    "rules",
    "cocitation",
    "coupling",
    "amsler",
    "bayes",
    "anchors",
    "names",
]
TermKind = Literal["words", "phrases", "url", "linked"]


def _without_secret(location: str) -> str:
    if "://" in location and set(location) & set("?@"):
        raise ValueError("a key or password in its URL would be stored; download the file")
    return location


def _folder(given: object) -> object:
    return {"true": ".", "false": ""}.get(str(given).lower(), given)


File = Annotated[str, BeforeValidator(str), AfterValidator(_without_secret)]
COMMAS = BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)


class CategorySettings(Section):
    heading = "categories"
    paths = ("labels", "taxonomy")

    labels: File = ""
    """A CSV, JSONL or Parquet file of examples, with the columns `id` or `url`, and `category`."""
    column: str = ""
    """A column of the records that holds their categories, and is empty for those to be filed."""
    folders: Annotated[str, BeforeValidator(_folder)] = ""
    """A folder inside the source, or "." for all of it, whose subfolders label their files."""
    taxonomy: File = ""
    """A file of categories with their names, synonyms, acronyms and symbolic links."""

    method: MethodName = "default"
    """How pages are filed. With a taxonomy and no examples, the default is "names"."""
    threshold: float = Field(0.0, ge=0, le=1)
    """A page stays unfiled if the score of its best category is below this."""
    further_threshold: float = Field(0.5, ge=0, le=1)
    """The score that a page's second or later category needs."""
    per_category: int | None = Field(None, ge=1)
    """Let each category take its best pages, so many besides its examples. By default it is each
    page that takes its best categories."""
    max_examples: int = Field(50_000, ge=1)
    """The most labelled pages that are learnt from. Of more, or of more than fit in
    engine.task_bytes, an even sample is taken."""

    terms: Annotated[list[TermKind], COMMAS] = Field(
        ["words", "phrases", "url", "linked"], min_length=1
    )
    """The terms of knn, rocchio and perceptron. "linked" are those that an entry page takes from
    the pages that it links to on its site."""
    weights: Literal["probabilistic", "tfidf"] = "probabilistic"
    """How those methods weigh a page's terms: by Fuhr and Buckley's regression, or by TF-IDF."""
    neighbours: int = Field(30, ge=1, le=1000)
    """The examples that vote on a page, in knn."""
    description_terms: int = Field(50, ge=1)
    """The terms that describe a category, for perceptron and in the table `category_terms`."""

    measure: Measure = "cocitation"
    """The measure on links that bayes combines with the text."""
    text_weight: float = Field(1.0, ge=0, le=1)
    """How far bayes trusts the text."""
    link_weight: float = Field(1.0, ge=0, le=1)
    """How far bayes trusts the links."""

    rule_terms: int = Field(30, ge=1, le=200)
    """The terms of a page, the best by TF-IDF, from which its rules are mined."""
    rule_size: int = Field(3, ge=1, le=5)
    """The most terms in a rule."""
    rule_support: float = Field(0.001, ge=0, le=1)
    """A rule must hold for this share of the examples that have any of those terms. A larger one
    loses the rules of rare terms, which say most."""

    def has_examples(self, directory: str) -> bool:
        """`directory` is the setting crawl.directory, which labels pages too."""
        return bool(self.labels or self.column or self.folders or directory)

    def goes_by_names(self, directory: str) -> bool:
        return self.method == "names" or not self.has_examples(directory)
