"""CSV that a spreadsheet shows as it was written."""

import re

ENCODING = "utf-8-sig"
"""The byte-order mark tells Excel the encoding."""
# What a spreadsheet would run as a formula, or read as a number or date and save in another form.
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)"
_NOT_KEPT_AS_TEXT = re.compile(
    r"\s*['=+\-@]|[\t\r]|(?:0\d+|\d{12,}|\d+(?:(?:[eE][-+]?|[.,:/-])\d+)+"
    rf"|\d\d?[ -]?{_MONTH}(?:[ -]?\d+)?|{_MONTH}[ -]?\d+)$"
)


def as_text(cell: str) -> str:
    return f"'{cell}" if _NOT_KEPT_AS_TEXT.match(cell) else cell
