"""Finds Earmark's own voice in what the microphone hears, and what is left without it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.models.audio import RATE, Audio
from earmark.models.vad import FRAME

# What a small loudspeaker and a telephone line both pass.
_BAND_HZ = 300, 3400
# In standard deviations. Other speech peaks by chance below this (`earmark bench interruptions`).
_PEAK = 8.5
# The median of a normal variable's square, over its variance.
_MEDIAN_POWER = 0.455
# An FFT is quick at any small multiple of this length.
_BLOCK = 1 << 15
_WINDOW, _HOP = 1024, 256
# A room is modelled over this many hops, with at least `_HOPS_A_TAP` of evidence for each.
_TAPS, _HOPS_A_TAP = 10, 5
# Samples by which a delay wanders, as loudspeaker and microphone keep their own time.
_DRIFT = 4
# The most of its energy that an echo leaves behind when nobody speaks over it.
_ECHO_LEAVES = 0.3
# A frame holds another voice if this share of it is left, and that is not faint beside the echo.
_VOICE_LEAVES, _FAINT = 0.5, 0.15
# A voice goes on across a gap of this many frames, and lasts at least that many.
_GAP, _SHORTEST = 5, 3


def without_echo(heard: Audio, played: Audio) -> Audio | None:
    """None if `played` is not in `heard`, at any delay and loudness."""
    delay = _delay(heard, played)
    return None if delay is None else _subtract(heard, played, delay)


def ends_in_echo(heard: Audio, rest: Audio, played: Audio, since: int) -> bool:
    """Whether what follows that frame is echo after all, which no longer fits what came before:
    the client has stalled, the volume has changed, or the microphone has moved.
    """
    first, usual = since * FRAME, _delay(heard, played)
    ending = heard[first:]
    delay, other = _delay(ending, played), _delay(rest[first:], played)
    if usual is not None and any(d and abs(d - first - usual) > _DRIFT for d in (delay, other)):
        return True
    if delay is None:
        return False
    left = _subtract(ending, played, delay)
    return bool(left @ left < _ECHO_LEAVES * (ending @ ending))


def voice_over(heard: Audio, rest: Audio) -> tuple[int, int]:
    """The frames between which another voice last sounded over the echo. Equal if none did."""
    whole, left, echo = (
        np.square(audio).reshape(-1, FRAME).mean(axis=1) for audio in (heard, rest, heard - rest)
    )
    voiced = np.flatnonzero((left > _VOICE_LEAVES * whole) & (left > _FAINT * echo.mean()))
    for run in reversed(np.split(voiced, np.flatnonzero(np.diff(voiced) > _GAP) + 1)):
        if len(run) >= _SHORTEST:
            return int(run[0]), int(run[-1]) + 1
    return 0, 0


def _subtract(heard: Audio, played: Audio, delay: int) -> Audio:
    wanted = _spectra(heard)
    taps = min(_TAPS, max(len(wanted) // _HOPS_A_TAP, 1))
    at = np.arange(delay - (taps - 1) * _HOP, delay + len(heard))
    aligned = np.where((at >= 0) & (at < len(played)), played.take(at, mode="clip"), 0)
    # At each frequency, the echo is a weighted sum of the reply's last few frames.
    past = sliding_window_view(_spectra(aligned), taps, axis=0).transpose(1, 0, 2)
    # Loud moments count for less, or a voice over the echo would bend the fit towards itself.
    power = np.square(np.abs(wanted.T))
    weights = 1 / (power + power.mean(axis=1, keepdims=True) + 1e-12)
    adjoint = (past.conj() * weights[:, :, None]).transpose(0, 2, 1)
    gram = adjoint @ past
    ridge = 1e-4 * np.trace(gram, axis1=1, axis2=2).real[:, None, None] + 1e-9
    room = np.linalg.solve(gram + ridge * np.eye(taps), adjoint @ wanted.T[:, :, None])
    return _waveform(wanted - (past @ room)[:, :, 0].T, len(heard))


def _delay(heard: Audio, played: Audio) -> int | None:
    """With every frequency given equal weight (GCC-PHAT), the correlation has one sharp peak where
    the sound travelled straight from loudspeaker to microphone, whatever the room added.
    """
    if not len(heard) or not len(played):
        return None
    size = ((len(heard) + len(played)) // _BLOCK + 1) * _BLOCK
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    band = (hertz > _BAND_HZ[0]) & (hertz < _BAND_HZ[1])
    reply, microphone = (np.fft.rfft(_faded(audio), size) for audio in (played, heard))
    if np.linalg.norm(reply[band]) <= 0.01 * np.linalg.norm(reply):
        return None
    cross = reply * np.conj(microphone)
    power = np.square(np.fft.irfft(band * cross / (np.abs(cross) + 1e-12), size))
    # Against its surroundings: chance is higher at the delays where the reply is loud.
    peak, reach = int(power.argmax()), RATE // 20
    around = power.take(range(peak - reach, peak + reach), mode="wrap")
    if power[peak] <= _PEAK**2 * np.median(around) / _MEDIAN_POWER:
        return None
    return peak if peak < len(played) else peak - size


def _faded(audio: Audio) -> NDArray[np.floating]:
    """A sudden start or end has every frequency, and would match any other."""
    edge = np.minimum(np.arange(len(audio)), np.arange(len(audio))[::-1])
    return np.asarray(audio * np.minimum(edge / (RATE / 100), 1))


def _spectra(audio: NDArray[np.floating]) -> NDArray[np.complexfloating]:
    frames = sliding_window_view(np.pad(audio, _WINDOW), _WINDOW)[::_HOP]
    return np.fft.rfft(frames * np.hanning(_WINDOW))


def _waveform(spectra: NDArray[np.complexfloating], length: int) -> Audio:
    audio = np.zeros(len(spectra) * _HOP + _WINDOW, np.float32)
    for index, frame in enumerate(np.fft.irfft(spectra)):
        audio[index * _HOP : index * _HOP + _WINDOW] += frame
    # Hann windows at this hop add up to two.
    return audio[_WINDOW : _WINDOW + length] * np.float32(2 * _HOP / _WINDOW)
