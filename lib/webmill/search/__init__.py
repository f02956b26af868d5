"""Answer queries from one snapshot. `searcher` is the way in, and a query passes through:

- `planning`, over `syntax/` and `rewriting/`; or `runs`, for many queries at once
- `choosing`, over `scoring/` and `phrases/`, with a `model`, `filters`, `facets` and `copies`
- `snippets/`

`index` is what they all read: `pages`, `vocabulary`, and `postings` out of `row_groups`.
"""
