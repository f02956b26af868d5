"""Read a TOML file of sources and settings, as any editor saves it."""

import tomllib
from pathlib import Path
from typing import Any

from webmill.errors import UsageError
from webmill.section import located
from webmill.settings import PATH_KEYS, Choices, PathLike, dotted

MAX_BYTES = 1 << 24


def read_conf(path: PathLike | None) -> tuple[list[str], Choices]:
    """The sources and settings of a TOML file. Its relative paths start from its own folder."""
    if path is None:
        return [], {}
    conf = _parse(file := Path(located(path)))
    listed = conf.pop("sources", [])
    sources = listed if isinstance(listed, list) else [listed]
    if not all(isinstance(source, str) and source.strip() for source in sources):
        raise UsageError(f"sources in {path} must be paths or URLs, in quotes")
    folder = file.parent
    choices = dotted(conf)
    choices |= {key: located(choices[key], folder) for key in PATH_KEYS if key in choices}
    return [located(source.strip(), folder) for source in sources], choices


def _parse(path: Path) -> dict[str, Any]:
    from webmill.html.decode import decode_plain  # most commands can spare it

    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path} is over 16 MB, which is no file of settings")
    text = "\n".join(decode_plain(content).replace("\r\n", "\n").split("\r"))
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not TOML: {error}{_hint(text, str(error))}") from None


def _hint(text: str, fault: str) -> str:
    if "\\" in text and ("scape" in fault or "hex" in fault):
        return "; put text with backslashes in 'single quotes'"
    if set(text) & set("\u201c\u201d\u2018\u2019"):
        return '; write quotes as ", not curled'
    return ""
