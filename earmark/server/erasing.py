"""The two query parameters that every erasing route takes."""

from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query

from earmark.results import Erasure

Usual = TypeVar("Usual")


@dataclass
class _Asked:
    preview: Annotated[bool, Query(description="Change nothing, and say what would go.")] = False
    report: Annotated[bool, Query(description="Answer with what went, and what stays.")] = False

    def answer(self, erasure: Erasure, usual: Usual) -> Erasure | Usual:
        return erasure if self.preview or self.report else usual


Erasing = Annotated[_Asked, Depends()]
