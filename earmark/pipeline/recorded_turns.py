"""Finds the turns in a recording, before anyone asks who spoke them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from earmark.models.audio import Audio
from earmark.models.vad import FRAME, Vad
from earmark.pipeline.audio_buffer import AudioBuffer, Clip
from earmark.pipeline.hearing.interface import Segment
from earmark.pipeline.turn_machine import Ended, Started, TurnMachine, TurnRules, frames

_FRAGMENT = frames(1000)
_HESITATION = frames(900)
"""Between two clips, which with their pre-roll makes a pause of about 1.2 s."""
_LONGEST_JOINED = frames(20_000)
_AFTER = frames(2000)


def find_turns(chunks: Iterable[Audio], vad: Vad) -> Iterator[Segment]:
    return _join_hesitations(_turns(chunks, vad))


def _turns(chunks: Iterable[Audio], vad: Vad) -> Iterator[Segment]:
    """Turns as a socket would find them, each held back until the room after it is heard."""
    buffer, machine = AudioBuffer(vad.stream()), TurnMachine(TurnRules())
    start: int | None = None
    held: list[Segment] = []
    for audio in chunks:
        for speech, level in buffer.append(audio):
            for event in machine.feed(speech, level):
                if isinstance(event, Started):
                    for turn in held:
                        # The second half of a gap goes with the next turn.
                        yield _listened_after(turn, buffer, (turn.end + event.start) // 2)
                    start, held = event.start, []
                elif isinstance(event, Ended) and start is not None:
                    held = [Segment(start, buffer.clip(start, event.end))]
                    buffer.drop_before(event.end)
                    start = None
        held = [_listened_after(turn, buffer, machine.position) for turn in held]
        if start is None:
            buffer.drop_idle(machine.position)
    yield from held
    if (ended := machine.finish()) and start is not None:
        last = Segment(start, buffer.clip(start, ended.end))
        yield _listened_after(last, buffer, machine.position)


def _listened_after(turn: Segment, buffer: AudioBuffer, until: int) -> Segment:
    length = min(until - turn.end, _AFTER)
    # Once it is whole, the buffer may have let go of it.
    after = max(turn.after, buffer.audio(turn.end, turn.end + length), key=len)
    return replace(turn, after=after[: length * FRAME])


def _join_hesitations(turns: Iterable[Segment]) -> Iterator[Segment]:
    """A word or two between short silences is halting speech, and no turn of its own."""
    held: Segment | None = None
    halting = False
    for turn in turns:
        fragment = sum(chance >= TurnRules.threshold for chance in turn.clip.speech) < _FRAGMENT
        near = held is not None and turn.start - held.end <= _HESITATION
        if held and near and (halting or fragment) and turn.end - held.start <= _LONGEST_JOINED:
            audio = np.concatenate([held.clip.audio, turn.clip.before, turn.clip.audio])
            speech = held.clip.speech + [0.0] * (turn.start - held.end) + turn.clip.speech
            held = Segment(held.start, Clip(audio, speech, held.clip.before), turn.after)
        else:
            if held:
                yield held
                unheard = (turn.start - held.end) * FRAME - len(held.after)
                before = turn.clip.before[max(len(turn.clip.before) - unheard, 0) :]
                turn = replace(turn, clip=replace(turn.clip, before=before))
            held = turn
        halting = fragment
    if held:
        yield held
