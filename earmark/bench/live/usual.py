"""The usual design: wait out the silence, then stock faster-whisper, then search."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from faster_whisper import WhisperModel
from rich.console import Console

from earmark.bench.live.caller import Timed
from earmark.bench.locomo.peer import Mem0
from earmark.bench.recall import corpus
from earmark.errors import Unavailable
from earmark.models.audio import RATE, Audio
from earmark.models.embedder import load_embedder
from earmark.models.hub import ModelCache
from earmark.models.whisper.files import ctranslate2_folder
from earmark.settings import Settings


def usual_waits(
    settings: Settings, audio: Audio, turns: Sequence[Timed], memories: int, console: Console
) -> tuple[str, list[Timed]]:
    """Its name, and the same turns as it would time them, with the machine to itself."""
    cache = ModelCache(settings.models)
    model = WhisperModel(str(ctranslate2_folder(settings.live_model, cache)), compute_type="int8")
    with ExitStack() as stack:
        name, search = _search(stack, settings, memories, console)

        def timed(turn: Timed) -> Timed:
            clip = audio[round(turn.start_s * RATE) : round((turn.end_s + 0.1) * RATE)]
            started = perf_counter()
            # Greedy, with no language detection and no second tries: stock at its quickest.
            segments, _ = model.transcribe(clip, settings.language, beam_size=1, temperature=0)
            text = "".join(segment.text for segment in segments).strip()
            heard = perf_counter()
            search(text or "nothing")
            stages = {"transcribe": heard - started, "total": perf_counter() - heard}
            ms = {stage: seconds * 1000 for stage, seconds in stages.items()}
            return Timed(turn.start_s, turn.end_s, sum(ms.values()), ms)

        timed(turns[0])
        return f"stock faster-whisper, then {name}", [timed(turn) for turn in turns]


def _search(
    stack: ExitStack, settings: Settings, memories: int, console: Console
) -> tuple[str, Callable[[str], object]]:
    embedder = load_embedder(settings.embedder, ModelCache(settings.models))
    shortcut = corpus.Shortcut(embedder)
    shortcut.on = True
    turns = list(islice(corpus.turns(), max(memories, 1)))
    vectors = [shortcut.encode(turn.text).vector for turn in turns]
    try:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="earmark-mem0-")))
        mem0 = stack.enter_context(closing(Mem0(embedder, folder)))
    except Unavailable as error:
        console.print(f"The usual design searches without Mem0: {error}", markup=False)
        matrix = np.stack(vectors)
        return "a plain vector search", lambda text: np.argsort(
            matrix @ embedder.encode(text).vector
        )
    mem0.load([turn.text for turn in turns], vectors)
    return mem0.name, mem0.search
