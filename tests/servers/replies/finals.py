"""Replies about a piece that has been signed off."""


class Finals:
    def present(self, call):
        return {
            "citations": "footnotes",
            "is_for_site": True,
            "slug": "merge-daily",
            "description": "Why we merge every day.",
            "tags": ["git", "releases"],
        }
