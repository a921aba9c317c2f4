"""Which attribute a statement sets: the head's verdict, checked against the grammar."""

from earmark.language import lexicon
from earmark.memory.left.facts.claims.claim import TASTES, WORK, slot_of
from earmark.memory.left.facts.claims.signals import verb_chain
from earmark.models.syntax import Word
from earmark.models.words import stems

# Below these the attribute head is ignored. Set on the tuning cases of `earmark bench updates`.
_SURE = 0.5
_SURE_OF_CHAT = 0.8
_POSSIBLE = 0.12
_NOT_YET_WORK = stems("apply interview volunteer audition")
_TAKING_A_JOB = stems("start begin work")
_AWAY = stems("leave holiday vacation sabbatical break strike")
_WEIGHING = stems("weigh be get go drop say hit")
_RESIDING = ("in", "downtown", "abroad", "overseas")
_NO_EMPLOYER = stems("home department team desk kitchen garden room money living fun pace")
_SCHOOLS = stems("school college university uni academy primary high state")
_JOINED_FOR_FUN = _SCHOOLS | stems("gym club choir fitness")
_TAKING = stems("find get land take accept")
_A_POST = stems("job position post")
_STUDIES = stems("master degree phd course class mba diploma")
_LIKING = stems("like love enjoy adore")
_HATING = stems("hate dislike loathe detest")
_NO_HOME = stems("team department desk office class group project")


def chosen(probabilities: dict[str, float], root: Word) -> str:
    """The head's label, unless the grammar rules it out."""
    return _checked(_likeliest(probabilities), root)


def _checked(label: str, root: Word) -> str:
    said = {word.stem for word in root.subtree()}
    if (root.stem == "let" and "go" in said) or (label in WORK and {"last", "day"} <= said):
        return "jobless"
    trades = [word for word in root.having("attr") if word.stem in lexicon.CARERS]
    if label == "other" and any(d.lower in ("a", "an") for w in trades for d in w.having("det")):
        return "job"
    if root.stem == "promot" and "to" in said:
        return label if label in WORK else "job"
    if label == "other" and (taste := _by_grammar_of_taste(root)):
        return taste
    if label in WORK and _is_no_job(root, said):
        return "other"
    if root.stem == "mind" and root.child("neg") and label != "chat":
        return "likes"
    if label == "weight" and root.stem not in _WEIGHING:
        return "other"
    if _names_a_home(root):
        return "home"
    if root.stem == "leav" and any(word.lower in ("early", "late") for word in root.subtree()):
        return "other"
    if label in ("other", "job", "employer") and (work := _by_grammar_of_work(root)):
        return work
    if label == "post" and said.isdisjoint({"at", "for", "with", "in", "to", "by", "from"}):
        return "post" if any(word.kind == "org" for word in root.subtree()) else "job"
    if label == "jobless" and root.stem == "go" and "to" in said:
        return "other"
    kin = any(word.stem in lexicon.FEMALE | lexicon.MALE for word in root.having("attr"))
    if label == "other" and root.stem in _TAKING_A_JOB and _as_what_and_where(root):
        return "post"
    away = root.stem == "be" and any(word.lower == "on" for word in root.children) and said & _AWAY
    if label in WORK and (kin or away or said & _NOT_YET_WORK):
        return "other"
    moves_another = root.stem == "move" and any(w.child("poss") for w in root.having("dobj"))
    return "other" if label == "home" and (moves_another or said & _NO_HOME) else label


def second_choice(probabilities: dict[str, float], label: str, root: Word) -> str:
    """What a statement may set after all, if other evidence points the same way."""
    if label != "other" or _likeliest(probabilities) != "other":
        return ""
    lasting = {name: p for name, p in probabilities.items() if slot_of(name) or name in TASTES}
    best = max(lasting, key=lasting.__getitem__)
    return best if lasting[best] >= _POSSIBLE and _checked(best, root) != "other" else ""


def _is_no_job(root: Word, said: set[str]) -> bool:
    beside = {word.lower for word in root.children}
    where_from = root.stem == "work" and not beside.isdisjoint({"out", "from"})
    studies = root.stem == "start" and any(w.stem in _STUDIES for w in root.subtree())
    able = any(word.lower in ("can", "could") for word in root.having("aux"))
    subjects = root.having("nsubj", "nsubjpass")
    of_a_thing = any(noun.child("det") and noun.stem not in lexicon.BEINGS for noun in subjects)
    impersonal = of_a_thing and not {word.lower for word in root.subtree()} & lexicon.FIRST_PERSON
    return (where_from and "for" not in said) or studies or able or impersonal or "favourit" in said


def _by_grammar_of_taste(root: Word) -> str | None:
    verb = verb_chain(root)[-1]
    if any(w.lower == "person" and w.child("compound") for w in root.having("attr")):
        return "dislikes" if root.child("neg") else "likes"  # "I'm a morning person".
    wished = any(word.tag == "MD" for word in root.children)
    if wished or verb.stem not in _LIKING | _HATING or not verb.child("dobj", "xcomp"):
        return None
    if root.tag == "VBD" and verb is root:
        return None  # "I loved the concert" tells of one evening.
    return "likes" if (verb.stem in _LIKING) != bool(root.child("neg")) else "dislikes"


def _by_grammar_of_work(root: Word) -> str | None:
    """ "I work in a warehouse" names an employer, and "I work in sales" does not."""
    verb = verb_chain(root)[-1]
    places = [(p.lower, n) for p in verb.having("prep") for n in p.having("pobj")]
    places = [(p, n) for p, n in places if n.kind != "time" and n.pos in ("NOUN", "PROPN")]
    if verb.stem in ("start", "join") and verb.tag in ("VBD", "VBN"):
        named = [n for p, n in places if p == "at" and n.pos == "PROPN"]
        named += [
            n for n in verb.having("dobj") if n.kind in ("org", "name") and verb.stem == "join"
        ]
        names = ({word.stem for word in n.subtree()} for n in named if not n.child("det"))
        bare = any(name.isdisjoint(_NO_EMPLOYER | _JOINED_FOR_FUN) for name in names)
        return "employer" if bare and "as" not in dict(places) else None
    if verb.stem == "be" and any(p in ("with", "at") and n.kind == "org" for p, n in places[:1]):
        plain = verb.tag == "VBP" and not verb.child("attr", "acomp", "npadvmod")
        return "employer" if plain and not places[0][1].child("det") else None
    if verb.stem in _TAKING and any(n.stem in _A_POST for n in verb.having("dobj")):
        taken = verb.tag in ("VBD", "VBN") and not verb.child("neg")
        return "employer" if taken and "as" not in dict(places) else None
    if verb.stem != "work" or root.lower == "worked" or verb.child("prt") or "as" in dict(places):
        return None
    at_a_place = (
        (p in ("for", "at") or (p == "in" and n.child("det") and n.stem != "offic"))
        and n.stem not in _NO_EMPLOYER
        for p, n in places
    )
    return "employer" if any(at_a_place) else None


def _as_what_and_where(verb: Word) -> bool:
    """As in "I started at Equinor as a geologist"."""
    return {"as", "at"} <= {word.lower for word in verb.subtree()}


def _names_a_home(verb: Word) -> bool:
    """ "I stay in Dundee" or "Accra is home", unlike "I'm staying in Rome"."""
    placed = any(word.pos == "PROPN" for word in verb.subtree())
    beside = {word.lower for word in verb.children}
    if verb.lower == "based":
        return placed and any(word.pos == "PRON" for word in verb.having("nsubj", "nsubjpass"))
    if verb.stem == "live":
        resides = not beside.isdisjoint(_RESIDING) and verb.tag not in ("VBD", "VBN")
        return resides and any(word.pos != "NOUN" for word in verb.having("nsubj"))
    if verb.stem != "be":
        return placed and verb.lower == "stay" and not verb.child("aux")
    names_place = any(word.kind == "place" for word in verb.having("nsubj", "attr"))
    at_address = any(
        word.stem in lexicon.STREETS and word.pos == "PROPN" for word in verb.subtree()
    )
    settled = "now" in beside and any(word.lower == "we" for word in verb.having("nsubj"))
    return ("home" in beside and names_place) or (at_address and settled)


def _likeliest(probabilities: dict[str, float]) -> str:
    of_work = sum(probabilities[label] for label in WORK) >= _SURE
    best = max(sorted(WORK) if of_work else probabilities, key=probabilities.__getitem__)
    needed = _SURE_OF_CHAT if best == "chat" else _SURE
    return best if of_work or probabilities[best] >= needed else "other"
