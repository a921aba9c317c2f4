"""An import never widens consent: what the user or the document refuses is left out."""

from earmark.memory.consent import Consent
from earmark.memory.erasure.steps import EMOTION_COLUMNS
from earmark.memory.right.descriptions import without_feelings
from earmark.memory.store import speakers
from earmark.memory.transfer.document import Row

_WARNINGS = {
    "voiceprints": "This user has not consented to voiceprints, so they stay off, and the export's "
    "were left out.",
    "emotion": "This user has turned emotion inference off, so it stays off, and the export's "
    "feelings and emotion tags were left out.",
}


def narrow(settings: Row, rows: dict[str, list[Row]], chosen: Consent | None) -> list[str]:
    """Changes a document in place, and says how. A user who is new has chosen nothing."""
    refused = [name for name, allowed in chosen or () if settings[name] and not allowed]
    settings.update(dict.fromkeys(refused, False))
    if not settings["voiceprints"]:
        rows["voiceprints"] = []
        baselines = rows["voice_baselines"]
        rows["voice_baselines"] = [row for row in baselines if row["speaker"] == speakers.DEFAULT]
    if not settings["emotion"]:
        rows["feelings"], rows["voice_baselines"] = [], []
        rows["briefed"] = [row for row in rows["briefed"] if row["feeling"] is None]
        for turn in rows["turns"]:
            turn.update(dict.fromkeys(EMOTION_COLUMNS))
        for prompt in rows["reply_prompts"]:
            prompt["memory"] = without_feelings(prompt["memory"])
        rows["reply_lookups"] = []
    return [_WARNINGS[name] for name in refused]
