"""What Discord refuses, and the shape of its answers."""

import json

from aiohttp import web

MAX_FILE_BYTES = 10 * 1024 * 1024


class Refusal(Exception):
    def __init__(self, status, code, message):
        self.response = answer({"code": code, "message": message}, status)


def answer(data, status=200, headers=None):
    """discord.py reads a body as JSON only if its type has no charset."""
    headers = {"Content-Type": "application/json", **(headers or {})}
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)


def check_length(name, text, most, least=1):
    if not least <= len(text.encode("utf-16-le", "surrogatepass")) // 2 <= most:
        raise Refusal(400, 50035, f"Invalid Form Body: {name} must be {least} to {most} in length")


def check_message(body, files):
    rows = body.get("components") or []
    buttons = [button for row in rows for button in row["components"]]
    if not ((body.get("content") or "").strip() or files or buttons):
        raise Refusal(400, 50006, "Cannot send an empty message")
    check_length("content", body.get("content") or "", 2000, least=0)
    check_length("nonce", body.get("nonce", ""), 25, least=0)
    if len(rows) > 5 or any(len(row["components"]) > 5 for row in rows) or len(files) > 10:
        raise Refusal(400, 50035, "Invalid Form Body: too many components or files")
    if len({button["custom_id"] for button in buttons}) < len(buttons):
        raise Refusal(400, 50035, "Invalid Form Body: custom_id cannot be duplicated")
    for button in buttons:
        check_length("label", button["label"], 80)
        check_length("custom_id", button["custom_id"], 100)
    if any(len(data) > MAX_FILE_BYTES for data in files.values()):
        raise Refusal(413, 40005, "Request entity too large")


def check_form(form):
    check_length("title", form["title"], 45)
    check_length("custom_id", form["custom_id"], 100)
    for field in form["components"]:
        check_length("label", field["label"], 45)
