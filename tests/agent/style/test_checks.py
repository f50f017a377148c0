import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.style.active import Breach, Style

STYLE = Style().plus(
    [
        'never say "leverage", "tapestry", "deep dive" or "IT"',
        "不要用“赋能”",
        'say "use" instead of "utilize"',
        'say "buy" instead of "purchase"',
        'say "person" instead of "individual"',
        'write "email", not "e-mail"',
        'write "GitHub", not "Github"',
        'write "Node.js", not "Node"',
        "no emoji or em dashes",
    ]
)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Leveraging it, we LEVERAGED _leverages_.", ["Leveraging", "LEVERAGED", "leverages"]),
        ("Tapestries and deep-dives.", ["Tapestries", "deep-dives"]),
        ("IT says it is fine.", ["IT"]),
        ("我们赋能团队，用leverage工具", ["赋能", "leverage"]),
        ("github, GitHub, Node.js, Node", ["github", "Node"]),
        ("Go 👩‍👩‍👧 or 🇬🇧 or 1️⃣ or :tada:", ["👩‍👩‍👧", "🇬🇧", "1️⃣", ":tada:"]),
        ("[Our leverage](https://x.org/leverage)", ["leverage"]),
        ("See https://x.org/a—then leverage it", ["—", "leverage"]),
        ("A lever, deleverage, © 2020, Acme™, #1 at 10:30:15, a → b, 3–5", []),
        ("`leverage` https://x.org/leverage e-mail@x.org [S1-2]\n```\nleverage — 🎉\n```", []),
    ],
)
def test_breaches_are_found_in_prose_only(text, found):
    assert [breach.found for breach in STYLE.breaches(text)] == found


def test_a_breach_is_listed_once_with_its_fix():
    assert STYLE.breaches("An e-mail, an e-mail.") == [
        Breach("e-mail", 'Write "email", not "e-mail".', "spelling")
    ]


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("Utilize it. She utilizes, utilized, is UTILIZING.", "Use it. She uses, used, is USING."),
        ("E-mails were e-mailed via github.", "Emails were emailed via GitHub."),
        ("An individual may purchase it.", "A person may buy it."),
        ("Individuals purchased leverage.", "Individuals purchased leverage."),
        (
            "## 🚀 Launch\n\nDone 🎉 🎉. Go 🎉 🎉 on ✅\n- ✅ **🎉 Yes**",
            "## Launch\n\nDone. Go on\n- **Yes**",
        ),
        ("It works—mostly — for now.", "It works, mostly, for now."),
        (
            "# Trunk — a story\n\n2019—2021\n— Ann\n| — |",
            "# Trunk: a story\n\n2019–2021\nAnn\n| – |",
        ),
        ("很快——真的🎉很快。", "很快，真的很快。"),
        ("Run `utilize —x` — now [S1-2].", "Run `utilize —x`, now [S1-2]."),
    ],
)
def test_mending_makes_only_safe_fixes(text, mended):
    assert STYLE.mend(text) == mended


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("One. We leverage it. Three.", "One. Three."),
        ("One [S1-2]. We leverage it, e.g. here [S1-3].\n\nNext.", "One [S1-2].\n\nNext."),
        ("One. We leverage\nit. Three.", "One. Three."),
        ("## Leverage your team. Now\n\nFine.", "## Your team. Now\n\nFine."),
        ("We leverage tools.", "We tools."),
        ("1. We leverage it. It works.\n2. Fine.", "1. It works.\n2. Fine."),
        ("我们赋能团队。效果很好。", "效果很好。"),
        ("We utilize it. Fine.", "We use it. Fine."),
    ],
)
def test_scrubbing_removes_what_is_left(text, scrubbed):
    assert STYLE.scrub(text) == scrubbed


def test_kept_text_is_never_touched():
    kept = "we leverage e-mail — daily 🎉"
    text = f"Fine. She said {kept}, a tapestry by e-mail."
    assert STYLE.mend(text, keep=[kept, ""]) == f"Fine. She said {kept}, a tapestry by email."
    assert STYLE.scrub(text, keep=[kept]) == f"Fine. She said {kept}, a by email."


PIECES = ["leverage", "Leverage", "赋", "能", "utilize", "🎉", "—", "a", "。", ". ", " ", "\n"]


@settings(deadline=None, max_examples=200, database=None)
@given(st.lists(st.sampled_from([*PIECES, "# ", "- ", "|", "**", "`x`", "1. "])).map("".join))
def test_no_banned_word_survives_scrubbing(text):
    assert [one for one in STYLE.breaches(STYLE.scrub(text)) if one.kind == "word"] == []
