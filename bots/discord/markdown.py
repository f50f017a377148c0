"""Markdown as Discord can show it: it has no tables, rules, images or deep headings."""

import re

from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len

from agent.document.markdown import chat_parser, code_in_message
from bots.delivery import splitting

MESSAGE_UNITS = 2000
PING_UNITS = len("<@18446744073709551615>\n")
GRID_COLUMNS = 56  # a wider code block wraps in a thread's side panel
RULE = "─" * 20

PARSER = chat_parser()
IMAGE = re.compile(r"!\[([^\[\]]*)\]\(((?:[^()\s]|\([^()\s]*\))++)[^()]*\)")
TASK = re.compile(r"^([ >]*[-*+] )\[([ xX])\] ")

Row = list[SyntaxTreeNode]


def units(text: str) -> int:
    """The length in UTF-16, the strictest way in which Discord may count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def fits(text: str) -> bool:
    return units(text) <= MESSAGE_UNITS - PING_UNITS


def split(markdown: str) -> list[str]:
    return splitting.split(render(markdown), fits)


def render(markdown: str) -> str:
    """Rewrite the blocks that Discord would show as raw markup, and leave the rest as written."""
    lines = re.split(r"\r\n?|\n", markdown)
    blocks = [node for node in SyntaxTreeNode(PARSER.parse(markdown)).walk() if not node.is_root]
    for block in reversed(blocks):  # from the end, so that line numbers stay true
        if block.map:
            start, end = block.map
            if (rewritten := _rewrite(block, lines[start:end])) is not None:
                lines[start:end] = rewritten
    return "\n".join(lines)


def _rewrite(block: SyntaxTreeNode, source: list[str]) -> list[str] | None:
    match block.type:
        case "paragraph":
            return [_without_images(TASK.sub(_tick, line)) for line in source]
        case "table":
            # The second line shows the quote or list that the table is in, without a bullet.
            margin = source[1].removesuffix(source[1].lstrip(" >"))
            return [margin + line for line in _table(block)]
        case _ if block.level > 0:
            return None
        case "heading":
            depth, title = int(block.tag[1]), " ".join(block.children[0].content.split())
            return [f"{'#' * depth} {title}" if depth <= 3 else _bold(title)]
        case "hr":
            return [RULE]
        case "code_block" | "fence" if "`" not in block.markup and "```" not in block.content:
            code = block.content.removesuffix("\n")
            return [f"```{block.info.replace('`', '').strip()}", code, "```"]
    return None


def _table(table: SyntaxTreeNode) -> list[str]:
    """A grid where that fits on the screen and in one message; else a record for each row."""
    rows = [[cell.children[0] for cell in row.children] for row in table.walk() if row.type == "tr"]
    grid = _grid([[_plain(cell) for cell in row] for row in rows])
    # In a code block a link would lose its address, and backticks could end the block.
    has_links = any(node.type in ("link", "image") for node in table.walk())
    text = "\n".join(grid)
    is_narrow = max(map(cell_len, grid)) <= GRID_COLUMNS
    if is_narrow and not has_links and "`" not in text and fits(f"```\n{text}\n```"):
        return ["```", *grid, "```"]
    return _records(rows[0], rows[1:])


def _grid(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return [
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in ruled
    ]


def _records(header: Row, rows: list[Row]) -> list[str]:
    if not rows:
        return [" · ".join(cell.content for cell in header)]
    lines = []
    for row in rows:
        for name, cell in zip(header, row, strict=True):
            label = _bold(f"{name.content}:") if name.content else ""
            lines.append(_without_images(f"{label} {cell.content}".strip()))
        lines.append("")
    return lines[:-1]


def _plain(cell: SyntaxTreeNode) -> str:
    return "".join(node.content for node in cell.walk() if not (node.children or node.is_nested))


def _bold(text: str) -> str:
    return f"**{text.replace('**', '')}**" if text else ""


def _tick(task: re.Match[str]) -> str:
    return task[1] + ("☐ " if task[2] == " " else "☑ ")


def _without_images(line: str) -> str:
    code = code_in_message(line)

    def to_link(found: re.Match[str]) -> str:
        description, address = found.groups()
        if any(span.start <= found.start() < span.end for span in code):
            return found[0]
        return f"[{description}]({address})" if description else address

    return IMAGE.sub(to_link, line)
