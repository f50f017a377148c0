"""What every reader is given: bytes, and the way to read them as text."""

import re
from dataclasses import dataclass, field

import webencodings

from agent.sources.documents import MAX_BYTES, Gap, Unreadable

WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html)\b", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    data: bytes
    charset: str = ""  # that the server or the file declares
    doubts: set[Gap] = field(default_factory=set)  # that arose in decoding it

    def text(self) -> str:
        import chardet

        if declared := webencodings.lookup(self.charset):
            text: str = webencodings.decode(self.data, declared)[0]  # as a browser would
        else:
            era = chardet.EncodingEra.MODERN_WEB
            found = chardet.detect(self.data, encoding_era=era, max_bytes=MAX_BYTES)
            if found["encoding"] is None:
                raise Unreadable("corrupt", "not text")
            if found["confidence"] < chardet.MINIMUM_THRESHOLD:
                self.doubts.add(Gap("unsure_encoding", found["encoding"]))
            try:
                text = self.data.decode(found["encoding"])
            except UnicodeDecodeError as error:
                raise Unreadable("corrupt", "save it as UTF-8") from error
        return re.sub(r"\r\n?", "\n", text.replace("\0", ""))
