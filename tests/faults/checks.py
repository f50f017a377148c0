"""What must be true after a run. Each check looks only at what the servers saw."""

import difflib
import hashlib
import re
from collections import Counter, defaultdict

from tests.faults.injection import TAG
from tests.faults.people import is_probe

_VARIES = re.compile(rf"{TAG.pattern}|[\d,]+ tokens|(?<=post=)\d+")


def transcript(article):
    """The thread as it stands, less what faults may rightly add: probes, and calls for a retry."""
    return [
        _line(post) for post in article.posts if not (is_probe(post) or post.id in article.retried)
    ]


def _line(post):
    files = [f"{name} {hashlib.sha256(data).hexdigest()[:8]}" for name, data in post.files.items()]
    text = _VARIES.sub("…", post.text)
    return f"{text[:80]!r} {hashlib.sha256(text.encode()).hexdigest()[:8]} {post.buttons} {files}"


def thread_problems(article, calm):
    """Hold a thread against the same conversation without faults.

    A reply that was lost, repeated or reordered changes a version or an answer. A post that was
    lost or doubled, a leftover progress message and a leftover button all show as they are.
    """
    if article.waits_for:
        yield f"stuck, waiting for {article.waits_for}"
    if article.lost_click:
        yield "a click was acknowledged and had no effect"
    if sum(map(is_probe, article.posts)) > 1:
        yield "the probe was answered twice"
    signers = re.findall(r"v(\d+) approved by (\w+)", "\n".join(p.text for p in article.posts))
    if any(signer != ("3", "Ann") for signer in signers):
        yield f"something unseen was approved: {signers}"
    expected, actual = transcript(calm), transcript(article)
    if article.approved_twice and len(actual) == len(expected) + 1:
        actual = [line for line in actual if "already" not in line]
    if actual != expected:
        yield "\n".join(difflib.unified_diff(expected, actual, "calm", "faulty", lineterm="", n=1))


def site_problems(site, articles):
    """Each article has a post of its own, which was made once, updated once and released once."""
    writes, expected = Counter(site.writes), len(articles)
    if writes != dict.fromkeys(("create", "update", "release"), expected):
        yield f"{expected} articles were written to the site as {dict(writes)}"
    if unreleased := [one["id"] for one in site.posts.values() if one["status"] != "publish"]:
        yield f"posts {unreleased} are not live"


def repaid_sections(finished, kills):
    """Sections that the model sent whole more than once: (those that a kill explains, the rest).

    A reply is stored an instant after its last byte. A kill in that instant loses it, and no
    client can prevent that. So a repeat is explained only by a kill that came after the first
    request, and before the bot had asked for anything else for that article.
    """
    by_article = defaultdict(list)
    for call, prompt in finished:
        if call.step == "draft_section":
            by_article[TAG.search(prompt)[0]].append((call, prompt))
    explained, unexplained = [], []
    for tag, calls in by_article.items():
        for position, (call, prompt) in enumerate(calls):
            later = calls[position + 1 :]
            if not call.delivered or prompt not in (each for _, each in later):
                continue
            kill = next((at for at in kills if call.started < at < later[0][0].started), None)
            if kill:
                explained.append(max(0, kill - call.ended))
            else:
                unexplained.append(tag)
    return explained, unexplained
