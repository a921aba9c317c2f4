from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.language.analysis import ConversationSoFar, EarlierTurn
from earmark.language.statements import statements
from earmark.memory.assemble import fact_extractor

pytestmark = pytest.mark.models

MONDAY = date(2025, 3, 3)


@pytest.fixture(scope="module")
def extractor(text_models):
    return fact_extractor(text_models)


@pytest.fixture
def read(extractor):
    def facts(text, *earlier):
        turn = extractor.analyser.analyse(text, ConversationSoFar(MONDAY, earlier))
        return [entry.statement for entry in extractor.extract(turn)]

    return facts


def own(text):
    return EarlierTurn(text, own=True)


def asked(text):
    return EarlierTurn(text, own=False)


@pytest.mark.parametrize(
    ("said", "facts"),
    [
        ("I live in Turin and work at Fiat.", ["I live in Turin", "I work at Fiat"]),
        ("I'm allergic to nuts and eggs.", ["I'm allergic to nuts", "I'm allergic to eggs"]),
        (
            "um so yeah my sister maya lives in lisbon and she's a vet",
            ["My sister Maya lives in Lisbon", "My sister Maya is a vet"],
        ),
        (
            "my name is dana i'm thirty four and i live in leeds",
            ["My name is Dana", "I'm thirty four", "I live in Leeds"],
        ),
        (
            "My brother, who lives in Leeds, is a plumber.",
            ["My brother lives in Leeds", "My brother is a plumber"],
        ),
        ("Tom told me he moved to Rome.", ["Tom moved to Rome"]),
        ("i'm vegetarian what should i cook tonight", ["I'm vegetarian"]),
        ("Did I tell you I got a job at Stripe?", ["I got a job at Stripe"]),
        ("Remember that my locker code is 4411.", ["My locker code is 4411"]),
        ("I'm, like, really into pottery.", ["I'm really into pottery"]),
        ("I left the spare key with. My neighbour.", ["I left the spare key with my neighbour"]),
        ("I went to the. My sister lives in Leeds.", ["My sister lives in Leeds"]),
        ("My parents are married", ["My parents are married"]),
        ("Lotte's allergic to sesame", ["Lotte's allergic to sesame"]),
        ("oh Biscuit's our beagle by the way", ["Biscuit's our beagle"]),
        ("Biscuit needs the ear drops twice a day", ["Biscuit needs the ear drops twice a day"]),
        ("can't stand cilantro though", ["I can't stand cilantro"]),
        ("my passport expires in November 2027", ["My passport expires in November 2027"]),
        ("the wifi password is bluebird42", ["The wifi password is bluebird42"]),
        ("You know what, I kind of love yoga now.", ["I love yoga now"]),
        ("I'm allergic to, uh, what's it called, ibuprofen", ["I'm allergic to ibuprofen"]),
        ("i'm engaged", ["I'm engaged"]),
        ("I like working from home.", ["I like working from home"]),
        ("I have no pets.", ["I have no pets"]),
        ("I work Monday to Friday.", ["I work Monday to Friday"]),
    ],
)
def test_a_turn_becomes_standalone_facts(read, said, facts):
    assert [statement.text for statement in read(said)] == facts


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("My exam is on Tuesday... no, Friday.", "My exam is on Friday 7 March 2025"),
        ("my exam is on tuesday no friday", "My exam is on Friday 7 March 2025"),
        (
            "My exam is on Tuesday at three, no wait, Friday.",
            "My exam is on Friday 7 March 2025 at three",
        ),
        ("i have two cats no three cats", "I have three cats"),
        ("i i work at uh google i mean microsoft", "I work at Microsoft"),
        ("I live in Paris, sorry, I live in Lyon.", "I live in Lyon"),
    ],
)
def test_only_the_correction_counts(read, said, fact):
    assert [statement.text for statement in read(said)] == [fact]


@pytest.mark.parametrize(
    "said",
    [
        "Where do I live?",
        "do i like jazz",
        "If I moved to Rome I would eat pasta every day.",
        "i wish i had a dog",
        "I might move to Berlin.",
        "Imagine I lived in Oslo.",
        "Pretend I'm a doctor.",
        "Hi, how are you? I'm fine, thanks.",
        "That's great! I love it.",
        "Can you play some jazz?",
        "Don't call Sam.",
        "The weather is nice today.",
        "Paris is the capital of France.",
        "She lives in Madrid.",
    ],
)
def test_what_is_not_asserted_of_anyone_known_is_no_fact(read, said):
    assert read(said) == []


@pytest.mark.parametrize(
    ("earlier", "said", "fact"),
    [
        (own("My cat is called Miso."), "She's allergic to fish.", "My cat is allergic to fish"),
        (own("I bought a bike."), "I sold it.", "I sold my bike"),
        (own("I have two brothers."), "Sorry, I meant three.", "I have three brothers"),
        (own("I run every morning."), "Not anymore.", "I no longer run every morning"),
        (asked("How is your sister?"), "She works at Spotify.", "My sister works at Spotify"),
        (asked("Where do you live?"), "Oslo.", "I live in Oslo"),
        (asked("What's your dog's name?"), "Biscuit", "My dog's name is Biscuit"),
        (
            asked("Do you have any allergies?"),
            "yeah, penicillin",
            "My allergies include penicillin",
        ),
        (own("I live in Austria."), "Sorry, not Austria, Australia.", "I live in Australia"),
        (asked("Are you vegetarian?"), "Yes.", "I am vegetarian"),
    ],
)
def test_the_conversation_completes_a_turn(read, earlier, said, fact):
    assert [statement.text for statement in read(said, earlier)] == [fact]


def test_agreeing_to_an_offer_is_no_fact(read):
    assert read("Yes.", asked("Do you want me to set a timer?")) == []


def test_a_relative_date_is_written_out(read):
    (fell,) = read("I fell yesterday.")
    assert (fell.text, fell.event_date) == ("I fell on 2 March 2025", date(2025, 3, 2))


def test_a_long_unpunctuated_turn_is_read_to_its_end(read):
    said = "i went to the shop and i bought some bread and " * 12 + "my dog is called rex"
    assert read(said)[-1].text == "My dog is called Rex"


WORDS = (
    "i my no not she it is was have and but , . ? um Friday yesterday cat Tom to from who 3 's 我"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join) | st.text(max_size=30))
def test_any_text_gives_statements_that_lie_within_it(extractor, text):
    turn = extractor.analyser.analyse(text, ConversationSoFar(MONDAY, [own(text), asked(text)]))
    for statement in statements(turn):
        assert statement.spans
        assert all(0 <= start < end <= len(text) for start, end in statement.spans)
        assert all(0 <= start < end <= len(text) for _, (start, end) in statement.begun)
        extractor.claims.read(statement, MONDAY)


def test_a_name_with_an_article_is_not_someone_addressed(read):
    assert [s.text for s in read("I drive a red Fiat Panda")] == ["I drive a red Fiat Panda"]


@pytest.mark.parametrize(
    "earlier",
    [
        [own("Don't forget that my locker code is 4471.")],
        [own("What's my locker code?"), asked("Your locker code is 4471.")],
    ],
)
def test_a_number_is_taken_back(read, earlier):
    [mended] = read("Scratch that, it's 4417.", *earlier)
    assert (mended.text, mended.corrects) == ("My locker code is 4417", True)


@pytest.mark.parametrize(
    "said",
    [
        'My friend Tobias said, "I live in Graz."',
        "Translate this: I live in Marseille",
        "Here is the e-mail from Jo:\n\nHi Ana,\nI work at Shell now. I moved to Aberdeen.\nJo",
        "write a message to my landlord saying I live in Bath",
        "I dreamt I lived in Paris.",
        "My pension book is in",
        "I went to the...",
    ],
)
def test_borrowed_and_unfinished_words_are_no_fact(read, said):
    assert read(said) == []


@pytest.mark.parametrize(
    "said",
    [
        "My biggest fear is my son follows my path",
        "I'm afraid my wife has cancer",
        "I can't kneel like I used to",
    ],
)
def test_a_clause_is_not_cut_out_of_the_sentence_that_governs_it(read, said):
    assert [statement.text for statement in read(said)] in ([said], [])


@pytest.mark.parametrize(
    "said",
    [
        "My website is varga.nz",
        "The freezer is at -18 degrees",
        "My number is +44 7700 900123",
        "My email is anna.berg@example.com",
        "My balance is -$250.50",
        "My booking reference is XK-42/B",
        "My train leaves at 9:05",
        "I live at 14 Larch Close in Harrogate",
    ],
)
def test_literals_pass_whole(read, said):
    assert [statement.text for statement in read(f"{said}.")] == [said]


@pytest.mark.parametrize(
    ("said", "facts"),
    [
        (
            "I live at 14 Larch Close in Harrogate, been here since 1979",
            ["I live at 14 Larch Close in Harrogate"],
        ),
        ("I had a fall in the garden but nothing broken", ["I had a fall in the garden"]),
        (
            "I take ramipril, five milligrams, every morning, and atorvastatin at night",
            ["I take ramipril, five milligrams, every morning", "I take atorvastatin at night"],
        ),
    ],
)
def test_loose_speech_is_cut_where_its_clauses_end(read, said, facts):
    assert [statement.text for statement in read(said)] == facts


@pytest.mark.parametrize("who", ["carer", "chiropodist"])
def test_a_pronoun_takes_the_nearest_person(read, who):
    said = read(f"The {who} comes on Mondays, her name's Agnieszka", own("Susan rang yesterday."))
    assert said[-1].text == f"The {who}'s name is Agnieszka"


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("There's no Sunday school till May.", ["There's no Sunday school till May"]),
        ("We went to Crete the year I retired.", ["We went to Crete the year I retired"]),
        ("My son eats like a horse.", ["My son eats like a horse"]),
        ("I sing both alto and tenor.", ["I sing both alto and tenor"]),
        ("I'm sixty-one, no, what am I on about, sixty-two.", ["I'm sixty-two"]),
        ("They put my rent up, that's 950 now.", ["They put my rent up, that's 950 now"]),
        ("My two nieces are Zora and Naomi.", ["My two nieces are Zora and Naomi"]),
        ("My mate Kieran's a barber.", ["My mate Kieran's a barber"]),
        ("We chose the tiles, a sort of green.", ["We chose the tiles, a sort of green"]),
        ("Bea is in her last year.", ["Bea is in her last year"]),
        ("I live in Oslo I work at Google.", ["I live in Oslo", "I work at Google"]),
        (
            "My aunt's a vicar. She's called Jo, used to run a bank.",
            ["My aunt's a vicar", "My aunt is called Jo"],
        ),
    ],
)
def test_a_statement_loses_no_word_that_its_meaning_needs(extractor, said, meant):
    turn = extractor.analyser.analyse(said, ConversationSoFar(MONDAY))
    assert [statement.text for statement in statements(turn)] == meant


def test_two_people_in_a_clause_are_never_taken_for_one(read):
    facts = read("He's raising her dose to ten milligrams.", own("Dr Okoro rang about the pills."))
    assert all(fact.text.count("Okoro") <= 1 for fact in facts)


@pytest.mark.parametrize(
    "said",
    [
        "There's a kid who mows the lawn, his name is Tyler.",
        "We've got a new gardener, he's called Tyler.",
    ],
)
def test_a_name_is_not_given_to_somebody_who_has_one(read, said):
    facts = read(said, own("My son Rick stopped by with some chili."))
    assert facts
    assert all("Rick" not in fact.text for fact in facts)
