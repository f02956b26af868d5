"""What the operator of a server chooses."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from secrets import token_urlsafe

from webmill import urls
from webmill.errors import UsageError
from webmill.settings import PathLike

TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,}")


def _default_token() -> str:
    return os.environ.get("WEBMILL_TOKEN") or token_urlsafe()


@dataclass(frozen=True)
class Options:
    title: str = "webmill"
    """The name that the pages carry."""
    url: str | None = None
    """Where visitors reach the server, if that is through a proxy or by a host name."""
    allow_hosts: Sequence[str] = ()
    """Further names that the Host header may have, besides loopback's and that of `url`."""
    allow_origins: Sequence[str] = ()
    """Sites whose pages may read the API, as the embedded box does. * stands for all."""
    public: bool = False
    """Let anyone search a store that holds pages fetched with credentials."""
    query_log: PathLike | None = None
    """A file to which searches are appended."""
    preload: bool | None = None
    """Decode the whole index of each snapshot before it answers. Unset, if that fits in 2 GB."""
    token: str = field(default_factory=_default_token, repr=False)

    def __post_init__(self) -> None:
        if not TOKEN.fullmatch(self.token):
            raise UsageError("a token needs 16 or more letters, digits or any of . _ ~ -")

    @property
    def base_url(self) -> str | None:
        return self.url and f"{urls.seed_url(self.url).partition('?')[0].rstrip('/')}/"

    @property
    def origins(self) -> list[str]:
        """As a browser spells them."""
        return [o if o == "*" else urls.origin_of(urls.seed_url(o)) for o in self.allow_origins]
