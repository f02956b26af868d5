"""Read what a page tells robots, and where it sends browsers."""

import re
from functools import lru_cache

# "max-image-preview: none" is a setting with a value, not the directive "none".
_DIRECTIVE = re.compile(r"max-[\w-]+\s*:\s*[\w-]+|[\w-]+")
_REFRESH = re.compile(
    r"""\s*[\d.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))""",
    re.IGNORECASE | re.DOTALL,
)


@lru_cache(maxsize=256)
def forbids(directives: str, action: str) -> bool:
    """Whether robots directives forbid us to "index" or to "follow"."""
    return not {f"no{action}", "none"}.isdisjoint(_DIRECTIVE.findall(directives.lower()))


def refresh_reference(content: str) -> str:
    """The address in a meta refresh such as `0; url=next.html`, or "" if it names none."""
    found = _REFRESH.match(content)
    return "".join(found.groups("")) if found else ""
