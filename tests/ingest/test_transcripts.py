import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.clients.transcripts import Hints, is_text, read_transcript
from earmark.errors import InvalidInput
from earmark.memory.types import NewTurn

SAID = [("Ana", "I moved to São Paulo."), ("José", "My café opens at 7: come by.")]
FORMS = {
    "json": json.dumps([{"speaker": s, "text": t} for s, t in SAID], indent=1, ensure_ascii=False),
    "jsonl": "\n".join(json.dumps({"Name": s, "Content": t}, ensure_ascii=False) for s, t in SAID),
    "vtt": "WEBVTT\n\nNOTE made by hand\n\nintro\n00:01.000 --> 00:03.000 align:left\n"
    "<v Ana>I moved to\n<i>São Paulo.</i>\n\nsecond\n00:04.000 --> 00:06.000\n"
    "<v José>My café opens\n\n00:06.000 --> 00:08.000\n<v José>at 7: come by.\n",
    "srt": "1\n00:00:01,000 --> 00:00:03,000\nAna: I moved to\nSão Paulo.\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n[music]\n\n"
    "3\n00:00:04,000 --> 00:00:06,000\nJOSÉ: My café opens at 7: come by.\n",
    "text": "Ana: I moved to\nSão Paulo.\nJosé: My café opens at 7: come by.\n",
    "markdown": "- **Ana:** I moved to São Paulo.\n- **José**: My café opens at 7: come by.\n",
    "recorder": "Ana  0:01\nI moved to São Paulo.\n\nJosé  0:04\nMy café opens at 7: come by.\n",
}
SAVINGS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be, no mark": lambda text: text.encode("utf-16-be"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n")).encode(),
    "padded": lambda text: text.replace("\n", "  \n ").encode(),
    "title": lambda text: f"Weekly catch-up\n\n{text}".encode(),
    "title with a colon": lambda text: f"Meeting notes: spring\n\n{text}".encode(),
    "fenced": lambda text: f"```json\n{text}\n```\n".encode(),
    "colour codes": lambda text: text.replace("Ana", "\x1b[32mAna\x1b[0m").encode(),
    "combining accents": lambda text: text.replace("é", "e\u0301").encode(),
}


def read(text, **hints):
    return read_transcript(text if isinstance(text, bytes) else text.encode(), Hints(**hints)).turns


def said(turns):
    return [(turn.get("speaker"), turn["text"]) for turn in turns]


def times(text, **hints):
    return [turn.get("at") for turn in read(text, **hints)]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_however_saved_gives_the_same_turns_and_ids(form, saving):
    data = SAVINGS[saving](FORMS[form])
    assert is_text(data)
    assert said(read(data)) == SAID
    assert read(data) == read(FORMS["text"])


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-25 14:30",
        "2024/03/25 14:30:00",
        "25/03/2024 14:30",
        "3/25/24, 2:30\u202fPM",
        "25.03.2024 14:30",
        "25-Mar-2024 14:30",
        "March 25th, 2024 at 2:30 p.m.",
        "Monday, 25 MARCH 2024 14:30",
        "2024年3月25日 14:30",
    ],
)
def test_date_spellings(spelling):
    logs = (f"[{spelling}] Ana: Hi", f"{spelling} - Ana: Hi", f"Ana ({spelling}): Hi")
    for log in (*logs, json.dumps({"text": "Hi", "Created At": spelling})):
        assert times(log) == ["2024-03-25T14:30:00"], log


@pytest.mark.parametrize(
    "value", [1711377000, "1711377000000", "Mon, 25 Mar 2024 15:30 GMT+1", "2024-03-25 10:30 EDT"]
)
def test_instants(value):
    (at,) = times(json.dumps({"text": "Hi", "timestamp": value}))
    assert datetime.fromisoformat(at).timestamp() == 1711377000


def test_an_ambiguous_date_is_refused_with_its_line_and_the_option():
    log = "Chat\n01/02/2024, 10:00 - Ana: Hi\n"
    with pytest.raises(InvalidInput, match=r"line 2: the date 01/02/2024 .*--date-order dmy"):
        read(log)
    assert times(log, date_order="dmy") == ["2024-02-01T10:00:00"]
    assert times(log, date_order="mdy") == ["2024-01-02T10:00:00"]
    assert times(log + "13/02/2024, 10:00 - Ana: Bye")[0] == "2024-02-01T10:00:00"


def test_times_follow_a_heading_or_the_start():
    log = "Date: 3 March 2024\n[10:05] Ana: Hi\n--- 4 March 2024 ---\n[2:00 pm] Ana: Bye\n"
    assert times(log) == ["2024-03-03T10:05:00", "2024-03-04T14:00:00"]
    start = datetime.fromisoformat("2024-03-03T10:00")
    assert times(FORMS["srt"], at=start) == ["2024-03-03T10:00:01", "2024-03-03T10:00:04"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \n", "empty"),
        (b"Just some prose.\nAnd more.", "Name: text"),
        (b'{"text": "Hi"}\n{"text": "cut', "line 2, column 10: not valid JSON"),
        (b'[{"speaker": "Ana", "said": "I live in Oslo now"}]', "no field holds the words"),
        (b'{"text": "Hi", "at": "March"}', "line 1: 'March' is not a date"),
        (b'{"text": "Hi", "at": "2024-03-25 10:00 IST"}', "give IST as an offset"),
        (b"[13/01/2024] A: x\n[01/13/2024] A: y", "line 1 has the day first"),
        (b"[" * 100_000, "nested too deeply"),
        ("Аня: Привет".encode("cp1251"), "--encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(InvalidInput, match=message):
        read(content)


def test_a_named_encoding():
    assert said(read("Аня: Привет".encode("cp1251"), encoding="cp1251")) == [("Аня", "Привет")]


def test_a_colon_inside_a_message_names_nobody():
    log = "Ana: Shopping.\nHere is the list: eggs\nNote: brown\nhttps://shop.example\nat 10:30\n"
    assert said(read(log)) == [("Ana", " ".join(log[5:].split()))]


def test_a_chat_programs_notices_are_not_turns():
    log = "25/03/24, 10:00 - Ana: Hi\nRecipe: soup\n25/03/24, 10:01 - Bo left\n"
    assert said(read(log)) == [("Ana", "Hi\nRecipe: soup")]


def test_roles_parts_and_tools():
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "User", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "42"},
        {"from": "gpt", "value": "Hello"},
    ]
    turns = read(json.dumps({"model": "m", "messages": messages}))
    assert [(turn["role"], *said([turn])[0]) for turn in turns] == [
        ("user", None, "Hi"),
        ("assistant", None, "Hello"),
    ]


def test_a_tree_of_edits_gives_the_branch_that_was_shown():
    def node(id, parent, role, text):
        message = {"author": {"role": role, "name": None}, "content": {"parts": [text]}}
        return {"id": id, "parent": parent, "message": message}

    nodes = [node("c", "a", "assistant", "Kept"), node("b", "a", "assistant", "Redone")]
    nodes += [node("a", "r", "user", "Hi"), {"id": "r", "message": None}]
    export = [{"title": "T", "current_node": "c", "mapping": {n["id"]: n for n in nodes}}]
    turns = read(json.dumps(export))
    assert [(t["role"], t["text"]) for t in turns] == [("user", "Hi"), ("assistant", "Kept")]


def test_rolling_captions_are_not_doubled():
    cues = "00:01.000 --> 00:02.000\ni moved\n\n00:02.000 --> 00:03.000\ni moved\nto oslo\n"
    assert said(read(f"WEBVTT\n\n{cues}")) == [("unknown", "i moved to oslo")]


@pytest.mark.parametrize("stamp", ["", "[2024-03-25 10:00] "])
def test_a_grown_log_keeps_its_ids_and_repeats_get_their_own(stamp):
    log = f"{stamp}Ana: {'A long opening. ' * 6}\n{stamp}Bo: Yes\n{stamp}Bo: Yes\n"
    grown = read(f"{log}{stamp}Ana: More")
    assert grown[:3] == read(log)
    assert len({turn["id"] for turn in grown}) == 4


def test_files_that_begin_alike_share_nothing():
    one, other = (read(f"Ana: Hi\nBo: {word}") for word in ("Tea", "Coffee"))
    assert one[0]["id"] != other[0]["id"]
    assert one[0]["session"] != other[0]["session"]


def test_a_long_gap_starts_a_conversation_and_a_long_text_is_split():
    turns = read(f"[2024-03-01 10:00] Ana: Hi\n[2024-03-02 10:00] Ana: {'word ' * 5000}")
    assert [turn["session"] == turns[0]["session"] for turn in turns] == [True, False, False, False]
    assert sum(len(turn["text"].split()) for turn in turns[1:]) == 5000


@given(st.sampled_from(list(FORMS.values())), st.integers(0, 200), st.integers(0, 9), st.binary())
def test_a_damaged_file_is_read_or_refused(form, position, lost, junk):
    data = form.encode()
    try:
        turns = read(data[:position] + junk + data[position + lost :])
    except InvalidInput:
        return
    assert all(NewTurn(**turn) for turn in turns)
