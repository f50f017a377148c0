import json

from agent.state import State
from tests.servers.model import Status
from tests.servers.writer import verdict


async def test_the_state_is_plain_json_after_every_step(team, monkeypatch):
    stored = []
    checkpoints = team.dispatcher.services.graph.checkpointer
    put = checkpoints.aput

    async def watched(config, checkpoint, *rest):
        values = checkpoint["channel_values"]
        stored.append({name: values[name] for name in State.__annotations__ if name in values})
        return await put(config, checkpoint, *rest)

    monkeypatch.setattr(checkpoints, "aput", watched)
    team.writer.on("review", Status(401), verdict(5, "Life on the trunk"))
    thread = await team.drafted(files={"notes.md": b"Trunk-based development cut our delays."})
    for text in ("retry", "shorten section 2", "why is it weak?", "undo", "approve", "new"):
        await team.reply(thread, "Ann", text)

    assert {state.get("stage") for state in stored} >= {"idle", "plan", "draft", "final", "asking"}
    for state in stored:
        # Their texts would differ if a tuple, a subclass or a number as a key were in there.
        assert repr(json.loads(json.dumps(state, allow_nan=False))) == repr(state)
