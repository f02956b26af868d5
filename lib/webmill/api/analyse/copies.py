"""Questions about copies."""

from typing import TYPE_CHECKING

import pyarrow as pa

from webmill.api.reader import Reader, View, check_k
from webmill.copies.findings import Findings
from webmill.errors import UsageError
from webmill.settings import PathLike

if TYPE_CHECKING:
    from webmill.api.analyse.copy_groups import CopyView
    from webmill.api.analyse.genealogy import Genealogy

MAX_CHARACTERS = 2_000_000
MIN_SHARE = 0.1


class Copying(Reader):
    def copies_of(self, page: str, k: int = 100) -> pa.Table:
        """The others of a page's group, identical ones first: id, url, title and is_exact."""
        check_k(k)
        return self._ask(lambda view: _copies(view).copies_of(page, k))

    def copy_groups(self, k: int = 10) -> pa.Table:
        """The largest groups of copies: group_id, pages and title."""
        check_k(k)
        return self._ask(lambda view: _copies(view).largest_groups(k))

    def replicas(self) -> pa.Table:
        """A row for each site and a larger one that it mirrors."""
        return self._ask(lambda view: _copies(view).replicas())

    def copies_in(
        self, text: str, k: int = 10, *, min_share: float = MIN_SHARE, besides: str | None = None
    ) -> Findings:
        """Find the pages that a text was copied from, other than one with the id or URL `besides`.

        It counts as copied if `min_share` of its words are, or one long passage.
        """
        from webmill.api.analyse.copy_sources import find_copies

        check_k(k)
        if not 0 <= min_share <= 1:
            raise UsageError(f"the least share must be from 0 to 1, not {min_share}")
        if len(text) > MAX_CHARACTERS:
            raise UsageError(
                f"a text may have up to {MAX_CHARACTERS:,} characters: check its parts"
            )
        return self._ask(lambda view: find_copies(view, text, k, min_share, besides))

    def copies_in_file(
        self, path: PathLike, k: int = 10, *, min_share: float = MIN_SHARE, others: bool = False
    ) -> Findings:
        """The same for a text, HTML, Markdown or PDF file. `others` leaves its own page out."""
        from webmill.api.analyse.documents import read_text

        text, url = read_text(path, self._view.settings.read.max_bytes)
        return self.copies_in(text, k, min_share=min_share, besides=url if others else None)

    def genealogy(self, old: int | PathLike | None = None, new: int | None = None) -> "Genealogy":
        """Which pages of the snapshot `new`, or of this one, took text from which of `old`.

        That is a snapshot's number or another store, and by default the snapshot before.
        """
        from webmill.api.analyse.genealogy import genealogy

        return self._ask(lambda view: genealogy(view, old, new))


def _copies(view: View) -> "CopyView":
    from webmill.api.analyse.copy_groups import CopyView  # most commands can spare it

    return view.opened(CopyView)
