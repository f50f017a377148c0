"""Who people are and what channels are, looked up and remembered for a few minutes."""

import re

from async_lru import alru_cache

from bots.events import Attachment, Event, Person, Place
from bots.slack import incoming
from bots.slack.material import from_file
from bots.slack.web import Json, Web, ignoring, pages

REMEMBER_SECONDS = 300


class Directory:
    def __init__(self, web: Web, me: incoming.Identity) -> None:
        self._web = web
        self._me = me
        remembered = alru_cache(maxsize=1024, ttl=REMEMBER_SECONDS)
        self._user = remembered(self._fetch_user)
        self._channel = remembered(self._fetch_channel)
        self._groups = remembered(self._fetch_groups)

    async def complete(self, event: Event) -> Event:
        mentions = tuple([await self._person(person) for person in event.mentions])
        names = {f"@{person.id}": f"@{person.name}" for person in mentions}
        channels = {}
        for label, channel in event.channels.items():
            names[label] = await self._label(label, channel)
            channels[names[label]] = channel
        return event.model_copy(
            update={
                "place": await self._place(event.place),
                "sender": await self._person(event.sender),
                "mentions": mentions,
                "channels": channels,
                "text": re.sub(r"[@#][A-Z0-9]+", lambda id_: names.get(id_[0], id_[0]), event.text),
                "attachments": tuple([await self._attachment(each) for each in event.attachments]),
            }
        )

    async def refresh(self, event: Event) -> Event | None:
        self._user.cache_invalidate(event.sender.id)
        self._channel.cache_invalidate(event.place.channel)
        self._groups.cache_clear()
        user = await self._user(event.sender.id)
        return await self.complete(event) if user and not user.get("deleted") else None

    async def can_see(self, place: Place, person_id: str) -> bool:
        """Full members see every public channel. Guests and outsiders see only their own."""
        with ignoring("channel_not_found"):
            user = await self._user(person_id)
            is_full_member = not (self._is_outsider(user) or user.get("is_restricted"))
            if is_full_member and (await self._place(place)).audience == "public":
                return True
            members = pages(self._web.conversations_members, "members", channel=place.channel)
            return person_id in [member async for member in members]
        return False

    async def channel_name(self, channel: str) -> str:
        return "DM" if incoming.is_direct(channel) else f"#{(await self._channel(channel))['name']}"

    async def name_of(self, author_id: str) -> str:
        """Of a person, or the id of an integration."""
        profile = (
            {} if author_id.startswith("B") else (await self._user(author_id)).get("profile", {})
        )
        return str(profile.get("display_name") or profile.get("real_name") or author_id)

    async def _label(self, label: str, channel: str) -> str:
        """A mention may come without its name. That of a private channel stays unknown."""
        if label == f"#{channel}":
            with ignoring("channel_not_found", "missing_scope", "access_denied"):
                if not (found := await self._channel(channel)).get("is_private"):
                    return f"#{found['name']}"
        return label

    async def _place(self, place: Place) -> Place:
        if incoming.is_direct(place.channel):
            return place
        channel = await self._channel(place.channel)
        is_private = channel.get("is_private") or channel.get("is_mpim")
        return place.model_copy(update={"audience": "private" if is_private else "public"})

    async def _person(self, person: Person) -> Person:
        if person.id.startswith("B"):  # an integration, which has no user
            return person.model_copy(update={"name": person.id})
        user = await self._user(person.id)
        is_outsider = self._is_outsider(user)
        return Person(
            id=person.id,
            name=await self.name_of(person.id),
            roles=tuple(
                group["id"] for group in await self._groups() if person.id in group.get("users", ())
            ),
            is_admin=not is_outsider and bool(user.get("is_admin") or user.get("is_owner")),
            is_outsider=is_outsider,
            is_bot=person.is_bot or person.id == "USLACKBOT" or bool(user.get("is_bot")),
            time_zone=user.get("tz") or "",
        )

    def _is_outsider(self, user: Json) -> bool:
        organisation = user.get("enterprise_user", {}).get("enterprise_id")
        is_colleague = bool(organisation) and organisation == self._me.enterprise_id
        return user.get("team_id") != self._me.team_id and not is_colleague

    async def _attachment(self, attachment: Attachment) -> Attachment:
        if attachment.name:
            return attachment
        with ignoring("file_not_found", "file_deleted", "not_visible", "access_denied"):
            answer = await self._web.files_info(file=attachment.location)
            return from_file(answer["file"])
        return attachment.model_copy(update={"name": attachment.location})  # `download` says why

    async def _fetch_user(self, user_id: str) -> Json:
        """Someone whom Slack will not describe has no team, and so counts as an outsider."""
        with ignoring("user_not_found", "user_not_visible"):
            return Json((await self._web.users_info(user=user_id))["user"])
        return {}

    async def _fetch_channel(self, channel: str) -> Json:
        return Json((await self._web.conversations_info(channel=channel))["channel"])

    async def _fetch_groups(self) -> list[Json]:
        with ignoring("missing_scope", "paid_teams_only", "plan_upgrade_required"):
            return list((await self._web.usergroups_list(include_users=True))["usergroups"])
        return []
