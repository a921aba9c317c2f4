"""Uses the server and the library in a network namespace that has only loopback.

    unshare -rn python -m tests.support.unplugged DATA RECORDING

The kernel counts every attempt to leave, whichever process or native library made it. The last line
printed holds those counts.
"""

import asyncio
import fcntl
import json
import socket
import struct
import sys
from pathlib import Path

import httpx

from earmark.memory import open_memory
from tests.support.process import serving

_SET_FLAGS, _UP = 0x8914, 1
# No route, no resolver on loopback, and nothing listening there, such as a proxy.
_ATTEMPTS = ("IpOutNoRoutes", "Ip6OutNoRoutes", "UdpNoPorts", "Udp6NoPorts", "TcpAttemptFails")


def counters():
    rows = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    found = {
        names[0].rstrip(":") + name: value
        for names, values in zip(rows[::2], rows[1::2], strict=True)
        for name, value in zip(names, values, strict=True)
    }
    if (v6 := Path("/proc/net/snmp6")).exists():
        found |= dict(line.split() for line in v6.read_text().splitlines())
    return {name: int(found[name]) for name in _ATTEMPTS if name in found}


async def recall(data):
    async with open_memory(data) as memory:
        return (await memory.recall("ana", "Where does my sister live?")).context


def main(data, recording):
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    with serving(data) as url:
        audio = f"{url}v1/users/ana/audio?wait=true"
        httpx.post(audio, content=Path(recording).read_bytes(), timeout=120).raise_for_status()
    print(json.dumps({"recalled": asyncio.run(recall(data)), "attempts": counters()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
