"""As much of GitHub's REST API as Copydesk uses, written from its documentation."""

import hashlib
from base64 import b64decode, encodebytes

from aiohttp import web

from tests.servers.site import SiteServer

TOKEN = "github_pat_loopback"
_REQUIRED = {
    "git/blobs": {"content"},
    "git/trees": {"tree"},
    "git/commits": {"message", "tree"},
    "git/refs": {"ref", "sha"},
    "pulls": {"head", "base", "title"},
}


class GitHubServer(SiteServer):
    """The private repository team/site. Its writes are "object", "branch", "push" and "pull"."""

    def __init__(self, files=None):
        super().__init__()
        self.pulls = []
        self.branches = {}
        self._objects = {}  # by hash: bytes, a dict of paths, or a commit
        self.push("main", files or {"README.md": b"A site"})

    @property
    def env(self):
        return {
            "COPYDESK_GITHUB_REPOSITORY": f"{self.url}/team/site",
            "COPYDESK_GITHUB_API_URL": self.url,
            "COPYDESK_GITHUB_TOKEN": TOKEN,
        }

    def files(self, ref="main"):
        tree = self._objects[self._objects[self.branches.get(ref, ref)]["tree"]]
        return {path: self._objects[sha] for path, sha in tree.items()}

    def push(self, branch, files):
        """As a person does. None deletes a file."""
        parent = self.branches.get(branch)
        files = (self.files(parent) if parent else {}) | files
        tree = self._keep({path: self._keep(data) for path, data in files.items() if data})
        commit = {"message": "By hand", "tree": tree, "parent": parent}
        self.branches[branch] = self._keep(commit)

    def close(self, number, *, merge=False):
        """A merge squashes, and the branch is deleted either way."""
        pull = self._shown(self.pulls[int(number) - 1])
        if merge:
            self.push("main", self.files(pull["head"]["ref"]))
        pull.update(state="closed", merged_at="2026-01-01T00:00:00Z" if merge else None)
        del self.branches[pull["head"]["ref"]]

    async def answer(self, request):
        if "User-Agent" not in request.headers:
            return web.Response(status=403, text="Request forbidden by administrative rules.")
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return _error(401, "Bad credentials")
        if not request.path.startswith("/repos/team/site"):
            return _error(404, "Not Found")
        path = request.path.removeprefix("/repos/team/site").strip("/")
        if request.method != "GET":
            return await self._change(request.method, path, await request.json())
        try:
            return self._read(path.split("/"), request.query)
        except LookupError:
            return _error(404, "Not Found")

    def _read(self, path, query):
        match path:
            case [""]:
                return {"default_branch": "main"}
            case ["git", "ref", "heads", *branch]:
                return {"object": {"sha": self.branches["/".join(branch)]}}
            case ["git", "commits", sha]:
                return {"tree": {"sha": self._objects[sha]["tree"]}}
            case ["commits"]:
                return [{"commit": self._objects[sha]} for sha in self._history(query["sha"])]
            case ["contents", *names]:
                return self._contents("/".join(names), query["ref"])
            case ["pulls", number]:
                return self._shown(self.pulls[int(number) - 1])
            case ["pulls"]:
                branch, state = query.get("head", "").partition(":")[2], query.get("state", "open")
                return [
                    self._shown(pull)
                    for pull in reversed(self.pulls)
                    if branch in ("", pull["head"]["ref"]) and state in ("all", pull["state"])
                ]
        raise LookupError

    async def _change(self, method, path, fields):
        if _REQUIRED.get(path, set()) - set(fields):
            return _error(422, "Invalid request.")
        match method, path.split("/"):
            case "POST", ["git", "refs"]:
                branch = fields["ref"].removeprefix("refs/heads/")
                if branch in self.branches:
                    return _error(422, "Reference already exists")
                return await self.write("branch", self._point, branch, fields["sha"])
            case "PATCH", ["git", "refs", "heads", branch]:
                if self.branches[branch] not in self._history(fields["sha"]):
                    return _error(422, "Update is not a fast forward")
                return await self.write("push", self._point, branch, fields["sha"])
            case "POST", ["git", kind]:
                return await self.write("object", self._make, kind, fields)
            case "POST", ["pulls"]:
                if self._read(["pulls"], {"head": f"team:{fields['head']}"}):
                    return _error(422, "Validation Failed", "A pull request already exists.")
                return await self.write("pull", self._open, fields)
        return _error(404, "Not Found")

    def _make(self, kind, fields):
        if kind == "blobs":
            made = b64decode(fields["content"])
        elif kind == "trees":
            tree = self._objects[fields["base_tree"]] | {
                e["path"]: e["sha"] for e in fields["tree"]
            }
            made = {path: sha for path, sha in tree.items() if sha}
        else:
            made = {**fields, "parent": fields["parents"][0]}
        return {"sha": self._keep(made)}

    def _point(self, branch, sha):
        self.branches[branch] = sha
        return {"ref": f"refs/heads/{branch}"}

    def _open(self, fields):
        number = len(self.pulls) + 1
        link = f"{self.url}/team/site/pull/{number}"
        state = {"number": number, "html_url": link, "state": "open", "merged_at": None}
        self.pulls.append(fields | state | {"head": {"ref": fields["head"]}})
        return self._shown(self.pulls[-1])

    def _shown(self, pull):
        if pull["state"] == "open":
            pull["head"]["sha"] = self.branches[pull["head"]["ref"]]
        return pull

    def _contents(self, path, ref):
        files = self.files(ref)
        if data := files.get(path):
            return {"type": "file", "sha": self._keep(data), "content": encodebytes(data).decode()}
        folder = f"{path}/".lstrip("/")
        below = [one.removeprefix(folder).partition("/") for one in files if one.startswith(folder)]
        if not below:
            raise LookupError
        kinds = {name: "dir" if slash else "file" for name, slash, _ in below}
        return [{"name": name, "type": kind} for name, kind in kinds.items()]

    def _history(self, sha):
        return [sha, *self._history(self._objects[sha]["parent"])] if sha else []

    def _keep(self, value):
        data = value if isinstance(value, bytes) else repr(value).encode()
        sha = hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
        self._objects[sha] = value
        return sha


def _error(status, message, *details):
    errors = [{"code": "custom", "message": detail} for detail in details]
    return web.json_response({"message": message, "errors": errors}, status=status)
