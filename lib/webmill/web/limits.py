"""What a request may ask for. The pages and the API share these parameters."""

import re
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import AfterValidator

from webmill.api.collection import Collection
from webmill.errors import UsageError
from webmill.search.models import MODELS

MAX_QUERY_CHARACTERS = 1000
MAX_PREFIXES = 8  # a short one reads a good part of the index
MAX_NAME_CHARACTERS = 8192
MAX_HITS = 100
MAX_OFFSET = 10_000
LAST_PAGE = 1000
MAX_ROWS = 1000
MAX_TEXT_CHARACTERS = 100_000
MAX_UPLOAD_BYTES = 1_000_000  # that text, at the 9 bytes that a form takes for a Chinese character

PREFIX = re.compile(r"\w[^\w*]*\*")  # search passes over signs between a word and its star


def _few_prefixes(query: str) -> str:
    if len(PREFIX.findall(query)) > MAX_PREFIXES:
        raise UsageError(f"a query may have up to {MAX_PREFIXES} words that end in *")
    return query


# Python also takes the name of a file to run as a model, which no request may.
Model = Annotated[str, Query(pattern=f"^({'|'.join(MODELS)})$")]

Words = Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS), AfterValidator(_few_prefixes)]
Name = Annotated[str, Query(max_length=MAX_NAME_CHARACTERS)]
Hits = Annotated[int, Query(ge=1, le=MAX_HITS)]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET)]
Rows = Annotated[int, Query(ge=0, le=MAX_ROWS)]
PageNumber = Annotated[int, Query(alias="page", ge=1, le=LAST_PAGE)]
RowOffset = Annotated[int, Query(ge=0, le=10**12)]


async def _collection(request: Request) -> Collection:
    collection: Collection = request.state.collection
    return collection


Opened = Annotated[Collection, Depends(_collection)]
