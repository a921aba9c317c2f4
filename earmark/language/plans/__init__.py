"""Reads a question about the talk itself: who spoke, how, how often and in what order."""
