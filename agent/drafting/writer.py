"""All prose comes through here, and leaves clean, in style and with nothing invented to cite."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.briefing import Briefing
from agent.document import cleaning
from agent.document.lengths import miss, stated_length
from agent.document.structure import heading_of, new_section, text_of, title_of
from agent.document.text import length, sentences
from agent.editing.wording import replace_words
from agent.llm.types import ModelError, Prompt
from agent.prompts import tagged
from agent.sources.material import fitting
from agent.state import Part, plan_of
from agent.unpublished import once
from memory.articles import Article, Passages, Section

FAR_MISS = 1.4  # a length off by this factor gets one more try
TRIES_AT_A_RULE = 2


def token_cap(budget: int) -> int:
    """A word is about 1.4 tokens and a Chinese character up to 2; the rest is slack."""
    return 3 * budget + 150


@dataclass
class Writer:
    briefing: Briefing
    removed: list[str] = field(default_factory=list)

    async def ask(self, prompt: Prompt) -> str:
        context = self.briefing.context
        return cleaning.unwrapped(await once(prompt, context.models.write, context))

    async def _draft(self, prompt: Prompt) -> str:
        return _without_background(await self.ask(prompt), prompt)

    async def section(self, part: Part, written: Article, *, level: int = 2) -> Section:
        """Write one section of the outline, with the text so far in view."""
        state = self.briefing.state
        passages = fitting(part["passages"], state["passages"], self.briefing.context)

        def prompt_with(so_far: Article, *, brief: bool) -> Prompt:
            return self.briefing.prompt(
                "draft",
                temperature=0.5,
                max_tokens=token_cap(part["budget"]),
                part=part,
                so_far=text_of(so_far),
                headings_only=brief,
                passages=passages,
                examples=self.briefing.style.examples_for(" ".join(part["points"])),
            )

        prompt = prompt_with(written[1:], brief=False)
        if self.briefing.room_after(prompt) < 0:
            prompt = prompt_with(written[-1:], brief=True)
        headings = [part["heading"], title_of(written), *map(heading_of, written)]
        body = self._tidy(await self._draft(prompt), headings, text_of(written))
        if miss(length(body), part["budget"]) > FAR_MISS:
            again = await self._refit(body, part["budget"], part["points"], passages)
            body = _closer(part["budget"], body, self._tidy(again, headings, text_of(written)))
        has_heading = level if state["version"] else plan_of(state)["has_headings"]
        heading = part["heading"] if has_heading else ""
        return new_section(part["id"], heading, await self.finish(body), level)

    async def short_piece(self) -> str:
        """Write the whole of a short piece, but for its title, in one call."""
        state, plan = self.briefing.state, plan_of(self.briefing.state)
        ids = [name for part in state["outline"] for name in part["passages"]]
        passages = fitting(ids, state["passages"], self.briefing.context)
        prompt = self.briefing.prompt(
            "draft_short",
            temperature=0.5,
            max_tokens=token_cap(plan["length"]),
            passages=passages,
            examples=self.briefing.style.examples_for(state["brief"]["request"]),
        )
        text = cleaning.without_repeats(await self._draft(prompt), "")
        if miss(length(text), plan["length"]) > FAR_MISS:
            again = await self._refit(text, plan["length"], [], passages)
            text = _closer(plan["length"], text, cleaning.without_repeats(again, ""))
        return await self.finish(text)

    async def _refit(self, text: str, budget: int, points: list[str], passages: Passages) -> str:
        prompt = self.briefing.prompt(
            "refit",
            temperature=0.4,
            max_tokens=token_cap(max(budget, length(text))),
            text=text,
            written=length(text),
            budget=budget,
            points=points,
            passages=passages,
        )
        better = cleaning.without_afterword(await self._improved(text, prompt), text)
        return _without_background(better, prompt)

    async def _improved(self, text: str, prompt: Prompt) -> str:
        """If the model has no usable better text, this one stands, and the checks report it."""
        try:
            return await self.ask(prompt)
        except ModelError as error:
            if error.cause != "bad_reply":
                raise
            return text

    def _tidy(self, text: str, headings: Sequence[str], earlier: str) -> str:
        body = cleaning.as_body(text, headings)
        # A reply that only repeats itself is kept, for the checks to report.
        return cleaning.without_repeats(body, earlier) or body

    async def finish(self, text: str, *, was: str = "", keep: Sequence[str] = ()) -> str:
        """Hold new prose to the sources and the rules. `was` is the text that it replaces."""
        state = self.briefing.state
        supplied = f"{self.briefing.evidence()}\n{was}"
        text, removed = cleaning.without_inventions(text, state["passages"], supplied)
        self.removed += removed
        for old, new in state["draft"]["replacements"].items():
            if not any(old in wording for wording in keep):
                text = replace_words(text, old, new)
        return await self.obey(text, keep=keep)

    async def line(self, reply: str) -> str:
        """A model's title or heading, finished."""
        line = cleaning.one_line(reply) or reply
        finished = await self.finish(line)
        return finished if finished == line else cleaning.without_dangling(finished)

    async def obey(self, text: str, *, keep: Sequence[str] = ()) -> str:
        """Make text follow the rules that code can check, one sentence at a time."""
        style = self.briefing.style
        text = style.mend(text, keep)
        for sentence in sentences(text):
            if sentence in text and style.breaches(sentence) and not _is_kept(sentence, keep):
                text = text.replace(sentence, await self._reworded(sentence))
        return style.scrub(text, keep)

    async def _reworded(self, sentence: str) -> str:
        style = self.briefing.style
        marks, words = cleaning.split_marks(sentence)
        for attempt in range(TRIES_AT_A_RULE):
            prompt = self.briefing.prompt(
                "reword",
                temperature=0.4,
                max_tokens=token_cap(length(words)),
                sentence=words,
                fixes=[breach.fix for breach in style.breaches(sentence)],
                again=attempt,
            )
            new, _ = cleaning.without_inventions(
                await self._improved(words, prompt), self.briefing.state["passages"], sentence
            )
            new = style.mend(new)
            if not style.breaches(new) and "\n" not in new and miss(length(new), length(words)) < 2:
                return marks + new
        return sentence


def _without_background(text: str, prompt: Prompt) -> str:
    """Drop the lines of the plan and the request that small models copy into new prose.

    A request may supply lines for the piece. So its lines go only if the order itself was copied.
    """
    request, background = tagged(prompt.user, "request"), tagged(prompt.user, "plan")
    if any(stated_length(line) and line.strip() in text for line in request.splitlines()):
        background += f"\n{request}"
    return cleaning.without_lines_of(background, text) or text


def _closer(budget: int, *texts: str) -> str:
    return min(texts, key=lambda text: miss(length(text), budget))


def _is_kept(sentence: str, keep: Sequence[str]) -> bool:
    return any(wording in sentence or sentence in wording for wording in keep)
