"""What is said over a reply. Text in [[ ]] is phonemes, as no synthesiser can read "mm-hm"."""

import re


def _texts(listing):
    return [" ".join(text.split()) for text in listing.split("|")]


HUMS = _texts("""[[ʌmhˈʌm]] | [[mːhˈmː]] | [[əmhˈəm]] | [[ʌhˈʌ]] | [[mhˈm]] | [[hˈmm]] |
[[mˈmm]]""")
COMMON = _texts("""Mm-hm | Mm-hmm | Mhm | Hmm | Mm | Uh-huh | uh huh | Aha | Um hum | Yeah | Yeah |
Yeah | Yep | Yes | Right | Right | Okay | Okay | Oh | Ah | Sure | Wow | I see | I see""")
RARE = _texts("""Yeah, yeah | Yup | Alright | All right | Got it | Gotcha | Cool | Nice | Great |
Good | True | Really | Exactly | Interesting | I know | Go on | Of course | Makes sense | Totally |
Indeed | Oh, okay | Oh, I see | Oh, right | Oh yeah | Oh wow | Ah, okay | Right, right | Huh | Ooh |
Uh | Um | Yeah, okay | Okay, sure""")
HALTS = _texts("Stop | Stop | Wait | Wait | No | No | No, no | Hold on | Hang on | Nope")
ALONE = _texts("""Cancel | Enough | Quiet | Friday | Monday | Tuesday | What | Why | When | Who |
Where | How | Sorry | Pardon | Hello | Hey | Nine | Tomorrow | Never mind | Wrong | Again | Next |
Mum | Anna | Pause | Skip | Repeat | Slower | Shut up | Excuse me | Actually | But | Help | Back""")
OPENINGS = _texts("""Hold on a moment |
Hang on there | Wait a second | Wait, that is wrong | Stop talking please | Please stop now |
No, not that one | No I meant Friday | Not quite | Actually I need | Actually, can you |
Sorry to interrupt | Sorry, what was | Excuse me but | Can you repeat | Could you tell me |
Would you mind | Will it rain | What about the | What time is it | Where does she | When is my |
Who told you | Why is that | How many are | Which one was | Tell me about | Let me ask |
Listen to me | Look at this | Just a minute | One more thing | Before you go on | By the way |
But I thought | And what about | Also I have | Anyway I was | Another thing | That is not what |
That's enough | This is wrong | There is one | They never said | The other one | It was on |
It's not true | Is there any | Are you sure | Am I free | Do you know | Did I say | Does he live |
Don't call him | I want to know | I need to go | I have a question | I think that | I meant the |
I don't care | I changed my | I just moved | I live in | I love that | I am going | I'm not done |
I was asking | I've got a | My sister lives | My name is | My mother was | Maybe we could |
Move it to | Make that two | Remind me to | Remember that | Forget about it | You got it wrong |
You know what | Your answer is | Yesterday I went | We have to | Well I think | She said that |
He never came | Her name is | So what do | Skip that part | Say that again | Go back to |
Give me the | Thanks, that will do | Thank you, but | Now tell me | Only on Monday | On Friday we |
Our dog is | Hey, listen | Have you got | Call my brother | Play some music | Turn it off |
Right now I | I said Friday | Yes but when | Okay so what | Oh no, wait | Yeah but I |
Write it down""")


class Wordings:
    def __init__(self, sentences, rng):
        self._rng = rng
        idle = {text.split()[0].strip(",").lower() for text in COMMON + RARE} - {"i", "ok"}
        plain = (re.findall(r"[a-z']+", s.lower()) for s in sentences if "[" not in s)
        self._sentences = [s for s in plain if len(s) > 6 and not idle & set(s[:4])]

    def backchannel(self, phonemes):
        kinds = [COMMON, COMMON, COMMON, RARE, *[HUMS] * phonemes]
        return self._any(self._any(kinds)) + self._any([".", ".", ".", "", ",", "!"])

    def words(self, letters):
        """A lone word, or a sentence's first words, of about this many letters."""
        kind, sentence = self._rng.random(), self._any(self._sentences)
        if kind < 0.3:
            lone = self._any([HALTS, ALONE, [word for word in sentence[:4] if len(word) > 2]])
            return self._any(lone or HALTS) + self._any([".", ".", "!", "?", ""])
        words = self._any(OPENINGS).split() if kind < 0.55 else sentence[self._rng.integers(3) :]
        while len(" ".join(words[:-1])) >= letters:
            words = words[:-1]
        return " ".join(words)

    def _any(self, choices):
        return choices[self._rng.integers(len(choices))]
