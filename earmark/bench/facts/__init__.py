"""Facts drawn from talk that people wrote or said."""
