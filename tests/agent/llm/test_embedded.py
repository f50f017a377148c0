import asyncio
import os
from dataclasses import replace

import pytest

from agent.llm.client import Models
from agent.llm.embedded import CONTEXT_TOKENS, DEFAULT_MODEL, Embedded
from agent.llm.types import ModelError, Usage
from tests.agent.llm.samples import PROMPT, Review, Tally
from tests.servers.chat import until

# Takes the place of mistralrs in the engine's process. It answers with its process id.
STAND_IN = """
import os, pathlib, time
from types import SimpleNamespace as Bag

ChatCompletionRequest, Which = Bag, Bag(Plain=Bag)

class Runner:
    def __init__(self, which, **options):
        os.write(1, b"INFO loading\\n")
        self.folder = pathlib.Path(which.model_id)

    def send_chat_completion_request(self, request):
        order = request.messages[-1]["content"]
        if order == "hang":
            (self.folder / "hanging").touch()
            time.sleep(600)
        if order == "crash":
            os._exit(1)
        if order == "overflow":
            raise ValueError("Prompt sequence length is greater than 8192")
        choice = Bag(delta=Bag(content=str(os.getpid())), finish_reason="stop")
        yield Bag(choices=[choice], usage=Bag(prompt_tokens=5, completion_tokens=1))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    pytest.importorskip("huggingface_hub")
    (tmp_path / "mistralrs.py").write_text(STAND_IN)
    (tmp_path / "model.safetensors").write_text("weights")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return tmp_path


@pytest.fixture
async def models(folder):
    backend = Embedded(str(folder))
    yield Models(backend, context_tokens=CONTEXT_TOKENS, concurrency=0)
    await backend.close()


async def test_calls_share_one_quiet_engine(models, folder, capfd):
    meter = Tally()
    engines = await asyncio.gather(*(models.metered(meter).write(PROMPT) for _ in range(3)))
    assert len(set(engines)) == 1
    assert meter.events.count(Usage(str(folder), 5, 1)) == 3
    assert capfd.readouterr() == ("", "")


async def test_cancelling_stops_the_engine_and_the_next_call_works(models, folder):
    engine = await models.write(PROMPT)
    call = asyncio.create_task(models.write(replace(PROMPT, user="hang")))
    await until((folder / "hanging").exists)
    call.cancel()
    assert await models.write(PROMPT) != engine
    with pytest.raises(ProcessLookupError):
        os.kill(int(engine), 0)


@pytest.mark.parametrize(("order", "cause"), [("crash", "server_down"), ("overflow", "too_long")])
async def test_failures_name_their_cause(models, order, cause):
    with pytest.raises(ModelError, match=cause):
        await models.write(replace(PROMPT, user=order))


@pytest.mark.parametrize(
    ("model", "detail"),
    [
        ("{}/missing", "neither a folder nor"),
        ("{}/empty", "no safetensors weights"),
        ("nobody/nothing", "could not be downloaded"),
    ],
)
async def test_an_unknown_model_is_one_clear_line(folder, capfd, model, detail):
    (folder / "empty").mkdir()
    with pytest.raises(ModelError, match=rf"^no_such_model: .*{detail}.*\Z"):
        await Embedded(model.format(folder)).load()
    assert capfd.readouterr() == ("", "")


async def test_a_missing_extra_is_named(folder):
    (folder / "mistralrs.py").write_text("raise ModuleNotFoundError")
    with pytest.raises(ModelError, match="`local` extra"):
        await Embedded(str(folder)).load()


@pytest.mark.real_model
@pytest.mark.timeout(900)
async def test_the_default_model_writes_and_fills():
    backend = Embedded(DEFAULT_MODEL)
    models = Models(backend, context_tokens=CONTEXT_TOKENS, concurrency=1)
    prompt = replace(PROMPT, user="Say in one sentence what tea is.", max_tokens=200)
    try:
        assert "tea" in (await models.write(prompt)).lower()
        review = await models.fill(replace(prompt, user='Review this: "Tea is good."'), Review)
        assert 1 <= review.score <= 10
    finally:
        await backend.close()
