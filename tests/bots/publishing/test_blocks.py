import pytest

from bots.publishing.blocks import blocks, meaning
from bots.publishing.markup import article
from tests.bots.publishing.posts import short_post

MARKDOWN = '## Why\n\n"[gallery]" [1]\n\n3. Third\n\n| a |\n|--|\n\n```\n[b]\n```\n\n---\n'
# What the editors write when that post is saved unchanged: 6.1's table, and a later one's classes.
SAVED = """\
<!-- wp:heading {"className":"stamp"} -->
<h2 class="wp-block-heading stamp">Why</h2>
<!-- /wp:heading -->

<!-- wp:paragraph -->
<p>"<span>[</span>gallery]" [1]</p>
<!-- /wp:paragraph -->

<!-- wp:list {"ordered":true,"start":3} -->
<ol start="3" class="wp-block-list"><!-- wp:list-item -->
<li>Third</li>
<!-- /wp:list-item --></ol>
<!-- /wp:list -->

<!-- wp:table -->
<figure class="wp-block-table"><table><thead><tr><th>a</th></tr></thead></table></figure>
<!-- /wp:table -->

<!-- wp:code -->
<pre class="wp-block-code"><code>&#91;b]</code></pre>
<!-- /wp:code -->

<!-- wp:separator -->
<hr class="wp-block-separator has-alpha-channel-opacity"/>
<!-- /wp:separator -->"""


def test_the_editor_would_write_the_same_blocks():
    sent = blocks(article(short_post("key", MARKDOWN), {}), "stamp")
    assert meaning(sent) == meaning(SAVED)
    assert "[" not in sent


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Third", "<em>Third</em>"),
        ("<p>", '<p class="has-text-align-center">'),
        ('start="3"', 'start="4"'),
        ("<!-- wp:code -->", "<!-- wp:latest-posts /--><!-- wp:code -->"),
        (SAVED, ""),
        (SAVED, '<!doctype html>\x0c<p @click="a" {b}=1>'),
    ],
)
def test_any_change_by_a_person_shows(old, new):
    assert meaning(SAVED.replace(old, new)) != meaning(SAVED)
