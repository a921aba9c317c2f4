"""Makes earmark/models/whisper/tail.ogg, the unrelated speech that the live pass splices in.

Run `python training/whisper_tail.py` with the `voice` extra installed.
"""

from pathlib import Path

import av

from earmark.models.hub import ModelCache
from earmark.models.voice import load_voice
from earmark.settings import Settings

TARGET = Path(__file__).parents[1] / "earmark/models/whisper/tail.ogg"


def main() -> None:
    voice = load_voice("en_US-john-medium", ModelCache(Settings().models))
    if voice is None:
        raise SystemExit("Install the voice extra first")
    speech = voice.speak("The river runs past the old mill in the morning.")
    with av.open(TARGET, "w") as file:
        stream = file.add_stream("libopus", rate=16_000, layout="mono")
        stream.bit_rate = 32_000
        frame = av.AudioFrame.from_ndarray(speech[None], "flt", "mono")
        frame.sample_rate = voice.rate
        file.mux(stream.encode(frame))
        file.mux(stream.encode(None))


if __name__ == "__main__":
    main()
