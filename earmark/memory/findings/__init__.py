"""Answers that take the whole record, and not just the best five memories."""
