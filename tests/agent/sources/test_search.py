import pytest

from agent.sources import search
from agent.sources.documents import Document, Unreadable
from agent.sources.search import Searxng, Tavily
from tests.servers.web import TAVILY_KEY


@pytest.fixture(params=["tavily", "searxng"])
def engine(request, site):
    if request.param == "tavily":
        return Tavily(TAVILY_KEY, site.tavily_url)
    return Searxng(site.searxng_url + "/")


def result(number, **more):
    return {"url": f"https://a.example/{number}", "title": f"T{number}", "content": "Bit", **more}


async def failure(engine):
    with pytest.raises(Unreadable) as caught:
        await engine.search("trunk")
    assert caught.value.cause == "search_failed"
    return caught.value.detail


async def test_the_first_five_results(engine, site):
    site.results = [result(number) for number in range(8)]
    assert await engine.search("主干 & trunk?") == [
        Document(f"T{number}", "Bit", f"https://a.example/{number}") for number in range(5)
    ]
    assert site.searches == ["主干 & trunk?"]


async def test_results_without_text_or_a_web_link_and_repeats_are_dropped(engine, site):
    site.results = [result(0, content=None), result(1, url="magnet:x"), result(2), result(2)]
    assert [found.title for found in await engine.search("trunk")] == ["T2"]


async def test_finding_nothing_is_no_failure(engine):
    assert await engine.search("trunk") == []


async def test_failures_say_why(engine, site, monkeypatch):
    site.search_status = 429
    assert await failure(engine) == "HTTP 429"
    path = site.requests[0].path
    site.serve(path, "<html>Welcome</html>")
    assert await failure(engine) == "not a search reply"
    site.stall(path)
    monkeypatch.setattr(search, "SECONDS", 0.05)
    assert await failure(engine) == "timed out"


async def test_tavily_gives_the_whole_page_where_it_has_it(site):
    site.results = [result(0, raw_content="Whole page"), result(1)]
    found = await Tavily(TAVILY_KEY, site.tavily_url).search("long " * 100)
    assert [document.text for document in found] == ["Whole page", "Bit"]
    assert site.searches == ["long " * 80]


async def test_tavily_with_a_wrong_key(site):
    assert await failure(Tavily("wrong", site.tavily_url)) == "HTTP 401"


async def test_a_query_gives_searxng_no_commands(site):
    await Searxng(site.searxng_url).search("!!g :fr <3 trunk")
    assert site.searches == ["g fr 3 trunk"]


async def test_searxng_whose_engines_all_failed(site):
    reply = '{"results": [], "unresponsive_engines": [["brave", "timeout"]]}'
    url = site.serve("/searxng/search", reply, "application/json")
    assert await failure(Searxng(url)) == "its engines did not answer"
