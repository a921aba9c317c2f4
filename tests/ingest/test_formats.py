"""Files as particular programs write them."""

import json

import pytest

from earmark.clients.transcripts import Hints, is_text, read_transcript
from earmark.errors import InvalidInput


def read(content, **hints):
    text = content if isinstance(content, str) else json.dumps(content)
    return read_transcript(text.encode(), Hints(**hints))


def said(content, **hints):
    return [(turn.get("speaker"), turn["text"]) for turn in read(content, **hints).turns]


def vtt(*cues):
    timed = (f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{cue}" for n, cue in enumerate(cues))
    return "WEBVTT\n\n" + "\n\n".join(f"c/{n}-0\n{cue}" for n, cue in enumerate(timed))


def segments(*parts):
    return {
        "segments": [
            {"start": n, "end": n + 1, "text": f" {text}"} | ({"speaker": name} if name else {})
            for n, (name, text) in enumerate(parts)
        ]
    }


NAMES = ["Kim’s iPad", "Ida Berg | Fjord AS", "🌻", "Berg, Ida", "ida (she/her)", "+47 912 34 567"]


@pytest.mark.parametrize("name", [*NAMES, "4th floor room", "Mum!!", "the man from the bank"])
def test_whatever_stands_in_the_speakers_place_is_a_speaker(name):
    lines = ["Ana: Hello.", f"{name}: I keep bees."]
    for text in (
        vtt(*lines),
        "\n".join(f"25/03/24, 10:00 - {line}" for line in lines),
        "\n".join(f"[00:00:05] {line}" for line in lines),
        f"Ana  0:01\nHello.\n\n{name}  0:04\nI keep bees.",
    ):
        assert said(text) == [("Ana", "Hello."), (name, "I keep bees.")], text


@pytest.mark.parametrize("name", NAMES)
def test_display_names_in_plain_dialogue(name):
    assert said(f"Ana: Hello.\n{name}: I keep bees.")[1] == (name, "I keep bees.")


@pytest.mark.parametrize(
    "content",
    [
        vtt("Ana: Hello.", "Bo: Hi.", "I keep bees."),
        vtt("<v Ana>Hello.", "I keep bees."),
        vtt("Ana: Hello.", ">> I keep bees."),
        segments(("Ana", "Hello."), (None, "I keep bees.")),
        [{"text": "I keep bees."}],
        "Ana  0:01\nHello.\n\nUnknown Speaker  0:04\nI keep bees.",
        "Ana  0:01\nHello.\n\n0:04\nI keep bees.",
        "[00:01] Ana: Hello.\n[00:04] I keep bees.",
        "0:04\nI keep\n0:06\nbees.\n\nTranscribed by https://otter.ai",
        "[SPEAKER_00]: Hello.\n[SPEAKER_01]: Hi.\nI keep bees.",
        "[00:00.000 --> 00:02.000]  I keep\n[00:02.000 --> 00:03.000]  bees.\n",
    ],
)
def test_words_with_no_speaker_are_nobodys_until_asked(content):
    assert said(content)[-1] == ("unknown", "I keep bees.")
    assert "--speaker" in read(content).notes.warnings[-1]
    assert said(content, speaker="Cy")[-1] == ("Cy", "I keep bees.")
    assert said(content, speaker="me")[-1] == (None, "I keep bees.")
    ids = [[turn["id"] for turn in read(content, speaker=who).turns] for who in (None, "Cy")]
    assert ids[0] == ids[1]


def test_subtitles_that_name_only_changes_of_speaker():
    text = vtt("ANA: Hello.", "I keep bees.", "Bo: Oh.", "I see.")
    assert [name for name, _ in said(text)] == ["Ana", "Ana", "Bo", "Bo"]
    assert "speaker before" in read(text).notes.warnings[0]


@pytest.mark.parametrize(
    ("first", "second"),
    [("I have never been to", "Oslo."), ("I have never been...", "...to Oslo.")],
)
def test_a_sentence_is_joined_across_an_interjection(first, second):
    parts = [("Ana", first), ("Bo", "Mm, right."), ("Ana", second)]
    for content in (
        segments(*parts),
        vtt(*(f"<v {name}>{text}</v>" for name, text in parts)),
        "\n".join(f"{name}  0:0{n}\n{text}" for n, (name, text) in enumerate(parts)),
        "\n".join(f"{name}: {text}" for name, text in parts),
    ):
        assert said(content) == [("Ana", "I have never been to Oslo."), ("Bo", "Mm, right.")]


def test_typed_messages_and_far_segments_stay_apart():
    lines = ["Ana: are you in", "Bo: yes", "Ana: good.", "Ana: see you"]
    assert len(said("\n".join(f"25/03/24, 10:00 - {line}" for line in lines))) == 4
    assert len(said("Ana: hello\nBo: hi\nAna: any news?")) == 3
    assert len(said([{"start": s, "end": s + 1, "text": "so"} for s in (0, 60)])) == 2


@pytest.mark.parametrize(
    "shape",
    [
        lambda n, text: {"start": n * 900, "end": n * 900 + 800, "text": text},
        lambda n, text: {"start": n, "duration": 1.5, "text": text},
        lambda n, text: {"timestamp": [n, n + 1], "text": text},
        lambda n, text: {"offsets": {"from": n * 900, "to": n * 900 + 900}, "text": text},
    ],
)
def test_each_recognisers_segments_are_joined(shape):
    parts = [shape(n, text) for n, text in enumerate(["I saw Dr.", "Lind today."])]
    assert said(parts) == [("unknown", "I saw Dr. Lind today.")]


@pytest.mark.parametrize(
    "stamp",
    [
        "25.03.25, 21:01 - ",
        "25.03.25, 21:01:00: ",
        "25/3/25, 9:01\u202fp.\u00a0m. - ",
        "25.3.2025 klo 21.01 - ",
        "25/03/25 21.01 - ",
        "[25/03/2025 à 21:01:00] ",
        "25.03.25, 9:01 abends - ",
        "25/03/25, 9:01 da noite - ",
        "25/3/25,  9:01 de la noche - ",
        "25/03/25, 9:01 at night - ",
        "2025-03-25 21 h 01 - ",
        "[2025-03-25 21 h 01 min 00 s] ",
        "2025년 3월 25일 오후 9:01 - ",
        "2025. 3. 25. 오후 9:01 - ",
        "[2025/3/25 下午9:01:00] ",
        "٢٥\u200f/٣\u200f/٢٠٢٥، ٩:٠١ م - ",
    ],
)
def test_whatsapp_in_other_locales(stamp):
    (turn,) = read(f"{stamp}~\u202fIda: Hei\n").turns
    assert (turn["speaker"], turn["text"], turn["at"]) == ("Ida", "Hei", "2025-03-25T21:01:00")


def test_a_chat_message_keeps_its_lines():
    (turn,) = read("25/03/2025, 21:01 - Ida: I work at Tesco\nTom is a nurse\n").turns
    assert turn["text"] == "I work at Tesco\nTom is a nurse"


@pytest.mark.parametrize(
    "message",
    [
        "\u200eBild weggelassen",
        "<Medien ausgeschlossen>",
        "IMG-20240325-WA0001.jpg (tiedosto liitteenä)",
        "Plan.pdf • \u200e2 pages \u200edocument omitted",
        "<attached: 01-PHOTO.jpg>",
        "Se eliminó este mensaje.",
    ],
)
def test_placeholders_are_counted_and_not_stored(message):
    text = "[25/03/24, 10:00] Ana: Hi \u200e<This message was edited>\n"
    text += f"[25/03/24, 10:01] Bo: {message}"
    assert said(text) == [("Ana", "Hi")]
    assert read(text).notes.skipped == {"attachment, call or deleted message": 1}


def test_words_that_look_like_machinery_are_kept():
    text = (
        "25/03/24, 10:00 - Developer: \u200e<3\n10:30 suits me\n"
        '25/03/24, 10:01 - Bo changed the subject to "Trip: May"\n'
        "25/03/24, 10:02 - Bo: IMG-20240325-WA0001.jpg (file attached)\nMy new hive"
    )
    assert said(text) == [("Developer", "<3\n10:30 suits me"), ("Bo", "My new hive")]
    cues = ["Ana: Type {name} from 1:00:00.0 to 2:00:00.0.", "Ana: I scored\n42", "Bo: 7"]
    assert [text for _, text in said(vtt(*cues))] == [cues[0][5:], "I scored 42", "7"]


def test_substation_files_and_their_escapes():
    line = r"{\an8}I keep\Nbees\hnow."
    script = (
        "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
        f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,Ana,0,0,0,,{line}\n"
    )
    for text in (script, f"1\n0:0:1 -> 0:0:2\nAna: {line}\n"):
        assert said(text) == [("Ana", "I keep bees now.")]


def test_a_models_tools_reasoning_and_citations_are_not_speech():
    def reply(content, **more):
        return {"author": {"role": "assistant"}, "content": content, **more}

    cited = 'See \ue200entity\ue202["city","Oslo"]\ue201.\ue200cite\ue202turn1\ue201【4†a.pdf】'
    messages = [
        reply({"content_type": "text", "parts": ["User keeps bees"]}, recipient="bio"),
        reply({"content_type": "reasoning_recap", "content": "Thought for 4s"}),
        {"type": "function_call_output", "content": "42"},
        reply([{"type": "thinking", "text": "Hm"}, {"type": "text", "text": cited}]),
    ]
    assert said(messages) == [(None, "See Oslo.")]
    assert read(messages).notes.skipped.total() == 3


def test_telegram():
    text = ["I like ", {"type": "bold", "text": "bees"}, "."]
    messages = [
        {"type": "service", "actor": "Ana", "action": "pin_message", "text": ""},
        {"type": "message", "from": "Ana", "date_unixtime": "1711377000", "text": text},
        {"type": "message", "from": "Ana", "forwarded_from": "Bo", "text": "I moved."},
        {"type": "message", "from": None, "text": "I left."},
    ]
    chat = {"name": "Ana", "messages": messages}
    assert said(chat) == [("Ana", "I like bees."), ("Bo", "I moved."), ("unknown", "I left.")]
    assert read(chat).turns[0]["at"] == "2024-03-25T14:30:00+00:00"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_with_no_mark(encoding):
    name = "Łucja" if "16" in encoding else "Ana"
    data = f"{name}: Hello there.".encode(encoding)
    assert is_text(data)
    assert read_transcript(data, Hints()).turns[0]["speaker"] == name


def test_a_file_of_placeholders_says_so():
    with pytest.raises(InvalidInput, match="attachment"):
        read("25/03/24, 10:00 - Ana: <Media omitted>")


@pytest.mark.parametrize(("hour", "at"), [(11, "23"), (12, "00"), (2, "02")])
def test_night_lies_on_both_sides_of_midnight(hour, at):
    (turn,) = read(f"25/03/25, {hour}:01 at night - Ida: Hei").turns
    assert turn["at"] == f"2025-03-25T{at}:01:00"


def test_a_list_in_a_chat_message_names_no_speakers():
    messages = [("Ana", "Shop\nMilk: 2\nEggs: 6"), ("Bo", "Me too\nMilk: 1")]
    assert said("\n".join(f"25/03/24, 10:00 - {n}: {text}" for n, text in messages)) == messages


def test_a_log_that_dates_only_its_opening_keeps_its_speakers():
    log = "[2024-03-25 10:00] Ana: Hi.\nBo: Hello.\nAna: Well?\nBo: Fine."
    assert [name for name, _ in said(log)] == ["Ana", "Bo", "Ana", "Bo"]


@pytest.mark.parametrize("day", ["", "2025-03-25 "])
def test_zooms_chat_without_recipients_reactions_or_quotations(day):
    log = (
        f"{day}14:02:11 From Ana to Everyone:\n\tI keep bees.\n"
        f'{day}14:02:20 From Bo to Everyone:\n\tReacted to "I keep bees." with 👍\n'
        f'{day}14:02:30 From Bo to Ana (direct message):\n\tReplying to "I keep bees."\n\n\tWhy?\n'
    )
    assert said(log) == [("Ana", "I keep bees."), ("Bo", "Why?")]
    assert read(log).notes.skipped == {"reaction or quoted message": 2}


def test_cues_whose_first_line_is_the_speaker():
    spoken = [("Ana Ruiz", "I keep bees."), ("Berg, Ida", "Why?"), ("Ana Ruiz", "Honey.")]
    assert said(vtt(*map("\n".join, spoken))) == spoken
    assert said(vtt("Well,\nhello.", "Well,\nbye."))[0] == ("unknown", "Well, hello.")


def test_a_recognisers_plain_text_needs_a_speaker():
    text = "I have never been to\nOslo.\n[Music]\nI keep bees.\n"
    with pytest.raises(InvalidInput, match="--speaker"):
        read(text)
    assert said(text, speaker="Cy") == [
        ("Cy", "I have never been to Oslo."),
        ("Cy", "I keep bees."),
    ]


@pytest.mark.parametrize("table", ["start\tend\ttext\n0\t900\tHi", "speaker,text\nAna,Hi\nBo,Oh"])
def test_a_table_is_not_one_persons_words(table):
    with pytest.raises(InvalidInput, match="table"):
        read(table, speaker="me")


def test_a_chat_copied_from_a_models_page():
    turns = read("You said:\nI keep bees.\nChatGPT said:\nI like honey.").turns
    assert [(t["role"], t.get("speaker")) for t in turns] == [("user", None), ("assistant", None)]


def test_telegrams_spoilers_and_nameless_forwards():
    sender = {"type": "message", "from": "Ana", "from_id": "user1"}
    messages = [
        sender | {"text": ["I like ", {"type": "spoiler", "text": "bees"}, "."]},
        sender | {"forwarded_from": None, "text": "I moved."},
    ]
    assert said(messages) == [("Ana", "I like bees."), ("unknown", "I moved.")]


def test_a_time_in_brackets_is_no_name():
    assert {name for name, _ in said("[00:01]: Hello.\n[00:04]: I keep bees.")} == {"unknown"}
