"""One collection on a Qdrant server or cluster, which all users and all Earmark servers share.

Beside a user's points it keeps one without vectors, their cursor, which says how much of the change
log the points reflect. So a collection that was lost or restored says itself what it lacks.
"""

import base64
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from uuid import UUID

import httpx
import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from earmark.errors import InvalidInput, Unavailable
from earmark.memory.store.index.catalog import Cursor
from earmark.memory.store.index.entry import Embedded, Entry, digest
from earmark.memory.store.index.points import MEANING, WORDS, filter_keys, weighted_terms
from earmark.memory.store.index.vectors import Lookup, Scope

PAGE = 256
# Making or dropping a collection waits for the whole cluster.
_SET_UP_TIMEOUT_S = 60

_INTEGER = models.IntegerIndexType.INTEGER
# Every field that a filter names is here: in strict mode Qdrant refuses any other.
INDEXES: dict[str, models.PayloadSchemaParams] = {
    "owner": models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=True),
    "told": models.IntegerIndexParams(type=_INTEGER, lookup=True, range=False),
    "tags": models.IntegerIndexParams(type=_INTEGER, lookup=True, range=False),
    "days": models.IntegerIndexParams(type=_INTEGER, lookup=False, range=True),
    "seq": models.IntegerIndexParams(type=_INTEGER, lookup=False, range=True),
}


class RemoteFailure(Unavailable):
    """The Qdrant server cannot be used right now."""


def connect(url: str, api_key: str | None, timeout_s: int) -> QdrantClient:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.userinfo:
        raise InvalidInput(
            "EARMARK_QDRANT_URL must look like http://host:6333. "
            "A key goes in EARMARK_QDRANT_API_KEY."
        )
    # The client uses this port only if the URL names none.
    port = 443 if parsed.scheme == "https" else 6333
    return QdrantClient(
        url, port=port, api_key=api_key, timeout=timeout_s, check_compatibility=False
    )


def ping(client: QdrantClient) -> None:
    """Raises unless the server answers and takes the key. Changes nothing."""
    try:
        client.get_collections()
    except (UnexpectedResponse, ResponseHandlingException, QdrantException, ValueError) as error:
        raise RemoteFailure(f"The Qdrant server {_cause(error)}") from error


class RemoteVectors:
    """Named after its record and its `source`, so that it never mixes with another's points."""

    def __init__(self, client: QdrantClient, record: str, source: str, dimension: int) -> None:
        self._client = client
        self._dimension = dimension
        self._family = f"earmark_{record[:12]}_"
        self.name = f"{self._family}{digest(source) & 0xFFFFFFFF:08x}"

    def open(self) -> None:
        """This record's collections of other sources go, since no erasure would reach them."""
        with self._reporting():
            for other in self._client.get_collections().collections:
                if other.name.startswith(self._family) and other.name != self.name:
                    self._client.delete_collection(other.name, timeout=_SET_UP_TIMEOUT_S)
            self._create()

    def empty(self) -> None:
        with self._reporting():
            self._client.delete_collection(self.name, timeout=_SET_UP_TIMEOUT_S)
            self._create()

    def close(self) -> None:
        self._client.close()

    def cursors(self, owners: Collection[int]) -> dict[int, Cursor]:
        """Of up to a page of owners."""
        return _cursors(self._retrieve([_cursor_id(owner) for owner in owners]))

    def all_cursors(self) -> Iterator[dict[int, Cursor]]:
        """A page at a time."""
        only_cursors, offset = models.Filter(must=[_between("seq", 0, None)]), None
        while True:
            with self._reporting():
                page, offset = self._client.scroll(self.name, only_cursors, PAGE, offset=offset)
            yield _cursors(page)
            if offset is None:
                return

    def restart(self, owner: int, cursor: Cursor) -> None:
        """Delete a user's points, and set their cursor."""
        # As text, since JSON tools round numbers this large.
        payload = {"cursor_of": str(owner), **cursor._asdict()}
        point = models.PointStruct(id=_cursor_id(owner), vector={}, payload=payload)
        theirs = models.FilterSelector(filter=_filter(Scope(owner)))
        self._update([models.DeleteOperation(delete=theirs), *_changing([point], [])])

    def advance(
        self, owner: int, start: int, end: Cursor, entries: Sequence[Entry], gone: Sequence[int]
    ) -> None:
        """Apply what changed between two places in the log.

        The cursor moves last, and only from `start`: not if the collection was emptied meanwhile.
        """
        this = models.HasIdCondition(has_id=[_cursor_id(owner)])
        unmoved = models.Filter(must=[this, _between("seq", start, start)])
        move = models.SetPayload(payload={"seq": end.seq}, filter=unmoved)
        points = [_point(entry, end.language) for entry in entries]
        self._update([*_changing(points, gone), models.SetPayloadOperation(set_payload=move)])

    def delete(self, points: Sequence[int]) -> None:
        for first in range(0, len(points), PAGE):
            self._update(_changing([], points[first : first + PAGE]))

    def find(self, lookups: Sequence[Lookup]) -> list[list[int]]:
        """In one request."""
        requests = [_request(lookup) for lookup in lookups if len(lookup.sought)]
        with self._reporting():
            answers = iter(self._client.query_batch_points(self.name, requests) if requests else ())
        return [
            [int(point.id) for point in next(answers).points] if len(lookup.sought) else []
            for lookup in lookups
        ]

    def embedded(self, points: Collection[int], language: str) -> dict[int, Embedded]:
        """What another server has already computed for these points, in this language."""
        found = {}
        for record in self._retrieve(list(points), MEANING):
            payload = record.payload or {}
            if isinstance(record.vector, dict) and payload.get("language") == language:
                found[int(record.id)] = Embedded(
                    int(payload["digest"]),
                    np.array(record.vector[MEANING], np.float16).tobytes(),
                    base64.b64decode(payload["signs"]),
                )
        return found

    def _retrieve(self, ids: Sequence[int | str], *vectors: str) -> list[models.Record]:
        with self._reporting():
            try:
                return self._client.retrieve(self.name, ids, with_vectors=list(vectors) or False)
            except UnexpectedResponse as error:
                if error.status_code != HTTPStatus.NOT_FOUND:
                    raise
            self._create()
            return []

    def _update(self, operations: Sequence[models.UpdateOperation]) -> None:
        with self._reporting():
            self._client.batch_update_points(self.name, operations, wait=True)

    def _create(self) -> None:
        client, half = self._client, models.Datatype.FLOAT16
        meaning = models.VectorParams(
            size=self._dimension, distance=models.Distance.DOT, datatype=half, on_disk=True
        )
        if not client.collection_exists(self.name):
            try:
                client.create_collection(
                    self.name,
                    vectors_config={MEANING: meaning},
                    sparse_vectors_config={WORDS: models.SparseVectorParams()},
                    # No search spans users, so each gets a graph and the collection none.
                    hnsw_config=models.HnswConfigDiff(m=0, payload_m=16),
                    on_disk_payload=True,
                    timeout=_SET_UP_TIMEOUT_S,
                )
            except UnexpectedResponse:
                # Unless another server was quicker.
                if not client.collection_exists(self.name):
                    raise
        present = client.get_collection(self.name).payload_schema
        for field, schema in INDEXES.items():
            if field not in present:
                client.create_payload_index(self.name, field, schema, wait=True)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (UnexpectedResponse, ResponseHandlingException, QdrantException) as error:
            where = self._client.init_options.get("location")
            raise RemoteFailure(f"The Qdrant server at {where} {_cause(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, UnexpectedResponse):
        if error.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return "refused access. Check EARMARK_QDRANT_API_KEY."
        return f"answered {error.status_code}: {error.content[:200].decode(errors='replace')}"
    source = error.source if isinstance(error, ResponseHandlingException) else error
    if isinstance(source, httpx.TimeoutException):
        return "did not answer in time (EARMARK_QDRANT_TIMEOUT_S)."
    if isinstance(source, httpx.HTTPError):
        return f"cannot be reached: {source}"
    return f"gave an answer that cannot be used ({type(source).__name__})."


def _cursor_id(owner: int) -> str:
    return str(UUID(int=owner % 2**64))


def _cursors(records: Sequence[models.Record]) -> dict[int, Cursor]:
    payloads = (record.payload for record in records if record.payload)
    return {int(each["cursor_of"]): Cursor(each["seq"], each["language"]) for each in payloads}


def _changing(
    points: list[models.PointStruct], gone: Sequence[int]
) -> list[models.UpdateOperation]:
    """Qdrant refuses an operation on no points."""
    operations: list[models.UpdateOperation] = []
    if gone:
        operations.append(models.DeleteOperation(delete=models.PointIdsList(points=list(gone))))
    if points:
        operations.append(models.UpsertOperation(upsert=models.PointsList(points=points)))
    return operations


def _point(entry: Entry, language: str) -> models.PointStruct:
    terms, weights = weighted_terms(entry)
    words = models.SparseVector(indices=terms, values=weights)
    payload = filter_keys(entry) | {
        # A tenant index takes only keywords.
        "owner": str(entry.owner),
        # With the vector, these spare other servers the embedder.
        "language": language,
        "digest": str(entry.digest),
        "signs": base64.b64encode(entry.signs).decode(),
    }
    vector: dict[str, Any] = {MEANING: entry.meaning().tolist(), WORDS: words}
    return models.PointStruct(id=entry.point, vector=vector, payload=payload)


def _request(lookup: Lookup) -> models.QueryRequest:
    scope, sought, limit = lookup
    if isinstance(sought, Mapping):
        terms = sorted(sought)
        query: Any = models.SparseVector(indices=terms, values=[sought[term] for term in terms])
    else:
        query = sought.tolist()
    using = WORDS if isinstance(sought, Mapping) else MEANING
    return models.QueryRequest(
        query=query, using=using, filter=_filter(scope), limit=limit, with_payload=False
    )


def _filter(scope: Scope) -> models.Filter:
    must: list[models.Condition] = [_equal("owner", str(scope.owner))]
    if scope.told is not None:
        must.append(_equal("told", int(scope.told)))
    if scope.tags:
        must.append(models.FieldCondition(key="tags", match=models.MatchAny(any=list(scope.tags))))
    if scope.days:
        must.append(_between("days", *scope.days))
    return models.Filter(must=must)


def _equal(key: str, value: int | str) -> models.FieldCondition:
    return models.FieldCondition(key=key, match=models.MatchValue(value=value))


def _between(key: str, first: int, last: int | None) -> models.FieldCondition:
    return models.FieldCondition(key=key, range=models.Range(gte=first, lte=last))
