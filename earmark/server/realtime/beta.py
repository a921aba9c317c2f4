"""The session fields of the protocol's beta, in today's places."""

from typing import Any

from earmark.errors import InvalidInput

_FORMATS = {
    "pcm16": {"type": "audio/pcm", "rate": 24_000},
    "g711_ulaw": {"type": "audio/pcmu"},
    "g711_alaw": {"type": "audio/pcma"},
}
_MOVED = {
    "modalities": ("output_modalities",),
    "max_response_output_tokens": ("max_output_tokens",),
    "turn_detection": ("audio", "input", "turn_detection"),
    "input_audio_format": ("audio", "input", "format"),
    "output_audio_format": ("audio", "output", "format"),
    "voice": ("audio", "output", "voice"),
    "speed": ("audio", "output", "speed"),
}


def translated(changes: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name in _MOVED.keys() & changes.keys():
        (*path, last), value, place = _MOVED[name], changes[name], found
        if last == "format" and value is not None:
            if not isinstance(value, str) or value not in _FORMATS:
                raise InvalidInput(f"{name}: must be one of {', '.join(_FORMATS)}")
            value = _FORMATS[value]
        for part in path:
            place = place.setdefault(part, {})
        place[last] = value
    return found
