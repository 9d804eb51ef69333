"""What the JSON formats share: parsing, and checks that say where a document goes wrong."""

import gc
import json
from collections.abc import Callable
from typing import Any

from qkikuchi.errors import InputError, TooLarge
from qkikuchi.hypergraph.notes import shown

Place = Callable[[int], str]  # where the value at this index stands in the document

_KINDS = {dict: "an object", list: "an array", str: "a string", int: "an integer", float: "a number"}


def parse_json(text: str) -> dict[str, Any]:
    collecting = gc.isenabled()
    gc.disable()  # JSON has no cycles, and looking for them takes as long as parsing
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno} is not valid JSON ({error.msg}). "
            "Check that the file is whole, or name its format with --format."
        ) from None
    except RecursionError:
        raise TooLarge("the JSON is nested too deeply. Remove its nested attributes.") from None
    except ValueError:
        raise TooLarge("the JSON has a number with thousands of digits. Put it in quotes.") from None
    finally:
        if collecting:
            gc.enable()
    require_kind([document], (dict,), lambda _: "the top level")
    return document


def require_kind(values: list[Any], kinds: tuple[type, ...], place: Place) -> None:
    if not set(map(type, values)).issubset(kinds):
        index = next(index for index, value in enumerate(values) if type(value) not in kinds)
        wanted = "a number" if float in kinds else " or ".join(_KINDS[kind] for kind in kinds)
        value = values[index]
        found = _KINDS[type(value)] if isinstance(value, dict | list) else shown(value)
        raise InputError(f"{place(index)} is {found}. Make it {wanted}.")


def json_ids(values: list[Any], place: Place) -> list[Any]:
    """Strings and integers. To JSON Schema, 3.0 is an integer."""
    if not set(map(type, values)) <= {str, int}:
        values = [int(v) if type(v) is float and v.is_integer() and abs(v) < 2**53 else v for v in values]
        require_kind(values, (str, int), place)
    return values


def require_printable(ids: list[Any]) -> None:
    """JSON can spell half of a character, which no result could print or save."""
    try:
        "".join(name for name in ids if type(name) is str).encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"an id holds the broken character {error.object[error.start]!r}. Rename it."
        ) from None
