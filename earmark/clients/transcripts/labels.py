"""The "Name:" in front of a line."""

import re
from collections import Counter
from collections.abc import Iterable

from earmark.clients.transcripts.times import MOMENT

_NAME = r"[*_]{0,2}(?P<name>[^\s:：\[<>\"*_#=|][^:：]{0,79}?)[*_]{0,2}"
_STAMP = rf"[\[(](?P<stamp>{MOMENT})[\])]"
_LABELLED = re.compile(
    # A colon inside a time or an address labels nothing.
    rf"{_NAME}\s*(?:{_STAMP}[*_]{{0,2}}\s*)?(?:：|:(?!//)(?!(?<=\d:)\d))(?:\*\*|__)?\s*(?P<text>.*)",
    re.IGNORECASE,
)
# How speech recognisers write it.
_BRACKETED = re.compile(r"\[([^\]]{1,40})\]:\s*(.*)|\[(speaker[^\]]*)\]\s*(.*)", re.IGNORECASE)
_PHONE = re.compile(r"\+\d[\d ()‑-]{5,20}")
_MAX_WORDS = 5
_USUAL_SHARE = 0.7
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "der", "di", "dos", "la", "van", "von"})
_ASIDES = frozenset({"note", "ps", "p.s.", "nb", "edit", "update", "example", "tip", "warning"})


class Labels:
    """Tells a speaker's name from a sentence that happens to hold a colon."""

    def __init__(self, lines: Iterable[str]) -> None:
        found = [_LABELLED.fullmatch(line) for line in lines]
        self._uses = Counter(match["name"].casefold() for match in found if match)
        named = any(self.is_name(match["name"]) for match in found if match)
        self.usual = named and self._uses.total() > _USUAL_SHARE * len(found)
        """Whether these lines begin with a name as a rule, so that any label is one."""

    def split(self, line: str, *, expected: bool = False) -> tuple[str, str | None, str] | None:
        """The name, the stamp beside it and the words. `expected`: a name is due on this line."""
        match = _LABELLED.fullmatch(line)
        # The colon in: Bo changed the subject to "Trip: May"
        if match is None or len(re.findall('["“”„«»]', match["name"])) % 2:
            return None
        if expected or self.is_name(match["name"]):
            return spelled(match["name"]), match["stamp"], match["text"]
        return None

    def recurs(self, label: str) -> bool:
        return self._uses[label.casefold()] > 1

    def is_name(self, label: str) -> bool:
        if _PHONE.fullmatch(label):
            return True
        # What follows a bar or a dash is the employer, in a meeting program's display name.
        words = re.sub(r"\(.*\)|\[.*\]| [|@–-] .*|^~", "", label).split()
        if not 0 < len(words) <= _MAX_WORDS or label.casefold() in _ASIDES or label[0].isdigit():
            return False
        if re.search(r'[<>!?"*;=]', label) or (label.isascii() and not re.search(r"\w", label)):
            return False
        if len(words) == 1 or (label.islower() and len(words) == 2):
            return True
        capitalised = all(not word.islower() or word in _PARTICLES for word in words)
        return capitalised or (len(words) <= 3 and self.recurs(label))


def bracketed(line: str) -> tuple[str, str] | None:
    """The name and the words of "[SPEAKER_00]: Hi"."""
    match = _BRACKETED.fullmatch(line)
    return (spelled(match[1] or match[3]), match[2] or match[4] or "") if match else None


def spelled(name: str) -> str:
    """Transcripts often shout their names. Initials and labels such as SPEAKER_01 stay."""
    # WhatsApp puts a tilde before those who are not among the contacts.
    name = name.strip().removeprefix("~").strip() or name
    return name.title() if name.isupper() and len(name) > 2 and "_" not in name else name
