"""Points discord.py, whose addresses are process-wide, at a loopback server."""

from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL


def point_at(url):
    """Return a function that puts the earlier addresses back."""
    earlier = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
    Route.BASE = f"{url}/api/v10"
    DiscordWebSocket.DEFAULT_GATEWAY = URL(url).with_scheme("ws") / "gateway"

    def restore():
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = earlier

    return restore
