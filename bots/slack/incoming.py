"""Slack's payloads as events. Nothing here calls Slack, so it can precede the acknowledgement."""

import json
from dataclasses import dataclass
from typing import Literal

from bots.events import Event, Person, Place
from bots.slack.material import attachments
from bots.slack.mrkdwn import CHANNEL, USER, to_markdown
from bots.slack.web import Json

_FORM_FIELD = "text"
SPOKEN = {None, "bot_message", "file_share", "me_message", "thread_broadcast"}


@dataclass(frozen=True)
class Identity:
    """Who the bot is, and where it is installed."""

    team_id: str
    enterprise_id: str | None
    user_id: str
    bot_id: str

    def wrote(self, message: Json) -> bool:
        return message.get("user") == self.user_id or message.get("bot_id") == self.bot_id


def is_direct(channel: str) -> bool:
    return channel.startswith("D")


def from_event(me: Identity, event: Json) -> Event | None:
    """A `message` or `app_mention` event, if it holds something that somebody said."""
    if event.get("subtype") == "message_changed":
        return _from_change(me, event)
    if event.get("subtype") == "message_deleted":
        return _from_deletion(me, event)
    if event["type"] == "app_mention" and "edited" in event:
        return None  # its twin, `message_changed`, knows whether the text changed
    return from_message(me, event["channel"], event)


def from_message(me: Identity, channel: str, message: Json) -> Event | None:
    """Reads only the fields that both twins and the history share, so that all three agree."""
    if message.get("subtype") not in SPOKEN or me.wrote(message):
        return None
    # Text that was cut in the middle of an emoji could not be stored.
    message = json.loads(json.dumps(message, ensure_ascii=False).encode(errors="ignore"))
    text = message.get("text", "")
    named = dict.fromkeys(USER.findall(text))
    opening = USER.match(text.lstrip())
    return Event(
        key=f"slack:{me.team_id}:{channel}:{message['ts']}",
        place=_place(me, channel, message),
        sender=Person(
            id=message.get("user") or message["bot_id"], is_bot=bool(message.get("bot_id"))
        ),
        text=to_markdown(text, me.user_id),
        sent_at=float(message["ts"]),
        message_id=message["ts"],
        to_bot=is_direct(channel) or me.user_id in named,
        to_someone_else=opening is not None and opening[1] != me.user_id,
        mentions=tuple(Person(id=user) for user in named if user != me.user_id),
        channels={f"#{name or id_}": id_ for id_, name in CHANNEL.findall(text)},
        attachments=attachments(message, me.user_id),
    )


def from_click(me: Identity, body: Json) -> Event:
    click = _click(body)
    key = f"click:{click['channel']}:{click['user']}:{click['at']}"
    return _from_button(me, click, "click", key, body["actions"][0]["action_id"])


def is_thumbs_up_for(me: Identity, reaction: Json) -> bool:
    """Whether it is a 👍, in any skin tone, on what may be a message of the bot's."""
    return (
        reaction.get("reaction", "").partition("::")[0] in ("+1", "thumbsup")
        and reaction["item"]["type"] == "message"
        and reaction.get("item_user", me.user_id) == me.user_id
    )


def from_thumbs_up(me: Identity, reaction: Json, message: Json) -> Event:
    """`message` is one of the thread that the reaction is in."""
    channel, ts, user = reaction["item"]["channel"], reaction["item"]["ts"], reaction["user"]
    return Event(
        key=f"slack:{me.team_id}:thumbs_up:{channel}:{ts}:{user}",
        kind="thumbs_up",
        place=_place(me, channel, message),
        sender=Person(id=user),
        text="",
        sent_at=float(reaction["event_ts"]),
        message_id=ts,
    )


def form_for(body: Json) -> Json:
    """The modal that a click opens. It carries the click, so that it outlives a restart."""
    label = {"type": "plain_text", "text": body["actions"][0]["text"]["text"]}
    field = {"type": "plain_text_input", "action_id": _FORM_FIELD, "multiline": True}
    return {
        "type": "modal",
        "callback_id": "changes",
        "private_metadata": json.dumps(_click(body)),
        "title": label,
        "submit": label,
        "blocks": [{"type": "input", "block_id": _FORM_FIELD, "label": label, "element": field}],
    }


def from_form(me: Identity, view: Json) -> Event:
    """A submission has no time of its own, so it takes that of the click."""
    text = view["state"]["values"][_FORM_FIELD][_FORM_FIELD]["value"] or ""
    click = json.loads(view["private_metadata"])
    return _from_button(me, click, "form", f"form:{view['id']}", text.strip())


def _from_change(me: Identity, change: Json) -> Event | None:
    # Link previews and new replies also change a message, but not its text.
    now, before = change["message"], change.get("previous_message")
    if now.get("subtype") == "tombstone":  # what stays of a deleted message that has replies
        return _from_deletion(me, change)
    if before is None or now.get("text") == before.get("text"):
        return None
    event = from_message(me, change["channel"], now)
    edited_at = float(now.get("edited", change)["ts"])
    edit = {"kind": "edit", "sent_at": edited_at, "posted_at": float(now["ts"])}
    return event and event.model_copy(update=edit)


def _from_deletion(me: Identity, deletion: Json) -> Event | None:
    before = deletion.get("previous_message")
    event = before and from_message(me, deletion["channel"], before)
    return event.deleted(at=float(deletion["ts"])) if event else None


def _click(body: Json) -> Json:
    action, card = body["actions"][0], body["message"]
    return {
        "channel": body["channel"]["id"],
        "thread_ts": card.get("thread_ts"),
        "ts": card["ts"],
        "user": body["user"]["id"],
        "gate": action.get("value", ""),
        "at": action["action_ts"],
    }


def _from_button(
    me: Identity, click: Json, kind: Literal["click", "form"], key: str, text: str
) -> Event:
    return Event(
        key=f"slack:{me.team_id}:{key}",
        kind=kind,
        place=_place(me, click["channel"], click),
        sender=Person(id=click["user"]),
        text=text,
        sent_at=float(click["at"]),
        message_id=click["ts"],
        to_bot=True,
        gate=click["gate"],
    )


def _place(me: Identity, channel: str, message: Json) -> Place:
    # A channel counts as private until a look-up shows that it is not.
    return Place(
        platform="slack",
        workspace=me.team_id,
        channel=channel,
        thread=message.get("thread_ts") or message["ts"],
        audience="direct" if is_direct(channel) else "private",
    )
