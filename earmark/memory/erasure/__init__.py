"""Erasure: `trace` finds all that rests on a selection, and `apply.erase` removes it."""
