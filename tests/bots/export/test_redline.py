from io import BytesIO
from pathlib import Path

import docx
import pytest
from docx.oxml.ns import qn

from bots.export.formats import export, tracked_changes

POST = (Path(__file__).parents[2] / "agent/document/own-post.md").read_text()


def paragraphs(data, without):
    """Each paragraph's style and text, once the revisions of one kind are taken out."""
    body = docx.Document(BytesIO(data)).element.body
    gone = f".//w:tr[w:trPr/w:{without}] | .//w:p[w:pPr/w:rPr/w:{without}] | .//w:{without}"
    for node in body.xpath(gone):
        node.getparent().remove(node)
    texts = qn("w:t"), qn("w:delText"), qn("m:t"), qn("w:footnoteReference")
    return [(p.style, "".join(t.text or "†" for t in p.iter(*texts))) for p in body.xpath(".//w:p")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("pays off once", "**earns** its keep when"),
        ('"Sizing a cache"', "缓存的大小"),
        ("c_2", "c_3"),
        ("[^rate] See", " See"),
        ("our setup", "the setup"),
        ("62% |", "64% |\n| 2 GB | 70% |"),
        ("| Size | Hit rate |\n|:-----|---------:|", "| Size |\n|---|"),
        ("2. Measure again.", "## Then\n\nA new paragraph."),
    ],
)
def test_accepting_gives_the_new_text_and_rejecting_the_old(old, new):
    after = POST.replace(old, new)
    data = tracked_changes(POST, after, title="T", language="en")
    for text, without in [(after, "del"), (POST, "ins")]:
        plain = export(text, "docx", title="T", language="en")
        assert paragraphs(data, without) == paragraphs(plain, without)


def test_only_the_changed_words_are_marked():
    data = tracked_changes(POST, POST.replace("pays off", "is worth it"), title="T", language="en")
    body = docx.Document(BytesIO(data)).element.body
    assert body.xpath(".//w:del//w:delText/text()") == ["pays off"]
    assert body.xpath(".//w:ins//w:t/text()") == ["is worth it"]
    assert len(body.xpath(".//w:footnoteReference")) == 1
