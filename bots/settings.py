"""Settings, from the environment or `.env`. `.env.example` explains each."""

import os
import re
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal, Self

from dotenv.parser import parse_stream
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

ENV_FILE, ENV_ENCODING = Path(".env"), "utf-8-sig"
PREFIX = "COPYDESK_"
PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "OPENAI_PROXY", "NO_PROXY")
_REPOSITORY_PAGES = "tree|blob|src|pulls?|issues|commits|branches|actions|settings"


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _are_ids(ids: frozenset[str]) -> frozenset[str]:
    """A name would match nobody, and say nothing about it."""
    if not all(re.fullmatch(r"[A-Z0-9]+|dm", one) for one in ids):
        raise ValueError("List ids, such as U024BE7LH or 80351110224678912, not names.")
    return ids


def _fits_a_header(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[ -~]+", secret.get_secret_value()):
        raise ValueError("It holds characters that no key or token has. Copy it again.")
    return secret


def _is_ghost_key(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[0-9a-f]+:(?:[0-9a-f]{2})+", secret.get_secret_value()):
        raise ValueError(
            "Copy the Admin API key, which has a colon in it, not the Content API key."
        )
    return secret


def _repository_url(value: object) -> object:
    """People give a repository as any of its pages, its clone address or its name on GitHub."""
    text = re.sub(
        r"^(?:ssh://)?git@([^:/]+)(?::\d+/(?=.+/)|[:/])", r"https://\1/", str(value).strip()
    )
    text = re.sub(r"^(?=[\w-]+/[\w.-]+$)", "github.com/", text)
    text = re.sub(r"[?#].*", "", str(_site_url(text)))
    text = re.sub(rf"(//[^/]+(?:/[^/]+){{2,}}?)/(?:{_REPOSITORY_PAGES})(?:/.*)?$", r"\1", text)
    text = text.rstrip("/").removesuffix(".git")
    if not re.fullmatch(r"https?://[^/]+(/[\w.-]+){2,}", text):
        raise ValueError("Give the repository's address, such as https://github.com/owner/name.")
    return text


def _site_url(value: object) -> object:
    return f"https://{value.strip()}" if isinstance(value, str) and "://" not in value else value


def _in_repository(path: str) -> str:
    path = path.replace("\\", "/").removeprefix("./").strip("/")
    if {"", ".", "..", ".git"} & set(path.split("/")):
        raise ValueError("Give a path from the top of the repository.")
    return path


def _is_post_path(path: str) -> str:
    rest = re.sub(r"\{(slug|date|year|month|day|language)\}", "", path)
    if "{slug}" not in path or re.search(r"[{}]", rest) or not path.endswith((".md", ".markdown")):
        raise ValueError(
            "Give a Markdown file's path with {slug} in it, such as content/posts/{slug}.md."
            " It may also hold {date}, {year}, {month}, {day} and {language}."
        )
    return path


Names = Annotated[frozenset[str], NoDecode, BeforeValidator(_split)]
Ids = Annotated[Names, AfterValidator(_are_ids)]
Secret = Annotated[SecretStr, AfterValidator(_fits_a_header)]
SiteUrl = Annotated[HttpUrl, BeforeValidator(_site_url)]
RepositoryPath = Annotated[str, AfterValidator(_in_repository)]
Effort = Literal["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"]


class SettingsError(Exception):
    """Start-up cannot go on. The text is one line that says why."""


FULL_PROMPTS_TOKENS = 4096  # a smaller context holds only the small model's prompts


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        allow_inf_nan=False,
        env_file=ENV_FILE,
        env_file_encoding=ENV_ENCODING,
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        str_strip_whitespace=True,
    )

    openai_api_key: Secret | None = None
    openai_base_url: HttpUrl | None = None
    copydesk_model: str | None = None
    copydesk_fast_model: str | None = None
    copydesk_small_model: bool | None = None
    copydesk_judge_model: str | None = None
    copydesk_reasoning_effort: Effort = "default"
    copydesk_fast_reasoning_effort: Effort = "low"
    copydesk_silence_seconds: PositiveFloat = 60
    copydesk_context_tokens: Annotated[int, Field(ge=2048)] | None = None
    copydesk_model_concurrency: NonNegativeInt = 8

    slack_bot_token: Secret | None = None
    slack_app_token: Secret | None = None
    slack_api_url: HttpUrl | None = None
    discord_token: Secret | None = None

    copydesk_data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: user_data_path("copydesk", appauthor=False)
    )
    copydesk_database_url: SecretStr | None = None
    copydesk_turns_at_once: PositiveInt = 32
    copydesk_retention_days: NonNegativeInt = 0

    copydesk_pass_score: float = Field(default=8, ge=1, le=10)
    copydesk_max_revisions: int = Field(default=2, ge=0, le=10)
    copydesk_words_per_call: PositiveInt = 3300
    copydesk_drafting: Literal["ordered", "parallel"] = "ordered"
    copydesk_draft_ahead: bool | None = None

    tavily_api_key: Secret | None = None
    tavily_url: HttpUrl | None = None
    searxng_url: HttpUrl | None = None
    copydesk_fetch_allowed_hosts: Names = frozenset()

    copydesk_wordpress_url: SiteUrl | None = None
    copydesk_wordpress_user: str | None = None
    copydesk_wordpress_password: Secret | None = None
    copydesk_wordpress_channels: Ids = frozenset()
    copydesk_ghost_url: SiteUrl | None = None
    copydesk_ghost_key: Annotated[Secret, AfterValidator(_is_ghost_key)] | None = None
    copydesk_ghost_channels: Ids = frozenset()
    copydesk_github_repository: Annotated[HttpUrl, BeforeValidator(_repository_url)] | None = None
    copydesk_github_token: Secret | None = None
    copydesk_github_api_url: SiteUrl | None = None
    copydesk_github_branch: str | None = None
    copydesk_github_path: Annotated[RepositoryPath, AfterValidator(_is_post_path)] = (
        "content/posts/{slug}.md"
    )
    copydesk_github_images: RepositoryPath | None = None
    copydesk_github_images_url: str | None = None
    copydesk_github_channels: Ids = frozenset()

    copydesk_allowed_workspaces: Ids = frozenset()
    copydesk_allowed_channels: Ids = frozenset()
    copydesk_allowed_people: Ids = frozenset()
    copydesk_allowed_roles: Ids = frozenset()
    copydesk_admins: Ids = frozenset()
    copydesk_allow_outsiders: bool = False
    copydesk_allow_bots: bool = False

    copydesk_max_request_characters: PositiveInt = 30_000
    copydesk_max_running_articles: NonNegativeInt = 3
    copydesk_max_article_tokens: NonNegativeInt = 2_000_000
    copydesk_max_daily_tokens: NonNegativeInt = 5_000_000
    copydesk_max_turn_minutes: PositiveFloat = 60
    copydesk_input_price: NonNegativeFloat | None = None
    copydesk_output_price: NonNegativeFloat | None = None
    copydesk_fast_input_price: NonNegativeFloat | None = None
    copydesk_fast_output_price: NonNegativeFloat | None = None

    copydesk_monitor_host: str = "127.0.0.1"
    copydesk_monitor_port: int = Field(default=8473, ge=0, le=65535)
    copydesk_log_prompts: bool = False

    @property
    def is_embedded(self) -> bool:
        return not (self.openai_api_key or self.openai_base_url)

    @property
    def is_small_model(self) -> bool:
        if self.copydesk_small_model is not None:
            return self.copydesk_small_model
        return self.is_embedded or 0 < (self.copydesk_context_tokens or 0) < FULL_PROMPTS_TOKENS

    @property
    def database_url(self) -> str:
        """Empty where the data is in SQLite."""
        return self.copydesk_database_url.get_secret_value() if self.copydesk_database_url else ""

    @property
    def secrets(self) -> list[str]:
        """Every key, token and password, for the log to mask."""
        values = dict(self).values()
        keys = [one.get_secret_value() for one in values if isinstance(one, SecretStr)]
        return keys + [one.password for one in values if isinstance(one, HttpUrl) and one.password]

    @model_validator(mode="after")
    def _are_consistent(self) -> Self:
        if not self.is_embedded and not self.copydesk_model:
            raise ValueError("Set COPYDESK_MODEL to the name of a model that your server offers.")
        for one, other in (
            ("slack_bot_token", "slack_app_token"),
            ("copydesk_wordpress_url", "copydesk_wordpress_user"),
            ("copydesk_wordpress_url", "copydesk_wordpress_password"),
            ("copydesk_ghost_url", "copydesk_ghost_key"),
            ("copydesk_github_repository", "copydesk_github_token"),
            ("copydesk_input_price", "copydesk_output_price"),
            ("copydesk_fast_input_price", "copydesk_fast_output_price"),
        ):
            if (getattr(self, one) is None) != (getattr(self, other) is None):
                raise ValueError(f"Set both {one.upper()} and {other.upper()}, or neither.")
        if self.copydesk_fast_input_price is not None and self.copydesk_input_price is None:
            raise ValueError("Set COPYDESK_INPUT_PRICE and COPYDESK_OUTPUT_PRICE as well.")
        if self.database_url and not find_spec("procrastinate"):
            raise ValueError("COPYDESK_DATABASE_URL needs Copydesk's `postgres` extra.")
        return self


def load_settings() -> Settings:
    in_file = _read_env_file()
    for name in (*in_file, *os.environ):
        _refuse_misspelling(name.upper())
    # Libraries look for a proxy in the environment alone.
    exported = {name.upper() for name in os.environ}
    for name, value in in_file.items():
        if value and name.upper() in set(PROXY_VARIABLES) - exported:
            os.environ[name.upper()] = value
    try:
        return Settings()
    except ValidationError as error:
        # The value is left out: it may be a secret under the wrong name.
        fault = error.errors()[0]
        problem = fault["msg"].removeprefix("Value error, ")
        name = f"{str(fault['loc'][0]).upper()}: " if fault["loc"] else ""
        raise SettingsError(f"{name}{problem.rstrip('.')}.") from None


def _read_env_file() -> dict[str, str | None]:
    """Refuses a line that would be skipped: it might be the one that restricts access."""
    if not ENV_FILE.is_file():
        return {}
    try:
        with ENV_FILE.open(encoding=ENV_ENCODING) as file:
            lines = list(parse_stream(file))
    except UnicodeDecodeError:
        raise SettingsError("Save the .env file as UTF-8 text.") from None
    except OSError as error:
        raise SettingsError(f"Cannot read the .env file ({error.strerror}).") from None
    for line in lines:
        if line.error or (line.key and line.value is None):
            text, first = line.original
            number = first + text.removesuffix(text.lstrip()).count("\n")  # past blank lines
            raise SettingsError(f"Line {number} of .env is not of the form NAME=value.")
    return {line.key: line.value for line in lines if line.key}


def _refuse_misspelling(name: str) -> None:
    """Only near misses are refused, since Kubernetes sets COPYDESK_PORT and the like itself."""
    known = {field.upper().removeprefix(PREFIX): field.upper() for field in Settings.model_fields}
    if not name.startswith(PREFIX) or name in known.values():
        return
    for meant in get_close_matches(name.removeprefix(PREFIX), known, n=1, cutoff=0.8):
        raise SettingsError(f"{name} is not a setting. Did you mean {known[meant]}?")
    if name.endswith("_CHANNELS"):  # to skip it would let every channel in
        lists = ", ".join(one for one in known.values() if one.endswith("_CHANNELS"))
        raise SettingsError(f"{name} is not a setting. The lists of channels are {lists}.")
