"""Earmark keeps facts as their speaker would say them, and Mem0 as notes about "User"."""

import re

_IRREGULAR = {"is": "am", "has": "have", "does": "do", "isn't": "am not"}
_IRREGULAR |= {"hasn't": "haven't", "doesn't": "don't"}
# With no subject, only a known verb is safe: "Thomas adores cats" also begins with an -s.
_PRESENT = """
    adores admires aims appreciates attends avoids bakes believes belongs brews builds buys
    cares carries climbs coaches collects comes commutes considers cooks cycles dances dislikes
    draws dreams drinks drives eats enjoys exercises expects favors favours fears feels finds
    flies follows gets gives goes grows hates helps hikes holds hopes identifies intends jogs
    keeps knits knows leads learns likes listens lives looks loves maintains makes manages
    meditates meets misses needs owns paints pays plans plays practices practises prefers reads
    rents requires resides rides runs sees sells shares shops sings sleeps smokes speaks spends
    stays struggles studies suffers supports swims takes teaches thinks trains travels tries
    understands uses values visits volunteers wakes walks wants watches wears wishes works writes
"""
_OTHER_FORMS = """
    was wasn't had did didn't can can't cannot could will won't would should must became began
    bought broke came felt found gave got grew left lost made met ran read saw sold spent took
    went won wrote adopted asked attended booked completed decided enjoyed finished graduated
    joined learned liked lived loved mentioned moved planned played purchased quit received
    relocated retired started stopped studied switched traveled travelled tried used visited
    wanted watched worked
"""
_VERBS = {*_PRESENT.split(), *_OTHER_FORMS.split(), *_IRREGULAR}
_ADVERB = r"(?:(?:[a-z]{3,}ly|also|always|never|often|sometimes|still|now|just|no longer) )*"
_PREDICATE = re.compile(rf"({_ADVERB})([a-z']+)\b(.*)", re.IGNORECASE | re.DOTALL)
_AND_VERB = re.compile(rf"((?:\band|\bbut|,) {_ADVERB})([a-z']+)(?= )")
_OWN = re.compile(r"^((?: (?:with|to|for|on|in|at|about|from|of))? )(?:his|her|their)(?= \w{4})")
_STATE = re.compile(
    r"(?:allergic|interested|based|married|afraid|fluent|vegetarian|vegan|not|(?:liv|work|learn"
    r"|plann|study|look|train|try|mov|consider)ing)\b(?!.* (?:is|are|was|were) )",
    re.IGNORECASE,
)
_POSSESSION = re.compile(
    r"(?:favou?rite|preferred|(?:full |first |last |nick)?name|age|birthday|address|e-?mail|phone"
    r"|job|occupation|goal|hobb(?:y|ies)|home(?:town)?|wife|husband|partner"
    r"|(?:girl|boy|best )?friend|mother|mom|mum|father|dad|parents|sister|brother|son|daughter"
    r"|children|kids|dog|cat|car|boss|manager|doctor)(?:'s)? (?!of\b)",
    re.IGNORECASE,
)


def in_first_person(note: str, name: str) -> str:
    """`name` may stand for the user too. What is not plainly about them stays as it is."""
    names = "|".join(filter(None, ["(?:the )?user", re.escape(name)]))
    user = re.compile(rf"(?:{names})('s)? ", re.IGNORECASE)
    sentences = re.split(r"(?<=[.!?;]) ", note.replace("’", "'"))
    return " ".join(_sentence(sentence, user) for sentence in sentences)


def _sentence(text: str, user: re.Pattern[str]) -> str:
    subject = user.match(text)
    rest = text[subject.end() :] if subject else text
    rest = re.sub(r"\b(?:the [Uu]ser|User)'s\b", "my", rest)
    if subject and subject[1]:
        return f"My {rest}"
    lowered = rest[:1].lower() + rest[1:]
    if predicate := _PREDICATE.fullmatch(rest if subject else lowered):
        adverbs, verb, tail = predicate.groups()
        inflected = subject and verb.islower() and verb.endswith(("s", "ed"))
        # In "Plans are off" and "Will lives in Cork", the first word is the subject.
        following = next(iter(tail.split()), "")
        is_subject = following in ("is", "are", "was", "were", "has") or (
            verb == "will" and following in _VERBS
        )
        if (verb in _VERBS or inflected) and not is_subject:
            return f"I {adverbs}{_plain(verb)}{_tail(tail)}"
    if not subject and _STATE.match(rest):
        return f"I am {lowered}"
    return f"My {lowered}" if not subject and _POSSESSION.match(rest) else text


def _tail(words: str) -> str:
    """Further verbs have the same subject, until a clause brings in another."""
    own, *others = re.split(r"(?= (?:who|which|that|whose) )", _OWN.sub(r"\1my", words), maxsplit=1)
    own = _AND_VERB.sub(lambda m: m[1] + (_plain(m[2]) if m[2] in _VERBS else m[2]), own)
    return "".join([own, *others])


def _plain(verb: str) -> str:
    if verb in _IRREGULAR or verb == "was" or not verb.endswith("s"):
        return _IRREGULAR.get(verb, verb)
    if verb.endswith("ies") and len(verb) > 4:
        return f"{verb[:-3]}y"
    return verb[:-2] if verb.endswith(("sses", "shes", "ches", "xes", "oes")) else verb[:-1]
