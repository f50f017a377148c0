import re
from pathlib import Path

import pytest

from bots.settings import Settings, SettingsError, load_settings

EXAMPLE = (Path(__file__).parents[2] / ".env.example").read_text(encoding="utf-8")
EXAMPLE_LINES = re.findall(r"^# ([A-Z_]+=.*)$", EXAMPLE, re.MULTILINE)


def loaded(text, encoding="utf-8"):
    Path(".env").write_bytes(text.encode(encoding))
    return load_settings()


def test_the_example_names_every_setting_once():
    names = [line.partition("=")[0].lower() for line in EXAMPLE_LINES]
    assert sorted(names) == sorted(Settings.model_fields)


def test_the_example_shows_the_real_defaults():
    defaults = load_settings().model_dump()
    assert loaded("\n".join(EXAMPLE_LINES)).model_dump() == defaults


def test_a_file_from_windows_with_quotes_and_spaces_reads_like_a_clean_one():
    settings = loaded(
        'OPENAI_API_KEY=" sk-1 "\r\nexport COPYDESK_MODEL = big # ours\r\n'
        "COPYDESK_ADMINS=U1, 22,\r\n",
        "utf-8-sig",
    )
    assert settings.secrets == ["sk-1"]
    assert settings.copydesk_model == "big"
    assert settings.copydesk_admins == {"U1", "22"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("OPENAI_API_KEY=sk-secret", "Set COPYDESK_MODEL"),
        ("OPENAI_API_KEY=“sk-secret”", "OPENAI_API_KEY: It holds characters that no key"),
        ("OPENAI_BASE_URL=sk-secret", "OPENAI_BASE_URL: Input should be a valid URL"),
        ("SLACK_BOT_TOKEN=xoxb-secret", "Set both SLACK_BOT_TOKEN and SLACK_APP_TOKEN"),
        ("COPYDESK_PASS_SCORE=80", "COPYDESK_PASS_SCORE: Input should be less than or equal to 10"),
        ("COPYDESK_MAX_TURN_MINUTES=inf", "COPYDESK_MAX_TURN_MINUTES: Input should be a finite"),
        ("COPYDESK_DRAFTING=fast", "COPYDESK_DRAFTING: Input should be 'ordered' or 'parallel'"),
        ("COPYDESK_INPUT_PRICE=1", "Set both COPYDESK_INPUT_PRICE and COPYDESK_OUTPUT_PRICE"),
        ("COPYDESK_FAST_INPUT_PRICE=1\nCOPYDESK_FAST_OUTPUT_PRICE=1", "Set COPYDESK_INPUT_PRICE"),
        ("COPYDESK_ALLOWED_CHANNELS=content", "COPYDESK_ALLOWED_CHANNELS: List ids"),
        ("COPYDESK_ALLOWED_CHANNELS=#content", "COPYDESK_ALLOWED_CHANNELS: List ids"),
        ("COPYDESK_ALLOWED_PEOPL=U1", "Did you mean COPYDESK_ALLOWED_PEOPLE?"),
        ("COPYDESK_MODEL=big\n\nCOPYDESK_ADMINS: U1", "Line 3 of .env is not of the form"),
        ("# A key\nsk-secret", "Line 2 of .env is not of the form"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line_without_its_value(text, reason):
    with pytest.raises(SettingsError, match=re.escape(reason)) as refusal:
        loaded(text)
    assert not re.search("\n|secret", str(refusal.value))


def test_another_encoding_is_named():
    with pytest.raises(SettingsError, match="as UTF-8"):
        loaded("COPYDESK_MODEL=big", "utf-16")


def test_what_kubernetes_sets_for_a_service_is_no_misspelling(monkeypatch):
    for name in ("PORT", "SERVICE_HOST", "SERVICE_PORT", "PORT_8473_TCP_ADDR"):
        monkeypatch.setenv(f"COPYDESK_{name}", "anything")
    assert load_settings().copydesk_monitor_port == Settings().copydesk_monitor_port


def test_a_proxy_in_the_file_reaches_the_libraries_unless_the_environment_has_one(monkeypatch):
    monkeypatch.setattr("os.environ", environment := {"no_proxy": "mine"})
    loaded("HTTPS_PROXY=http://127.0.0.1:3128\nNO_PROXY=theirs")
    assert environment == {"no_proxy": "mine", "HTTPS_PROXY": "http://127.0.0.1:3128"}


def test_a_context_too_small_for_the_full_prompts_gets_the_short_ones():
    hosted = {"openai_api_key": "key", "copydesk_model": "model"}
    assert Settings(**hosted, copydesk_context_tokens=2048).is_small_model
    assert not Settings(**hosted, copydesk_context_tokens=4096).is_small_model
