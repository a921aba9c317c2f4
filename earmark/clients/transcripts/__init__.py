"""Reads transcripts as people have them: chat logs, captions, "Name: text" and Mem0 exports."""

from earmark.clients.transcripts.hints import Hints
from earmark.clients.transcripts.reading import Transcript, read_transcript
from earmark.clients.transcripts.text import is_text
from earmark.clients.transcripts.times import read_time

__all__ = ["Hints", "Transcript", "is_text", "read_time", "read_transcript"]
