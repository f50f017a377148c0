"""Settings, from the environment or `.env`. `.env.example` explains each."""

from pathlib import Path
from typing import Annotated, Literal, Self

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

Names = Annotated[
    frozenset[str],
    NoDecode,
    BeforeValidator(
        lambda value: value.replace(",", " ").split() if isinstance(value, str) else value
    ),
]


class SettingsError(Exception):
    """Start-up cannot go on. The text is one line that says why."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        str_strip_whitespace=True,
    )

    openai_api_key: SecretStr | None = None
    openai_base_url: HttpUrl | None = None
    copydesk_model: str | None = None
    copydesk_fast_model: str | None = None
    copydesk_silence_seconds: PositiveFloat = 60
    copydesk_context_tokens: Annotated[int, Field(ge=2048)] | None = None
    copydesk_model_concurrency: NonNegativeInt = 8

    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_api_url: HttpUrl | None = None
    discord_token: SecretStr | None = None

    copydesk_data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: user_data_path("copydesk", appauthor=False)
    )
    copydesk_retention_days: NonNegativeInt = 0

    copydesk_pass_score: float = Field(default=8, ge=1, le=10)
    copydesk_max_revisions: int = Field(default=2, ge=0, le=10)
    copydesk_drafting: Literal["ordered", "parallel"] = "ordered"
    copydesk_draft_ahead: bool | None = None

    tavily_api_key: SecretStr | None = None
    tavily_url: HttpUrl | None = None
    searxng_url: HttpUrl | None = None
    copydesk_fetch_allowed_hosts: Names = frozenset()

    copydesk_allowed_workspaces: Names = frozenset()
    copydesk_allowed_channels: Names = frozenset()
    copydesk_allowed_people: Names = frozenset()
    copydesk_allowed_roles: Names = frozenset()
    copydesk_admins: Names = frozenset()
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

    copydesk_log_prompts: bool = False

    @property
    def is_embedded(self) -> bool:
        return not (self.openai_api_key or self.openai_base_url)

    @model_validator(mode="after")
    def _are_consistent(self) -> Self:
        if not self.is_embedded and not self.copydesk_model:
            raise ValueError("Set COPYDESK_MODEL to the name of a model that your server offers.")
        for one, other in (
            ("slack_bot_token", "slack_app_token"),
            ("copydesk_input_price", "copydesk_output_price"),
            ("copydesk_fast_input_price", "copydesk_fast_output_price"),
        ):
            if (getattr(self, one) is None) != (getattr(self, other) is None):
                raise ValueError(f"Set both {one.upper()} and {other.upper()}, or neither.")
        return self


def load_settings() -> Settings:
    try:
        return Settings()
    except UnicodeDecodeError:
        raise SettingsError("Save the .env file as UTF-8 text.") from None
    except ValidationError as error:
        # The value is left out: it may be a secret under the wrong name.
        fault = error.errors()[0]
        problem = fault["msg"].removeprefix("Value error, ")
        name = f"{str(fault['loc'][0]).upper()}: " if fault["loc"] else ""
        raise SettingsError(f"{name}{problem.rstrip('.')}.") from None
