"""Recordings of people: with accents and hesitations, giving orders, and in other languages."""

from collections import defaultdict

from rich.table import Table

from earmark.bench.live import clips
from earmark.bench.live.caller import Caller, spread
from earmark.bench.live.clips import Recording
from earmark.bench.live.transcripts import Hearing, hear
from earmark.clients.endpoint import Endpoint
from earmark.memory.conversations import new_id

# Longer than a turn is ever waited for at the default eagerness.
_ENDING_S = 4.5


async def accents(endpoint: Endpoint, recordings: list[Recording]) -> Table:
    """Each recording is one sentence, so any cut inside it is premature."""
    plain = [await hear(endpoint, new_id("bench"), clip) for clip in recordings]
    semantic = [
        await hear(endpoint, new_id("bench"), clip, detection="semantic_vad") for clip in recordings
    ]
    pauses = [{turn.end_s for turn in each.turns[:-1]} for each in plain]
    columns = ("live WER", "stored WER", "cuts at pauses of 500 ms or more", "other cuts")
    title = f"Accented English, {len(recordings)} sentences"
    table = Table("turns", *columns, "taken for another language", title=title)
    for name, heard in (("server_vad", plain), ("semantic_vad", semantic)):
        cuts = [{turn.end_s for turn in each.turns[:-1]} for each in heard]
        at_pauses = sum(len(cut & pause) for cut, pause in zip(cuts, pauses, strict=True))
        table.add_row(
            name,
            *_error_rates(recordings, heard),
            f"{at_pauses} of {sum(map(len, pauses))}",
            str(sum(map(len, cuts)) - at_pauses),
            str(sum(bool(each.languages) for each in heard)),
        )
    return table


async def commands(endpoint: Endpoint, recordings: list[Recording]) -> Table:
    """In real time. The last turn of each recording is timed."""
    calls = [
        await Caller(endpoint, new_id("bench"), detection="semantic_vad").call(
            [clip.audio, clips.silence(_ENDING_S)]
        )
        for clip in recordings
    ]
    title = "Spoken commands under semantic_vad: from the end of speech to reply audio, ms"
    table = Table("answered", "median", "p95", "cut in two", title=title)
    waits = spread(turns[-1].first_audio_ms for turns in calls if turns)
    table.add_row(*waits, str(sum(len(turns) > 1 for turns in calls)))
    return table


async def languages(endpoint: Endpoint, recordings: list[Recording]) -> Table:
    """A recording's name begins with its language and a hyphen. The user's language is not set."""
    spoken_in = defaultdict(list)
    for clip in recordings:
        spoken_in[clip.name.partition("-")[0]].append(clip)
    table = Table("language", "live WER", "stored WER", "recognised", title="Other languages")
    for language, found in spoken_in.items():
        heard = [await hear(endpoint, new_id("bench"), clip) for clip in found]
        recognised = sum(each.languages == {language} for each in heard)
        table.add_row(language, *_error_rates(found, heard), f"{recognised} of {len(found)}")
    return table


def _error_rates(recordings: list[Recording], heard: list[Hearing]) -> list[str]:
    truths = [clip.transcript or "" for clip in recordings]
    passes = [each.live for each in heard], [each.stored for each in heard]
    return [f"{clips.word_error_rate(zip(truths, texts, strict=True)):.1f}" for texts in passes]
