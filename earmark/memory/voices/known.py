"""The voices that a conversation can recognise, and what each turn adds to them."""

import logging
from collections import OrderedDict
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from threading import Event, Lock
from time import monotonic

from sqlalchemy import Connection

from earmark import runtime
from earmark.clock import Clock
from earmark.memory.store import speakers, users, voices
from earmark.memory.store.database import Database
from earmark.memory.store.users import Defaults, Profile
from earmark.models.hearing.baseline import Baseline
from earmark.models.hearing.prosody import Tone
from earmark.models.hearing.speakers import Voice

log = logging.getLogger(__name__)

_POSTPONED_S = 0.5
"""Long enough for a reply to have begun."""
_MOST_CONVERSATIONS = 10_000
_LEAST_PRINT_S = 1.5


@dataclass(frozen=True)
class KnownVoice:
    name: str | None = None
    here: Voice | None = None
    """As heard in this conversation. Never stored."""
    prints: tuple[Voice, ...] = ()
    baseline: Baseline = field(default_factory=Baseline)


@dataclass(frozen=True)
class Lesson:
    """What a turn adds to what is known of its speaker."""

    voice: Voice | None = None
    sure: bool = False
    """A doubtful match serves the conversation, but leaves a stored voiceprint as it is."""
    tone: Tone | None = None
    rate: float | None = None


@dataclass(frozen=True)
class Company:
    """Who could be speaking in one conversation, as one speaker model hears them."""

    user: str
    session: str
    model: str
    owner: int | None
    """Differs once the user has been erased and has come back."""
    voices: dict[str, KnownVoice]
    """Every speaker of the user's, by id."""


@dataclass
class _Conversation:
    owner: int | None
    active_at: datetime
    heard: dict[str, KnownVoice] = field(default_factory=dict)


class KnownVoices:
    """Blocking, and safe to use from any thread."""

    def __init__(self, db: Database, defaults: Defaults, clock: Clock, idle: timedelta) -> None:
        self._db = db
        self._defaults = defaults
        self._clock = clock
        self._idle = idle
        self._conversations: OrderedDict[tuple[str, str], _Conversation] = OrderedDict()
        self._lock = Lock()
        self._postponed: dict[str, list[tuple[Company, str, Lesson]]] = {}
        self._settling = Lock()
        self._later = runtime.voice_learning()
        self._closing = Event()

    def of(self, user: str, session: str, model: str) -> Company:
        self.settle(user)
        with self._db.read() as conn:
            return self._known(conn, users.profile(conn, user, self._defaults), session, model)

    def learn(self, user: str, session: str, model: str, speaker: str | None, new: Lesson) -> str:
        """Gives the speaker's id. With `speaker` None, that of a new one."""
        self.settle(user)
        with self._db.write(user) as tx:
            users.ensure(tx, user)
            if speaker is None or speaker not in speakers.names(tx, user):
                speaker = speakers.add(tx, user)
            profile = users.profile(tx, user, self._defaults)
            self._learn(tx, profile, self._known(tx, profile, session, model), speaker, new)
        return speaker

    def learn_soon(self, company: Company, speaker: str, new: Lesson) -> None:
        """Does not block. Whatever next looks at the user's voices waits for it."""
        with self._lock:
            self._postponed.setdefault(company.user, []).append((company, speaker, new))
        self._later.submit(self._settle_at, monotonic() + _POSTPONED_S, company.user)

    def settle(self, user: str) -> None:
        """Learn now what `learn_soon` was given."""
        if user not in self._postponed:
            return
        with self._settling:
            while lessons := self._postponed.get(user):
                try:
                    self._learn_late(*lessons[0])
                finally:
                    with self._lock:
                        del lessons[0]
                        if not lessons:
                            del self._postponed[user]

    def close(self) -> None:
        self._closing.set()
        self._later.shutdown()

    def reassign(self, user: str, speaker: str, into: str | None) -> None:
        """In open conversations, a voice becomes another speaker's, or is forgotten."""
        with self._lock:
            for (owner, _), conversation in self._conversations.items():
                if owner == user and (heard := conversation.heard.pop(speaker, None)) and into:
                    conversation.heard.setdefault(into, heard)

    def forget_idle(self) -> None:
        oldest = self._clock() - self._idle
        with self._lock:
            while self._conversations and (
                len(self._conversations) > _MOST_CONVERSATIONS
                or next(iter(self._conversations.values())).active_at < oldest
            ):
                self._conversations.popitem(last=False)

    def _settle_at(self, due: float, user: str) -> None:
        self._closing.wait(due - monotonic())
        try:
            self.settle(user)
        except Exception:
            log.exception("A turn was stored, but its voice was not learnt from")

    def _learn_late(self, then: Company, speaker: str, new: Lesson) -> None:
        """The speaker, or the whole user, may have been erased since the turn."""
        with self._db.write(then.user) as tx:
            profile = users.profile(tx, then.user, self._defaults)
            now = self._known(tx, profile, then.session, then.model)
            if speaker in profile.names and then.owner in (None, now.owner):
                self._learn(tx, profile, now, speaker, new)

    def _learn(
        self, tx: Connection, profile: Profile, company: Company, speaker: str, new: Lesson
    ) -> None:
        """`profile` is read in `tx`, since consent may have been withdrawn during the turn."""
        user, model, known = company.user, company.model, company.voices[speaker]
        here = known.here.joined(new.voice) if known.here and new.voice else new.voice
        baseline = known.baseline.extended(new.tone, new.rate)
        if profile.voiceprints and here and new.voice:
            printed = any(each.narrow == here.narrow for each in known.prints)
            if not printed and here.seconds >= _LEAST_PRINT_S:
                voices.add_to_print(tx, user, speaker, model, here)
            elif printed and new.sure:
                voices.add_to_print(tx, user, speaker, model, new.voice)
        if profile.emotion and (profile.voiceprints or speaker == speakers.DEFAULT):
            voices.set_baseline(tx, user, speaker, baseline)
        heard = KnownVoice(here=here or known.here, baseline=baseline)
        self._remember((user, company.session), company.owner, speaker, heard)

    def _known(self, conn: Connection, profile: Profile, session: str, model: str) -> Company:
        user = profile.user
        owner = speakers.default_key(conn, user)
        with self._lock:
            conversation = self._conversations.get((user, session))
            heard = dict(conversation.heard) if conversation and conversation.owner == owner else {}
        prints = voices.prints(conn, user, model) if profile.voiceprints else {}
        baselines = voices.baselines(conn, user) if profile.emotion else {}
        known = {}
        for speaker in {speakers.DEFAULT: None} | profile.names:
            here = heard.get(speaker, KnownVoice())
            known[speaker] = replace(
                here,
                name=profile.names.given(speaker),
                prints=tuple(prints.get(speaker, ())),
                baseline=baselines.get(speaker, here.baseline),
            )
        return Company(user, session, model, owner, known)

    def _remember(
        self, key: tuple[str, str], owner: int | None, speaker: str, heard: KnownVoice
    ) -> None:
        with self._lock:
            earlier = self._conversations.pop(key, None)
            others = earlier.heard if earlier and earlier.owner == owner else {}
            self._conversations[key] = _Conversation(
                owner, self._clock(), others | {speaker: heard}
            )
