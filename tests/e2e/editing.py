"""What the tests of editing share."""

import asyncio
import re
from contextlib import asynccontextmanager

from tests.e2e.team import Answer
from tests.servers.chat import until

ENGLISH = """\
# Merge Daily

## Our slowest release

The release took nine days.  Nobody knew why.

We *still* talk about it.

## What branches hide

Long branches hide real risk. Conflicts pile up quietly. Then they all land at once.

```sh
git merge   main
```

## Life on the trunk

* We merge before lunch.
* Flags guard the rest.

## Start on Monday

Pick one team. Give it a month.
"""
CHINESE = """\
# 每天合并

## 最慢的发布

那次发布用了九天。没人知道原因。

## 分支藏着什么

长期分支会掩盖风险。冲突悄悄堆积。最后一起爆发。

## 主干上的日子

我们午饭前合并。其余交给开关。

## 周一就开始

先选一个团队。给它一个月。
"""


async def brought(team, text=ENGLISH, **options):
    """A thread in which Ann's own text is v1."""
    request = "请审阅这篇文章" if text == CHINESE else "review this"
    return await team.ask("Ann", request, files={"draft.md": text.encode()}, **options)


def sections(text):
    """The title, then each section."""
    return [part.rstrip("\n") for part in re.split(r"(?m)^(?=## )", text)]


def differing(old, new):
    pairs = zip(sections(old), sections(new), strict=True)
    return [number for number, (was, now) in enumerate(pairs) if was != now]


@asynccontextmanager
async def busy(team, thread, person, text, step="edit"):
    """The bot works on this reply until the block ends. Then the answer holds all that it said."""
    started, released = asyncio.Event(), asyncio.Event()

    async def slowly(call):
        started.set()
        await released.wait()
        return getattr(team.writer, step)(call)

    team.writer.on(step, slowly)
    known, answer = {post.id for post in team.chat.posts(thread)}, Answer([])
    await team.send(thread, person, text)
    await until(started.is_set)
    yield answer
    released.set()
    await team.rest()
    answer.posts += [post for post in team.chat.posts(thread) if post.id not in known]
