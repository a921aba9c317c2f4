"""What a caller may ask of memory, checked alike for the library and for REST."""

from typing import Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from earmark.errors import InvalidInput, describe
from earmark.memory.types import MAX_K, ExactName, Filters, Moment, Name, Text

Model = TypeVar("Model", bound=BaseModel)

_USER, _EXACT_USER = TypeAdapter(Name), TypeAdapter(ExactName)


class RecallRequest(BaseModel, extra="forbid"):
    query: Text
    k: int = Field(default=5, ge=1, le=MAX_K)
    at: Moment | None = Field(default=None, description='What "now" is for the query.')
    speaker: Name | None = Field(default=None, description='Who "I" is.')
    session: Name | None = Field(
        default=None, description="The conversation that it follows. It counts towards heat."
    )
    filters: Filters | None = Field(default=None, description="Only turns that pass these.")


class AskRequest(BaseModel, extra="forbid"):
    question: Text
    at: Moment | None = None
    speaker: Name | None = None
    session: Name | None = Field(default=None, description="The conversation that it follows.")


class When(BaseModel):
    at: Moment | None = None


def checked(model: type[Model], value: Any) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InvalidInput(describe(error.errors())) from error


def checked_user(user: str, *, exact: bool = False) -> str:
    try:
        return str((_EXACT_USER if exact else _USER).validate_python(user))
    except ValidationError as error:
        raise InvalidInput(f"user: {describe(error.errors())}") from error
