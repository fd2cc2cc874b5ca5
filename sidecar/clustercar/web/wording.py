"""Messages as a caller over HTTP needs them: with the names of keys, and in plain words."""

import re

_OPTIONS = (
    "alias|dry-run|field|in-place|into|master|own-analyzer|price-if|rebuild|shared-labels"
    "|[a-z]+-field"
)
_QUOTED_OR_NAME = re.compile(
    r"""(?<!\w)(?:'[^']+'|"[^"]+")(?!\w)"""
    rf"|`clustercar (?P<job>cluster|topics)`|(?<![\w-])--(?P<option>{_OPTIONS})\b(?: NEW_INDEX)?"
)
_JOBS = {"cluster": "the clustering job", "topics": "the topics job"}
_TYPES = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
}
_SIGNS = {">=": "at least", "<=": "at most", ">": "above", "<": "below"}


def without_flags(message: str) -> str:
    """What the user wrote stands in quotes, and stays as it is.

    >>> without_flags("Add --in-place, or rename '--into'. Run `clustercar cluster` first.")
    "Add `in_place`, or rename '--into'. Run the clustering job first."
    """

    def reworded(found: re.Match[str]) -> str:
        if option := found["option"]:
            return "`fields`" if option == "field" else f"`{option.replace('-', '_')}`"
        if job := _JOBS.get(found["job"]):
            opens_sentence = message[: found.start()].endswith(". ")
            return job.capitalize() if opens_sentence else job
        return found[0]

    return _QUOTED_OR_NAME.sub(reworded, message)


def in_plain_words(complaint: str) -> str:
    """From msgspec's complaint about a value.

    >>> in_plain_words("Expected `array` of length <= 100 - at `$.offers`")
    '`offers` must have at most 100 entries'
    """
    problem, _, place = complaint.partition(" - at `$")
    place = place.removeprefix(".").removesuffix("`")
    subject = f"`{place}`" if place else "it"
    if found := re.fullmatch(r"Object missing required field (`.*`)", problem):
        return f"{subject} lacks {found[1]}"
    if found := re.fullmatch(r"Object contains unknown field (`.*`)", problem, re.DOTALL):
        return f"{subject} has the unknown field {found[1]}"
    if found := re.fullmatch(r"Invalid enum value (.*)", problem, re.DOTALL):
        return f"{subject} cannot be {found[1]}"
    if found := re.fullmatch(r"Expected `(\w+)` of length ([<>]=?) (\d+)", problem):
        unit = ("character", "characters") if found[1] == "str" else ("entry", "entries")
        return f"{subject} must have {_SIGNS[found[2]]} {found[3]} {unit[found[3] != '1']}"
    if found := re.fullmatch(r"Expected `\w+` ([<>]=?) (\S+)", problem):
        return f"{subject} must be {_SIGNS[found[1]]} {found[2]}"
    if found := re.fullmatch(r"Expected `([\w |]+)`, got `\w+`", problem):
        kinds = (_TYPES.get(each, each) for each in found[1].split(" | ") if each != "null")
        return f"{subject} must be {' or '.join(kinds)}"
    return f"{subject} is not valid: {problem}"
