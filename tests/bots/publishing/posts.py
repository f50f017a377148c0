"""A post with all that an article can hold, and with text that a site might run."""

import struct
import zlib

from bots.publishing.destination import Image, Post

TITLE = 'Ship <b>it</b> & [gallery]: "主干开发" fixes #1'
MARKDOWN = """\
We ship **daily**, as [the report](http://127.0.0.1/report?a=1&b=2) says.[^1]

## 为什么要改 {style="color:red"}

3~5天，7~9天。Write `&#60;` for it.

**注意：**发布曾经需要十九天。Now it is ~~slow~~ *quick*, at C:\\new.

![Release times](chart.png)

| Team | Days |
|:--|--:|
| 支付 | 19 |
| Search | 2 |

```python
if a < b and x[0]: print("[gallery] {{< x >}} {% y %} {{ z }} {{% open")
https://127.0.0.1/alone
```

3. Third
   - Below `[gallery]`
4. Fourth

> One line.

> A list in a quote:
>
> - quoted item

- First paragraph.

  Second paragraph.

---

Text: [gallery] [[caption]] {{< figure >}} {% raw %} {{ site.title }} and <img src=x onerror=a()>.

<script>alert(1)</script>

[^1]: A note, with [a link](http://127.0.0.1/note).
"""
SHOWN = (
    "发布曾经需要十九天",
    "为什么要改 {style=",
    "3~5天，7~9天。Write &#60; for it.",
    "C:\\new",
    'if a < b and x[0]: print("[gallery] {{< x >}} {% y %} {{ z }} {{% open")',
    "Text: [gallery] [[caption]] {{< figure >}} {% raw %} {{ site.title }}",
    "<img src=x onerror=a()>",
    "<script>alert(1)</script>",
    "First paragraph. Second paragraph.",
    "A note, with a link",
)


def png(colour=(11, 87, 208), width=480, height=120):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    rows = zlib.compress((b"\0" + bytes(colour) * width) * height)
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def rich_post(key):
    return Post(
        key,
        TITLE,
        MARKDOWN,
        slug=f"rich-{key}",
        description="Why: <i>speed</i> & 安全",
        tags=("R&D", "发布", "2026"),
        images=(Image("chart.png", png(), "Release times"),),
    )


def short_post(key, text="First words."):
    return Post(key, "A short post", text, slug=f"short-{key}")
