"""The emotions that a feeling can have, and the English for each."""

from dataclasses import dataclass

from earmark.models.appraisal import VALENCES
from earmark.models.hearing.feeling import NEUTRAL, SUBDUED
from earmark.models.words import stems


@dataclass(frozen=True)
class Kind:
    toward: str
    """Follows "you", and leads to a target."""
    mood: str | None
    """Follows "feel". None for a taste."""
    trait: str | None
    """What it is called when it recurs. Liking three things is not a character."""
    asked_by: str
    """Words by which a question asks for it."""


_LOW, _UPBEAT = "Tends to feel low", "Tends to be upbeat"

KINDS = {
    "happy": Kind("feel happy about", "happy", _UPBEAT, "happy joy cheer glad pleased smile"),
    "excited": Kind("feel excited about", "excited", _UPBEAT, "excited forward thrilled happy"),
    "hopeful": Kind("feel hopeful about", "hopeful", _UPBEAT, "hopeful optimistic"),
    "fond": Kind("like", None, None, "love enjoy fond adore happy"),
    "grateful": Kind("feel grateful for", "grateful", "Tends to feel grateful",
                     "grateful thankful"),
    "proud": Kind("feel proud of", "proud", "Tends to take pride in things", "proud pride"),
    "relieved": Kind("feel at ease about", "at ease", None, "relieved relax calm unwind soothe"),
    "sad": Kind("feel sad about", "sad", _LOW,
                "sad upset unhappy disappointed depressed down hurt"),
    SUBDUED: Kind("feel low about", "low", _LOW, "sad down"),
    "lonely": Kind("feel lonely about", "lonely", "Tends to feel lonely", "lonely isolated"),
    "tired": Kind("feel worn out by", "worn out", "Tends to feel worn out",
                  "tired drain exhausted"),
    "angry": Kind("feel annoyed with", "annoyed", "Tends to get annoyed",
                  "angry anger annoy frustrate irritate mad furious upset bother nerves"),
    "averse": Kind("dislike", None, None, "dislike hate annoy bother"),
    "disgusted": Kind("feel disgusted by", "disgusted", None, "disgust hate dislike"),
    "anxious": Kind("feel anxious about", "anxious", "Tends to feel anxious",
                    "anxious anxiety worry nervous stress dread afraid scare fear bother"),
    "ashamed": Kind("feel bad about", "ashamed", "Tends to be self-critical",
                    "ashamed guilty embarrassed regret"),
}  # fmt: skip

VALENCE = {**{label: v for label, v in VALENCES.items() if label != NEUTRAL}, SUBDUED: -0.3}
ASKED_BY = {label: stems(kind.asked_by) for label, kind in KINDS.items()}
