"""A thread's article as a destination takes it."""

from hashlib import sha256

import yaml

from agent.document.citation_styles import without_chat_citations
from agent.document.citations import without_marks
from agent.document.front_matter import FRONT_MATTER, fields_in, title_in
from agent.document.images import placed_in
from agent.document.languages import tag_of
from agent.document.markdown import plain
from agent.document.structure import body_of, text_of
from agent.final.details import SITE_FIELDS, details_of, finished
from agent.state import State, title
from bots.publishing.destination import Image, Post
from memory.channels import ChannelRecords
from memory.threads import ThreadRecords


async def post_of(state: State, records: ThreadRecords, channel: ChannelRecords) -> Post:
    """The current version, signed off or not, with the details that are in force now."""
    details = await details_of(state, records, channel)
    version = await records.version(state["article"], state["version"])
    draft = finished(without_chat_citations(version), details)["draft"]
    text, body = text_of(draft["sections"]), body_of(draft["sections"])
    matter = FRONT_MATTER.match(body)
    alts = {one.name: one.alt for one in placed_in(body)}
    files = await records.image_files(alts)
    return Post(
        key=f"{records.thread}:{state['article']}",
        title=title_in(text) or plain(without_marks(title(state))),
        markdown=body[matter.end() if matter else 0 :].strip("\r\n") + "\n",
        slug=details.slug,
        description=details.description,
        tags=tuple(details.tags),
        language=tag_of(draft["language"]),
        front_matter={
            name: getattr(details, name) if name in SITE_FIELDS and not value else value
            for name, value in fields_in(text).items()
        },
        images=tuple(Image(name, data, alts[name]) for name, data in files.items()),
    )


def fingerprint(post: Post) -> str:
    """The same for two posts exactly if a site would be sent the same."""
    # An image's name, which is in the Markdown, stands for its bytes.
    shown = [post.title, post.markdown, post.slug, post.description, list(post.tags), post.language]
    return sha256(yaml.dump([*shown, dict(post.front_matter)]).encode()).hexdigest()[:16]
