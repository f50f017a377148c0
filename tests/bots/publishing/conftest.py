import uuid

import pytest

from tests.bots.publishing.sites import HUGO_SITE, GhostSite, GiteaSite, GitHubSite, WordPressSite
from tests.servers import real_ghost, real_gitea, real_wordpress
from tests.servers.github import GitHubServer


def _started(name, server):
    if not server.is_installed():
        pytest.skip(f"{name} is not installed (.ci/install-sites installs it)")
    return server.started()


@pytest.fixture
def key():
    return uuid.uuid4().hex[:8]


@pytest.fixture(scope="session")
def wordpress():
    with _started("WordPress", real_wordpress) as server:
        yield WordPressSite(server)


@pytest.fixture(scope="session")
def ghost():
    with _started("Ghost", real_ghost) as server:
        yield GhostSite(server)


@pytest.fixture(scope="session")
def gitea_server():
    with _started("Gitea", real_gitea) as server:
        yield server


@pytest.fixture
async def gitea(gitea_server, key):
    return await GiteaSite(gitea_server, key).create()


@pytest.fixture
async def github():
    async with GitHubServer(HUGO_SITE) as server:
        yield GitHubSite(server)


@pytest.fixture(
    params=[
        "github",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("wordpress", "gitea", "ghost")),
    ]
)
def site(request):
    return request.getfixturevalue(request.param)
