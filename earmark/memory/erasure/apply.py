"""The one function that erases words, with everything that rests on them."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection, delete, update

from earmark.language.quotations import Span
from earmark.memory.erasure import contexts, entities, feelings, speech
from earmark.memory.erasure.clues import Matcher
from earmark.memory.erasure.plan import Batch
from earmark.memory.left.facts import quotes
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.store import changes, feed, turns
from earmark.memory.store.tables.facts import facts


def erase(tx: Connection, user: str, batch: Batch, graph: EntityGraph) -> None:
    matcher, newest = Matcher(batch.clues), batch.newest
    prompts = contexts.drawing_on(tx, user, batch.touched)
    said = turns.by_keys(tx, (cut.turn for cut in batch.cuts))
    spans: dict[int, list[Span]] = defaultdict(list)
    for cut in (cut for cut in batch.cuts if cut.turn in said):
        spans[cut.turn] += cut.within(said[cut.turn].text)

    # 1. What has arrived since the trace: replies from the erased memories, and more of its words.
    if newest:
        replies = (id for key, id in prompts.items() if key > newest.reply_prompts)
        for reply in turns.by_ids(tx, user, replies).values():
            spans[reply.key] = [(0, len(reply.text))]
        for key, more in speech.quoting(tx, user, matcher, newest.turns).items():
            spans[key] += more
        late = turns.by_keys(tx, spans.keys() - said.keys())
        prompts |= contexts.drawing_on(tx, user, [turn.id for turn in late.values()])
        said |= late
    emptied = {k for k in spans if quotes.blank(said[k].text, spans[k]) == quotes.MARKER}
    unseen = {key for key in speech.facts_stated(tx, spans) if newest and key > newest.facts}
    # No fact outlives the whole of its turn.
    unfounded = speech.facts_stated(tx, {key: [(0, len(said[key].text))] for key in emptied})
    doomed = {*batch.facts, *unseen, *unfounded}

    # 2. The words, and the audio and pending work that could bring them back.
    left = speech.blank(tx, user, said, spans)
    if newest:
        speech.drop_live_texts(tx, user, matcher)

    # 3. Feelings and traits, while they still point at their entities.
    feelings.remove(tx, user, batch.feelings, left, graph)

    # 4. Entities and schemas, while the facts' links still say which they are.
    entities.remove(tx, user, doomed, left, batch.links)

    # 5. The facts, and through foreign keys their sources, cues and earlier wordings.
    _delete_facts(tx, user, doomed)

    # 6. Copies in working contexts, stored prompts and alerts: the linked ones, then the others.
    contexts.erase_blocks(tx, user, said, left)
    left_by_id = {said[key].id: text for key, text in left.items()}
    contexts.erase_lines(tx, prompts, {*batch.touched, *left_by_id}, left_by_id)
    contexts.erase_lookups(tx, user, prompts, {said[key].session for key in left}, matcher)
    feed.drop_alerts(tx, user, left_by_id)
    contexts.redact(tx, batch.copies, matcher)
    if newest:
        contexts.redact(tx, contexts.quoting(tx, user, matcher, newest=newest), matcher)

    # 7. The index, the caches and replies in progress learn of it from the change log.
    changes.record(tx, user, changes.WORDS_ERASED, [0])


def _delete_facts(tx: Connection, user: str, keys: Collection[int]) -> None:
    ids = tx.scalars(delete(facts).where(facts.c.key.in_(keys)).returning(facts.c.id)).all()
    # What these facts superseded stays superseded.
    closed_by_them = (facts.c.user == user) & facts.c.superseded_by.in_(ids)
    tx.execute(update(facts).where(closed_by_them).values(superseded_by=None))
    changes.record(tx, user, changes.FACT, keys)
    feed.record(tx, user, "erased", ids)
