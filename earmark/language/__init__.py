"""Reads English: text in, `Analysis` out. It knows no store and no audio."""
