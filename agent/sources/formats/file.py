"""What every reader is given: bytes, and the way to read them as text."""

import re
from typing import NamedTuple

import webencodings

from agent.sources.documents import MAX_BYTES, Unreadable

WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)\b", re.IGNORECASE)


class File(NamedTuple):
    data: bytes
    charset: str = ""  # that the server or the file declares

    def text(self) -> str:
        import chardet

        if declared := webencodings.lookup(self.charset):
            text: str = webencodings.decode(self.data, declared)[0]  # as a browser would
        else:
            era = chardet.EncodingEra.MODERN_WEB
            found = chardet.detect(self.data, encoding_era=era, max_bytes=MAX_BYTES)["encoding"]
            if found is None:
                raise Unreadable("corrupt", "not text")
            try:
                text = self.data.decode(found)
            except UnicodeDecodeError as error:
                raise Unreadable("corrupt", "save it as UTF-8") from error
        return re.sub(r"\r\n?", "\n", text.replace("\0", ""))
