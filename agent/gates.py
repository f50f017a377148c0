"""A gate names exactly what was put before people, so that an approval cannot pass for another."""

from typing import NamedTuple

REOPEN = "reopen"  # stands in for a gate, on the offer to correct a final


class Gate(NamedTuple):
    article: int
    stage: str  # "plan", "draft" or "final"
    version: int
    warned: bool = False  # about the gaps that are still open

    def __str__(self) -> str:
        return f"{self.article}.{self.stage}.{self.version}{'!' * self.warned}"

    @classmethod
    def parse(cls, text: str) -> "Gate":
        """Anything that is not a gate reads as one before the first."""
        match text.removesuffix("!").split("."):
            case [article, stage, version] if article.isdecimal() and version.isdecimal():
                return cls(int(article), stage, int(version), text.endswith("!"))
        return cls(0, "", 0)

    def shows_same_text(self, other: "Gate") -> bool:
        """A draft and its final are one text; a plan with the same number is not."""
        is_same_number = (self.article, self.version) == (other.article, other.version)
        is_same_kind = (self.stage == "plan") == (other.stage == "plan")
        return self.article > 0 and is_same_number and is_same_kind
