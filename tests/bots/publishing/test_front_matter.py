from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from bots.publishing.destination import Post
from bots.publishing.front_matter import fields_in, front_matter

FIRST, NOW = datetime(2026, 3, 4, 1, tzinfo=UTC), datetime(2026, 5, 6, tzinfo=UTC)
POST = Post("key", "Ship it", "Words.", "ship", "Why we do.", ("a", "b"))
USUAL = {"title": "Ship it", "description": "Why we do.", "tags": ["a", "b"]}


def made(*samples, generator="Hugo", post=POST):
    posts = [one if one.startswith("+++") else f"---\n{one}\n---\n" for one in samples]
    text, missing = front_matter(post, posts, generator, FIRST, NOW)
    return fields_in(text), missing


@pytest.mark.parametrize(("generator", "name"), [("Hugo", "date"), ("Astro", "pubDate")])
def test_the_first_post_gets_its_generators_usual_fields(generator, name):
    assert made(generator=generator) == (USUAL | {name: FIRST}, [])


def test_it_takes_the_sites_names_and_shared_values_and_lists_what_it_cannot_fill():
    sample = "title: X\nsummary: Y\npubDate: 2020-01-02\nupdatedDate: '2020-01-03'\nlayout: post"
    fields, missing = made(f"{sample}\nhero: a.png", f"{sample}\nhero: b.png", generator="Astro")
    assert fields == {
        "title": "Ship it",
        "summary": "Why we do.",
        "pubDate": date(2026, 3, 4),
        "updatedDate": "2026-05-06",
        "layout": "post",
        "tags": ["a", "b"],
    }
    assert missing == ["hero"]


@pytest.mark.parametrize("generator", ["Hugo", "Jekyll"])
def test_a_date_has_its_time_where_a_bare_day_could_be_tomorrow(generator):
    assert made("date: 2020-01-02", generator=generator)[0]["date"] == FIRST


def test_merging_is_enough_to_show_the_post():
    fields, _ = made("draft: true\npublished: false")
    assert (fields["draft"], fields["published"], fields["date"]) == (False, True, FIRST)


def test_the_authors_own_fields_stay_except_one_that_would_undo_the_escapes():
    own = {"date": date(2019, 1, 1), "series": ["Trunk"], "render_with_liquid": False}
    fields, _ = made("title: X", post=replace(POST, front_matter=own))
    assert fields == USUAL | {"date": date(2019, 1, 1), "series": ["Trunk"]}


@pytest.mark.parametrize("sample", ["title: X", "+++\ntitle = 'X'\n+++\n", "title: [broken"])
@pytest.mark.parametrize("text", ['Why: "a" # b\\', "---", "no", "1e3", "*a &b", "主干：开发"])
def test_text_stays_text(sample, text):
    post = replace(POST, title=f"{text}\n---\ndraft: true", description=text, tags=(text,))
    title = f"{text} --- draft: true"
    expected = {"title": title, "description": text, "tags": [text], "date": FIRST}
    assert made(sample, post=post)[0] == expected
