"""Finds the words in a turn that are not the speaker's own: quoted, pasted or dictated."""

import re

Span = tuple[int, int]

_MARKED = re.compile(
    r'"[^"]*(?:"|$)|“[^”]*(?:”|$)|«[^»]*»|```.*?(?:```|$)'
    r"|(?<![\w.!?])['‘](?=\w)(?:[^'‘’]|(?<=\w)['’](?=\w))*['’](?!\w)|(?m:^>[^\n]*)",
    re.DOTALL,
)
_INCHES = re.compile(r'(?<=\d)"')
_TEXTS = (
    r"e-?mail|message|letter|text|post|review|sentence|paragraph|phrase|quote|story|poem|lyrics"
    r"|essay|article|line|script|bio|profile|transcript|voicemail|card|example"
)
_REQUEST = (
    r"(?:^|[.!?,\n] *)(?:(?:ok|okay|so|now|and|please|hey|just|earmark),? )*"
    r"(?:(?:can|could|would|will) you (?:please )?|(?:i need|i want|i'd like) you to |help me )?"
)
# Each of these hands over a text, which runs to the end of the turn.
_HANDOVERS = re.compile(
    # A request to work on words, or to pass them on.
    rf"{_REQUEST}(?:translate|rephrase|reword|rewrite|proofread|paraphrase|summari[sz]e|dictate"
    r"|transcribe|repeat after me|role-?play|type(?! \d| one| two| of)|say(?! hello| hi)"
    r"|(?:write|draft|compose)(?! (?:this |that |it )?down)|reply|tell (?!me\b|you\b|a lie)"
    rf"|(?:send|read|check|fix|correct|edit|improve)(?: \w+){{0,4}} (?:{_TEXTS}|grammar|spelling)"
    r"|(?:read|check|fix|correct|edit|improve) (?:this|the following)"
    r"|(?:text|message|e-?mail) (?!me\b|is\b|was\b|address|from\b))\b"
    r"|\bhow (?:do|would|can) (?:you|i) (?:say|write|spell)\b"
    r"|\bwhat(?:'s| is) (?:the )?\w+ for(?=,? (?:i|my|we)\b ?(?!mean))"
    # A text that is announced, and then given.
    rf"|\b(?:(?:{_TEXTS})s?|wrote|writes|sent|texted|reads|forwarded|replied)\b"
    r"(?<!\bmy email)(?<!\bmy e-mail)(?! address| is\b| to self)[^.!?:\n]{0,60}(?::\s|\n)"
    r"|\b(?:said|says|told me|goes)(?<!\bi said)(?: this| the following)?:\s"
    rf"|\b(?:{_TEXTS}|note|sign)\b[^.!?\n]{{0,40}}\b(?:says|said|reads|saying|goes)\b"
    r"|\b(?:and i quote|in (?:his|her|their) (?:own )?words)\b"
    # The head of a letter.
    r"|(?m:^(?:from|to|subject|cc|fwd?|re):|^-+ ?(?:forwarded|original) message)"
    r"|(?m:^(?:dear|hi|hello) (?!earmark)[\w. ]{1,40},[ \t]*\n)"
    r"|(?:^|[.:!?]\s+)dear (?!me\b)[\w. ]{1,30},",
    re.IGNORECASE,
)


def quotations(text: str) -> list[Span]:
    """In order. A title in quotation marks is among them: a clause may hold one, but not be one."""
    paired = _INCHES.sub(" ", text) if text.count('"') % 2 else text
    spans = [match.span() for match in _MARKED.finditer(paired)]
    for match in _HANDOVERS.finditer(text.replace("’", "'")):
        if any(start <= match.start() < end for start, end in spans):
            continue
        given = next((span for span in spans if span[0] >= match.end()), None)
        # With quotation marks, the speaker has shown where the text ends.
        if given is None or re.search(r"[.!?\n]", text[match.end() : given[0]]):
            return [span for span in spans if span[1] <= match.end()] + [(match.end(), len(text))]
    return spans
