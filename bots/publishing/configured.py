"""The destinations that the settings name."""

from bots.publishing.destination import Destination
from bots.settings import Settings


def destinations(settings: Settings) -> dict[str, Destination]:
    """By name. Each is imported only if it is set, so that start-up does not pay for the rest."""
    found: list[Destination] = []
    if settings.copydesk_wordpress_password:
        from bots.publishing.wordpress import WordPress

        url, user = str(settings.copydesk_wordpress_url), str(settings.copydesk_wordpress_user)
        found.append(WordPress(url, user, settings.copydesk_wordpress_password.get_secret_value()))
    return {destination.name: destination for destination in found}


def allowed_channels(settings: Settings, name: str) -> frozenset[str]:
    """Empty where every channel may publish there."""
    return frozenset(getattr(settings, f"copydesk_{name}_channels"))
