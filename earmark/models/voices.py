"""The voices that a session or a user can choose by name."""

from threading import Lock

from earmark.errors import InvalidInput
from earmark.models.hub import ModelCache
from earmark.models.kokoro import KokoroVoice
from earmark.models.voice import PiperVoice, Voice, load_voice
from earmark.settings import Settings

# OpenAI's names, by the local voice that stands in. Stock clients send the first ones unasked.
_AS_SET = ("alloy", "marin")
_STANDING_IN = {
    "en_US-kristin-medium": ("coral", "nova", "sage", "shimmer"),
    "en_US-john-medium": ("ash", "cedar", "echo", "onyx"),
    "en_US-norman-medium": ("ballad", "fable", "verse"),
}


class Voices:
    """A voice is fetched when first chosen, so only those that are listed can be."""

    def __init__(self, default: Voice | None, settings: Settings) -> None:
        self.default = default
        self._cache = ModelCache(settings.models)
        self._loaded = {settings.voice: default}
        self._lock = Lock()
        english = isinstance(default, PiperVoice | KokoroVoice) and settings.language == "en"
        self._names = dict.fromkeys([*_AS_SET, settings.voice], settings.voice)
        for local, names in _STANDING_IN.items():
            self._names |= dict.fromkeys([*names, local], local if english else settings.voice)
        self._names |= {name: name for name in settings.voices.replace(",", " ").split()}

    @property
    def local(self) -> list[str]:
        """The default first. One that was given as a path goes by its stock name."""
        return [_AS_SET[0] if "/" in name else name for name in dict.fromkeys(self._names.values())]

    def check(self, name: str) -> str:
        if name not in self._names:
            known = ", ".join(name for name in self._names if "/" not in name)
            raise InvalidInput(f"voice must be one of {known}. EARMARK_VOICES adds more.")
        return self._names[name]

    def others(self) -> list[str]:
        """The local voices that can be chosen in place of the default."""
        listed = {name for name in self._names.values() if "/" not in name}
        return sorted(listed - {self._names[_AS_SET[0]]}) if self.default else []

    def get(self, name: str | None) -> Voice | None:
        """Blocking."""
        if name is None or self.default is None:
            return self.default
        local = self.check(name)
        if local not in self._loaded:
            with self._lock:
                self._loaded[local] = self._loaded.get(local) or load_voice(local, self._cache)
        return self._loaded[local]
