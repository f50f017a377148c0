"""Make text show literally in CommonMark, GFM, Slack's markdown block and Discord."""

import regex

# Each match is one character that needs a backslash.
_MARKUP = regex.compile(
    r"""
      [*`~|]
    | \\(?![\p{L}\p{N}])                        # a backslash that could escape something
    | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9])      # snake_case is safe; Discord's words are ASCII
    | \[ (?! [^\[\]\\\n]*+ \] (?![(\[:]) )      # so are [1] and [TK: a gap]
    | \] (?=[(\[])
    | (?<=^[ \t]*(?:[-+][ \t]+)?) \[ (?=[ xX]\])  # a task
    | < (?!\s)                                  # a tag, an autolink or a mention
    | & (?=\#?\w+;)                             # an entity
    | (?<=^[ \t]*) (?: > | \#(?=\#*(?:\s|$)) | [-+](?=\s|$) | -(?=\#) | [-=:](?=[-=: \t]*$) )
    | (?<=^[ \t]*\d{1,9}) [.)] (?=\s|$)         # a numbered item
    | (?<=[ \t]) \# (?=\#*[ \t]*$)              # the end of a heading
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_CODE_INDENT = regex.compile(r"^(?: {4}| {0,3}\t)[ \t]*", regex.MULTILINE)


def escape(text: str) -> str:
    """Put a backslash before whatever could be read as markup, and before nothing else.

    An indent deep enough to make a code block cannot be escaped, so it is dropped.
    """
    lines = regex.sub(r"\r\n?", "\n", text)
    return _MARKUP.sub(r"\\\g<0>", _CODE_INDENT.sub("", lines))
