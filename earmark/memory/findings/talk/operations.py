"""What a plan does with the turns that it selected: look up, combine, or follow in time."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from earmark.language.plans.plan import OF_AMOUNTS, Plan, Want
from earmark.memory.findings.talk import values, wording
from earmark.memory.findings.talk.comparisons import Result, Turns, amounts, mentioned
from earmark.memory.findings.talk.cues import Cues, is_spoken, sounds_of
from earmark.memory.findings.talk.mentions import Mention
from earmark.memory.findings.talk.wording import Wording, counted, sentence, times
from earmark.memory.store import speakers
from earmark.memory.store.turns import StoredTurn
from earmark.models.hearing.feeling import ANIMATED, NEUTRAL, SUBDUED

State = tuple[str, ...]

_QUOTED, _STEPS = 5, 12
_PLURALS = {
    "speaker": ("person", "different people"),
    "sound": ("sound", "different sounds"),
    "delivery": ("way of speaking", "different ways of speaking"),
}


@dataclass(frozen=True)
class Operations:
    """Each gives None when the evidence is missing."""

    plan: Plan
    cues: Cues
    say: Wording
    about: list[Mention]
    """Every turn on the topic, whatever its cues."""
    others: list[Mention] | None
    """The same for the other topic."""
    is_anchor: Callable[[StoredTurn], bool]
    """For the turn that "before" or "after" starts from."""
    sort: str | None
    """Of the value that is followed in the words: a time, an amount, a colour or a place."""

    def run(self) -> Result | None:
        operation = self.plan.operation
        if self.others is not None and operation in ("first", "last", "most", "least"):
            sides = [self._named(self.about), self._named(self.others)]
            return mentioned(self.plan, sides) if self.others else None
        if operation in OF_AMOUNTS:
            sides = [self._named(side) for side in (self.about, self.others) if side is not None]
            return amounts(self.plan, sides)
        if operation == "same" and self._of_words:
            return self._every_time()
        if self.plan.yes_or_no and operation in ("find", "first", "last") and self._has_claim:
            return self._check()
        return {
            "find": self._find,
            "count": self._count,
            "count_distinct": self._count_distinct,
            "count_changes": self._count_changes,
            "most": self._most,
            "least": self._most,
            "same": self._same,
            "alike": self._alike,
            "order": self._order,
        }.get(operation, self._step)()

    def state(self, turn: StoredTurn) -> State:
        """Empty where nothing was heard, or nothing stood out."""
        if self.plan.want == "sound":
            return tuple(sounds_of(turn))
        if self.plan.want == "delivery":
            felt = turn.heard.emotion.label if turn.heard.emotion else NEUTRAL
            implied = (NEUTRAL, ANIMATED, SUBDUED) if turn.heard.style else (NEUTRAL,)
            return (*turn.heard.style, *([] if felt in implied else [felt]))
        if self.plan.want == "speaker":
            return () if turn.speaker == speakers.UNKNOWN else (turn.speaker,)
        return tuple(sorted(values.values(turn.text, self.sort))) if self.sort else (turn.text,)

    def tells(self, firm: bool) -> bool:
        """False if the turns are alike in what is asked, so that the words of any would do."""
        plan, turns = self.plan, [mention.turn for mention in self.about]
        if plan.acoustic or not self._of_words or plan.operation in OF_AMOUNTS:
            return True
        if (plan.want, plan.operation) == ("words", "find"):
            return not all(map(self.cues.said_by, turns))
        followed = self.sort is not None or plan.operation == "order"
        return firm or (followed and len(set(map(self.state, turns)) - {()}) > 1)

    @property
    def _of_words(self) -> bool:
        return self.plan.want in ("words", "time")

    @property
    def _has_claim(self) -> bool:
        return bool(self.plan.sound or self.plan.manner or self.plan.want == "speaker")

    def _selected(self, mentions: Sequence[Mention]) -> list[Mention]:
        return [m for m in mentions if self.cues.said_by(m.turn) and self.cues.heard_in(m.turn)]

    def _named(self, mentions: Sequence[Mention]) -> Turns:
        return [mention.turn for mention in self._selected(mentions) if mention.named]

    def _stated(self, mentions: Sequence[Mention]) -> Turns:
        """Those that hold what is wanted, and of them the closest to the question's words."""
        selected = self._selected(mentions)
        if self.plan.want == "speaker":
            # To ask whether the plumber comes on Friday is not to say so.
            selected = [m for m in selected if not m.turn.text.endswith("?")] or selected
        fit = max((mention.fit for mention in selected), default=0)
        stated = [m for m in selected if self.state(m.turn) and (m.fit == fit or not m.named)]
        extra = max((mention.extra for mention in stated), default=0)
        followed = self._of_words or not any(mention.named for mention in stated)
        return [m.turn for m in stated if (m.extra == extra if m.named else followed)]

    def _timeline(self) -> Turns:
        """A turn where nothing was heard stays, since it may be the first or the last."""
        said = self._selected(self.about)
        if self._of_words:
            return [mention.turn for mention in said if self.state(mention.turn)]
        audible = (m for m in said if self.plan.want == "speaker" or is_spoken(m.turn))
        return [mention.turn for mention in audible if mention.named or self.state(mention.turn)]

    def _tell(self, turns: Turns) -> Result | None:
        if self._of_words:
            said = list({(turn.speaker, turn.text): turn for turn in turns}.values())
            more = len(said) - _QUOTED
            parts = [self.say.words(turn) for turn in said[-_QUOTED:]]
            parts += [f"There {'was' if more == 1 else 'were'} {more} more."] * (more > 0)
            return Result(" ".join(parts), turns[::-1]) if turns else None
        states = list(dict.fromkeys(filter(None, map(self.state, turns))))[-_STEPS:]
        if not states:
            return None
        return Result(
            self.say.told([self.say.state(state) for state in states], turns), turns[::-1]
        )

    def _find(self) -> Result | None:
        turns = self._stated(self.about)
        if self._of_words and not turns and self.plan.acoustic and self.plan.topic:
            # The cue and the topic have singled it out, so a misheard value must not hide it.
            turns = self._named(self.about)
        return self._tell(turns)

    def _check(self) -> Result | None:
        """Yes if it was so. No only if something else was heard, or somebody else spoke."""
        want: Want = "sound" if self.plan.sound else "delivery" if self.plan.manner else "speaker"
        whose = Cues() if want == "speaker" else Cues(self.cues.speakers)
        plan = self.plan.model_copy(update={"want": want, "yes_or_no": False})
        open_question = replace(self, plan=plan, cues=whose, say=replace(self.say, want=want))
        found = open_question.run()
        if not (self.plan.sound or self.plan.manner or self.plan.speaker):
            return found
        turns = [m.turn for m in self.about] if self.plan.operation == "find" else []
        turns = turns or (found.turns if found else [])
        if so := [turn for turn in turns if self.cues.said_by(turn) and self.cues.heard_in(turn)]:
            told = self._tell(so)
            return Result(f"Yes. {told.answer}" if told else "Yes.", so[::-1])
        return found and Result(f"No. {found.answer}" if plan.topic else "No.", found.turns)

    def _count(self) -> Result | None:
        turns = self._named(self.about)
        talks = len({turn.session for turn in turns})
        if self.plan.by_conversation:
            answer = f"in {counted(talks, 'conversation', 'conversations')}"
        else:
            answer = counted(len(turns), "time", "times")
            answer += f", in {talks} conversations" * (1 < talks < len(turns))
        return Result(sentence(answer), turns[::-1]) if turns else None

    def _count_changes(self) -> Result | None:
        runs = [run for run in self._changes() if self.state(run[0])]
        turns = [run[0] for run in runs]
        return (
            Result(sentence(counted(len(runs) - 1, "time", "times")), turns) if runs[1:] else None
        )

    def _every_time(self) -> Result | None:
        """ "Was it raining both times?" """
        turns = [m.turn for m in [*self.about, *(self.others or [])] if self.cues.said_by(m.turn)]
        so = sum(map(self.cues.heard_in, turns))
        if not (so and self.plan.acoustic and turns[1:]) or self.others == []:
            return None
        return Result("Yes." if so == len(turns) else f"No, {so} of {len(turns)} times.", turns)

    def _tally(self) -> tuple[Counter[str], Turns]:
        turns = [turn for turn in self._named(self.about) if self.state(turn)]
        return Counter(label for turn in turns for label in self.state(turn)), turns[::-1]

    def _unplaced(self) -> str:
        """What a tally of speakers leaves out."""
        missed = self.plan.want == "speaker" and not all(map(self.state, self._named(self.about)))
        return " It also came up in a voice that I couldn't place." * missed

    def _count_distinct(self) -> Result | None:
        tally, turns = self._tally()
        nouns = _PLURALS.get(self.plan.want, ("value", "different values"))
        answer = sentence(counted(len(tally), *nouns)) + self._unplaced()
        return Result(answer, turns) if tally else None

    def _most(self) -> Result | None:
        tally, turns = self._tally()
        if not tally or self._of_words:
            return None
        count = (max if self.plan.operation == "most" else min)(tally.values())
        winners = [label for label, each in tally.items() if each == count]
        turns.sort(key=lambda turn: not set(winners) & set(self.state(turn)))
        each = " each" * (len(winners) > 1)
        answer = f"{self.say.state(winners)}: {times(count)}{each}, out of {len(turns)}"
        return Result(sentence(answer) + self._unplaced(), turns)

    def _same(self) -> Result | None:
        sides = [self._stated(side) for side in (self.about, self.others) if side is not None]
        if len(sides) == 1:
            sides = [[turn] for turn in self._named(self.about) if self.state(turn)]
            if sides[2:] and not (self.plan.topic or self.plan.first_day or self.plan.acoustic):
                # Nothing says which times "both times" are.
                return None
        if len(sides) < 2 or not all(sides) or sides[0] == sides[1] or self._of_words:
            return None
        heard = [{label for turn in side for label in self.state(turn)} for side in sides]
        turns = [turn for side in sides for turn in side]
        if shared := sorted(set.intersection(*heard)):
            return Result(f"Yes. {self.say.told([self.say.state(shared)], turns)}", turns)
        steps = [self.say.state(sorted(labels)) for labels in heard]
        return Result(f"No. {_in_order(steps)}", turns)

    def _alike(self) -> Result | None:
        given = self._stated(self.about)
        labels = {label for turn in given for label in self.state(turn)}
        others = (mention.turn for mention in self.others or [])
        like = [turn for turn in others if turn not in given and labels & set(self.state(turn))]
        plan = self.plan.model_copy(update={"want": "words"})
        told = replace(self, plan=plan, say=replace(self.say, want="words"))._tell(like)
        return told and Result(told.answer, told.turns + given)

    def _changes(self) -> list[Turns]:
        """Runs of turns with one state."""
        return [list(run) for _, run in groupby(self._timeline(), self.state)]

    def _order(self) -> Result | None:
        runs = self._changes()
        if not any(self.state(run[0]) for run in runs):
            return None
        turns = [turn for run in runs for turn in run]
        if self._of_words:
            steps = [wording.quote(run[0]) for run in runs]
        elif self.plan.want == "delivery":
            steps = [self.say.state(self.state(run[0]) or [NEUTRAL]) for run in runs]
        else:
            steps = [self.say.state(state) for turn in turns if (state := self.state(turn))]
        return Result(_in_order(steps), turns)

    def _step(self) -> Result | None:
        operation, turns = self.plan.operation, self._timeline()
        if operation in ("first", "last"):
            turns = turns if operation == "first" else turns[::-1]
            return self._tell(turns[self.plan.skip : self.plan.skip + 1])
        runs = [run for run in self._changes() if self.state(run[0])]
        anchors = [at for at, run in enumerate(runs) if any(map(self.is_anchor, run))]
        if not self.plan.other_topic:
            anchors = [len(runs) - 1 if operation == "previous" else 0]
        at = anchors[-1] + (1 if operation == "next" else -1) if anchors else -1
        told = self._tell(runs[at][-1:]) if 0 <= at < len(runs) else None
        return told and Result(told.answer, told.turns + runs[anchors[-1]])


def _in_order(steps: list[str]) -> str:
    steps = [step for step, _ in groupby(steps)]
    if len(steps) == 1:
        return sentence(f"it did not change: {steps[0]}")
    if len(steps) > _STEPS:
        steps = [steps[0], f"{len(steps) - _STEPS} other changes", *steps[1 - _STEPS :]]
    return sentence(f"first {', then '.join(steps)}")
