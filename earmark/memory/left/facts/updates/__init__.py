"""Chooses ADD, UPDATE, DELETE or KEEP for a fact and a later one, with no language model."""

from earmark.memory.left.facts.updates.updater import Updater

__all__ = ["Updater"]
