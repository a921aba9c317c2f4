"""MCP over streamable HTTP. It keeps no state, so any server can answer any request."""

from contextlib import nullcontext

from fastapi import APIRouter, Response
from starlette.types import Receive, Scope, Send

from earmark.extras import needing
from earmark.memory.bank import MemoryBank
from earmark.server.dependencies import Caller, Uses

router = APIRouter(tags=["mcp"])

_MESSAGE = {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}


class _Answer(Response):
    def __init__(self, user: str, memory: MemoryBank) -> None:
        super().__init__()
        with needing("mcp"):
            from mcp.server.transport_security import TransportSecuritySettings

            from earmark.server.mcp.tools import memory_server

        server = memory_server(user, lambda: nullcontext(memory))
        # The access check has dealt with Host and Origin.
        unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server.streamable_http_app(
            json_response=True, stateless_http=True, transport_security=unchecked
        )
        self._manager = server.session_manager

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._manager.run():
            await self._manager.handle_request(scope, receive, send)


@router.post("/mcp", openapi_extra={"requestBody": _MESSAGE})
async def mcp(user: Caller, memory: Uses[MemoryBank]) -> Response:
    """Tools to recall, remember, list, brief and forget."""
    return _Answer(user, memory)
