"""A reply whose words are settled already."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass

from earmark.memory.working.edited_context import Given
from earmark.memory.working.messages import BUILT_IN, Prompt, Recollection
from earmark.pipeline.reply.request import ReplyPart, ReplyRequest

_SAY_AGAIN = {
    "en": "Sorry, I didn't catch that. Could you say it again?",
    "de": "Das habe ich nicht verstanden. Können Sie es wiederholen?",
    "es": "Perdona, no lo he entendido. ¿Puedes repetirlo?",
    "fr": "Pardon, je n'ai pas compris. Pouvez-vous répéter ?",
    "it": "Scusa, non ho capito. Puoi ripetere?",
    "pt": "Desculpe, não entendi. Pode repetir?",
    "vi": "Xin lỗi, tôi nghe không rõ. Bạn nói lại được không?",
    "zh": "抱歉，我没听清。可以再说一遍吗？",
}


def say_again(language: str) -> str:
    return _SAY_AGAIN.get(language, _SAY_AGAIN["en"])


@dataclass(frozen=True)
class FixedWriter:
    text: str
    speaks: bool = False
    listens: bool = False

    async def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        yield Given(Prompt(BUILT_IN, Recollection()), None)
        yield self.text
