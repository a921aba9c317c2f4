"""The Realtime socket, REST routes and access checks. Only `open_server` is public."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earmark.server.opening import open_server

__all__ = ["open_server"]


def __getattr__(name: str) -> Any:
    # Importing one of the server's modules should not load the speech models' runtimes.
    if name in __all__:
        from earmark.server import opening

        return getattr(opening, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
