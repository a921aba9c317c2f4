"""Opens the index in a data folder, and the Qdrant server if there is one."""

from contextlib import ExitStack
from importlib.metadata import version

from earmark.memory.left.search.follower import Follower
from earmark.memory.left.search.hybrid import HybridSearch
from earmark.memory.left.search.routing import Graph, NoGraph
from earmark.memory.store.constants import RECORD_ID, constant
from earmark.memory.store.database import Database
from earmark.memory.store.index.index import Index
from earmark.memory.store.users import Defaults
from earmark.models.embedder import Embedder
from earmark.settings import Settings, revealed

FORMAT = 1
"""Raise it whenever the same text would give another entry: old indexes are then rebuilt."""


def open_search(
    db: Database,
    defaults: Defaults,
    settings: Settings,
    embedder: Embedder,
    graph: Graph | None = None,
) -> HybridSearch:
    """On a shared record, a user is indexed when this process first needs them."""
    graph, record, url = graph or NoGraph(), constant(db, RECORD_ID), settings.qdrant_url
    source = f"{FORMAT} {version('qdrant-edge-py')} {record} {embedder.name}"
    with ExitStack() as on_failure:
        index = Index(settings.data / "index", source, embedder.dimension, embedded=not url)
        on_failure.callback(index.close)
        mirror = None
        if url:
            # Imported here: the client takes over a second to load.
            from earmark.memory.left.search.mirror import Mirror
            from earmark.memory.store.index.remote import RemoteVectors, connect

            client = connect(url, revealed(settings.qdrant_api_key), settings.qdrant_timeout_s)
            remote = RemoteVectors(client, record, f"{FORMAT} {embedder.name}", embedder.dimension)
            on_failure.callback(remote.close)
            mirror = Mirror(db, index, remote)
            mirror.open()
        lender = mirror.embedded if mirror and db.shared else None
        follower = Follower(db, defaults, index, embedder, graph, lender)
        search = HybridSearch(db, index, follower, embedder, graph, mirror)
        follower.check()
        search.keep_up()
        if not db.shared:
            # A large batch that was left unindexed must not hold up the start for everyone.
            follower.catch_up_all(but_queued=True)
        if mirror:
            mirror.send_all()
        on_failure.pop_all()
    return search
