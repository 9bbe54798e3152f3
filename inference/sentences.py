"""Where sentences end, in text that may still be growing."""

import re

_END = re.compile(r"""[.!?…]+["'”’)\]*]*(?=\s|$)|[。！？।]+["'”’]*""")
# A title, a short form, or the number of a list item.
_NOT_AN_END = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e)|(?:^|\n|[:.] )\s*\d{1,2})\.$")
_GOES_ON = re.compile(r"\s+[a-z]")
# An opening mark with no partner after it. A mark within a word is an apostrophe.
_OPEN_QUOTE = re.compile(r"""(?<![^\s(:,])(?:["“](?=\w)[^"”]*|['‘](?=[A-Z])(?:[^'’]|['’](?=\w))*)$""")
_CLOSING = str.maketrans("“‘", "”’")


def sentence_ends(text: str) -> list[int]:
    """The offset after each sentence. One at the very end may be undone by what is written next."""
    return [
        end.end()
        for end in _END.finditer(text)
        if not _NOT_AN_END.search(text, 0, end.end()) and not _GOES_ON.match(text, end.end())
    ]


def close_quotation(text: str) -> str:
    quotation = _OPEN_QUOTE.search(text)
    return text + quotation[0][0].translate(_CLOSING) if quotation else text


def split_sentences(text: str) -> list[str]:
    ends = sentence_ends(text)
    parts = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [part for part in parts if part]
