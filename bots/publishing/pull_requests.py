"""A pull request that adds the post to a static site's repository.

An article has one branch and one pull request at a time; after a merge or a close, the next round
gets new ones. Each of our commits says in its message what it wrote. So a write whose answer was
lost is recognised from the repository alone.
"""

import hashlib
import json
import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple, TypedDict

from agent import clock
from bots.platform import Finding
from bots.publishing.destination import (
    Obstacle,
    Post,
    Record,
    Refused,
    SiteError,
    Status,
    require_confirmation,
)
from bots.publishing.front_matter import fields_in, front_matter
from bots.publishing.names import image_name, marker, revision
from bots.publishing.repository import Change, Pull, Repository
from bots.publishing.setup import problem
from bots.publishing.site_markdown import site_markdown
from bots.publishing.static_site import Layout, generator_of, sample_posts


class Notes(TypedDict):
    round: int
    revision: str
    date: str
    path: str
    blob: str
    replaces: str  # the blob at that path on the base branch, if this round updates a merged post
    images: list[str]


class Found(NamedTuple):
    pull: Pull
    notes: Notes
    record: Record
    commit: str  # at which the post was read


class PullRequests:
    name = "github"
    can_go_live = False

    def __init__(self, repository: Repository, layout: Layout, base: str | None = None) -> None:
        self.label = repository.label
        self._repository = repository
        self._layout = layout
        self._base_setting = base

    async def check(self) -> list[Finding]:
        subject = f"Pull requests to {self._repository.page}"
        try:
            base, head = await self._base()
            await self._repository.try_writing()
            generator = await generator_of(self._repository, self._layout, head)
            posts = await sample_posts(self._repository, self._layout, head)
        except SiteError as error:
            return [Finding(subject, problem(self.name, error))]
        notes = [f"{generator or 'An unknown generator'}: {self._layout.path} on {base}."]
        if generator == "Jekyll" and not re.search(
            r"/(\{date\}|\{year\}-)[^/]*$", self._layout.path
        ):
            fix = "Set COPYDESK_GITHUB_PATH to the like of _posts/{date}-{slug}.md."
            return [Finding(subject, f"Jekyll skips a post whose name has no date. {fix}")]
        if not any(map(fields_in, posts)):
            notes.append("No post is there for front matter to follow. Check COPYDESK_GITHUB_PATH.")
        return [Finding(subject, notes=tuple(notes))]

    async def look(self, key: str, known: Record | None = None) -> Record | None:
        _, head = await self._base()
        found = await self._find(key, known, head)
        return found.record if found else None

    async def save(
        self, post: Post, known: Record | None = None, *, confirmed: Collection[Obstacle] = ()
    ) -> Record:
        base, base_head = await self._base()
        if found := await self._find(post.key, known, base_head):
            record = found.record
            is_there = record["status"] != "gone" and found.notes["revision"] == revision(post)
            if is_there and not (record["is_edited"] and "edited" in confirmed):
                return record
            require_confirmation(record, confirmed)
        earlier = found.notes if found else None
        if found and found.pull.is_open:
            notes, _ = await self._commit(post, found.notes["round"], earlier, base, found.commit)
            return _record(found.pull, notes, "draft")
        number = earlier["round"] + 1 if earlier else 1
        branch = _branch(post.key, number)
        if head := await self._repository.head(branch):  # a kill came before its pull request
            earlier = await self._notes(post.key, number, head) or earlier
        notes, missing = await self._commit(post, number, earlier, base, head)
        title = f"{'Update' if notes['replaces'] else 'Add'} post: {_inert(post.title)}"
        pull = await self._repository.open_pull(branch, base, title, _description(missing))
        return _record(pull, notes, "draft")

    async def go_live(self, known: Record, at: datetime | None = None) -> Record:
        raise Refused("unsupported")

    async def _base(self) -> tuple[str, str]:
        """The branch that the site is built from, and its last commit."""
        default = await self._repository.default_branch()  # which shows that we may see it at all
        base = self._base_setting or default
        if not (head := await self._repository.head(base)):
            raise Refused("invalid", f"The repository has no branch {base}")
        return base, head

    async def _find(self, key: str, known: Record | None, base_head: str) -> Found | None:
        """The latest round that has a pull request."""
        pull = await self._repository.pull(int(known["id"])) if known else None
        if known and not (pull and pull.link == known["link"]):  # it was in another repository
            pull, known = None, None
        number = known["written"]["notes"]["round"] if known else 0
        while not (pull and pull.is_open):
            if not (later := await self._repository.pulls_from(_branch(key, number + 1))):
                break
            pull, number = later[0], number + 1
        if not pull:
            return None
        # A pull request follows its branch with some delay.
        head = (pull.is_open and await self._repository.head(_branch(key, number))) or pull.head
        notes = await self._notes(key, number, head) or (known and known["written"]["notes"])
        if not notes:
            raise Refused("invalid", f"No commit of Copydesk's is left in {pull.link}")
        commit = head if pull.is_open else base_head
        blob = await self._repository.blob(notes["path"], commit)
        if pull.is_open:
            record = _record(pull, notes, "draft", is_edited=blob != notes["blob"])
        else:
            ours = notes["blob"] if pull.is_merged else notes["replaces"]
            status: Status = "live" if pull.is_merged and blob else "gone"
            record = _record(pull, notes, status, is_edited=blob not in ("", ours))
        return Found(pull, notes, record | {"seen_as": blob}, commit)

    async def _notes(self, key: str, number: int, head: str) -> Notes | None:
        for message in await self._repository.messages(head):
            if line := re.search(rf"^{_branch(key, number)}: (\{{.*\}})$", message, re.MULTILINE):
                notes: Notes = json.loads(line[1])
                return notes
        return None

    async def _commit(
        self, post: Post, number: int, earlier: Notes | None, base: str, head: str
    ) -> tuple[Notes, list[str]]:
        """Commit on `head`, or on a new branch. Also gives the fields that front matter lacks."""
        repository, layout = self._repository, self._layout
        base_head = await repository.head(base)
        now = clock.now().astimezone(UTC).replace(microsecond=0)
        date = datetime.fromisoformat(earlier["date"]) if earlier else now
        # A merged post keeps its path, and so its address.
        replaces = await repository.blob(earlier["path"], base_head) if earlier else ""
        path = earlier["path"] if earlier and replaces else layout.path_of(post, date)
        if not replaces and await repository.blob(path, base_head):
            raise Refused("path_taken", path)

        generator = await generator_of(repository, layout, base_head)
        places = {
            one.name: layout.image_place(image_name(one), path, generator) for one in post.images
        }
        samples = await sample_posts(repository, layout, base_head)
        opening, missing = front_matter(post, samples, generator, date, now)
        addresses = {name: address for name, (_, address) in places.items()}
        data = f"{opening}\n{site_markdown(post.markdown, addresses, generator)}".encode()
        images = {places[image.name][0]: image.data for image in post.images}
        notes = Notes(
            round=number,
            revision=revision(post),
            date=date.isoformat(),
            path=path,
            blob=_blob(data),
            replaces=replaces,
            images=list(images),
        )
        files: dict[str, bytes | None] = {path: data, **images}
        for old in (earlier["path"], *earlier["images"]) if earlier else ():
            if old not in files and not await repository.blob(old, base_head):
                files[old] = None
        parent = head or base_head
        changes = {
            one: Change(new, await repository.blob(one, parent)) for one, new in files.items()
        }
        changes = {
            one: change for one, change in changes.items() if _blob(change.data) != change.replaces
        }
        if changes or not head or not earlier or earlier["revision"] != notes["revision"]:
            branch = _branch(post.key, number)
            message = f"Write {path}\n\n{branch}: {json.dumps(notes, ensure_ascii=False)}"
            changes = changes or {path: Change(data, notes["blob"])}
            await repository.commit(branch, parent, changes, message, "" if head else base)
        return notes, missing


def _branch(key: str, number: int) -> str:
    return marker(key) if number == 1 else f"{marker(key)}-{number}"


def _record(pull: Pull, notes: Notes, status: Status, *, is_edited: bool = False) -> Record:
    return Record(
        id=str(pull.number),
        status=status,
        link=pull.link,
        address="",
        is_edited=is_edited,
        seen_as=notes["blob"],
        written={"notes": notes},
    )


def _blob(data: bytes | None) -> str:
    """Git's hash of a file."""
    if data is None:
        return ""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _inert(title: str) -> str:
    """A word joiner keeps "@name" from pinging, and "fixes #12" from closing an issue."""
    return re.sub(r"([@#!\[])(?=\w)", "\\1\u2060", " ".join(title.split()))[:200]


def _description(missing: list[str]) -> str:
    text = "This post was signed off in Copydesk. Merging it puts it on the site."
    if missing:
        fields = ", ".join(f"`{name}`" for name in missing)
        text += f"\n\nThe other posts also set {fields}. This one may need the same."
    return text
