"""English for speaking, hearing and ordering. The planner's head gets each word's classes."""

from earmark.models.words import stems

SAYING = stems(
    "say tell mention talk speak discuss chat conversation bring raise remark comment update "
    "report announce state ask utter suggest propose claim note describe session topic subject "
    "message statement recording clip word give name refer exchange speaker voice thread"
)
HEARING = stems(
    "hear sound noise noisy background audible ambient ambience audio listen microphone mic "
    "soundscape acoustic surroundings environment environmental backdrop racket overhear"
)
VOICE = stems(
    "voice tone delivery deliver manner style speech vocal vocally intonation pace tempo sound "
    "speak talk say way volume demeanor demeanour mood emotion emotional attitude across"
)
WHO = stems("who whom whose person people speaker voice member somebody someone anyone anybody")
CONVERSATION = stems("conversation chat session call discussion thread")
CONVERSATIONS = {"conversations", "chats", "sessions", "calls", "discussions", "talks"}
COUNTING = stems("many often count number times frequently tally total occasion")
FIRST = stems(
    "first earliest original initial initially begin beginning start oldest outset soon sooner "
    "soonest open introduce kick"
)
LAST = stems(
    "last latest recent recently final finally newest current currently now end ultimately"
)
ORDER = stems(
    "order sequence chronological chronologically change evolve shift progress progression "
    "develop timeline trace history trail succession vary trajectory series each every"
)
BEFORE = stems("before previous previously prior earlier penultimate preceding former until")
AFTER = stems("after next following later afterwards subsequent")
MOST = stems(
    "most more mostly usually typically common commonest dominant mainly predominant tend majority "
    "regularly generally prevail recur oftener oftenest"
)
LEAST = stems("least less fewest rarest fewer")
SUMS = stems(
    "total altogether together sum add combined all cheaper dearer higher lower larger smaller"
)
SAME = stems("same match identical different differ both alike similar single another else other")
# Unlike "give" and "state", these are about speech wherever they stand.
SPEECH = stems(
    "say tell mention talk speak discuss chat conversation remark comment report utter ask speaker "
    "voice complain topic message recording announce whisper shout yell"
)
OF_THE_VOICE = stems("voice tone delivery manner speech vocal intonation sound pace")
OTHER_SOUNDS = stems(
    "ring beep buzz hum whistle bell doorbell siren alarm thunder thunderstorm wind knock clap "
    "snore laugh footsteps typing keyboard meow purr chirp bird crow cricket frog insect hen cow "
    "sheep pig drip flush vacuum engine horn honk traffic train airplane plane fireworks music "
    "cough moo drill kettle blender creak rattle bang chime washing glass"
)
ORDINALS = {"second": 1, "third": 2, "fourth": 3, "fifth": 4, "sixth": 5}

# For each label: how an answer says it, and the words by which a question does.
STYLES = {
    "whispering": (
        "whispering",
        "whisper hushed hush murmur mutter soft softly quiet quietly undertone faint faintly "
        "breathy inaudible",
    ),
    "shouting": (
        "shouting",
        "shout yell scream loud loudly louder holler bellow roar boom shriek lungs",
    ),
    "fast_speech": (
        "speaking fast",
        "fast faster quick quicker quickly rapid rapidly rush hurry hurriedly race sped speedy "
        "gabble hasty hastily brisk briskly swift swiftly gallop breakneck rattle babble tumble",
    ),
    "slow_speech": (
        "speaking slowly",
        "slow slowly slower drawl drag unhurried leisurely sluggish crawl snail plod dawdle "
        "stretch draw drew drawn deliberately",
    ),
    "pause_heavy": (
        "pausing a lot",
        "pause hesitate hesitant hesitantly halting haltingly stop gaps falter stumble stammer "
        "stutter silences break choppy trail",
    ),
}
# For words that name no style on their own. The first that fits counts.
STYLE_PHRASES = {
    "slow_speech": r"\b(my|his|her|their) (\w+ )?time\b|\bages\b|\blow (speed|gear)",
    "whispering": (
        r"(voice|volume).* (down|low|drop)|(low|drop)\w* .*(voice|volume|tone)|\bit (down|low)"
        r"|(under \w+|a) breath|(barely|hardly|scarcely) .*(audible|hear)"
    ),
    "shouting": (
        r"\b(rais|top|full|up|high)\w* .*(voice|volume|blast)|(voice|volume).* (up|r[ao]i?s)"
        r"|^raised$"
    ),
    "fast_speech": r"speed|flying|a minute|the dozen|pick\w* up|ran together|high (pace|rate)",
    "pause_heavy": r"fits and|and starts|holes|stall|spaced|for words",
}
SOUNDS = {
    "baby_cry": ("a baby crying", "baby infant newborn cry wail child toddler bawl"),
    "chainsaw": ("a chainsaw", "chainsaw chain sawing sawn"),
    "clock_tick": ("a clock ticking", "clock tick tock"),
    "dog_bark": ("a dog barking", "dog bark puppy pup woof yap yelp hound terrier"),
    "fire_crackling": (
        "a fire crackling",
        "fire crackle fireplace campfire bonfire flame hearth stove firewood embers blaze burning",
    ),
    "helicopter": ("a helicopter", "helicopter chopper rotor copter"),
    "person_sneeze": ("someone sneezing", "sneeze achoo"),
    "rain": (
        "rain",
        "rain rainy rainfall raindrop downpour drizzle pour rainstorm cloudburst bucketing",
    ),
    "rooster": ("a rooster crowing", "rooster cockerel cock crowing"),
    "sea_waves": ("sea waves", "wave sea ocean surf beach seaside shore tide breakers ashore"),
}
EMOTIONS = {
    "neutral": "neutral calm normal normally flat plain composed",
    "happy": "happy happily cheerful glad joyful pleased upbeat delighted positive",
    "excited": "excited excitedly thrilled enthusiastic eager happy positive",
    "fond": "fond affectionate loving warm tender",
    "grateful": "grateful thankful",
    "proud": "proud confident",
    "relieved": "relieved relief relaxed",
    "hopeful": "hopeful optimistic",
    "sad": "sad sadly unhappy upset gloomy miserable depressed disappointed tearful negative",
    "tired": "tired weary exhausted sleepy",
    "angry": "angry angrily anger annoyed furious irritated frustrated mad cross upset negative",
    "anxious": "anxious worried nervous tense stressed afraid scared fearful frightened uneasy",
    "disgusted": "disgusted revolted",
    "ashamed": "ashamed embarrassed guilty",
    "surprised": "surprised shocked astonished startled amazed",
    "confused": "confused puzzled unsure uncertain",
    "animated": "animated agitated lively energetic intense heated",
    "subdued": "subdued reflective thoughtful pensive glum",
}
STYLE_WORDS = {label: stems(words) for label, (_, words) in STYLES.items()}
SOUND_WORDS = {label: stems(words) for label, (_, words) in SOUNDS.items()}
EMOTION_WORDS = {label: stems(words) for label, words in EMOTIONS.items()}
ANY_STYLE, ANY_SOUND, ANY_EMOTION = (
    frozenset().union(*words.values()) for words in (STYLE_WORDS, SOUND_WORDS, EMOTION_WORDS)
)

CLASSES = (
    SAYING, HEARING, VOICE, WHO, CONVERSATION, COUNTING, FIRST, LAST, ORDER, BEFORE, AFTER,
    MOST, LEAST, SAME, ANY_STYLE, ANY_SOUND, ANY_EMOTION,
)  # fmt: skip
"""The head was trained on them in this order."""
