"""Who spoke, how, and what else was audible. `interface` says what is asked of it."""
