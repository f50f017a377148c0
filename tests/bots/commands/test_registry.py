import re
from typing import get_args

import pytest

from agent.state import Order
from bots.commands.declaration import Command
from bots.commands.parsing import parse_text
from bots.commands.registry import DECLARATIONS, abilities, buttons_for, help_text
from bots.commands.work import as_order
from bots.discord import markdown
from bots.messages import Words, catalogue

TYPED = {name: one for name, one in DECLARATIONS.items() if one.is_listed}
in_each_language = pytest.mark.parametrize("words", [Words("en"), Words("zh")], ids=["en", "zh"])


def test_every_command_is_carried_out_by_a_handler_or_by_the_graph():
    orders = {name for name, one in DECLARATIONS.items() if one.to_graph is as_order}
    assert orders == set(get_args(Order))
    assert {name for name, one in TYPED.items() if not one.handler} <= orders


@in_each_language
def test_each_line_of_help_shows_a_way_to_type_its_command(words):
    assert set(catalogue(words.language)["help"]) == set(TYPED)
    for name in TYPED:
        example = re.match(r"`([^`|]+)", words(f"help.{name}"))[1]
        assert parse_text(example).name == name


@in_each_language
def test_help_is_one_message_even_on_discord(words):
    [message] = markdown.split(help_text(words))
    assert all(words(f"help.{name}") in message for name in TYPED)


@pytest.mark.parametrize(
    ("gate", "actions"),
    [
        ("1.plan.2", ["approve", "changes", "stop"]),
        ("1.draft.2!", ["approve", "changes", "stop"]),
        ("progress", ["stop"]),
        ("retry", ["retry"]),
        ("", []),
    ],
)
@in_each_language
def test_cards_have_their_buttons_and_typing_a_label_does_the_same(gate, actions, words):
    buttons = buttons_for(gate, words)
    assert [(button.action, button.gate) for button in buttons] == [(a, gate) for a in actions]
    for button in buttons:
        if button.action in TYPED:
            assert parse_text(button.label) == Command(button.action)


def test_a_model_is_told_not_to_infer_signing_off_or_erasing():
    lines = dict(zip(TYPED, abilities(), strict=True))
    for name in ("approve", "forget", "house_forget", "forget_me", "library_remove"):
        assert not DECLARATIONS[name].inferable
        assert lines[name].endswith("(only when typed or clicked)")
    assert lines["show"] == "`show v2` posts a version"
