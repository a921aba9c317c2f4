"""Errors as JSON, with a message that names the cause."""

import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from earmark.errors import Conflict, EarmarkError, InvalidInput, NotFound, Unavailable, describe

log = logging.getLogger(__name__)


class TooLarge(InvalidInput):
    """More than one request or event may hold."""


_STATUSES = {TooLarge: 413, InvalidInput: 422, NotFound: 404, Conflict: 409, Unavailable: 503}


class Problem(BaseModel):
    message: str


class ErrorBody(BaseModel):
    error: Problem


def error_response(status: int, message: str) -> JSONResponse:
    # A message may name a field, and JSON can spell half a surrogate pair, which UTF-8 cannot.
    return JSONResponse({"error": {"message": message.encode(errors="replace").decode()}}, status)


def explained(error: EarmarkError) -> JSONResponse:
    statuses = (status for kind, status in _STATUSES.items() if isinstance(error, kind))
    return error_response(next(statuses, 500), str(error))


def install(app: FastAPI) -> None:
    @app.exception_handler(EarmarkError)
    async def _ours(_: Request, error: EarmarkError) -> JSONResponse:
        return explained(error)

    @app.exception_handler(RequestValidationError)
    async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        if any(isinstance(problem.get("input"), bytes) for problem in error.errors()):
            return error_response(415, "Send the body as JSON, with Content-Type: application/json")
        for problem in error.errors():
            if problem["type"] == "json_invalid":
                place, cause = problem["loc"][-1], problem["ctx"]["error"]
                return error_response(
                    422, f"The body is not valid JSON at character {place}: {cause}"
                )
        # A location starts with "body" or "query", which says nothing once a field is named.
        named = (each | {"loc": each["loc"][1:] or each["loc"]} for each in error.errors())
        return error_response(422, describe(named))

    @app.exception_handler(HTTPException)
    async def _http(_: Request, error: HTTPException) -> JSONResponse:
        unreadable = isinstance(error.__cause__, UnicodeDecodeError)
        message = "The body is not UTF-8 text" if unreadable else error.detail
        response = error_response(error.status_code, message)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(ClientDisconnect)
    async def _gone(_: Request, __: ClientDisconnect) -> JSONResponse:
        return error_response(400, "The request was cut off")

    @app.exception_handler(OSError)
    async def _system(_: Request, error: OSError) -> JSONResponse:
        # Such as a full disk under an upload.
        log.error("A request failed", exc_info=error)
        return error_response(503, f"The server's system failed: {error.strerror or 'see its log'}")

    @app.exception_handler(Exception)
    async def _unexpected(_: Request, error: Exception) -> JSONResponse:
        # The server logs the traceback after this handler returns.
        return error_response(500, f"Unexpected {type(error).__name__}: see the server's log")
