"""What a run saw, before any measuring. The report is made from this alone."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from bots.evaluation.requests import CannotEvaluate, Request

Side = Literal["copydesk", "plain"]
SIDES: tuple[Side, Side] = ("copydesk", "plain")
FILE_NAME = "results.json"


class Attempt(BaseModel):
    """One side's try at a request. Only Copydesk has an outline, reviews and citations."""

    failure: str = ""
    text: str = ""
    references: str = ""  # the list that code adds, which is not measured
    seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    points: list[str] = []  # of the outline
    scores: list[float] = []  # by round
    quotes_found: list[bool] = []
    claims_supported: list[bool] = []


class Opinion(BaseModel):
    """The judge's, with the articles in one order."""

    better: Side | Literal["tie"]
    ready: dict[Side, bool]


class Case(BaseModel):
    request: Request
    attempts: dict[Side, Attempt] = {}
    review_scores: dict[Side, float] = {}
    opinions: dict[Side, Opinion] = {}  # by the side that was shown first
    judge_failure: str = ""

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
    label: str
    taken_for: str  # or "failed"
    by_code: bool


class Retrieved(BaseModel):
    question: str
    language: str
    rank: int  # of the passage that answers it; 0 if it was not found


class Results(BaseModel):
    model: str = ""
    judge: str = ""
    cases: dict[str, Case] = {}  # by the request's key
    set_aside: dict[str, Case] = {}  # of requests that have since left the file
    routed: dict[str, Routed] = {}  # by the reply's text
    retrieved: list[Retrieved] = []

    @property
    def every_case(self) -> dict[str, Case]:
        return self.set_aside | self.cases

    @property
    def has_answers(self) -> bool:
        """Whether the model has finished anything."""
        wrote = (case.finished(side) for case in self.every_case.values() for side in SIDES)
        routed = (not one.by_code and one.taken_for != "failed" for one in self.routed.values())
        return any(wrote) or any(routed)

    @property
    def has_opinions(self) -> bool:
        return any(case.opinions for case in self.every_case.values())

    def cases_for(self, requests: Iterable[Request]) -> list[Case]:
        """Make these the requests to report on. What others have cost is kept, for their return."""
        known, self.cases = self.every_case, {}
        for request in requests:
            key = request.key  # it reads the request's sources
            self.cases[key] = case = known.get(key) or Case(request=request)
            case.request = request  # its sources may have moved since the last run
        self.set_aside = {key: case for key, case in known.items() if key not in self.cases}
        return list(self.cases.values())

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE_NAME
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()
        except ValidationError:
            raise CannotEvaluate(f"{path} does not hold the results of a run.") from None

    def save(self, folder: Path) -> None:
        """An interruption leaves the last whole file in place."""
        scratch = folder / f"{FILE_NAME}.new"
        scratch.write_text(self.model_dump_json(indent=1), encoding="utf-8")
        scratch.replace(folder / FILE_NAME)
