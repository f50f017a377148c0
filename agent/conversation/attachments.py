"""What a question or a small job is about. It is read whole, where an article would search it."""

from agent.briefing import EXCHANGES_SHOWN
from agent.context import Context
from agent.conversation.talk import LONGEST_KEPT
from agent.research.material import fetch_links, keep_source, take_in
from agent.state import Notice, Reply, State
from memory.threads import Upload


async def keep(reply: Reply, state: State, context: Context) -> tuple[list[str], list[Notice]]:
    """The keys of its files, pages and long paste among the uploads, and what could not be read.

    In an article's thread they become sources too, so that "work that in" finds them.
    """
    pages, problems = await fetch_links(reply["text"], context.fetcher)
    texts = [Upload(name=page.title, text=f"{page.url}\n\n{page.text}") for page in pages]
    if len(reply["text"]) > LONGEST_KEPT:
        texts.append(Upload(name="", text=reply["text"]))
    kept = {f"{reply['key']}:read:{number}": text for number, text in enumerate(texts)}
    for key, text in kept.items():
        await context.thread.uploads.put(key, text)
    if state["plan"] or state["version"]:
        await take_in(reply | {"text": ""}, state, context)
        for page in pages:
            await keep_source(context.thread.sources(state["article"]), page, "link")
    return [*filter(None, [reply["original"]]), *reply["uploads"], *kept], problems


async def in_view(keys: list[str], reply: Reply, state: State, context: Context) -> list[Upload]:
    """The message's own, or else the last that were asked about, or else the thread's talk."""
    earlier = (one.get("files") for one in reversed(state["talk"][-EXCHANGES_SHOWN:]))
    keys = keys or next(filter(None, earlier), [])
    uploads = [await context.thread.uploads.get(key) for key in keys]
    sources = (await context.thread.sources(state["article"]).all()).values()
    discussion = [
        Upload(name=one["title"], text="\n\n".join(one["passages"]))
        for one in sources
        if one["provenance"] == "discussion" and state["stage"] == "idle"
    ]
    return [one for one in uploads if one and one["text"] != reply["text"]] or discussion
