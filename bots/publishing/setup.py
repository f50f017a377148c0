"""What `copydesk setup` prints for a site, and the fixes that `copydesk doctor` names."""

from bots.publishing.destination import Cause, SiteError

STEPS = {
    "wordpress": """\
1. In WordPress, add a user for Copydesk with the role Author, or Editor if you will change its
   posts' bylines. A Contributor can make drafts, but cannot upload images or go live.
2. On that user's profile, under Application Passwords, add one named Copydesk. WordPress offers
   this only over HTTPS.
3. Put these in .env:
     COPYDESK_WORDPRESS_URL=https://blog.example.com
     COPYDESK_WORDPRESS_USER=the user's login name
     COPYDESK_WORDPRESS_PASSWORD=the application password
4. To allow it in some channels only, list their ids in COPYDESK_WORDPRESS_CHANNELS.
5. Run `copydesk doctor`, and restart the bot.""",
    "ghost": """\
1. In Ghost, under Settings > Integrations, add a custom integration named Copydesk.
2. Put these from its page in .env:
     COPYDESK_GHOST_URL=the API URL
     COPYDESK_GHOST_KEY=the Admin API key (it has a colon in it)
3. To allow it in some channels only, list their ids in COPYDESK_GHOST_CHANNELS.
4. Run `copydesk doctor`, and restart the bot.""",
    "github": """\
1. Make a token for an account that may push to the site's repository.
   GitHub: Settings > Developer settings > Fine-grained tokens. Choose that repository, and Read
   and write for Contents and for Pull requests.
   Gitea or Forgejo: Settings > Applications, with Read and Write for repository.
2. Put these in .env:
     COPYDESK_GITHUB_REPOSITORY=https://github.com/owner/name
     COPYDESK_GITHUB_TOKEN=the token
     COPYDESK_GITHUB_PATH=content/posts/{slug}.md
   For Gitea or Forgejo, give the repository's address there. For Jekyll, the path is
   _posts/{date}-{slug}.md. For Astro, it is the like of src/content/blog/{slug}.md.
3. To allow it in some channels only, list their ids in COPYDESK_GITHUB_CHANNELS.
4. Run `copydesk doctor`, and restart the bot.""",
}
_FIXES: dict[str, dict[Cause, str]] = {
    "wordpress": {
        "address": "No WordPress API answers there. Check COPYDESK_WORDPRESS_URL.",
        "credentials": (
            "Check COPYDESK_WORDPRESS_USER, and that COPYDESK_WORDPRESS_PASSWORD is an application"
            " password. It works only over HTTPS, if no security plugin turns it off, and if the"
            " web server passes the Authorization header on."
        ),
        "permission": "This user may not write posts. Give it the role Author.",
    },
    "ghost": {
        "address": "No Ghost API answers there. Set COPYDESK_GHOST_URL to the API URL.",
        "credentials": (
            "Copy the integration's Admin API key to COPYDESK_GHOST_KEY, and check this"
            " machine's clock."
        ),
        "permission": "Check that the web server passes the Authorization header on.",
    },
    "github": {
        "address": (
            "Check COPYDESK_GITHUB_REPOSITORY, and that the token may see that repository."
            " GitHub Enterprise alone needs COPYDESK_GITHUB_API_URL, as https://HOST/api/v3."
        ),
        "invalid": "Check COPYDESK_GITHUB_BRANCH.",
        "credentials": "COPYDESK_GITHUB_TOKEN is wrong or has expired. Make a new one.",
        "permission": "The token must be able to write contents and pull requests there.",
    },
}
_GENERAL: dict[Cause, str] = {
    "unreachable": "Check the address and its http or https, the network and HTTPS_PROXY.",
    "blocked": "A firewall in front of the site refused. Let this machine use the API.",
    "invalid": "Correct the setting.",
}


def problem(name: str, error: SiteError) -> str:
    fix = (_GENERAL | _FIXES[name]).get(error.cause, "The site is not answering. Try again later.")
    return f"{error.detail.rstrip('.')}. {fix}" if error.detail else fix
