"""The two things a model is asked for. Each judges a reply, and shapes the next request."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from agent.llm.replies import (
    Reply,
    echoes,
    join,
    json_in,
    opens_like_a_prompt,
    whole_sentences,
)
from agent.llm.schemas import describe, strict_schema
from agent.llm.types import JsonSchema, Message, ModelError, Prompt, Setback

MAX_CONTINUATIONS = 2

Result = TypeVar("Result")
Form = TypeVar("Form", bound=BaseModel)


class BadReply(Setback):
    def __init__(self, flaw: str) -> None:
        super().__init__("bad_reply", f"the reply {flaw}")


class Task(ABC, Generic[Result]):
    schema: JsonSchema | None = None

    def __init__(self, prompt: Prompt) -> None:
        self.prompt = prompt
        self.max_tokens = prompt.max_tokens
        self.looped = False
        self._complaint = ""

    def messages(self) -> list[Message]:
        # The complaint goes last, so that a server's cache of the prompt still serves.
        *earlier, (role, last) = [("system", self.prompt.system), *self._turns()]
        turns = [*earlier, (role, last + self._complaint)]
        return [{"role": role, "content": content} for role, content in turns]

    def glance(self, opening: str) -> None:
        """Raise BadReply if a reply's first words show that it is not worth paying for the rest."""

    @abstractmethod
    def take(self, reply: Reply) -> Result | None:
        """Return the result, or None if there is more to come, or raise BadReply."""

    @abstractmethod
    def _turns(self) -> list[tuple[str, str]]: ...

    def _reject(self, flaw: str, advice: str) -> BadReply:
        self._complaint = f"\n\nYour last reply {flaw}. {advice}"
        return BadReply(flaw)

    def _reject_cut_off(self, reply: Reply) -> BadReply:
        if reply.loops:
            self.looped = True
            return self._reject("kept repeating itself", "Say each thing once, then stop.")
        self.max_tokens *= 2
        return self._reject("was cut off at the token limit", "Be brief enough to finish.")


class Prose(Task[str]):
    def __init__(self, prompt: Prompt) -> None:
        super().__init__(prompt)
        self._written = ""
        self._continuations = 0
        self._echoed = False

    def glance(self, opening: str) -> None:
        if opens_like_a_prompt(opening):
            raise self._reject_echo()

    def take(self, reply: Reply) -> str | None:
        if not self.prompt.may_be_quoted and echoes(self.prompt.user, reply.text):
            raise self._reject_echo()
        text = join(self._written, reply.text)
        if reply.cut_off:
            text = whole_sentences(text)
        adds_nothing = text.rstrip() == self._written.rstrip()
        if reply.cut_off and (adds_nothing or reply.loops):
            raise self._reject_cut_off(reply)
        if adds_nothing:
            raise self._reject("was empty", "Write the text.")
        if not reply.cut_off:
            return text.strip()
        if self._continuations == MAX_CONTINUATIONS:
            raise ModelError("bad_reply", "the reply ran far past its length without ending")
        self._continuations += 1
        self._written, self._complaint = text, ""
        return None

    def _reject_echo(self) -> BadReply:
        self._echoed, self._complaint = True, ""
        return BadReply("copied out the prompt")

    def _turns(self) -> list[tuple[str, str]]:
        if self._echoed and not self._written:
            # Small models copy less once the task has a turn of its own.
            background, _, task = self.prompt.user.rpartition("\n")
            return [("user", background or task), ("assistant", "OK."), ("user", task)]
        if not self._written:
            return [("user", self.prompt.user)]
        return [
            ("user", self.prompt.user),
            ("assistant", self._written.rstrip()),
            ("user", "You were cut off. Go on from there to the end. Write only what is missing."),
        ]


class Filling(Task[Form]):
    def __init__(self, prompt: Prompt, form: type[Form]) -> None:
        super().__init__(prompt)
        self._form = form
        self.schema = strict_schema(form)

    def take(self, reply: Reply) -> Form:
        if reply.cut_off:
            raise self._reject_cut_off(reply)
        if not reply.text.strip():
            raise self._reject("was empty", "Reply with the JSON object.")
        try:
            return self._form.model_validate_json(json_in(reply.text))
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc'])) or 'the object'}: {fault['msg']}"
                for fault in error.errors()[:5]
            )
            raise self._reject("was not the JSON asked for", f"Fix this: {faults}") from None

    def _turns(self) -> list[tuple[str, str]]:
        return [("user", f"{self.prompt.user}\n\n{describe(self._form)}")]
