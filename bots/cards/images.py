"""What a version's card says of its images."""

from agent.document.images import placed_in
from agent.document.structure import text_of
from bots.messages import Markdown, Words, lines
from memory.articles import Version


def alt_texts(old: Version, new: Version, words: Words) -> Markdown:
    """Each that is new, for a person to check: the model that wrote it has seen no picture."""
    before, after = (placed_in(text_of(one["draft"]["sections"])) for one in (old, new))
    known = {(one.name, one.alt) for one in before}
    said = "\n".join(one["text"] for one in new["asked"]).casefold()
    return lines(
        *(
            words("image.own_alt" if one.alt.casefold() in said else "image.alt", alt=one.alt)
            for one in after
            if (one.name, one.alt) not in known and new["made_by"] == "change"
        )
    )
