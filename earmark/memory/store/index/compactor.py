"""Builds a fresh, optimized shard from the catalog, in a process that gives way to all others."""

import sys
from contextlib import closing
from pathlib import Path

from earmark import runtime
from earmark.memory.store.index.catalog import Catalog
from earmark.memory.store.index.edge import EdgeVectors


def _build(catalog: Path, shard: Path, dimension: int) -> None:
    runtime.lower_process_priority()
    with closing(EdgeVectors(shard, dimension)) as vectors:
        with closing(Catalog(catalog)) as source:
            for batch in source.batches():
                vectors.upsert(batch)
        vectors.optimize()


if __name__ == "__main__":
    _build(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
