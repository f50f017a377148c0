"""The destinations that the settings name."""

from yarl import URL

from bots.publishing.destination import Destination
from bots.settings import Settings


def destinations(settings: Settings) -> dict[str, Destination]:
    """By name. Each is imported only if it is set, so that start-up does not pay for the rest."""
    found: list[Destination] = []
    if settings.copydesk_wordpress_password:
        from bots.publishing.wordpress import WordPress

        url, user = str(settings.copydesk_wordpress_url), str(settings.copydesk_wordpress_user)
        found.append(WordPress(url, user, settings.copydesk_wordpress_password.get_secret_value()))
    if settings.copydesk_ghost_key:
        from bots.publishing.ghost import Ghost

        key = settings.copydesk_ghost_key.get_secret_value()
        found.append(Ghost(str(settings.copydesk_ghost_url), key))
    if settings.copydesk_github_token:
        found.append(_pull_requests(settings, settings.copydesk_github_token.get_secret_value()))
    return {destination.name: destination for destination in found}


def allowed_channels(settings: Settings, name: str) -> frozenset[str]:
    """Empty where every channel may publish there."""
    return frozenset(getattr(settings, f"copydesk_{name}_channels"))


def channels_note(settings: Settings, name: str) -> str:
    """For `doctor`."""
    if listed := allowed_channels(settings, name):
        return f"These channels may publish there: {', '.join(sorted(listed))}."
    setting = f"COPYDESK_{name.upper()}_CHANNELS"
    return f"Every channel and direct message may publish there. {setting} limits that."


def _pull_requests(settings: Settings, token: str) -> Destination:
    from bots.publishing.gitea import Gitea
    from bots.publishing.github import GitHub
    from bots.publishing.pull_requests import PullRequests
    from bots.publishing.static_site import Layout

    page = URL(str(settings.copydesk_github_repository)).with_user(None)
    api_url = settings.copydesk_github_api_url
    api = URL(str(api_url)).with_user(None) if api_url else None
    is_github = api or page.host in ("github.com", "www.github.com")
    layout = Layout(
        settings.copydesk_github_path,
        settings.copydesk_github_images,
        settings.copydesk_github_images_url,
    )
    repository = GitHub(page, token, api) if is_github else Gitea(page, token)
    return PullRequests(repository, layout, settings.copydesk_github_branch)
