"""English function words. Answering reads word order alone, since recall has no time to parse."""

from collections.abc import Sequence

from earmark.models.words import Piece, split_words, stem
from earmark.text import word_set

Words = Sequence[Piece]


WH = word_set("what which who whom whose when where whereabouts why how")
BE = word_set("am is are was were 'm 's 're be been being")
PAST_AUXILIARIES = word_set("did was were had")
AUXILIARIES = (BE - word_set("be been being")) | word_set(
    "do does did have has had 've 'd 'll can ca could will wo would shall should must might"
)
SELF = word_set("i we")
OWN = word_set("my our")
FIRST_PERSON = SELF | OWN | word_set("me us mine ours myself ourselves")
SECOND_PERSON = word_set("you your yours yourself")
THIRD_PERSON = word_set("he she they his her their him them")
SUBJECTS = SELF | word_set("you he she they it there")
DETERMINERS = OWN | word_set("a an the your his her their its this that these those any some")
STAND_INS = ("Alex", "Robin", "Jordan")
"""The names that speakers go by when a passage is retold for the reader."""
NEGATIONS = word_set("not n't never no nor neither")
CONJUNCTIONS = word_set("and but so while whereas although though because")
PREPOSITIONS = word_set(
    "of at by for with about to from in on into onto up out off over under near as since before "
    "after during until inside behind between"
)
HESITATIONS = word_set("um umm uh uhh uhm er erm ehm hmm hm mm mmm ah")
OPENERS = (
    HESITATIONS
    | CONJUNCTIONS
    | word_set(
        "oh hey hi hello ok okay well right now also then anyway actually like please sorry yes "
        "yeah wait earmark"
    )
)
_LIGHT = word_set(
    "or if than too very just really still again ever currently now nowadays days exactly please "
    "kind type sort many much get got one thing things anything something anyone here also usually "
    "recently like"
)
FUNCTION_WORDS = (
    WH | BE | AUXILIARIES | FIRST_PERSON | SECOND_PERSON | THIRD_PERSON | SUBJECTS | DETERMINERS
) | (NEGATIONS | CONJUNCTIONS | PREPOSITIONS | HESITATIONS | (_LIGHT - {"like"}))


def spoken_words(text: str) -> list[Piece]:
    return [word for word in split_words(text) if word.text.lower() not in HESITATIONS]


def lowered(words: Words) -> list[str]:
    return [word.text.lower() for word in words]


def is_content(word: Piece) -> bool:
    return word.text[0].isalnum() and word.text.lower() not in FUNCTION_WORDS


def content_stems(words: Words) -> list[str]:
    return list(dict.fromkeys(stem(word.text) for word in words if is_content(word)))


def third_person(verb: str) -> str:
    """The present tense that goes with "she"."""
    irregular = {"am": "is", "'m": "is", "are": "is", "'re": "is", "have": "has", "'ve": "has"}
    if verb.lower() in irregular:
        return irregular[verb.lower()]
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return f"{verb}es"
    return f"{verb[:-1]}ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else f"{verb}s"


def join(words: Sequence[str]) -> str:
    """Words as running text, with clitics and punctuation closed up."""
    text = ""
    for word in words:
        closed = word[0] in ".,!?;:)%" or word.lower() == "n't" or word[0] == "'"
        text += word if closed or not text or text[-1] in "($£€" else f" {word}"
    return text
