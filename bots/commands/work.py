"""Commands that steer the work on an article. The graph carries most of them out."""

from typing import cast

from agent.state import Order, Reply
from bots.cards.publishing import standing_text
from bots.cards.status import status_text
from bots.commands.declaration import ButtonSpec, Command, Declaration, Group
from bots.events import Event
from bots.messages import lines
from bots.platform import FORM_ACTION
from bots.threads.thread import Thread
from bots.threads.time_zones import time_zone_of

commands = Group("work")


async def as_order(command: Command, reply: Reply, thread: Thread) -> Reply:
    """For `to_graph`: the graph knows the command by its name."""
    return reply | {"order": cast(Order, command.name), "number": command.number}


commands.add(
    Declaration(
        "approve",
        "approved?|i approve|lgtm|ship it|approve (?:it|anyway|with gaps)|通过|批准|带缺口通过",
        not_as_question=True,
        button=ButtonSpec(("plan", "draft"), "success", warned_label="approve_anyway"),
        starts_work=True,
        to_graph=as_order,
    )
)
# A button alone. It opens a form, and what is typed there arrives as plain language.
commands.add(Declaration(FORM_ACTION, button=ButtonSpec(("plan", "draft"))))
commands.add(
    Declaration(
        "stop",
        "stop|stop it|cancel|pause|停止|停|暂停|取消",
        button=ButtonSpec(("plan", "draft", "progress"), "danger"),
        while_busy="cancels",
        inferable=True,
        to_graph=as_order,
    )
)
commands.add(
    Declaration(
        "retry",
        "retry|resume|continue|go on|重试|继续",
        button=ButtonSpec(("retry",), "primary"),
        starts_work=True,
        inferable=True,
        to_graph=as_order,
    )
)
commands.add(
    Declaration(
        "new",
        "new|new article|start over|新建|新文章|重新开始",
        not_as_question=True,
        button=ButtonSpec(()),
        to_graph=as_order,
    )
)
commands.add(Declaration("reopen", button=ButtonSpec(("reopen",), "primary"), to_graph=as_order))


@commands.add(
    Declaration("status", "status|progress|状态|进度", while_busy="answers", inferable=True)
)
async def status(command: Command, event: Event, thread: Thread) -> None:
    zone = await time_zone_of(event.sender, event.place, thread.records.store)
    await thread.answer(event, lines(await status_text(thread), await standing_text(thread, zone)))
