from types import SimpleNamespace

import pytest

from tests.faults import checks
from tests.faults.harness import run
from tests.faults.people import Article
from tests.servers.chat import Post


@pytest.mark.timeout(400)
@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.slow)])
async def test_nothing_is_lost_or_done_twice(seed, tmp_path):
    report = await run(seed, 5, tmp_path, publishes=False)
    assert report.problems == []
    assert report.counts["kills"] == 5
    assert report.counts["articles"] >= 4


@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_nothing_is_published_twice(tmp_path):
    report = await run(3, 25, tmp_path)
    assert report.problems == []
    assert report.counts["writes to the site"] >= 18


def thread_of(*texts):
    posts = [Post(str(number), text) for number, text in enumerate(texts)]
    return Article(SimpleNamespace(posts=lambda _: posts), "case-1")


@pytest.mark.parametrize("texts", [["a"], ["a", "b", "b"], ["b", "a"], ["a", "b."]])
def test_the_check_sees_a_lost_doubled_moved_or_changed_post(texts):
    calm = thread_of("a", "b")
    assert not list(checks.thread_problems(thread_of("a", "b"), calm))
    assert list(checks.thread_problems(thread_of(*texts), calm))


def test_only_a_kill_before_the_next_request_explains_a_second_payment():
    def section(at, name):
        call = SimpleNamespace(step="draft_section", started=at, ended=at + 1, delivered=True)
        return call, f"case-1 {name}"

    at_once = [section(0, "one"), section(4, "one")]
    assert checks.repaid_sections(at_once, kills=[1.5]) == ([0.5], [])
    assert checks.repaid_sections(at_once, kills=[]) == ([], ["case-1"])
    moved_on = [section(0, "one"), section(2, "two"), section(4, "one")]
    assert checks.repaid_sections(moved_on, kills=[3]) == ([], ["case-1"])


def test_the_check_sees_a_post_that_was_made_twice():
    site = SimpleNamespace(writes=["create", "update", "release"], posts={})
    assert not list(checks.site_problems(site, ["an article"]))
    site.writes.append("create")
    assert list(checks.site_problems(site, ["an article"]))
