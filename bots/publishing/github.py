"""Where GitHub's API differs from Gitea's."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from yarl import URL

from bots.publishing.repository import Change, Pull, Repository, pull_of


class GitHub(Repository):
    label = "GitHub"
    branches_path = "git/refs"

    def __init__(self, page: URL, token: str, api: URL | None = None) -> None:
        headers = {"Accept": "application/vnd.github+json"}
        super().__init__(page, api or URL("https://api.github.com"), token, headers)

    async def head(self, branch: str) -> str:
        found = await self.api.find(f"git/ref/heads/{branch}")
        return str(found["object"]["sha"]) if found else ""

    async def pulls_from(self, branch: str) -> list[Pull]:
        # Without the owner, the filter is ignored.
        found = await self.api.get("pulls", head=f"{self.owner}:{branch}", state="all")
        return [pull_of(one) for one in found if one["head"]["ref"] == branch]

    async def commit(
        self, branch: str, parent: str, changes: Mapping[str, Change], message: str, base: str = ""
    ) -> None:
        """Nothing shows until the last call, which fails if the branch has moved."""
        entries = [
            {"path": path, "mode": "100644", "type": "blob", "sha": await self._blob(change.data)}
            for path, change in changes.items()
        ]
        old = (await self.api.get(f"git/commits/{parent}"))["tree"]["sha"]
        tree = await self._make("trees", base_tree=old, tree=entries)
        sha = await self._make("commits", message=message, tree=tree, parents=[parent])
        if base:
            fields = {"ref": f"refs/heads/{branch}", "sha": sha}
            await self.api.write("POST", "git/refs", fields, "ref")
        else:
            await self.api.write("PATCH", f"git/refs/heads/{branch}", {"sha": sha}, "ref")

    async def _blob(self, data: bytes | None) -> str | None:
        if data is None:
            return None
        return await self._make("blobs", content=b64encode(data).decode(), encoding="base64")

    async def _make(self, kind: str, **fields: Any) -> str:
        return str((await self.api.write("POST", f"git/{kind}", fields, "sha"))["sha"])
