"""Questions that people wrote about long conversations, put to `ask`."""
