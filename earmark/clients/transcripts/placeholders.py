"""What programs write among people's words."""

import re

from earmark.clients.transcripts.entry import Notes

NOTICE = "notice or footer written by a program"
PLACEHOLDER = "attachment, call or deleted message"
REACTION = "reaction or quoted message"
SOUND = "sound or music"
TOOL = "system prompt, reasoning or tool use"

LEFT_TO_RIGHT = "\u200e"
"""WhatsApp on an iPhone puts this mark before its own words, in every language."""

_FLAGS = re.IGNORECASE
_NOTICE = re.compile(
    r"(?:transcribed|transcript(?:ion)?|subtitle[sd]|caption(?:s|ed|ing))"
    r"(?: (?:generated|created|provided|powered))? (?:by|with|using):? "
    r"(?:\S+\.\w{2,4}\b.{0,60}|the \S+\.\w+ community|(?-i:(?:[A-Z]\S* ?){1,4}))"
    r"|\(transcribed by .*\)|this (?:editable )?transcript was (?:computer|auto|generated).*"
    r"|(?:transcription|meeting) ended after [\d:]+.{0,5}"
    r"|(?-i:(?:[A-Z]\S+ ){1,4})(?:started|stopped) transcription",
    _FLAGS,
)
_SOUND = re.compile(r"(?:\[[^\]]*\]|\([^)]*\)|[♪♫\s])+")
_FILE = r"[^\n/]{1,120}\.[a-z][a-z\d]{1,4}"
# Android's WhatsApp marks nothing, so its shapes are matched, and failing that its phrases.
_PLACEHOLDER = re.compile(
    rf"<(?!3)[^<>@/=]+>|(?:img|vid|ptt|aud|stk|doc)-\d{{8}}-wa\d+\S* \(.*\)|null"
    rf"|{_FILE} \((?:file attached|datei angehängt|archivo adjunto|fichier joint|file allegato"
    r"|arquivo anexado|bestand bijgevoegd|файл добавлен)\)"
    rf"|(?:{_FILE}(?: • .*)? )?(?:image|video|audio|sticker|gif|document|contact card) omitted"
    r"|missed (?:group )?(?:voice|video) call|\w+: https://maps\.google\.com/\S+"
    r"|(?:this message was deleted|you deleted this message|waiting for this message"
    r"|live location shared|diese nachricht wurde gelöscht|du hast diese nachricht gelöscht"
    r"|se eliminó este mensaje|eliminaste este mensaje|este mensaje fue eliminado"
    r"|ce message a été supprimé|vous avez supprimé ce message|mensagem apagada"
    r"|esta mensagem foi apagada|você apagou esta mensagem|questo messaggio è stato eliminato"
    r"|hai eliminato questo messaggio|dit bericht is verwijderd|u hebt dit bericht verwijderd"
    r"|данное сообщение удалено|вы удалили данное сообщение|bu mesaj silindi|pesan ini dihapus)\.?",
    _FLAGS,
)
# After a caption, or a message that was edited.
_APPENDED = re.compile(
    rf"{LEFT_TO_RIGHT}(?:<[^<>]+>|\w+ omitted)$|(?<= )<[^\W\d]+(?: [^\W\d]+){{1,5}}\.?>$"
)
# Zoom quotes the message that another answers, which is somebody else's words.
_REACTION = re.compile(
    r'Reacted to ["“].*["”] with \S{1,12}|Removed an? \S{1,12} reaction from ["“].*["”]'
    r'|Replying to ["“].*["”]:?'
)
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]*", ?"([^"]*)"[^\ue201]*\ue201')
_CITATION = re.compile(r"\ue200[^\ue201]*\ue201|[\ue200-\ue206]|【[^】†]*†[^】]*】")
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)


def is_notice(line: str) -> bool:
    return _NOTICE.fullmatch(line.strip()) is not None


def is_reaction(words: str) -> bool:
    return _REACTION.fullmatch(words) is not None


def is_sound(words: str) -> bool:
    return _SOUND.fullmatch(words) is not None


def typed(message: str, notes: Notes) -> str:
    """What a person wrote of a message in a chat program's log."""
    marked = message.startswith(LEFT_TO_RIGHT)
    if marked or _PLACEHOLDER.fullmatch(message.replace(LEFT_TO_RIGHT, "")):
        notes.skip(PLACEHOLDER)
        return ""
    return _APPENDED.sub("", message)


def shown(reply: str) -> str:
    """A model's reply without its reasoning, and the codes that stand for links and citations."""
    return _CITATION.sub("", _ENTITY.sub(r"\1", _THINKING.sub("", reply)))
