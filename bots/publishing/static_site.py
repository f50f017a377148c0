"""Where a static site keeps its posts and images, and which generator builds it."""

import re
from dataclasses import dataclass
from datetime import datetime
from posixpath import basename, dirname, join
from typing import Literal

from bots.publishing.destination import Post
from bots.publishing.names import slug_of
from bots.publishing.repository import Repository

Generator = Literal["Hugo", "Jekyll", "Astro", "Eleventy"]
SAMPLES = 4
FOLDERS = 12  # the most that are opened in search of samples
_SIGNS: dict[Generator, str] = {
    "Astro": r"astro\.config\.\w+",
    "Eleventy": r"\.?eleventy(\.config)?\.[cm]?js",
    "Jekyll": r"_config\.(ya?ml|toml)|_posts",
    "Hugo": r"(hugo|config)\.(toml|ya?ml|json)|config|archetypes",
}
_IMAGES = {"Hugo": "static/images", "Jekyll": "assets/images", "Astro": "public/images"}


@dataclass(frozen=True)
class Layout:
    """As the settings give it."""

    path: str
    images: str | None = None
    images_url: str | None = None

    @property
    def folder(self) -> str:
        return dirname(self.path.partition("{")[0])

    @property
    def root(self) -> str:
        """The site's own folder, which need not be the top of the repository."""
        found = re.match(r"([^{]*?)(?:^|/)(?:content|_posts|src)/", self.path)
        return found[1] if found else ""

    def path_of(self, post: Post, date: datetime) -> str:
        return self.path.format(
            slug=slug_of(post),
            date=f"{date:%Y-%m-%d}",
            year=f"{date:%Y}",
            month=f"{date:%m}",
            day=f"{date:%d}",
            language="-".join(re.findall(r"[a-z0-9]+", post.language.lower())) or "en",
        )

    def image_place(self, name: str, path: str, generator: Generator | None) -> tuple[str, str]:
        """An image's path in the repository, and its address in the post that is at `path`."""
        if basename(self.path).startswith("index.") and not self.images:  # a page bundle
            return join(dirname(path), name), f"./{name}"
        folder = self.images or join(self.root, _IMAGES.get(generator or "", "images"))
        served = re.sub(r"^(static|public)(/|$)", "", folder.removeprefix(self.root).strip("/"))
        return join(folder, name), join(self.images_url or f"/{served}", name)


async def generator_of(repository: Repository, layout: Layout, ref: str) -> Generator | None:
    names = await repository.listing(layout.root, ref)
    for generator, sign in _SIGNS.items():
        if any(re.fullmatch(sign, name) for name in names):
            return generator
    folders = layout.path.split("/")
    return "Jekyll" if "_posts" in folders else "Hugo" if "content" in folders else None


async def sample_posts(repository: Repository, layout: Layout, ref: str) -> list[str]:
    """The last few by name, which are the newest where names begin with a date."""
    texts: list[str] = []
    folders = [layout.folder]
    for _ in range(FOLDERS):
        if not folders or len(texts) >= SAMPLES:
            break
        folder = folders.pop()
        entries = sorted((await repository.listing(folder, ref)).items())
        folders += [join(folder, name) for name, kind in entries if kind == "dir"]
        posts = [name for name, kind in entries if kind == "file" and _is_post(name)]
        for name in posts[::-1][: SAMPLES - len(texts)]:
            texts.append(await repository.text(join(folder, name), ref))
    return texts


def _is_post(name: str) -> bool:
    return name.endswith((".md", ".markdown", ".mdx")) and not name.startswith(("_", "README"))
