"""Runs a plan on every turn: who spoke, how, how often and in what order."""
