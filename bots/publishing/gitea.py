"""Where the API of Gitea, and of its fork Forgejo, differs from GitHub's."""

from base64 import b64encode
from collections.abc import Mapping

from yarl import URL

from bots.publishing.repository import Change, Pull, Repository, pull_of

PAGES = 4  # of 50. Only a pull request whose number we never learned is looked for in them.


class Gitea(Repository):
    branches_path = "branches"

    def __init__(self, page: URL, token: str) -> None:
        super().__init__(page, page.parent.parent / "api/v1", token, {})
        self.label = page.host or ""

    async def head(self, branch: str) -> str:
        # Not `branches`, which answers from a table that follows a push with some delay.
        found = await self.api.find(f"git/refs/heads/{branch}") or []
        refs = found if isinstance(found, list) else [found]  # all that begin so
        return next(
            (one["object"]["sha"] for one in refs if one["ref"] == f"refs/heads/{branch}"), ""
        )

    async def pulls_from(self, branch: str) -> list[Pull]:
        """It has no filter by branch. Once a branch is deleted, only `label` keeps its name."""
        pulls: list[Pull] = []
        for page in range(1, PAGES + 1):
            if not (found := await self.api.get("pulls", state="all", limit=50, page=page)):
                break
            pulls += [
                pull_of(one)
                for one in found
                if one["head"]["label"] == branch
                and one["head"]["repo_id"] == one["base"]["repo_id"]
            ]
        return sorted(pulls, reverse=True)

    async def commit(
        self, branch: str, parent: str, changes: Mapping[str, Change], message: str, base: str = ""
    ) -> None:
        """It fails if a file is no longer the one that its change replaces."""
        files = [
            {
                "operation": "delete" if data is None else "update" if replaces else "create",
                "path": path,
                "content": b64encode(data or b"").decode(),
                "sha": replaces,
            }
            for path, (data, replaces) in changes.items()
        ]
        where = {"branch": base, "new_branch": branch} if base else {"branch": branch}
        await self.api.write(
            "POST", "contents", {"message": message, "files": files, **where}, "commit"
        )
