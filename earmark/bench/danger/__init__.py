"""How much danger is noticed, and how often ordinary talk raises an alert."""
