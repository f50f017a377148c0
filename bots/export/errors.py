"""Why an export cannot be made."""


class NoFont(Exception):
    """No installed font covers a script in the text, such as "CJK" or "Thai"."""

    def __init__(self, script: str) -> None:
        super().__init__(f"No installed font covers {script} text.")
        self.script = script
