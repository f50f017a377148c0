"""Fonts that draw a symbol for a letter. In Symbol, "mg" is shown as µg."""

PRIVATE = 0xF000  # Office may store such a letter this far up, in the private use area

_SYMBOLS = {
    "symbol": dict(
        zip(
            "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
            '-"$@\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb2\xb3\xb4\xb5\xb6\xb7\xb8\xb9\xba\xbb'
            "\xce\xd2\xd3\xd4\xd5\xd6\xd7\xdb\xde\xe5\xf2",
            "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−∀∃≅′≤∞↔←↑→↓″≥×∝∂•÷≠≡≈∈®©™∏√⋅⇔⇒∑∫",
            strict=True,
        )
    ),
    "wingdings": dict(
        zip("\xfb\xfc\xfd\xfex\xa8oq\xa7ln\xdf\xe0\xe8JL", "✗✓☒☑☒☐☐☐▪●■←→→☺☹", strict=True)
    ),
    "wingdings2": dict(zip("OPQRST\xa3", "✗✓☒☑☒☒☐", strict=True)),
}


def is_symbol_font(font: str) -> bool:
    return _family(font) in _SYMBOLS


def as_shown(text: str, font: str, *, only_private: bool = False) -> str:
    """The characters that a font draws for this text."""
    symbols = _SYMBOLS.get(_family(font))
    if symbols is None:
        return text

    def shown(character: str) -> str:
        if PRIVATE <= ord(character) <= PRIVATE + 0xFF:
            character = chr(ord(character) - PRIVATE)
        elif only_private:
            return character
        is_itself = symbols is _SYMBOLS["symbol"] or character.isspace() or ord(character) > 0xFF
        return symbols.get(character, character if is_itself else "•")

    return "".join(map(shown, text))


def _family(font: str) -> str:
    """A PDF has names such as ABCDEF+SymbolMT and Wingdings-Regular."""
    name = font.rpartition("+")[2].partition("-")[0]
    return name.lower().replace(" ", "").removesuffix("mt")
