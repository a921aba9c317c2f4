"""The `earmark` command. Each command imports what it needs, so that `--help` is quick."""

import asyncio
import io
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from earmark import logs
from earmark.bench import cli as bench
from earmark.commands import lazy
from earmark.errors import EarmarkError

app = typer.Typer(
    help="A self-hosted real-time voice server with long-term memory.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(bench.app, name="bench")

Data = Annotated[
    Path | None, Option(metavar="DIR", help="Where memories are kept. Default: EARMARK_DATA.")
]
Url = Annotated[
    str | None,
    Option(envvar="EARMARK_URL", help="A server to use in place of the data folder."),
]
User = Annotated[str, Option(help="Whose memory.")]
Json = Annotated[bool, Option("--json", help="Print the API's JSON.")]
Speaker = Annotated[str | None, Option(help='Who "I" is. Default: the default speaker.')]


@app.command()
def serve(
    host: Annotated[
        str | None, Option(help="Default: 127.0.0.1. Any other address needs a key.")
    ] = None,
    port: Annotated[int | None, Option(help="Default: 8765.")] = None,
    chat: Annotated[
        bool | None, Option("--chat", help="Converse through an embedded model: 3.4 GB to fetch.")
    ] = None,
    wyoming: Annotated[
        int | None, Option(metavar="PORT", help="Also serve Home Assistant's protocol.")
    ] = None,
    data: Data = None,
) -> None:
    """Run the server and its console."""
    from earmark.commands.serve import serve

    serve(lazy.settings(host=host, port=port, data=data, chat=chat, wyoming_port=wyoming))


@app.command()
def mcp(user: User = "default", data: Data = None, url: Url = None) -> None:
    """Serve a user's memory as MCP tools, over standard input and output."""
    from earmark.commands.mcp import serve_stdio

    asyncio.run(serve_stdio(lazy.settings(data=data), url, user))


@app.command()
def talk(
    user: User = "default",
    file: Annotated[
        Path | None,
        Option(metavar="AUDIO", exists=True, dir_okay=False, help="Stream this in real time."),
    ] = None,
    barge_in: Annotated[
        bool, Option("--barge-in", help="Keep listening during replies. Use headphones.")
    ] = False,
    data: Data = None,
    url: Url = None,
) -> None:
    """Hold a conversation through the microphone, or from a file."""
    from earmark.commands.talk import talk

    asyncio.run(talk(lazy.settings(data=data), url, user, file, barge_in))


@app.command()
def ingest(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", readable=False, help="Audio or text, in any mix.")
    ],
    user: User = "default",
    at: Annotated[
        str | None, Option(metavar="TIME", help="When it began, if the file does not say.")
    ] = None,
    session: Annotated[
        str | None, Option(help="The conversation. Default: one for each file.")
    ] = None,
    me: Annotated[
        str | None, Option(metavar="NAME", help="The speaker who is the memory's owner.")
    ] = None,
    speaker: Annotated[
        str | None, Option(metavar="NAME", help='Who said the words with no name: a name or "me".')
    ] = None,
    mem0_user: Annotated[
        str | None, Option(metavar="ID", help="Whose memories to take from a Mem0 export.")
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Option(help="How to read a date like 01/02/2024.")
    ] = None,
    encoding: Annotated[
        str | None, Option(help="For text that is neither Unicode nor Western Windows.")
    ] = None,
    data: Data = None,
    url: Url = None,
) -> None:
    """Remember recordings, transcripts or a Mem0 export."""
    from earmark.clients.transcripts import Hints, read_time
    from earmark.commands.ingest import ingest

    began = read_time(at, date_order) if at else None
    hints = Hints(began, session, date_order, encoding, speaker, mem0_user)
    asyncio.run(ingest(lazy.settings(data=data), url, user, files, hints, me))


@app.command()
def recall(
    query: Annotated[str, Argument(help="A question, or a few words.")],
    user: User = "default",
    k: Annotated[int, Option("-k", help="How many memories.")] = 5,
    speaker: Speaker = None,
    said_by: Annotated[str | None, Option(help="Only this speaker's turns.")] = None,
    emotion: Annotated[str | None, Option(help="Only turns with this emotion.")] = None,
    style: Annotated[str | None, Option(help="Only turns said this way: whispering.")] = None,
    sound: Annotated[str | None, Option(help="Only turns with this sound: dog_bark.")] = None,
    since: Annotated[str | None, Option(help="Only turns from this time on.")] = None,
    until: Annotated[str | None, Option(help="Only turns before this time.")] = None,
    as_json: Json = False,
    data: Data = None,
    url: Url = None,
) -> None:
    """Show the memories that best answer a query."""
    from earmark.commands.memory import recall

    heard = {"speaker": said_by, "emotion": emotion, "style": style, "sound": sound}
    given = {name: v for name, v in (heard | {"since": since, "until": until}).items() if v}
    request = {"query": query, "k": k, "speaker": speaker, "filters": given or None}
    asyncio.run(recall(lazy.settings(data=data), url, user, request, as_json))


@app.command()
def export(
    file: Annotated[Path | None, Argument(help="Default: standard output.", readable=False)] = None,
    output: Annotated[Path | None, Option("--output", "-o", hidden=True, readable=False)] = None,
    user: User = "default",
    data: Data = None,
    url: Url = None,
) -> None:
    """Write everything about a user as one JSON document."""
    from earmark.commands.transfer import export

    asyncio.run(export(lazy.settings(data=data), url, user, file or output))


@app.command("import")
def restore(
    file: Annotated[Path, Argument(help="An export. Default: standard input.")] = Path("-"),
    user: User = "default",
    data: Data = None,
    url: Url = None,
) -> None:
    """Restore an export into a user who has no data."""
    from earmark.commands.transfer import restore

    asyncio.run(restore(lazy.settings(data=data), url, user, file))


@app.command()
def context(
    session: Annotated[str | None, Argument(help="Default: the newest conversation.")] = None,
    user: User = "default",
    revision: Annotated[int | None, Option(metavar="N", help="Show this revision.")] = None,
    history: Annotated[bool, Option("--history", help="Show every revision's diff.")] = False,
    restore: Annotated[int | None, Option(metavar="N", help="Bring this revision back.")] = None,
    reply: Annotated[
        str | None, Option(metavar="ID|last", help="Show exactly what this reply was given.")
    ] = None,
    as_json: Json = False,
    data: Data = None,
    url: Url = None,
) -> None:
    """Show a conversation's working context, its history, or a reply's prompt."""
    from earmark.commands.context import context

    shown: dict[str, Any] = {"revision": revision, "history": history, "reply": reply}
    asyncio.run(
        context(
            lazy.settings(data=data), url, user, session, restore=restore, as_json=as_json, **shown
        )
    )


@app.command()
def demo(user: User = "demo", data: Data = None, url: Url = None) -> None:
    """Load a few weeks of a fictional household, to have something to explore."""
    from earmark.commands.demo import demo

    asyncio.run(demo(lazy.settings(data=data), url, user))


@app.command()
def forget(
    about: Annotated[
        str | None, Argument(help="A topic, or a memory's id. Default: the whole user.")
    ] = None,
    user: Annotated[str | None, Option(help="Whose memory.", show_default="default")] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    preview: Annotated[bool, Option("--preview", help="Only show what would go.")] = False,
    data: Data = None,
    url: Url = None,
) -> None:
    """Erase what was said on a topic, one memory, or a whole user."""
    from earmark.commands.forget import forget

    if about is None and user is None:
        raise typer.BadParameter("name a topic or a memory, or the --user to erase")
    whose = "default" if user is None else user
    asyncio.run(forget(lazy.settings(data=data), url, whose, about, yes, preview))


@app.command()
def reread(user: User = "default", data: Data = None, url: Url = None) -> None:
    """Draw a user's facts again from their turns, keeping corrections and erasures."""
    from earmark.commands.memory import reread

    asyncio.run(reread(lazy.settings(data=data), url, user))


@app.command()
def reindex(data: Data = None, url: Url = None) -> None:
    """Build the search index again from the record."""
    from earmark.commands.memory import reindex

    asyncio.run(reindex(lazy.settings(data=data), url))


@app.command()
def doctor(
    fetch: Annotated[bool, Option("--fetch", help="Download the models that are missing.")] = False,
    data: Data = None,
) -> None:
    """Check the stores, the language model, the microphone and the models."""
    from earmark.commands.doctor import doctor

    doctor(lazy.settings(data=data), fetch)


def main() -> None:
    # Earmark's matrices are small, and threads that spin between them take Whisper's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # People's words may hold letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    logs.configure()
    try:
        app()
    except EarmarkError as error:
        sys.exit(f"earmark: {error}")
