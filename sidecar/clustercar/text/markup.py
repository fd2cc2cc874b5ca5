"""HTML and XML out, readable text in."""

import html
import re
from functools import lru_cache

# Feeds often escape text that was escaped already.
_ENTITY = re.compile(r"&(?:amp;)*((?:#?\w{1,32};?)?)")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b[^<>]*>.*?(?:</\1\s*>|\Z)", re.I | re.S)
_INLINE = re.compile(
    r"</?(?:a|abbr|b|big|code|em|font|i|mark|s|small|span|strong|sub|sup|u|wbr)(?:\s[^<>]*)?/?>",
    re.I,
)
_TAG = re.compile(r"<[/!?]?[A-Za-z][\w:.-]*(?:\s[^<>]*)?/?>")


def plain(text: str) -> str:
    """Inline tags vanish, as they may sit inside a word; any other tag ends a sentence."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _unescaped(entity[1]), text)
    if "<" in text:
        text = _INLINE.sub("", text)
    if "<" in text:
        text = _TAG.sub(" . ", _HIDDEN.sub(" . ", text))
    return text


@lru_cache(maxsize=1024)
def _unescaped(name: str) -> str:
    return html.unescape(f"&{name}")
