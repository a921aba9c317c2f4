"""A language model behind an OpenAI-compatible endpoint, with each provider's ways."""
