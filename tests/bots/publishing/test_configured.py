"""From the settings to a destination, and what `doctor` and `setup` say of it."""

import re

import pytest

from bots.publishing.configured import allowed_channels, destinations
from bots.publishing.setup import STEPS
from bots.settings import Settings, SettingsError, load_settings
from tests.servers.wordpress import PASSWORD, WordPressServer


@pytest.fixture
def loaded(monkeypatch):
    def load(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"COPYDESK_{name.removeprefix('COPYDESK_').upper()}", value)
        return load_settings()

    return load


@pytest.mark.parametrize(
    "typed",
    [
        "team/site.io",
        "github.com/team/site.io/",
        "https://github.com/team/site.io.git",
        "git@github.com:team/site.io.git",
        "ssh://git@github.com:22/team/site.io.git",
        "https://github.com/team/site.io?tab=readme-ov-file#readme",
        "https://github.com/team/site.io/tree/main/src/content",
        "https://github.com/team/site.io/pulls",
    ],
)
def test_a_repository_is_read_as_people_give_it(loaded, typed):
    settings = loaded(github_repository=typed, github_token="secret")
    assert str(settings.copydesk_github_repository) == "https://github.com/team/site.io"
    assert destinations(settings)["github"].label == "GitHub"


def test_any_other_host_is_gitea_or_forgejo(loaded):
    page = "http://127.0.0.1/git/team/site"
    settings = loaded(github_repository=f"{page}/src/branch/main", github_token="secret")
    assert str(settings.copydesk_github_repository) == page
    assert destinations(settings)["github"].label == "127.0.0.1"


@pytest.mark.parametrize("ending", ["", "/", "/wp-admin/edit.php?paged=2", "/wp-json/wp/v2"])
async def test_a_site_is_found_from_any_of_its_usual_addresses(loaded, ending):
    async with WordPressServer() as server:
        settings = loaded(**server.env | {"COPYDESK_WORDPRESS_URL": server.url + ending})
        [finding] = await destinations(settings)["wordpress"].check()
    assert (finding.subject, finding.problem) == (f"WordPress at {server.url}/", "")
    assert PASSWORD in settings.secrets  # which the logs mask


async def test_credentials_in_an_address_are_neither_used_nor_shown(loaded, github):
    env = {name: one.replace("//", "//me:secret@") for name, one in github.server.env.items()}
    [finding] = await destinations(loaded(**env))["github"].check()
    assert finding.subject == f"Pull requests to {github.server.url}/team/site"
    assert finding.problem == ""
    assert github.server.writes == []


def test_each_destination_has_its_own_channels(loaded):
    settings = loaded(ghost_channels="C1, 22")
    assert [allowed_channels(settings, name) for name in STEPS] == [set(), {"C1", "22"}, set()]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"wordpress_password": "secret"}, "Set both COPYDESK_WORDPRESS_URL and"),
        ({"ghost_url": "127.0.0.1", "ghost_key": "secret"}, "not the Content API key"),
        ({"github_repository": "http://127.0.0.1/team"}, "Give the repository's address"),
        ({"github_path": "content/posts"}, "with {slug} in it"),
        ({"github_path": "{title}/{slug}.md"}, "It may also hold {date}"),
        ({"github_path": "../{slug}.md"}, "from the top of the repository"),
        ({"github_channels": "#blog"}, "List ids"),
        ({"forgejo_channels": "C1"}, "COPYDESK_GITHUB_CHANNELS"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(loaded, values, reason):
    with pytest.raises(SettingsError, match=re.escape(reason)) as refusal:
        loaded(**values)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("name", STEPS)
def test_the_steps_name_real_settings(name):
    named = {one.lower() for one in re.findall(r"COPYDESK_\w+", STEPS[name])}
    assert f"copydesk_{name}_channels" in named
    assert named <= set(Settings.model_fields)
