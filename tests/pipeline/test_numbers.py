import pytest

from earmark.language.spoken import spoken
from earmark.language.written import written
from earmark.pipeline.reply.clauses import Clauses, speakable


@pytest.mark.parametrize(
    ("heard", "right"),
    [
        ("It is anna dot berg at example dot com.", "It is anna.berg@example.com."),
        ("My email is Anadotberg at example.com", "My email is ana.berg@example.com"),
        ("Write to Tom underscore Lee at gmail.com.", "Write to tom_lee@gmail.com."),
        ("My address is j smith 42 at Outlook.co.uk", "My address is jsmith42@outlook.co.uk"),
        ("Email me at Priya at my-firm dot org", "Email me at priya@my-firm.org"),
        ("My email is anna.berg.example.com", "My email is anna.berg@example.com"),
        ("My email is Anna.Berg@Example.com.", "My email is anna.berg@example.com."),
        ("My website is varga dot nz.", "My website is varga.nz."),
        ("My pin is 4-4-7-1.", "My pin is 4471."),
        ("The code is four, four, seven, one.", "The code is 4471."),
        ("The door code is nine oh five two", "The door code is 9052"),
        ("My number is oh seven seven double oh nine", "My number is 077009"),
        ("The code is 90,521.", "The code is 90521."),
        ("Call me on plus 4420 7946 09 5 8", "Call me on +442079460958"),
        ("My flight is BA 431.", "My flight is BA431."),
        ("The reference is X-K-7-2-Q.", "The reference is XK72Q."),
        ("The dentist is at 3.30 p.m. on Monday.", "The dentist is at 3:30 pm on Monday."),
        ("Come at three thirty p m.", "Come at 3:30 pm."),
        ("Come at seven oh five a.m. Then we go.", "Come at 7:05 am. Then we go."),
        ("It leaves at 745 tomorrow.", "It leaves at 7:45 tomorrow."),
        ("It leaves at seven forty-five tonight.", "It leaves at 7:45 tonight."),
    ],
)
def test_what_is_dictated_is_written_as_people_write_it(heard, right):
    assert written(heard) == right
    assert written(right) == right


@pytest.mark.parametrize(
    "text",
    [
        "I work at google.com.",
        "You can reach me at example.com.",
        "My children are 3, 5, 7 and 9.",
        "One, two, three, go.",
        "We play 4-4-2.",
        "The number of guests was 1,200.",
        "My account has 1,200 pounds in it.",
        "It sold at 3.50 a kilo.",
        "I live at 745 Oak Street.",
        "Meet me at 10 pm, on the dot at home.",
        "It is at 11am.",
        "Oh, one more thing about the code.",
    ],
)
def test_other_words_are_left_alone(text):
    assert written(text) == text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Your balance is -250.", "Your balance is minus 250."),
        ("It is -£250.50.", "It is minus 250 pounds and 50 pence."),
        ("$1, €0.99 and $2.5m", "1 dollar, 99 cents and 2.5 million dollars"),
        ("It was −18°C.", "It was minus 18 degrees Celsius."),
        ("Take 5mg, or 1 ml.", "Take 5 milligrams, or 1 millilitre."),
        ("70 km/h for 3-5 days", "70 kilometres per hour for 3 to 5 days"),
        ("1 1/2 cups", "1 and a half cups"),
        ("At 3:05 pm, 9:00 or 15:00.", "At 3 oh 5 PM, 9 o'clock or 15 hundred."),
        ("It is on 2026-12-17.", "It is on the 17th of December 20 26."),
        ("On the 1 May, or June 22, 1905", "On the 1st of May, or June 22nd, 19 oh 5"),
        ("Here since 1979, and in 2004.", "Here since 19 79, and in 2004."),
        ("Your PIN is 4471.", "Your PIN is 4 4 7 1."),
        ("Ring 07700 900123.", "Ring 0 7 7 0 0, 9 0 0 1 2 3."),
        ("Ring +44 20 7946.", "Ring plus 4 4, 2 0, 7 9 4 6."),
        ("Gate 12 for BK431.", "Gate 12 for B K 4 3 1."),
        ("It is tom_lee@ex.co.uk.", "It is tom underscore lee at ex dot co dot uk."),
        ("Maya lives in Oslo.", "Maya livs in Oslo."),
        ("They spent their lives in Oslo.", "They spent their lives in Oslo."),
        ("Your rent is 1850, or 2000000.", "Your rent is 1850, or 2000000."),
        ("Your mother-in-law is 81 - she is well.", "Your mother-in-law is 81 - she is well."),
    ],
)
def test_signs_units_dates_and_codes_are_spoken_as_people_say_them(text, said):
    assert spoken(text) == said


def test_a_reply_is_rewritten_before_its_markup_goes_and_only_in_english():
    clauses = Clauses()
    (clause,) = [*clauses.push("**-£3.50** to a_b@example.com"), *clauses.flush()]
    said = " ".join(speakable(clause, "en").split())
    assert said == "minus 3 pounds and 50 pence to a underscore b at example dot com"
    assert speakable("Sono -5 kg.", "it") == "Sono -5 kg."
