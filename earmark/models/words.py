"""Splits English text into the words that the parser reads."""

import re
import threading
from collections.abc import Callable
from typing import NamedTuple

import Stemmer

# What must reach a fact letter for letter, and so is one word whatever marks it holds.
LITERAL = re.compile(
    r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"  # an e-mail address
    r"|(?:https?://|www\.)\S*[\w/]"
    # A host or file name. Its ending is in lower case, unlike a sentence after a lost space.
    r"|(?!(?:dr|mr|mrs|ms|st)\.)(?:[\w-]{2,63}\.){1,8}(?-i:[a-z]{2,24})\b(?!')(?:/\S*[\w/])?"
    r"|(?=[\w.]{0,64}_)\w+(?:\.\w+)+"  # a user name
    r"|(?<![\w.,)+−-])[-−+#@](?:[$£€]?\d+(?:[.,:/-]\d+)*\w*|(?<=[#@])\w+)"  # -18, +44, @ana
    r"|(?-i:[A-HJ-Z]{1,2})[-+](?![\w+-])"  # B-, O+
    r"|\d+(?:[.,:/-]\d+)+\w*(?:[-/]\w+)*"
    r"|(?=[\w/-]{0,64}\d)\w+(?:[-/]\w+)*(?![\w'&])",  # 4471, BA431, AB-12/C
    re.IGNORECASE,
)
_WORD = re.compile(
    rf"{LITERAL.pattern}"
    r"|(?:[a-z]\.){2,}"  # a.m., U.S.
    r"|(?:dr|mr|mrs|ms|prof|st|mt|jr|vs|etc)\."
    r"|\w+(?:[-'&]\w+)*[+#]*"
    r"|\.{2,}|-{2,}|[!?]+|\S",
    re.IGNORECASE,
)
_CLITIC = re.compile(r"(.+?)(n't|'(?:m|s|re|ve|ll|d))", re.IGNORECASE)
# Contractions as recognisers and hurried typists write them. "Well", "were" and "ill" are words.
_BARE_CLITIC = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|ca|wo|could|would|should|ai)(nt)"
    r"|(i)(m|ve)|(you|they)(re|ve)|(we)(ve)|(he|she|that|there|what|where|who|when|how)(s)|(can)(not)",
    re.IGNORECASE,
)
_SPELLED = {"nt": "n't", "not": "not"}


class Piece(NamedTuple):
    """A word, a clitic or a punctuation mark, and where it stands in the text."""

    text: str
    start: int
    end: int


def split_words(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    for match in _WORD.finditer(text.replace("’", "'")):
        word, start = match.group(), match.start()
        if "'" in word and (parts := _CLITIC.fullmatch(word)):
            stem, clitic = parts.groups()
        elif parts := _BARE_CLITIC.fullmatch(word):
            stem, ending = (part for part in parts.groups() if part)
            clitic = _SPELLED.get(ending.lower(), f"'{ending}")
        else:
            pieces.append(Piece(word, start, match.end()))
            continue
        pieces.append(Piece(stem, start, start + len(stem)))
        pieces.append(Piece(clitic, start + len(stem), match.end()))
    return pieces


_IRREGULAR_FORMS = (
    "be:am,is,are,was,were,been,being,'m,'re have:has,had,'ve,having do:does,did,done "
    "go:goes,went,gone get:got,gotten not:n't can:ca will:wo,'ll take:took,taken give:gave,given "
    "make:made come:came see:saw,seen say:said tell:told buy:bought sell:sold leave:left lose:lost "
    "break:broke,broken drive:drove,driven eat:ate,eaten drink:drank,drunk fall:fell,fallen "
    "fly:flew,flown grow:grew,grown keep:kept know:knew,known meet:met run:ran ride:rode,ridden "
    "sing:sang,sung sleep:slept speak:spoke,spoken swim:swam teach:taught think:thought feel:felt "
    "wake:woke wear:wore,worn win:won write:wrote,written begin:began,begun become:became "
    "bring:brought build:built find:found pay:paid mean:meant hear:heard steal:stole,stolen "
    "lay:laid spend:spent send:sent learn:learnt throw:threw,thrown "
    "ring:rang,rung hold:held choose:chose,chosen catch:caught "
    "forget:forgot,forgotten lend:lent die:dead,dying "
    "child:children person:people man:men woman:women foot:feet tooth:teeth wife:wives"
)
BASE_FORMS = {
    form: base
    for base, forms in (entry.split(":") for entry in _IRREGULAR_FORMS.split())
    for form in forms.split(",")
}


class _Stemmers(threading.local):
    """A stemmer cannot be shared between threads. It has no cache, in which words would linger."""

    def __init__(self) -> None:
        self.stem: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord


_ENGLISH = _Stemmers()


def stem(word: str) -> str:
    """A key that the forms of a word share: "moved" and "moving", "ran" and "runs"."""
    word = word.lower()
    return _ENGLISH.stem(BASE_FORMS.get(word, word))


def stems(words: str) -> frozenset[str]:
    """The stems of a list of words, written with spaces between them."""
    return frozenset(map(stem, words.split()))
