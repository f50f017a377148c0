"""The prompts for a whole piece and for one section. What the model writes is kept as it is."""

from agent.briefing import Briefing, clipped, token_cap
from agent.document.citations import without_inventions
from agent.document.structure import blocks, heading_words, new_section, text_of
from agent.history.passages import chat_ids
from agent.llm.types import Prompt
from agent.research.material import fitting
from agent.state import Part, plan_of
from agent.unpublished import once
from memory.articles import Article, Section


def whole_prompt(briefing: Briefing) -> Prompt:
    state = briefing.state
    planned = [name for part in state["outline"] for name in part["passages"]]
    return briefing.prompt(
        "draft",
        temperature=0.7,
        max_tokens=token_cap(plan_of(state)["length"]),
        passages=fitting([*planned, *state["passages"]], state["passages"], briefing.context),
        examples=briefing.style.examples_for(state["brief"]["request"]),
    )


async def write(prompt: Prompt, briefing: Briefing) -> tuple[str, list[str]]:
    """The text, and the invented citations and links that were taken out of it."""
    text = await once(prompt, briefing.context.models.write, briefing.context)
    if text.startswith(("```markdown\n", "```md\n")) and text.endswith("\n```"):
        text = text.partition("\n")[2].removesuffix("```").strip()  # it would all count as code
    return without_inventions(text, briefing.state["passages"], briefing.evidence())


async def write_section(
    part: Part, written: Article, briefing: Briefing
) -> tuple[Section, list[str]]:
    text, removed = await write(_section_prompt(part, written, briefing), briefing)
    plan, body = plan_of(briefing.state), blocks([Section(id=part["id"], text=text)])
    heading = part["heading"] if plan["has_headings"] else ""
    if body and body[0].level == 1 and heading_words(body[0].text) == plan["title"]:
        del body[0]  # the article has its title already
    if body and (body[0].level in (1, 2) or heading_words(body[0].text).strip("*") == heading):
        own = body.pop(0)  # in whatever way it was set, it becomes a main heading
        heading = heading_words(own.text) if own.level else heading
    return new_section(part["id"], heading, "".join(one.text + one.gap for one in body)), removed


def _section_prompt(part: Part, written: Article, briefing: Briefing) -> Prompt:
    """With all the text so far or, past the context size, the headings and the section before."""
    known = briefing.state["passages"]
    # Any message may correct the ones that this section rests on.
    passages = fitting([*part["passages"], *chat_ids(known)], known, briefing.context)

    def prompt_with(so_far: str, *, headings_only: bool = False) -> Prompt:
        return briefing.prompt(
            "draft_section",
            temperature=0.7,
            max_tokens=token_cap(part["budget"]),
            part=part,
            so_far=so_far,
            headings_only=headings_only,
            passages=passages,
            examples=briefing.style.examples_for(" ".join(part["points"])),
        )

    prompt = prompt_with(text_of(written[1:]))
    if briefing.room_after(prompt) >= 0:
        return prompt
    room = briefing.room_after(prompt_with("", headings_only=True))
    return prompt_with(clipped(text_of(written[1:][-1:]), room), headings_only=True)
