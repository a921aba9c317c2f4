"""The closed word classes that search relies on. A language without them still works: its common
words then count for little only because they are common.
"""

import re
from dataclasses import dataclass

_NEVER = "(?!)"


@dataclass(frozen=True)
class Language:
    function_words: frozenset[str]
    first_person: re.Pattern[str]
    question: re.Pattern[str]
    """Matches a sentence that asks, whatever punctuation the recogniser gave it."""
    negation: re.Pattern[str]
    earlier: re.Pattern[str]
    """A query about what is no longer true."""
    to_assistant: re.Pattern[str]
    """A query about what the assistant said."""
    wants_time: re.Pattern[str]
    wants_name: re.Pattern[str]
    wants_detail: re.Pattern[str]
    """A query for something about a person other than who they are."""
    wants_list: re.Pattern[str]
    wants_latest: re.Pattern[str]
    wants_first: re.Pattern[str]


def _language(function_words: str = "", **patterns: str) -> Language:
    names = [name for name in Language.__dataclass_fields__ if name != "function_words"]
    compiled = {name: re.compile(patterns.get(name, _NEVER), re.IGNORECASE) for name in names}
    return Language(frozenset(function_words.split()), **compiled)


_AUXILIARY = "(?:is|are|am|was|were|do|does|did|has|have|can|could|will|would|should)"
_WH = "(?:what|when|where|who|whose|which|why|how)"
_ADVISING = "(?:sa(?:y|id)|t(?:ell|old)|recommend|suggest|advi[sc]e|mention|answer|propos|explain)"

_LANGUAGES = {
    "en": _language(
        "a an the and or but if of at by for with about to from in on up out off over into as so "
        "than is am are was were be been being have has had having do does did doing can will "
        "would should could i me my mine we us our you your he him his she her it its they them "
        "their what which who whom whose when where why how this that these those too very just "
        "also really there here then some any all kind type not no s t d ll m re ve don doesn "
        "didn isn wasn um uh erm hmm",
        first_person=r"\b(?:i|my|me|mine|myself)\b",
        question=rf"^\W*(?:(?:and|so|hey|ok|okay|um|uh)\W+)*(?:{_WH}(?:['’]s| {_AUXILIARY})\b"
        rf"|(?:what|which|how) (?!an? |i |we |you )(?:\w+ ){{1,3}}{_AUXILIARY} (?:i|we|you|my)\b"
        rf"|(?!have my|do my){_AUXILIARY} (?:i|you|we|my|he|she|they|there)\b"
        rf"|(?:tell|remind) me {_WH}\b)",
        negation=r"\b(?:not|no|never|cannot)\b|n['’]t\b",
        earlier=r"\b(?:did|was|were|had)\b.*\bbefore\b|\bbefore\W*$"
        r"|\b(?:previous(?:ly)?|former(?:ly)?|used? to|originally|earlier"
        r"|in the past|at first|(?:my|our|his|her|their|['’]s) (?:old|original))\b",
        to_assistant=rf"\b(?:did|have|had) you\b|\byou(?:['’]ve)? (?:said|told|gave|{_ADVISING}e?d)"
        rf"|\byour {_ADVISING}|\bassistant\b",
        wants_time=r"\bwhen(?:['’]s| " + _AUXILIARY + r")\b|\bhow long\b"
        r"|\b(?:what|which) (?:year|month|week|day|date|time)\b",
        wants_name=r"^\W*(?:where|who|which)\b|\b(?:names?|named|called|titles?|cit(?:y|ies)"
        r"|countr(?:y|ies)|states?|places?|books?|movies?|films?|games?|bands?|brands?)\b",
        wants_detail=r"^(?!.*\b(?:who|names?|named|call(?:ed)?|related)\b)"
        r".*\b(?:what|when|where|which|why|how)\b",
        wants_list=rf"^\W*(?:what|which) (?:\w+ ){{0,3}}\w+[^\Ws]s {_AUXILIARY}\b"
        r"|^\W*(?:what|where|who) (?:are|has|have)\b|\b(?:how many|both|all|list)\b",
        wants_latest=r"\b(?:latest|most recent(?:ly)?|newest"
        r"|(?:the|my|our|i|we|['’]s) last(?! (?:\w+ )?(?:day|week|month|year|name)))\b",
        wants_first=r"\b(?:earliest|(?:the|my|our|i|we|['’]s) first(?! (?:day|week|month|name)))\b",
    ),
    "it": _language(
        "il lo la i gli le l un uno una di a da in con su per tra fra e ed o ma che chi cosa cos "
        "come dove dov quando quale qual quali quanto perché è sono sei siamo era ho hai ha "
        "abbiamo hanno io tu lui lei noi mi ti si ci mio mia miei mie tuo tua suo sua non del "
        "dello della dell dei degli delle al allo alla all ai alle dal dalla nel nella nell sul "
        "sulla questo questa",
        first_person=r"\b(?:io|mi|me|mio|mia|miei|mie|ho)\b",
        question=r"^\W*(?:dove|dov|chi|qual[ei]?|che cosa|cosa)\b",
        negation=r"\b(?:non|mai)\b",
        earlier=r"\b(?:prima|precedente|in passato)\b",
        to_assistant=r"\bhai (?:detto|consigliato|suggerito)\b",
        wants_time=r"\bquando\b",
        wants_name=r"^\W*(?:dove|dov|chi|qual[ei]?)\b|\b(?:chiama|nome)\b",
    ),
    "vi": _language(
        "tôi mình tớ bạn của là và hoặc nhưng ở tại với cho các những một này đó kia thì mà đã "
        "đang sẽ rất có không gì nào đâu ai sao vậy ạ à nhé được bị",
        first_person=r"\b(?:tôi|mình|tớ)\b",
        question=r"\b(?:ở đâu|là gì|là ai|khi nào|bao nhiêu|phải không)\W*$",
        negation=r"\b(?:không|chưa|chẳng)\b",
        earlier=r"\b(?:trước đây|trước kia|từng)\b",
        to_assistant=r"\bbạn đã (?:nói|gợi ý|khuyên)\b",
        wants_time=r"\b(?:khi nào|bao giờ|lúc nào|ngày nào)\b",
        wants_name=r"\b(?:đâu|ai|tên)\b",
    ),
    "zh": _language(
        "我 你 您 他 她 它 们 們 的 了 是 在 和 也 都 很 就 吗 嗎 呢 吧 啊 什 么 麼 哪 谁 誰 这 這 "
        "那 个 個 有 不",
        first_person="我",
        question=r"(?:[吗嗎]|哪[里裡儿兒]|什[么麼](?:名字|时候|時候)?|是[谁誰])\W*$",
        negation="[不没沒]",
        earlier="以前|之前|曾[经經]|原[来來]",
        to_assistant="你.{0,3}(?:[说說]|推[荐薦]|建[议議])",
        wants_time="什[么麼][时時]候|哪天|[几幾][点點号號月]",
        wants_name="哪|[谁誰]|名字|叫",
    ),
}
_OTHER = _language()


def language(code: str) -> Language:
    return _LANGUAGES.get(code, _OTHER)
