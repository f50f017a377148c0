"""A repository behind a forge's API. This is the part on which GitHub and Gitea agree."""

from abc import ABC, abstractmethod
from base64 import b64decode
from collections.abc import Mapping
from typing import Any, NamedTuple

from yarl import URL

from bots.publishing.api import Api
from bots.publishing.destination import Refused


class Pull(NamedTuple):
    number: int
    link: str
    is_open: bool
    is_merged: bool
    head: str  # its last commit


class Change(NamedTuple):
    data: bytes | None  # None deletes the file
    replaces: str  # the blob that is there now, if any


class Repository(ABC):
    label: str
    branches_path: str  # where a branch is made

    def __init__(self, page: URL, api: URL, token: str, headers: Mapping[str, str]) -> None:
        self.page = page
        self.owner, name = page.parts[-2:]
        root = api / "repos" / self.owner / name
        self.api = Api(
            lambda path: root / path if path else root,
            lambda: {"Authorization": f"Bearer {token}", **headers},
            [token],
        )

    @abstractmethod
    async def head(self, branch: str) -> str:
        """Its last commit, or nothing if there is no such branch."""

    @abstractmethod
    async def pulls_from(self, branch: str) -> list[Pull]:
        """Newest first, closed ones too."""

    @abstractmethod
    async def commit(
        self, branch: str, parent: str, changes: Mapping[str, Change], message: str, base: str = ""
    ) -> None:
        """All or nothing. With `base`, the branch is new, and `parent` is the head of `base`."""

    async def default_branch(self) -> str:
        found = await self.api.get("")
        if "default_branch" not in found:
            raise Refused("address")
        return str(found["default_branch"])

    async def try_writing(self) -> None:
        """An empty request is invalid, so makes nothing. But a token's rights are checked first."""
        for path in (self.branches_path, "pulls"):
            await self.api.call("POST", path, {}, tolerate=[400, 422])

    async def blob(self, path: str, ref: str) -> str:
        """The file's hash, or nothing if there is no such file."""
        found = await self.api.find(f"contents/{path}", ref=ref)
        if isinstance(found, list) and found:
            raise Refused("path_taken", path)
        return str(found["sha"]) if found else ""

    async def text(self, path: str, ref: str) -> str:
        found = await self.api.get(f"contents/{path}", ref=ref)
        return b64decode(found.get("content") or "").decode(errors="replace")

    async def listing(self, folder: str, ref: str) -> dict[str, str]:
        """Each name in it, with its type: `file`, `dir` or another."""
        found = await self.api.find(f"contents/{folder}".rstrip("/"), ref=ref)
        return {one["name"]: one["type"] for one in found} if isinstance(found, list) else {}

    async def messages(self, ref: str) -> list[str]:
        """Of the latest commits, newest first."""
        found = await self.api.get("commits", sha=ref, per_page=100, limit=50, stat="false")
        return [one["commit"]["message"] for one in found]

    async def pull(self, number: int) -> Pull | None:
        found = await self.api.find(f"pulls/{number}")
        return pull_of(found) if found else None

    async def open_pull(self, branch: str, base: str, title: str, body: str) -> Pull:
        fields = {"head": branch, "base": base, "title": title, "body": body}
        return pull_of(await self.api.write("POST", "pulls", fields, "number"))


def pull_of(fields: Mapping[str, Any]) -> Pull:
    is_open, is_merged = fields["state"] == "open", bool(fields["merged_at"])
    return Pull(fields["number"], fields["html_url"], is_open, is_merged, fields["head"]["sha"])
