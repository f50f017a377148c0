"""What the adapter sends, against Discord's own description of its API."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from bots.platform import Button, File, Message

SPEC = Path(__file__).parents[4] / "shared/data/discord-openapi.json"


def with_string_ids(body):
    """discord.py writes some ids as numbers, where the specification knows only strings."""
    body = json.loads(json.dumps(body), parse_int=lambda n: n if len(n) > 16 else int(n))
    for attachment in body.get("attachments", []) if isinstance(body, dict) else []:
        attachment["id"] = str(attachment["id"])
    return body


@pytest.mark.skipif(not SPEC.exists(), reason="needs Discord's OpenAPI file")
async def test_every_request_fits_the_specification(chat, listener, bot, place):
    ann = chat.person_id("Ann")
    buttons = (Button("approve", "Approve", "plan.1"), Button("changes", "Change", "plan.1"))
    receipt = await bot.send(place, "card", Message("Plan", buttons, ping=ann))
    await bot.send(place, "file", Message(file=File("draft.md", b"# Draft")))
    await bot.send(place, "whisper", Message("Psst", only_for=ann))
    await chat.click(place.thread, "Ann", "Change", typing="Shorter")
    await listener.next()
    await chat.slash(place.thread, "Ann", "status")
    await listener.next()
    chat.archive(place.thread)
    await bot.edit(place, receipt.message_id, Message("Approved"))
    await bot.react(listener.events[0])
    await bot.delete(place, receipt.message_id)
    await chat.forum_post("Ann", "Idea", "Write it")
    for origin in (place, (await listener.next()).place):
        await bot.branch(origin, "k", "In German")

    spec = json.loads(SPEC.read_bytes())
    bodies = 0
    for method, route, body in chat.requests:
        operation = spec["paths"][route][method.lower()]
        if body is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            validator = Draft202012Validator(schema | {"components": spec["components"]})
            assert validator.is_valid(with_string_ids(body)), (method, route, body)
            bodies += 1
    assert bodies >= 10
