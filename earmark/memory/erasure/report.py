"""Says what an erasure removes, and which related memories it leaves."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping

from earmark.memory.erasure.clues import Matcher
from earmark.memory.erasure.trace import Trace
from earmark.memory.left.facts import quotes
from earmark.memory.query import Hit
from earmark.memory.store import speakers
from earmark.results import Erasure, ErasureItem

MOST_RELATED = 10
# A memory this near in meaning is related even if it shares no word.
_RELATED = 0.5


def of(found: Trace, names: speakers.Names) -> Erasure:
    """In `texts`, words that an erased fact stands for are not given twice."""
    items = [
        ErasureItem(kind="fact", id=fact.id, text=fact.text, speaker=names[fact.speaker])
        for fact in found.facts
    ]
    texts = [fact.text for fact in found.facts]
    origins = {fact.turn for fact in found.facts}
    cut = [(found.turns[key], found.cuts[key]) for key in sorted(found.cuts)]
    for turn, each in sorted(cut, key=lambda pair: pair[0].role == "assistant"):
        kind = "turn" if turn.role == "user" else "reply"
        text = " … ".join(each.quotes)
        items.append(ErasureItem(kind=kind, id=turn.id, text=text, speaker=names[turn.speaker]))
        told = found.told[turn.key] if turn.key in origins else []
        rest = quotes.cuts(turn.text, quotes.without(each.spans, told))
        texts += [turn.text[a:b] for a, b in rest if quotes.has_substance(turn.text[a:b])]
    for felt in found.feelings:
        speaker = names[felt.speaker]
        items.append(ErasureItem(kind="feeling", id=felt.id, text=felt.quote, speaker=speaker))
        texts += [] if felt.turn in found.cuts else [felt.quote]
    items += [ErasureItem(kind="trait", text=trait) for trait in found.traits]
    items += [ErasureItem(kind="entity", text=name) for name in found.entities.values()]
    return summary(Counter(item.kind for item in items), items, texts)


def summary(
    counts: Mapping[str, int], items: Iterable[ErasureItem] = (), texts: Iterable[str] = ()
) -> Erasure:
    listed = list(dict.fromkeys(texts))
    return Erasure(
        texts=listed,
        confirm=hashlib.sha256(repr(sorted(listed)).encode()).hexdigest()[:16],
        counts={kind: count for kind, count in counts.items() if count},
        items=list(items),
    )


def related(hits: Iterable[Hit], found: Trace, matcher: Matcher) -> list[ErasureItem]:
    """Of the hits for the erased words, those that stay and share a word or a meaning."""
    going = {fact.id for fact in found.facts} | {found.turns[key].id for key in found.cuts}
    items = {}
    for hit in hits:
        memory = hit.memory
        if memory.id not in going and (
            hit.similarity >= _RELATED or matcher.words & matcher.forms(memory.text)
        ):
            said = "reply" if hit.speaker == speakers.ASSISTANT else "turn"
            kind = "fact" if memory.kind == "fact" else said
            items[memory.id] = ErasureItem(
                kind=kind, id=memory.id, text=memory.text, speaker=memory.speaker
            )
    return list(items.values())[:MOST_RELATED]
