import json
from pathlib import Path

import jsonschema
import pytest

from bots.platform import Refused
from bots.slack import setup
from bots.slack.adapter import Slack

ROOT = Path(__file__).parents[3]
SCHEMA = ROOT.parent / "shared/data/slack-manifest.schema.1.0.0.json"


async def problems(env):
    findings = await Slack(*env.values()).check()
    return {finding.subject: finding.problem for finding in findings if finding.problem}


@pytest.mark.skipif(not SCHEMA.exists(), reason="Slack's manifest schema is not here")
def test_the_manifest_is_valid():
    jsonschema.validate(setup.manifest(), json.loads(SCHEMA.read_bytes()))


def test_the_steps_name_both_settings():
    assert "SLACK_BOT_TOKEN" in setup.instructions()
    assert "SLACK_APP_TOKEN" in setup.instructions()


def test_the_docs_explain_every_scope():
    docs = (ROOT / "docs/slack.md").read_text(encoding="utf-8")

    assert [scope for scope in setup.SCOPES if f"`{scope}`" not in docs] == []


async def test_a_sound_set_up_has_no_problems(chat):
    findings = await Slack(*chat.env.values()).check()

    assert [finding.problem for finding in findings] == ["", "", ""]


@pytest.mark.parametrize("token", ["xoxb-wrong", "“xoxb-quoted”", "xoxb-a\nb", ""])
@pytest.mark.parametrize(
    ("setting", "fix"), [("SLACK_BOT_TOKEN", "xoxb-…"), ("SLACK_APP_TOKEN", "connections:write")]
)
async def test_a_wrong_token_gets_one_line_with_the_fix(chat, setting, fix, token):
    env = chat.env | {setting: token}
    with pytest.raises(Refused, match=f"^[^\n]*{setting}[^\n]*{fix}[^\n]*$") as refusal:
        await Slack(*env.values()).open()

    assert list((await problems(env)).values()) == [str(refusal.value)]
    assert not token or token not in str(refusal.value)


async def test_an_installation_that_cannot_read_reactions_has_no_problems(chat):
    chat.api.scopes.remove("reactions:read")

    assert await problems(chat.env) == {}


async def test_missing_scopes_are_listed(chat):
    chat.api.scopes -= {"files:read", "im:history"}

    assert await problems(chat.env) == {
        "Slack scopes": "Add files:read, im:history under OAuth & Permissions, "
        "then reinstall the app."
    }


@pytest.mark.parametrize("path", ["/not-the-api/", None])
async def test_a_wrong_address_is_a_finding(chat, path):
    url = chat.workspace.url + path if path else "not a url"
    found = await problems(chat.env | {"SLACK_API_URL": url})

    assert ["SLACK_API_URL" in problem for problem in found.values()] == [True, True]
