"""What is said of one setting of a job."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Setting:
    help: str
    role: str = ""
    """Of the fields that it names."""
    repeats: bool = False
    lasts: bool = False
    """It needs no rebuild, and holds until it is named again."""
    is_shown: bool = False
    """Its fields are columns in a table of offers."""
