"""The two things a model is asked for. Each judges a reply, and shapes the next request."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from pydantic import ValidationError

from agent.llm.forms import Form, NoJson, read_form
from agent.llm.replies import Reply, join, looks_whole, whole_sentences
from agent.llm.schemas import describe, strict_schema
from agent.llm.types import JsonSchema, Message, ModelError, Prompt, Setback

MAX_CONTINUATIONS = 2

Result = TypeVar("Result")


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

    def take(self, reply: Reply) -> str | None:
        text = join(self._written, reply.text)
        if reply.cut_off:
            text = whole_sentences(text)
        adds_nothing = text.rstrip() == self._written.rstrip()
        if reply.cut_off and (adds_nothing or reply.loops):
            raise self._reject_cut_off(reply)
        if adds_nothing:
            raise self._reject("was empty", "Write the text.")
        if reply.is_unconfirmed and not reply.cut_off and not looks_whole(text):
            raise Setback("server_down", "the reply broke off before its end")
        if not reply.cut_off:
            return text.strip()
        if self._continuations == MAX_CONTINUATIONS:
            raise ModelError("bad_reply", "the reply ran far past its length without ending")
        self._continuations += 1
        self._written, self._complaint = text, ""
        return None

    def _turns(self) -> list[tuple[str, str]]:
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
            return read_form(reply.text, self._form)
        except NoJson as error:
            raise self._reject("was not the JSON asked for", f"Fix this: {error}") from None
        except ValidationError as error:
            faults = "; ".join(
                f"{'.'.join(map(str, fault['loc'])) or 'the object'}: {fault['msg']}"
                for fault in error.errors()[:5]
            )
            raise self._reject("was not the JSON asked for", f"Fix this: {faults}") from None

    def _turns(self) -> list[tuple[str, str]]:
        return [("user", f"{self.prompt.user}\n\n{describe(self._form)}")]
