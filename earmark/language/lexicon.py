"""Closed classes of English words. Sets made with `stems` are compared with `Word.stem`."""

from earmark.models.words import stems
from earmark.text import word_set

WH = word_set("what which who whom whose when where whereabouts why how")
BE = word_set("am is are was were 'm 's 're be been being")
PAST_AUXILIARIES = word_set("did was were had")
MODALS = word_set("'ll can ca could will wo would shall should must might")
AUXILIARIES = (
    (BE - word_set("be been being")) | MODALS | word_set("do does did have has had 've 'd")
)
SELF = word_set("i we")
OWN = word_set("my our")
FIRST_PERSON = SELF | OWN | word_set("me us mine ours myself ourselves")
SECOND_PERSON = word_set("you your yours yourself u ya")
THIRD_PERSON = word_set("he she they his her their him them")
SUBJECTS = SELF | word_set("you he she they it there")
DETERMINERS = OWN | word_set("a an the your his her their its this that these those any some")
NEGATIONS = word_set("not n't never no nor neither")
CONJUNCTIONS = word_set("and but so while whereas although though because")
PREPOSITIONS = word_set(
    "of at by for with about to from in on into onto up out off over under near as since before "
    "after during until inside behind between"
)
UNFINISHED = AUXILIARIES | DETERMINERS | CONJUNCTIONS | PREPOSITIONS
"""A phrase goes on after these."""
HESITATIONS = word_set("um umm uh uhh uhm er erm ehm hmm hm mm mmm ah")
EXCLAMATIONS = word_set(
    "oh ooh oops whoops ugh argh yikes eek wow gosh god goodness dear damn blimey crikey jeez"
)
OPENERS = (
    HESITATIONS
    | CONJUNCTIONS
    | word_set(
        "oh hey hi hello ok okay well right now also then anyway actually like please sorry yes "
        "yeah wait earmark"
    )
)
_LIGHT = word_set(
    "or if than too very just really still again ever currently now nowadays days exactly please "
    "kind type sort many much get got one thing things anything something anyone here also usually "
    "recently like"
)
FUNCTION_WORDS = (
    WH | BE | AUXILIARIES | FIRST_PERSON | SECOND_PERSON | THIRD_PERSON | SUBJECTS | DETERMINERS
) | (NEGATIONS | CONJUNCTIONS | PREPOSITIONS | HESITATIONS | (_LIGHT - {"like"}))

FEMALE = stems(
    "sister mother mum mom mama mummy mommy wife daughter aunt auntie niece grandma granny nan "
    "grandmother girlfriend fiancée girl woman lady granddaughter stepmother landlady "
    "mother-in-law sister-in-law"
)
MALE = stems(
    "brother father dad papa daddy husband son uncle nephew grandpa grandad grandfather boyfriend "
    "fiancé boy man guy grandson stepfather father-in-law brother-in-law"
)
PETS = stems(
    "cat dog puppy pup kitten rabbit parrot hamster horse pet bird tortoise turtle goldfish bunny "
    "pony budgie ferret gecko lizard snake gerbil beagle labrador terrier spaniel poodle retriever "
    "greyhound collie bulldog pug dachshund husky corgi tabby"
)
# People of whom one has a single one at a time.
CARERS = stems("doctor gp dentist therapist physio accountant lawyer vet hairdresser barber")
CARERS |= stems("optician dermatologist physiotherapist chiropractor psychiatrist orthodontist")
CARERS |= stems("nurse consultant specialist surgeon pharmacist midwife")
ONLY_ONE = CARERS | stems(
    "mother mum mom father dad wife husband spouse partner girlfriend boyfriend fiancé fiancée "
    "boss manager supervisor landlord landlady coach trainer teacher tutor advisor mentor nanny"
)
PEOPLE = FEMALE | MALE | ONLY_ONE
PEOPLE |= stems(
    "friend buddy mate colleague coworker teammate classmate neighbour neighbor cousin roommate "
    "flatmate housemate kid child baby toddler twin sibling parent grandparent client student ex "
    "grandchild grandkid carer cleaner gardener plumber electrician builder mechanic lodger tenant "
    "vicar priest instructor"
)

BEINGS = PEOPLE | PETS
# What a word may be the first of, or the end of: a puppy of pets, a baby of a pregnancy.
MEMBERS = {
    "pet": PETS,
    "child": stems("son daughter baby"),
    "pregnant": stems("baby boy girl son daughter twins birth"),
    "student": stems("graduate"),
    "live": stems("move"),
}

# Spellings and near-synonyms that name one thing.
SAME_AS = {
    variant: next(iter(stems(group.split()[0])))
    for group in (
        "mother mum mom mama mummy mommy",
        "father dad papa daddy",
        "grandmother grandma granny nan",
        "grandfather grandpa grandad",
        "child kid",
        "boss manager supervisor",
        "colleague coworker",
        "favourite favorite",
        "colour color",
        "neighbour neighbor",
        "flat apartment",
        "film movie",
        "bike bicycle",
        "motorbike motorcycle",
        "allergy allergic",
        "holiday vacation",
        "fear afraid scared terrified",
        "smoke smoker",
        "teach teacher",
        "run runner",
        "flight fly",
        "retire retirement",
        "swim swimmer",
        "therapy therapist",
        "university uni",
        "mathematics maths math",
        "television tv telly",
        "1 one",
        "2 two twice",
        "3 three",
        "4 four",
        "5 five",
        "6 six",
        "7 seven",
        "8 eight",
        "9 nine",
        "10 ten",
        "11 eleven",
        "12 twelve",
    )
    for variant in stems(group)
}

# Verbs that only present a statement: "I think X", "remember that X".
PRESENTING = stems(
    "think guess know mean reckon believe remember note mention realise realize forget turn "
    "swear admit tell say hear learn find discover remind"
)
REPORTING = stems("say tell mention announce text write explain admit confirm")
# Verbs whose complement is not asserted.
IMAGINING = stems("wish imagine suppose pretend wonder hope dream bet doubt assume joke kid")
# Verbs that a clause after them belongs to. After any other it starts a new sentence.
TAKES_CLAUSE = PRESENTING | IMAGINING | REPORTING
TAKES_CLAUSE |= stems(
    "feel see ask decide notice promise agree worry understand show prove claim dreamt expect "
    "suspect fear afraid scared terrified frightened concerned anxious nervous sure convinced "
    "like though rumour idea chance risk feeling nightmare possible likely true case sense"
)

# Verbs whose "it" is a particular thing, unlike the one in "I love it" or "I made it".
HANDLING = stems(
    "move push reschedule postpone cancel change sell bump shift delay switch rebook buy name "
    "call keep put leave lose park quit give stop replace book break fix die expire close "
    "bring extend"
)

UNREAL_MODALS = word_set("would 'd could might may should")
UNSURE = word_set("maybe perhaps hypothetically possibly hopefully someday")
CONDITIONS = word_set("if unless whether suppose supposing assuming")
# Conjunctions whose clause is asserted in its own right.
ASSERTING = word_set("because cause cos since so although though whereas")
ASIDES = word_set(
    "actually honestly basically anyway anyways literally obviously seriously frankly so well "
    "unfortunately fortunately luckily sadly apparently btw fyi though weirdly plus then yeah "
    "okay ok oh oops"
)

# Words that say nothing by themselves about anyone's life.
EMPTY = stems(
    "be have do get go know see think mean guess say tell hear understand agree suppose wonder "
    "want need try ask talk speak check look feel sound seem make take keep let come help wait "
    "thank appreciate gonna wanna gotta thing stuff something anything nothing everything one lot "
    "bit way kind sort question idea sure fine good great okay ok alright sorry glad right ready "
    "nice cool awesome amazing true welcome much same other first next last able back time"
)

# Words that signal how a statement relates to earlier ones.
ADDING = word_set("also too another additional besides other both extra side") | {
    "as well",
    *(f"{article} {nth}" for article in ("a", "my", "our") for nth in ("second", "third")),
}
CHANGED = word_set(
    "now nowadays anymore longer again instead new currently lately recently finally switched "
    "changed replaced swapped became turns turned"
) | {"these days", "any more", "gone back to", "went back to", "as of", "from now on"}
CHANGED |= {f"in {span}" for span in ("weeks", "months", "years", "ages")}
REPLACING = stems("switch change replace swap trade upgrade instead rename")
RESCHEDULING = stems("move push reschedule postpone change shift switch bump delay bring")
RESCHEDULING |= stems("rebook rearrange defer adjourn slip")
PLANNING = stems("book schedule plan arrange set")
# Verbs that give a thing another size, price or look.
ALTERING = stems("raise lower increase decrease reduce double halve rise upped")
ALTERING |= stems("dye dyed repaint update reset spell spelt")
ENDING = stems(
    "quit stop sell leave cancel scrap drop lose finish end die resign abandon ditch recover heal "
    "rid overcome outgrow donate return close expire rehome discontinue delete "
    "remove uninstall unsubscribe deactivate kick cure disband dissolve withdraw terminate dump "
    "cease complete lapse steal repay scrap shelve"
)
ENDING_PHRASES = {
    (verb, particle)
    for verbs, particle in (
        ("give take pass throw go", "away"),
        ("give pay hand", "back"),
        ("give break split", "up"),
        ("call pay come be take go shave get wean swear", "off"),
        ("get be", "over"),
        ("get", "rid"),
        ("cut move drop grow pull back phase throw", "out"),
        ("step shut close", "down"),
        ("be", "done"),
        ("do", "with"),
        ("be", "gone"),
        ("fall", "through"),
        ("clear wrap", "up"),
        ("pack", "in"),
    )
    for verb in stems(verbs)
}
# Words that carry grammar or emphasis, but no part of what is being talked about.
LIGHT = stems(
    "be have do get name call new now own old year go use start begin keep one more time day "
    "thing lot bit kind sort other current moment longer anymore"
)
SCHEDULE_WORDS = stems("due deadline date plan booking hour minute week")
VISITS = stems("appointment visit checkup session")
# Past events that begin something which lasts, and verbs whose past tense means it is over.
BEGINNING = stems("start begin join buy get adopt take sign book enrol become")
LASTING = stems("live work be study drive have earn weigh")
# Verbs whose objects pile up, so that "I play piano now" leaves the guitar alone.
ACCUMULATING = stems(
    "have get own speak play take like love enjoy hate learn study read watch collect know do eat "
    "drink go make cook teach want need visit buy see meet run grow write follow"
)
