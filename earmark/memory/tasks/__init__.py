"""Reminders and lists. Each item is a fact, so search, export and erasure treat it as one."""
