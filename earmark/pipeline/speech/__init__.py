"""From speech to words: the language, the transcript, and memory's help with it."""
