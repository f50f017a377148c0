"""What `copydesk setup slack` prints."""

from typing import Any

SCOPES = (
    "app_mentions:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "files:read",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "mpim:history",
    "mpim:read",
    "reactions:read",
    "reactions:write",
    "usergroups:read",
    "users:read",
)
OPTIONAL_SCOPES = ("reactions:read",)  # older installations lack it, and need not add it
EVENTS = (
    "app_mention",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
    "reaction_added",
)


def manifest() -> dict[str, Any]:
    return {
        "display_information": {
            "name": "Copydesk",
            "description": "Writes articles with your team, in a thread.",
        },
        "features": {
            "bot_user": {"display_name": "Copydesk", "always_online": True},
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "socket_mode_enabled": True,
            "event_subscriptions": {"bot_events": list(EVENTS)},
            "interactivity": {"is_enabled": True},
            "token_rotation_enabled": False,
        },
    }


def instructions() -> str:
    return """\
1. At https://api.slack.com/apps choose Create New App, then From a manifest. Pick your
   workspace and paste the manifest.
2. Under Basic Information > App-Level Tokens, generate a token with the connections:write
   scope. Put it in .env as SLACK_APP_TOKEN (it starts with xapp-).
3. Under Install App, install it to the workspace. Put the Bot User OAuth Token in .env as
   SLACK_BOT_TOKEN (it starts with xoxb-).
4. Run `copydesk doctor`, then `copydesk run`.
5. In a channel, type `/invite @Copydesk`, then mention it with a request. Or send it a DM."""
