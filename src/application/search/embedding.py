"""The follower that embeds passages.

What is pending is whatever the index does not hold vectors of the present model for. So a change
of model, a reindex and a crash all need the same work, and the position only reports the lag.
"""

import logging
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from math import isnan

from ...domain.errors import Busy, Forbidden, StorageUnavailable
from ...materializer.documents.document_files import damaged
from ...projections.documents import DOCUMENTS
from ...settings import Settings
from ...store import log, search_index
from ...store.search_index import Block
from ...text.embed.embedding import Model, ModelUnavailable, RateLimited
from ...text.postings import embedding_input
from ..commit.unit_of_work import UnitOfWorkFactory
from ..followers.follower import Follower, Pass
from .texts import texts_of

STEP_SECONDS = 3
RETRY_SECONDS = 10
SHORTEST_PAUSE_SECONDS = 0.1
# How many stored vectors are compared with the model's, and how alike each pair must be. The same
# model's differ a little from one batch to another.
SAMPLES, LEAST_COSINE = 16, 0.98
# Raise this when a local model would give other vectors for the same text. All are then made again.
ENCODER_VERSION = 2
_BEFORE_ALL = -(2**63)

logger = logging.getLogger(__name__)


class Embedder(Follower):
    name = "embedder"

    def __init__(self, uow_factory: UnitOfWorkFactory, settings: Settings) -> None:
        super().__init__(uow_factory)
        self._settings = settings
        self.configured = settings.embedding_model.lower() != "none"
        source = settings.embedding_url or f"{settings.embedding_file} {ENCODER_VERSION}"
        self.key = sha256(f"{settings.embedding_model} {source}".encode()).hexdigest()[:16]
        self.last_error: str | None = None
        """Why the model last failed in this process, unless it has worked since."""
        self._pass: Iterator[int] | None = None
        self._failures: dict[tuple[str, int], tuple[float, str]] = {}

    def require_configured(self) -> None:
        if not self.configured:
            raise ModelUnavailable(
                "There is no embedding model: WORKSTEAD_EMBEDDING_MODEL is none."
            )

    @cached_property
    def model(self) -> Model:
        settings = self._settings
        if url := settings.embedding_url:
            from ...text.embed.remote_model import RemoteModel

            return RemoteModel(settings.embedding_model, str(url), settings.embedding_api_key)
        from ...text.embed.local_model import LocalModel

        return LocalModel(settings.embedding_model, settings.embedding_file)

    def work(self) -> None:
        """A pass may take many steps, so it records its own result."""
        deadline = time.monotonic() + STEP_SECONDS
        work, self._pass = self._pass or self._make_pass(None, wait=False), None
        for _ in work:
            if not self._paused_until <= time.monotonic() <= deadline:
                self._pass = work
                return
        if not (self._failures or self.last_error):
            self._rest()

    def embed_pending(
        self, uid: str | None = None, progress: Callable[[int], object] = lambda count: None
    ) -> str | None:
        """Embed all that one user, or everyone, has pending. It downloads the model if need be.

        `progress` is told each count of passages done. It returns why any are left.
        """
        self._failures, self.last_error = {}, None
        work = self._make_pass(uid, wait=True)
        while True:
            with suppress(Busy), self._lock(wait=True):
                if (count := next(work, None)) is None:
                    return self.last_error or next(
                        (why for _, why in self._failures.values()), None
                    )
                progress(count)

    def drop_vectors_if_model_changed(self, uid: str) -> None:
        """A model can be swapped under the same name, so compare some vectors with fresh ones."""
        samples = []
        for block in search_index.embedded_by(self._database, self.key, uid, _BEFORE_ALL, SAMPLES):
            with suppress(StorageUnavailable):
                inputs = self._inputs(block)
                for _, _, packed in search_index.vectors(self._database, uid, [block.id], self.key):
                    if inputs:
                        samples.append((inputs[0], packed[: len(packed) // len(inputs)]))
        if not samples:
            return
        from ...text.ranking import unpacked

        try:
            fresh = self.model.embed([text for text, _ in samples], wait=True)
        except ModelUnavailable as error:
            logger.warning("The vectors were not checked against the model: %s", error)
            return
        stored = [unpacked(packed, 1)[0] for _, packed in samples]
        # These are unit vectors, or zero, so the squared distance is 2 - 2 * cosine.
        if any(
            old.shape != new.shape or ((old - new) ** 2).sum() > 2 - 2 * LEAST_COSINE
            for old, new in zip(stored, fresh, strict=True)
        ):
            search_index.drop_vectors(self._database, uid, self.key)

    def _make_pass(self, only: str | None, *, wait: bool) -> Iterator[int]:
        """Embed one block for each user in rotation, so a large upload delays nobody else."""
        head = log.head(self._database)
        reached: dict[tuple[str, str], int] = {}
        failures: dict[tuple[str, int], tuple[float, str]] = {}
        busy = self.configured
        while busy:
            busy = False
            for model, uid in search_index.backlogs(self._database, self.key):
                if only not in (None, uid):
                    continue
                after = reached.get((model, uid), _BEFORE_ALL)
                for block in search_index.embedded_by(self._database, model, uid, after, 1):
                    busy, reached[model, uid] = True, block.id
                    try:
                        failure = yield from self._attempt_in_turn(block, wait)
                    except ModelUnavailable as error:
                        self.last_error = str(error)
                        self._back_off(RETRY_SECONDS)
                        return
                    if failure:
                        failures[uid, block.id] = failure
                    yield 0 if failure else block.passages
        self._failures = failures
        if only is None:
            self._record(Pass(head, {uid: why for (uid, _), (_, why) in failures.items()}))

    def _attempt_in_turn(
        self, block: Block, wait: bool
    ) -> Generator[int, None, tuple[float, str] | None]:
        """A rate limit pauses the pass where it is, so that no user loses their turn."""
        while True:
            try:
                return self._attempt(block, wait)
            except RateLimited as limit:
                if wait:  # The model has already waited as long as a caller should.
                    raise
                self.last_error = str(limit)
                self._back_off(max(limit.seconds, SHORTEST_PAUSE_SECONDS))
            yield 0

    def _attempt(self, block: Block, wait: bool) -> tuple[float, str] | None:
        """If this block alone fails: when to try it again, and why."""
        earlier = self._failures.get((block.uid, block.id))
        if earlier and time.monotonic() < earlier[0]:
            return earlier
        try:
            self._embed(block, wait)
        except (StorageUnavailable, Forbidden) as error:
            return time.monotonic() + RETRY_SECONDS, str(error)
        return None

    def _embed(self, block: Block, wait: bool) -> None:
        if (inputs := self._inputs(block)) is None:
            return
        stored = search_index.known_vectors(self._database, block.uid, [block.id], self.key)
        known = stored.get(block.id) or [None] * len(inputs)
        missing = [text for text, vector in zip(inputs, known, strict=True) if vector is None]
        fresh = iter(self._vectors(block, missing, wait))
        vectors = [vector or next(fresh) for vector in known]
        if len(set(map(len, vectors))) > 1:  # The model was swapped under its name.
            vectors = self._vectors(block, inputs, wait)
        packed = b"".join(vectors)
        self._database.write(search_index.set_vectors(block.uid, block.id, self.key, packed))

    def _vectors(self, block: Block, inputs: list[str], wait: bool) -> list[bytes]:
        if not inputs:
            return []
        vectors = self.model.embed(inputs, wait=wait)
        self.last_error = None
        if refused := sum(isnan(vector[0]) for vector in vectors):
            logger.warning(
                "The embedding model refused %d of the passages in document %s of user %r. "
                "They are set aside, and found by keyword only.",
                refused,
                block.document_id,
                block.uid,
            )
        return [vector.tobytes() for vector in vectors]

    def _inputs(self, block: Block) -> list[str] | None:
        """What the model is given for each passage, unless the block is about to be removed."""
        document = DOCUMENTS.find(self._database, block.uid, block.document_id)
        if not document or (document.status, document.text_hash) != ("live", block.text_hash):
            return None
        inputs = []
        with texts_of(self._uow_factory, block.uid, document.knowledge_base) as texts:
            for number in range(block.passages):
                if not (read := texts.passage(document.id, block.text_hash, block.spans, number)):
                    if texts.damaged:
                        raise damaged(texts.damaged[document.id])
                    return None
                inputs.append(embedding_input(*read))
        return inputs
