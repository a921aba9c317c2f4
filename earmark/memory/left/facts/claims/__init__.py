"""What a fact asserts, in a form that can be compared with another fact's."""

from earmark.memory.left.facts.claims.claim import Action, Claim, Told
from earmark.memory.left.facts.claims.reader import ClaimReader
from earmark.memory.left.facts.claims.terms import key_of

__all__ = ["Action", "Claim", "ClaimReader", "Told", "key_of"]
