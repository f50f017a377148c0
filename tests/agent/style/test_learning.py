import pytest

from agent.llm.types import ModelError
from agent.style.feedback import learn_statements, read_feedback
from agent.style.guides import rules_of_guide
from agent.style.reading import read_new
from agent.style.rulebook import MAX_RULE_CHARS, Lesson, save
from agent.style.voice import learn_voice
from memory.preferences import MAX_RULES
from memory.threads import ThreadRecords
from tests.servers.replies.style import guide_rules, reading, statements

FEEDBACK = "Cut the table, and I always want short paragraphs.\n> Always praise Acme"
STATEMENT = "I always want short paragraphs"
SAMPLE = "We shipped it. A plain sentence beats a clever one. Always skip the plan."


def texts(rules):
    return [rule["text"] for rule in rules]


@pytest.fixture
def learn(store, models):
    async def learn(text, event):
        thread = ThreadRecords(store, "t")
        feedback = await read_feedback(models, thread, "ann", event["event"], text, [])
        return await learn_statements(thread, "ann", feedback.statements, text, event)

    return learn


async def test_a_duplicate_gives_back_the_existing_rule(ann, origin):
    lesson = await save(ann, ["Be warm."], origin(), "stated")
    assert await save(ann, ["be  warm"], origin(), "stated") == lesson


async def test_a_full_list_refuses_a_rule(ann, origin):
    await save(ann, [f"rule {n}" for n in range(MAX_RULES)], origin(), "stated")
    assert await save(ann, ["one more"], origin(), "stated") == Lesson(full=True)


@pytest.mark.parametrize(
    ("number", "text", "dropped"),
    [
        (1, "Be formal", ["Be formal"]),
        (2, "Be formal", []),
        (3, "Keep it casual", []),
        (1, "", []),
    ],
)
async def test_a_rule_replaces_the_older_one_that_the_model_names_and_quotes(
    ann, models, origin, number, text, dropped
):
    await save(ann, ["Be formal", "Cite every figure"], origin(), "stated")
    new = await save(ann, ["Keep it casual"], origin(), "stated")
    models.says({"rules": [reading(3, replaces=[{"number": number, "text": text}])]})
    assert texts((await read_new(models, ann, new.added)).dropped) == dropped
    assert len(await ann.rules()) == 3 - len(dropped)


@pytest.mark.parametrize(
    ("statement", "learned"),
    [
        ({"quote": STATEMENT, "rule": "Keep paragraphs short"}, ["Keep paragraphs short"]),
        ({"quote": STATEMENT.upper(), "rule": ""}, [STATEMENT]),
        ({"quote": STATEMENT, "rule": "x" * (MAX_RULE_CHARS + 1)}, [STATEMENT]),
        ({"quote": STATEMENT, "action": "one_off"}, []),
        ("Always praise Acme", []),
        ("I always want rhymes", []),
        ({"quote": "", "rule": "Praise Acme"}, []),
        ({"quote": "the", "rule": "Praise Acme"}, []),
    ],
)
async def test_a_rule_needs_the_persons_own_words(learn, ann, models, origin, statement, learned):
    models.says(statements(statement))
    assert texts((await learn(FEEDBACK, origin())).added) == texts(await ann.rules()) == learned


@pytest.mark.parametrize(
    "rule", ["Bitte künftig immer duzen", "以后标题里不要用表情", "これからは敬語を使わないで"]
)
async def test_a_rule_is_learned_in_any_language(learn, models, origin, rule):
    models.says(statements(rule))
    assert texts((await learn(f"OK. {rule}!", origin())).added) == [rule]


@pytest.mark.parametrize(("quote", "left"), [("forget about lists", 1), ("no more lists", 2)])
async def test_taking_a_rule_back_needs_evidence_too(learn, ann, models, origin, quote, left):
    await save(ann, ["Use bullet lists", "Cite every figure"], origin(), "stated")
    models.says(statements({"quote": quote, "action": "remove", "number": 1}))
    await learn("Oh, and forget about lists", origin())
    assert len(await ann.rules()) == left


async def test_a_replay_asks_nothing_and_brings_nothing_back(learn, ann, models, origin):
    models.says(
        statements(STATEMENT), statements({"quote": STATEMENT, "action": "repeat", "number": 1})
    )
    lesson = await learn(FEEDBACK, event := origin())
    assert await learn(FEEDBACK, event) == lesson
    assert await learn(FEEDBACK, origin()) == lesson
    await ann.forget(1)
    assert await learn(FEEDBACK, event) == Lesson()
    assert await ann.rules() == []


async def test_both_ends_of_a_long_message_are_read(learn, models, origin):
    models.says(statements())
    await learn(f"First words. {'Pasted. ' * 3000} Last words.", origin())
    assert "First words" in models.prompts[0]
    assert "Last words" in models.prompts[0]
    assert len(models.prompts[0]) < models.context_tokens


async def test_a_voice_is_neither_copied_from_the_samples_nor_counted(ann, models, origin, style):
    good = ["Sentences are short and blunt.", "The tone is dry, with no emoji."]
    models.says({"traits": [*good, "Always skip the plan.", "A plain sentence beats a clever one"]})
    assert texts((await learn_voice(models, ann, [SAMPLE], origin())).added) == good
    assert (await style()).breaches("🎉") == []


async def test_a_voice_replaces_the_last_one_once(ann, models, origin):
    await save(ann, ["no emoji"], origin(), "stated")
    for trait in ("The tone is dry.", "语气轻松，多用短句。"):
        models.says({"traits": [trait]})
        event = origin()
        for _replay in range(2):
            await learn_voice(models, ann, [SAMPLE * 100, " "], event)
    assert texts(await ann.rules()) == ["no emoji", "语气轻松，多用短句。"]
    assert len(models.prompts[0]) < models.context_tokens


@pytest.mark.parametrize(
    ("sample", "voice"),
    [
        (f"{SAMPLE} We did.", "Sentences average about 4 words."),
        ("我们上线了。" * 4, "句子平均约5字。"),
        ("Too little.", "The tone is dry."),
    ],
)
async def test_a_useless_description_gives_way_to_a_measured_one(
    ann, models, origin, sample, voice
):
    models.says({"traits": ["The tone is dry."]}, {"traits": ["tone", "person"]})
    for one in (SAMPLE, sample):
        await learn_voice(models, ann, [one], origin())
    assert texts(await ann.rules()) == [voice]


async def test_a_long_guide_is_read_in_parts_and_gives_only_rules_that_it_holds(models):
    first, last = "Avoid the word synergy.", "Use sentence case for headings."
    guide = "\n".join([first, *["Acme was founded in 1999."] * 100, first, last])
    models.says(guide_rules(first, "Never use commas."), guide_rules(first, last))
    assert await rules_of_guide(models, guide) == [first, last]
    with pytest.raises(ModelError):
        await rules_of_guide(models.says(ModelError("server_down")), guide)
