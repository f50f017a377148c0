"""What a run saw, before any measuring. The report is made from this alone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, Self

from filelock import FileLock
from pydantic import BaseModel, ValidationError, model_validator

from bots.evaluation.requests import CannotEvaluate, Request

Side = Literal["copydesk", "plain"]
SIDES: tuple[Side, Side] = ("copydesk", "plain")
FILE_NAME = "results.json"


class Attempt(BaseModel):
    """One side's try at a request. Only Copydesk has reviews and citations."""

    failure: str = ""
    text: str = ""
    references: str = ""  # the list that code adds, which is not measured
    seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    calls: int | None = None  # retries included; None in a folder that did not record them
    scores: list[float] = []  # by round
    claims_supported: list[bool] = []

    @property
    def as_delivered(self) -> str:
        return self.text + self.references


class Invention(BaseModel):
    quote: str
    why: str


class Opinion(BaseModel):
    """The judge's, with the articles in one order."""

    reasons: str = ""
    better: Side | Literal["tie"]
    ready: dict[Side, bool]


class Case(BaseModel):
    request: Request
    attempts: dict[Side, Attempt] = {}
    review_scores: dict[Side, float] = {}
    opinions: dict[Side, Opinion] = {}  # by the side that was shown first
    inventions: dict[Side, list[Invention]] = {}
    judge_failures: dict[Side, str] = {}  # by the side that was shown first

    def finished(self, side: Side) -> Attempt | None:
        attempt = self.attempts.get(side)
        return attempt if attempt and not attempt.failure else None

    @property
    def is_pair(self) -> bool:
        return all(map(self.finished, SIDES))

    @property
    def winner(self) -> str:
        """Empty until both orders are judged. A side wins only if it wins in both."""
        if len(self.opinions) < len(SIDES):
            return ""
        first, second = (opinion.better for opinion in self.opinions.values())
        return first if first == second else "tie"


class Routed(BaseModel):
    text: str
    language: str
    stage: str = "draft"
    label: str  # its parts, joined by " + "
    taken_for: str  # likewise, or "failed"
    by_code: bool

    def lacks(self, part: str) -> bool:
        return part not in self.taken_for.split(" + ")

    def calls_for(self, part: str) -> bool:
        return part in self.label.split(" + ")


class Briefed(BaseModel):
    request: str
    faults: dict[str, str] = {}  # by the field that was misread
    failure: str = ""


class Retrieved(BaseModel):
    question: str
    language: str
    rank: int  # of the passage that answers it; 0 if it was not found


class Scored(BaseModel):
    text: str
    score: float
    passes: bool
    issues: list[str]


class Planted(BaseModel):
    """A piece before its fault was planted, with it, and as the review loop left it."""

    kind: str
    clean: Scored
    faulty: Scored | None = None
    revised: Scored | None = None
    is_fixed: bool = False


class Results(BaseModel):
    model: str = ""
    judges: dict[Side, str] = {}  # by the side that was shown first
    cases: dict[str, Case] = {}  # by the request's key
    set_aside: dict[str, Case] = {}  # of requests that have since left the file
    routed: dict[str, Routed] = {}  # by the reply's key
    briefed: dict[str, Briefed] = {}  # by the request
    retrieved: list[Retrieved] = []
    widened: dict[str, Retrieved] = {}  # by the question
    planted: dict[str, Planted] = {}  # by the piece's name

    @model_validator(mode="before")
    @classmethod
    def _one_judge_for_both_orders(cls, stored: Any) -> Any:
        if isinstance(stored, dict) and stored.get("judge"):
            return stored | {"judges": dict.fromkeys(SIDES, stored["judge"])}
        return stored

    @property
    def every_case(self) -> dict[str, Case]:
        return self.set_aside | self.cases

    @property
    def has_answers(self) -> bool:
        """Whether the model has finished anything."""
        wrote = (case.finished(side) for case in self.every_case.values() for side in SIDES)
        routed = (not one.by_code and one.taken_for != "failed" for one in self.routed.values())
        briefed = (not one.failure for one in self.briefed.values())
        return bool(self.planted or self.widened) or any(wrote) or any(routed) or any(briefed)

    def has_opinions(self, first: Side) -> bool:
        return any(first in case.opinions for case in self.every_case.values())

    def take_up(self, requests: Iterable[Request], *, keep_others: bool) -> list[str]:
        """Report on these requests, and give their keys. What others have cost is never lost."""
        known, named = self.every_case, {}
        for request in requests:
            key = request.key  # it reads the request's sources
            named[key] = case = known.get(key) or Case(request=request)
            if case.request.criteria != request.criteria:
                case.opinions = {}
            case.request = request  # its sources may have moved since the last run
        self.cases = self.cases | named if keep_others else named
        self.set_aside = {key: case for key, case in known.items() if key not in self.cases}
        return list(named)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise CannotEvaluate(f"{path} does not hold the results of a run.") from None

    @classmethod
    @contextmanager
    def editing(cls, folder: Path) -> Iterator[Self]:
        """Read, change and save under a lock, since several processes may share a folder."""
        with FileLock(folder / f"{FILE_NAME}.lock"):
            results = cls.load(folder)
            yield results
            # An interruption leaves the last whole file in place.
            scratch = folder / f"{FILE_NAME}.new"
            scratch.write_text(results.model_dump_json(indent=1), encoding="utf-8")
            scratch.replace(folder / FILE_NAME)
