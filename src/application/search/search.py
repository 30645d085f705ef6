"""Searching one knowledge base, or several as one: by keyword, by meaning and by pattern."""

from collections.abc import Iterator
from functools import cached_property
from heapq import merge
from itertools import islice, repeat
from typing import TYPE_CHECKING

from ...domain.errors import InvalidRequest
from ...domain.paging import Window
from ...domain.policy import Action
from ...domain.text import UNSTORABLE
from ...projections import index_coverage
from ...projections.documents import live_texts, totals
from ...settings import Settings
from ...text.convert.formats.plain import is_escaped
from ...text.matching import LinePattern
from ..commit.unit_of_work import UnitOfWorkFactory
from ..documents.readable import Selector, find_scopes
from .catalogs import Catalogs
from .embedding import Embedder
from .results import Found, Line, Lines, Mode, Passage, Stats
from .sources import Sources
from .texts import Texts

if TYPE_CHECKING:
    from .scoring import Match, Scorer

MAX_QUERY_CHARACTERS = 2000
MAX_TOP_K = 100


class Search:
    def __init__(
        self, uow_factory: UnitOfWorkFactory, settings: Settings, embedder: Embedder
    ) -> None:
        self._uow_factory, self._database = uow_factory, uow_factory.database
        self._settings, self.embedder = settings, embedder
        self._catalog_bytes = settings.keyword_cache_bytes // 4  # The rest is for postings.
        self.catalogs = Catalogs(self._database, self._catalog_bytes)

    def search(self, selector: Selector, q: str, mode: Mode = "hybrid", top_k: int = 5) -> Found:
        selector.authorize(Action.READ_CONTENT)
        _require_text("q", q.strip())
        scopes = find_scopes(self._database, selector)
        catalogs = self.catalogs.of(scopes)
        with Sources(self._uow_factory, len(scopes)) as sources:
            while True:
                ranking = self._scorer.rank(catalogs, q, mode, top_k)
                failures_before = sources.failures
                hits = list(_hits(ranking.matches, sources))
                if sources.failures == failures_before:
                    warning = next((it.warning for it in catalogs if it.warning), None)
                    degraded = sources.omissions() or warning or ranking.degraded
                    return Found(ranking.mode, degraded, hits)
                catalogs = sources.readable(catalogs)  # Rank again, without what failed.

    def grep(self, selector: Selector, pattern: str, window: Window) -> Lines:
        """Lines of live documents, from the oldest document to the newest."""
        selector.authorize(Action.READ_CONTENT)
        _require_text("pattern", pattern)
        scopes = find_scopes(self._database, selector)
        compiled = LinePattern(pattern)
        first, last_line = window.after(int, int) or (0, 0)
        live = [
            zip(
                live_texts(self._database, it.uid, it.base.id, it.visible_ids, first),
                repeat(it.base),
            )
            for it in scopes
        ]
        positions: dict[str, int] = {}

        def lines(sources: Sources) -> Iterator[Line]:
            for (position, id, text_hash, filename, project_id, uploaded_as), base in merge(*live):
                positions[id] = position
                if text := sources.read(base, Texts.whole, id, text_hash):
                    after = last_line if position == first else 0
                    for number, line in compiled.lines(text, after, is_escaped(uploaded_as)):
                        yield Line(id, filename, project_id, base.name, base.uid, number, line)

        with Sources(self._uow_factory, len(scopes)) as sources:
            found = list(islice(lines(sources), window.limit + 1))
            page = window.page(found, lambda line: [positions[line.document_id], line.line])
            return Lines(page.items, page.next_cursor, sources.omissions())

    def stats(self, selector: Selector) -> Stats:
        selector.authorize(Action.READ)
        model = self.embedder.key
        with self._database.snapshot() as snapshot:
            counts = [
                (
                    *totals(snapshot, it.uid, it.base.id, id, it.since),
                    *index_coverage.count_passages(snapshot, it.uid, it.base.id, id, model),
                )
                for it in find_scopes(snapshot, selector)
                for id in it.visible_ids
            ]
        documents, size, trashed, chunks, pending = (
            sum(int(row[column] or 0) for row in counts) for column in range(5)
        )
        return Stats(documents, chunks, size, trashed, pending if self.embedder.configured else 0)

    @cached_property
    def _scorer(self) -> "Scorer":
        from .scoring import Scorer

        settings = self._settings
        postings_bytes = settings.keyword_cache_bytes - self._catalog_bytes
        return Scorer(self._database, self.embedder, postings_bytes, settings.vector_cache_bytes)


def _hits(matches: list["Match"], sources: Sources) -> Iterator[Passage]:
    for catalog, block, number, score in matches:
        if read := sources.read(base := catalog.base, Texts.hit, block, number):
            source = block.document_id, block.filename, block.project_id, base.name, base.uid
            yield Passage(*source, *read, round(score, 6))


def _require_text(name: str, text: str) -> None:
    if not 1 <= len(text) <= MAX_QUERY_CHARACTERS or UNSTORABLE.search(text):
        raise InvalidRequest(
            f"{name}: pass 1 to {MAX_QUERY_CHARACTERS:,} characters of text, without NUL."
        )
