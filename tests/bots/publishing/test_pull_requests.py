import io
import tarfile
from dataclasses import replace
from datetime import UTC, datetime

import lxml.html
import pytest

from agent import clock
from bots.publishing.destination import Image, NeedsConfirmation, Refused, Uncertain
from bots.publishing.names import image_name
from bots.publishing.static_site import Layout
from tests.bots.publishing.posts import SHOWN, TITLE, png, rich_post, short_post
from tests.bots.publishing.sites import HUGO_SITE, GiteaSite, GitHubSite, words
from tests.servers.github import GitHubServer
from tests.servers.programs import program, run

CHART = Image("My Chart.PNG", png())


def added(site, record):
    return set(site.server.files(site.branch(record))) - set(site.server.files())


@pytest.mark.slow
async def test_hugo_builds_the_post_that_was_merged_in_gitea(gitea, key, tmp_path):
    if not program("hugo"):
        pytest.skip("Hugo is not installed (.ci/install-sites installs it)")
    await gitea.make_live(await gitea.destination.save(rich_post(key)))
    archive = await gitea.api("GET", "archive/main.tar.gz")
    with tarfile.open(fileobj=io.BytesIO(archive.content)) as files:
        files.extractall(tmp_path, filter="data")
    run("hugo", "--cacheDir", tmp_path / "cache", cwd=tmp_path / key)

    public = tmp_path / key / "public"
    page = lxml.html.fromstring((public / f"posts/rich-{key}/index.html").read_text())
    assert [line for line in SHOWN if line not in words(page)] == []
    assert words(page.find(".//h1")) == TITLE
    assert page.xpath("//td/text()") == ["支付", "19", "Search", "2"]
    assert page.xpath("//strong[starts-with(., '注意')]")
    assert (public / page.find(".//img").get("src").lstrip("/")).read_bytes() == png()
    assert (await gitea.destination.look(key))["status"] == "live"


@pytest.mark.slow
async def test_doctor_tells_a_token_that_cannot_write(gitea, gitea_server):
    [good] = await gitea.destination.check()
    [reader] = await gitea.with_token(gitea_server["tokens"]["read"]).check()
    [stranger] = await gitea.with_token("wrong").check()
    [elsewhere] = await GiteaSite(gitea_server, "other").destination.check()

    assert (good.problem, good.notes) == ("", ("Hugo: content/posts/{slug}.md on main.",))
    assert "must be able to write" in reader.problem
    assert "COPYDESK_GITHUB_TOKEN" in stranger.problem
    assert "COPYDESK_GITHUB_REPOSITORY" in elsewhere.problem


async def test_a_new_slug_or_image_leaves_no_old_file_until_the_post_is_merged(github, key):
    save = github.destination.save
    record = await save(replace(short_post(key), images=(CHART,)))
    record = await save(replace(short_post(key), slug="better"), record)
    assert added(github, record) == {"content/posts/better.md"}

    await github.make_live(record)
    record = await save(replace(short_post(key, "New."), slug="best"), record, confirmed=["live"])
    assert added(github, record) == set()
    assert github.server.pulls[-1]["title"] == "Update post: A short post"


async def test_another_post_by_that_name_is_left_alone(github, key):
    with pytest.raises(Refused, match=r"path_taken: content/posts/old\.md"):
        await github.destination.save(replace(short_post(key), slug="Old"))
    assert github.server.writes == []


async def test_a_branch_without_its_pull_request_gets_the_newer_version(github, key):
    github.server.fail_after("branch")
    with pytest.raises(Uncertain):
        await github.destination.save(short_post(key))
    record = await github.destination.save(replace(short_post(key, "Second."), slug="second"))
    assert "Second." in await github.text(record)
    assert added(github, record) == {"content/posts/second.md"}


async def test_a_closed_update_does_not_hide_an_edit_of_the_merged_post(github, key):
    save = github.destination.save
    await github.make_live(first := await save(short_post(key)))
    await github.remove(second := await save(short_post(key, "Two."), first, confirmed=["live"]))
    await github.edit(first)
    with pytest.raises(NeedsConfirmation, match="edited, gone"):
        await save(short_post(key, "Three."), second)


async def test_a_title_pings_nobody_and_closes_nothing(github, key):
    await github.destination.save(replace(short_post(key), title="Fixes #12,\nsays @ann"))
    assert github.server.pulls[0]["title"] == "Add post: Fixes #\u206012, says @\u2060ann"


async def test_people_merge_it_themselves(github, key):
    with pytest.raises(Refused, match="unsupported"):
        await github.destination.go_live(await github.destination.save(short_post(key)))


@pytest.mark.parametrize(
    ("layout", "post", "folder", "address"),
    [
        (
            Layout("content/{language}/{slug}.md"),
            "content/zh-tw/a-b.md",
            "static/images",
            "/images",
        ),
        (
            Layout("content/{year}/{slug}/index.md"),
            "content/2026/a-b/index.md",
            "content/2026/a-b",
            ".",
        ),
        (
            Layout("docs/_posts/{date}-{slug}.md"),
            "docs/_posts/2026-03-04-a-b.md",
            "docs/assets/images",
            "/assets/images",
        ),
        (Layout("blog/{slug}.md", "public/img"), "blog/a-b.md", "public/img", "/img"),
        (Layout("blog/{slug}.md", "img", "/team/img/"), "blog/a-b.md", "img", "/team/img"),
    ],
)
async def test_files_go_where_the_site_keeps_them(monkeypatch, layout, post, folder, address):
    monkeypatch.setattr(clock, "now", lambda: datetime(2026, 3, 4, tzinfo=UTC))
    sent = replace(short_post("k", "![Up](<My Chart.PNG>)"), slug="../A/{b}?", images=(CHART,))
    async with GitHubServer() as server:
        site = GitHubSite(server, layout)
        record = await site.destination.save(replace(sent, language="zh-TW"))
        assert added(site, record) == {post, f"{folder}/{image_name(CHART)}"}
        assert f"![Up]({address}/{image_name(CHART)})" in await site.text(record)


async def test_doctor_knows_that_jekyll_needs_a_date_in_the_name():
    async with GitHubServer(HUGO_SITE | {"_config.yml": b"title: Site"}) as server:
        [finding] = await GitHubSite(server, Layout("_posts/{slug}.md")).destination.check()
        assert "{date}-{slug}" in finding.problem
        assert server.writes == []
