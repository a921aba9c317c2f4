"""Names that help the speech model hear them."""

from earmark.memory.left.graph.service import EntityGraph
from earmark.memory.store.users import Profile

# Each costs decoding time, and a long list tempts the model to use it.
_MOST = 12


def known_names(graph: EntityGraph, profile: Profile) -> list[str]:
    """Blocking."""
    speakers = [name for id, name in profile.names.items() if name != id]
    return list(dict.fromkeys([*speakers, *graph.proper_names(profile.user, _MOST)]))[:_MOST]
