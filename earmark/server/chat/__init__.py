"""OpenAI's chat completions and audio routes, with memory."""
