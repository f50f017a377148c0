import asyncio
import os
from dataclasses import replace

import pytest
from huggingface_hub.utils import filter_repo_objects

from agent.llm.client import Models
from agent.llm.embedded import CONTEXT_TOKENS, Embedded, machine, weights
from agent.llm.types import ModelError, Prompt, Usage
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
        while order == "ramble":
            (self.folder / "hanging").touch()
            time.sleep(0.01)
            yield Bag(choices=[Bag(delta=Bag(content="on "), finish_reason=None)], usage=None)
        if order == "crash":
            os._exit(1)
        if order == "overflow":
            raise ValueError("Prompt sequence length is greater than 8192")
        choice = Bag(delta=Bag(content=str(os.getpid())), finish_reason="stop")
        yield Bag(choices=[choice], usage=Bag(prompt_tokens=5, completion_tokens=1))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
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


async def cancel(models, folder, order):
    call = asyncio.create_task(models.write(replace(PROMPT, user=order)))
    await until((folder / "hanging").exists)
    call.cancel()


async def test_cancelling_drops_the_reply_and_keeps_the_model_loaded(models, folder):
    engine = await models.write(PROMPT)
    await cancel(models, folder, "ramble")
    assert await models.write(PROMPT) == engine


async def test_an_engine_that_does_not_stop_is_replaced(models, folder, monkeypatch):
    monkeypatch.setattr("agent.llm.embedded.STOP_SECONDS", 0.1)
    engine = await models.write(PROMPT)
    await cancel(models, folder, "hang")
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
        ("{}/missing", "neither a file, a folder nor"),
        ("{}/empty", "no safetensors or GGUF weights"),
        ("{}/model.safetensors", "did not load"),
        ("nobody/nothing", "could not be downloaded"),
    ],
)
async def test_an_unknown_model_is_one_clear_line(folder, capfd, model, detail):
    (folder / "empty").mkdir()
    with pytest.raises(ModelError, match=rf"^no_such_model: .*{detail}.*\Z"):
        await Embedded(model.format(folder)).load()
    assert capfd.readouterr() == ("", "")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A repository of GGUF files, of which only what is asked for reaches the disk."""
    names = ["m-F16.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf", "m-Q8_0-00001-of-00002.gguf"]
    names += ["m-Q8_0-00002-of-00002.gguf"]

    def download(name, allow_patterns, local_files_only=False):
        for file in (
            [] if local_files_only else filter_repo_objects(names, allow_patterns=allow_patterns)
        ):
            (tmp_path / file).touch()
        return tmp_path

    monkeypatch.setattr(weights, "list_repo_files", lambda name: names)
    monkeypatch.setattr(weights, "snapshot_download", download)
    return weights


@pytest.mark.parametrize(
    ("model", "files"),
    [
        ("a/b", ["m-Q4_K_M.gguf"]),
        ("a/b:q8_0", ["m-Q8_0-00001-of-00002.gguf", "m-Q8_0-00002-of-00002.gguf"]),
    ],
)
def test_one_quantisation_is_downloaded_and_then_found_offline(hub, tmp_path, model, files):
    assert hub.locate(model) == tmp_path / files[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == files
    hub.list_repo_files = None
    assert hub.locate(model) == hub.locate(str(tmp_path)) == tmp_path / files[0]


@pytest.mark.parametrize(
    ("cpu", "memory", "model"),
    [
        ("max 100000", "max", machine.LARGER_MODEL),
        ("150000 100000", "max", machine.SMALLER_MODEL),
        ("max 100000", "4000000000", machine.SMALLER_MODEL),
    ],
)
def test_the_default_model_fits_the_container(tmp_path, monkeypatch, cpu, memory, model):
    (tmp_path / "cpu.max").write_text(cpu)
    (tmp_path / "memory.max").write_text(memory)
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2, 3}, raising=False)
    monkeypatch.setattr(os, "sysconf", lambda _: 2**17)
    assert machine.default_model() == model


async def test_a_missing_extra_is_named(folder):
    (folder / "mistralrs.py").write_text("raise ModuleNotFoundError")
    with pytest.raises(ModelError, match="`local` extra"):
        await Embedded(str(folder)).load()


@pytest.fixture(params=["llama.cpp", "mistral.rs"])
async def real_models(request, tmp_path, monkeypatch):
    if request.param == "mistral.rs":  # which takes over where llama.cpp cannot run
        (tmp_path / "xllamacpp.py").write_text("raise ImportError('libgomp.so.1')")
    else:
        (tmp_path / "mistralrs.py").write_text("raise ImportError('not to be used')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    backend = Embedded("HuggingFaceTB/SmolLM2-135M-Instruct")
    yield Models(backend, context_tokens=CONTEXT_TOKENS, concurrency=1)
    await backend.close()


@pytest.mark.real_model
@pytest.mark.timeout(900)
async def test_a_real_model_writes_stops_and_fills(real_models):
    prompt = Prompt("answer", "You are helpful.", "What is the capital of France?", 0, 200)
    assert "Paris" in await real_models.write(prompt)

    story = replace(prompt, step="draft", user="Write a long story about a cat.", max_tokens=2000)
    call = asyncio.create_task(real_models.write(story))
    await until(real_models.calls.draft_so_far, seconds=120)
    call.cancel()

    review = await real_models.fill(replace(prompt, user='Review this: "Tea is good."'), Review)
    assert 1 <= review.score <= 10
