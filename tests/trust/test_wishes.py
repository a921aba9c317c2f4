import pytest

from earmark.memory.forgetting.confirmation import read_answer
from earmark.memory.forgetting.wishes import read_wish


@pytest.mark.parametrize(
    ("said", "topic"),
    [
        ("Forget what I said about my diabetes.", "my diabetes"),
        ("could you please forget everything i told you about maya", "maya"),
        ("Actually, I'd like you to delete anything you know about Oslo, thanks.", "Oslo"),
        ("Hey Earmark erase what I've said regarding the divorce please", "divorce"),
        ("Forget that I mentioned my salary", "my salary"),
        ("Remove my PIN from your memory.", "my PIN"),
        ("I don't want you to remember anything about Tom.", "Tom"),
        ("I was wrong. Would you mind forgetting about my knee?", "my knee"),
        ("I want to delete what I said about Bob", "Bob"),
        ("Forget where I live", "where I live"),
        ("Forget what I just said.", ""),
        ("Erase that.", ""),
        ("Oh, forget that", ""),
        ("Could you forget it, please?", ""),
        ("Please don't save that.", ""),
        ("Could you forget the gout thing?", "gout"),
        ("Um, forget what I said about the, uh, the loan.", "loan"),
        ("Forget, what I was saying last week about my mum", "my mum"),
        ("Hey Jarvis could you get rid of everything I've shared with you about Tom?", "Tom"),
        ("That thing I told you about Maya, please forget it.", "Maya"),
        ("Forget that I'm allergic to peanuts.", "allergic to peanuts"),
    ],
)
def test_requests(said, topic):
    wish = read_wish(said)
    assert (wish.topic, wish.everything) == (topic, False)


@pytest.mark.parametrize(
    "said",
    [
        "Don't forget what I said about the milk.",
        "Never forget that I love jazz.",
        "I always forget my keys.",
        "I forget what I said about Tom.",
        "I forgot what I said about Tom.",
        "Did you forget what I said about Tom?",
        "Do you forget things I said about Tom?",
        "My boss told me to forget about the raise.",
        "I want to forget my ex.",
        "Delete my three o'clock meeting.",
        "Remember what I said about Tom.",
        "Don't you remember what I said about Tom?",
        "You don't remember what I said about Tom.",
        "I don't remember what I said about Tom.",
        "Oh, forget it.",
        "Scratch that, I meant Tuesday.",
        "I'll never forget that.",
        "I don't remember that.",
        "Delete the email I mentioned about the trip.",
        "Hey never forget what I said about Tom.",
        "I need to get rid of my sofa.",
        "Forget about it.",
    ],
)
def test_what_is_no_request(said):
    assert read_wish(said) is None


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("Yes.", True),
        ("yeah go ahead", True),
        ("Yes please, erase what I said about Maya.", True),
        ("I'm sure.", True),
        ("Go for it.", True),
        ("Yes, no problem.", True),
        ("Go away.", None),
        ("No.", False),
        ("I'm not sure", False),
        ("Yes, no, wait, keep it", False),
        ("Yes, but only the first", None),
        ("Okay, what's the weather?", None),
        ("Are you sure?", None),
        ("Forget it.", None),
        ("What do you do", None),
        ("do you remember that", None),
        ("Maya", None),
    ],
)
def test_answers(said, answer):
    assert read_answer(said, "Maya") is answer


@pytest.mark.parametrize(
    "said",
    [
        "Please remember it",
        "Please.",
        "Please save it.",
        "Do remember that.",
        "Do you?",
        "do i",
        "you do it",
        "Right.",
        "Yeah, right.",
        "Yes?",
        "Yes \N{THUMBS DOWN SIGN}",
        "Of course not.",
        "Okay, remember everything about Maya.",
        "Sure, I want you to remember it",
        "Yes, erase what I said about Tom.",
        "Delete everything.",
        "I said yes to Maya",
        "Go on about Maya",
        "Please forget it.",
        "No problem.",
        "Thanks.",
        "",
    ],
)
def test_only_a_plain_whole_yes_is_a_yes(said):
    assert not read_answer(said, "Maya")


@pytest.mark.parametrize(
    "said", ["Yes please", "OK, go ahead and delete it, thanks!", "Please do.", "Yeah, forget it."]
)
def test_a_yes_may_be_polite(said):
    assert read_answer(said, "Maya") is True
