"""Reads an audio file of any common kind, a little at a time."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from earmark.errors import InvalidInput
from earmark.models.audio import RATE, Audio

log = logging.getLogger(__name__)

MAX_RECORDING_S = 4 * 3600

# Playlists and the like name other files and addresses for FFmpeg to open.
_CONTAINERS = "wav,w64,flac,mp3,mov,ogg,matroska,aac,aiff,caf,au,amr,asf,avi,wv"
_BLOCK = RATE // 10
# Beside the loudest channel, in power: 30 dB below it.
_SILENT_CHANNEL = 1e-3
# A mix this much weaker than its channels means that they cancel: a cable is wired backwards.
_CANCELLED = 0.05
# A recording whose loud parts stay under this RMS (-30 dBFS) is raised to it. Louder ones are left
# alone, because level is part of how something was said.
_QUIETEST = 0.03
_MAX_GAIN = 1000
_MAX_DAMAGED = 0.1


def duration(file: BinaryIO) -> float:
    """The length in seconds, counted without decoding, since headers leave it out or guess."""
    seconds = 0.0
    with _opened(file) as container:
        for packet in container.demux(audio=0):
            # An Ogg file that trims its end can give a negative length, as an unsigned number.
            if packet.duration and packet.duration < 2**31:
                seconds += float(packet.duration * (packet.time_base or 0))
            _check_length(seconds)
    return seconds


def decode(file: BinaryIO) -> Iterator[Audio]:
    """The file's audio as the models take it. Its kind is told from its content.

    The file is read through before anything is given, so a bad one is refused whole.
    """
    yield from decode_with_gain(file)[0]


def decode_with_gain(file: BinaryIO) -> tuple[Iterator[Audio], float]:
    """Also gives the factor by which a quiet recording was raised."""
    duration(file)
    weights = _mix(_blocks(file))
    return _mixed(file, weights), float(weights.sum())


def _mixed(file: BinaryIO, weights: Audio) -> Iterator[Audio]:
    for block in _blocks(file):
        fitting = weights if len(block) == len(weights) else _even(len(block)) * weights.sum()
        yield np.clip(fitting @ block, -1, 1).astype(np.float32)


def _mix(blocks: Iterator[Audio]) -> Audio:
    """Each channel's weight in the mono signal."""
    products: list[Audio] = []
    for block in blocks:
        if not products or len(block) == len(products[0]):
            products.append(block @ block.T / _BLOCK)
    if not products:
        raise InvalidInput("The file holds no sound: its audio track is empty")
    by_block = np.stack(products)
    overall = by_block.mean(axis=0)
    power = overall.diagonal()
    live = power >= power.max() * _SILENT_CHANNEL
    weights = live / live.sum()
    if weights @ overall @ weights < power[live].mean() * _CANCELLED:
        weights = np.eye(len(power))[power.argmax()]
    levels = np.sort(np.einsum("i,bij,j->b", weights, by_block, weights).clip(0))
    # Not the very loudest blocks, which may be a click or a door.
    loud = np.sqrt(levels[-min(len(levels), 3 + len(levels) // 200)])
    gain = np.clip(_QUIETEST / loud, 1, _MAX_GAIN) if loud else 1
    return np.asarray(weights * gain, np.float32)


def _even(channels: int) -> Audio:
    return np.full(channels, 1 / channels, np.float32)


def _blocks(file: BinaryIO) -> Iterator[Audio]:
    """Tenths of a second at the models' rate, with a row for each channel."""
    samples = 0
    with _opened(file) as container:
        # Files that were joined end to end can change their form half way.
        for _, frames in groupby(_frames(container), _form):
            for frame in _resampled(frames):
                samples += frame.samples
                _check_length(samples / RATE)
                block = frame.to_ndarray().reshape(frame.samples, -1).T
                yield np.nan_to_num(block, posinf=0, neginf=0).clip(-1e5, 1e5).astype(np.float32)


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    resampler = av.AudioResampler("flt", rate=RATE, frame_size=_BLOCK)
    for frame in frames:
        frame.pts = None
        yield from resampler.resample(frame)
    yield from resampler.resample(None)


def _form(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Passes over a few damaged packets, such as the last of a recording that was cut off."""
    packets = damaged = 0
    for packet in container.demux(audio=0):
        packets += 1
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            damaged += 1
            continue
        yield from (frame for frame in frames if isinstance(frame, av.AudioFrame))
    if damaged > max(1, packets * _MAX_DAMAGED):
        raise InvalidInput(f"The file is damaged: {damaged} of {packets} packets cannot be decoded")
    if damaged:
        log.warning("Passed over %d damaged packets of a recording's %d", damaged, packets)


@contextmanager
def _opened(file: BinaryIO) -> Iterator[InputContainer]:
    file.seek(0)
    try:
        # Tags come in any encoding, and are not used.
        options = {"format_whitelist": _CONTAINERS}
        with av.open(file, "r", options=options, metadata_errors="replace") as container:
            if not container.streams.audio:
                raise InvalidInput("The file holds no audio track")
            yield container
    except InvalidInput:
        raise
    except (av.FFmpegError, ValueError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidInput(
            f"The file cannot be read as audio ({cause}). Send WAV, FLAC, MP3, M4A, Ogg or WebM."
        ) from error


def _check_length(seconds: float) -> None:
    if seconds > MAX_RECORDING_S:
        raise InvalidInput(
            f"The recording is longer than {MAX_RECORDING_S // 3600} hours. Split it into parts."
        )
