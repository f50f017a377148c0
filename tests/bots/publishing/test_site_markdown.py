import pytest

from bots.publishing.site_markdown import site_markdown


@pytest.mark.parametrize(
    ("generator", "text", "written"),
    [
        ("Hugo", "`{{< a >}}` {{% b %}} {{ c }}", "`{{</* a */>}}` {{%/* b */%}} {{ c }}"),
        ("Hugo", "`{{< open`", "`{\u2060{< open`"),
        ("Jekyll", "`{{ a }}` {% b %}", '`{{ "{" }}{ a }}` {{ "{" }}% b %}'),
        ("Jekyll", "Text\n{: onclick='a()'}", "Text\n\\{: onclick='a()'}"),
        ("Astro", "<b>a</b> `<b>` {{ c }}", "&lt;b>a&lt;/b> `<b>` {{ c }}"),
        ("Astro", "[a](javascript:b)", "[a\\](javascript:b)"),
        ("Astro", "[a](javascript\\:b)", "[a\\](javascript\\:b)"),
        ("Astro", "[a](java&#115;cript:b)", "[a\\](java&#115;cript:b)"),
        ("Astro", "**注意：**正文", "**注意：\u200b**正文"),
        ("Hugo", "3~5天，7~9天 ~~a~~ ~5 `a~b`", "3\\~5天，7\\~9天 ~~a~~ ~5 `a~b`"),
        ("Hugo", '## A {style="color:red"}\n## B {#b}', '## A \\{style="color:red"}\n## B {#b}'),
        ("Astro", "$[a](javascript:b)$", "$[a\\](javascript:b)$"),
        ("Astro", "<!-- a -->\n    <script>", "&lt;!-- a -->\n    &lt;script>"),
        ("Astro", "{{ ` }} `<script>`", "{{ ` }} `&lt;script>`"),
        ("Astro", "|a|b|\n|-|-|\n|`c|<script>`|", "|a|b|\n|-|-|\n|`c|&lt;script>`|"),
    ],
)
def test_what_a_generator_would_run_or_misread_is_escaped(generator, text, written):
    assert site_markdown(text, {}, generator) == f"{written}\n"


@pytest.mark.parametrize("generator", ["Hugo", "Jekyll", "Astro", None])
def test_plain_markdown_stays_byte_for_byte(generator):
    text = (
        "## A < b\n\n**Bold**, [a](http://127.0.0.1/a?b&c), <http://127.0.0.1/> and \\<b>.[^1]\n"
        "\nhttp://127.0.0.1/~a $\\sum_{i=1}^n a < 1$\n"
        "\n```html\n<p>![a](a.png)</p>\n```\n\n| a |\n|--:|\n| 支付 |\n\n[^1]: A note.\n"
    )
    assert site_markdown(text, {"a.png": "/images/a.png"}, generator) == text
