from datetime import date

import pytest

from earmark.language.analysis import Analyser, ConversationSoFar, EarlierTurn

MONDAY = ConversationSoFar(date(2025, 3, 3))


def unparsed(text):
    return Analyser(syntax=None).analyse(text, MONDAY)


@pytest.mark.parametrize(
    "literal",
    ["varga.nz", "-18", "+44", "anna.berg@example.com", "BA431", "AB-12/C", "9:30", "-£2.50"],
)
def test_a_literal_is_one_word(literal):
    assert [piece.text for piece in unparsed(f"It is {literal}, I think.").literals] == [literal]


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ('Tobias said, "I live in Graz." I live here.', ['"I live in Graz."']),
        ("She said 'I don't eat fish' and left", ["'I don't eat fish'"]),
        ("Translate this: I live in Marseille", [" this: I live in Marseille"]),
        ("how do you say i am a nurse in french", [" i am a nurse in french"]),
        ("I got this email from Jo:\nI work at Shell. I love it.", ["I work at Shell. I love it."]),
        ("Remember this: I live in Leeds", []),
        ("My email is: jo@example.com", []),
        ("My TV is 42\" wide and my parents' is bigger", []),
    ],
)
def test_words_that_are_not_the_speakers_are_marked(text, quoted):
    assert [text[start:end] for start, end in unparsed(text).quotations] == quoted


@pytest.mark.models
def test_a_pronoun_is_read_in_its_conversation(text_models):
    conversation = ConversationSoFar(MONDAY.today, [EarlierTurn("How is your sister?", own=False)])
    analysis = Analyser(text_models.syntax).analyse("She left yesterday.", conversation)
    assert analysis.referent(analysis.words[0]) == "my sister"
    assert [mention.period.day for mention in analysis.dates] == [date(2025, 3, 2)]
