"""The Hypergraph Interchange Format. Its schema is written out here, so nothing is fetched."""

import json
from itertools import chain
from operator import itemgetter
from typing import Any, TextIO

import numpy as np

from qkikuchi.errors import InputError
from qkikuchi.hypergraph.documents import json_ids, require_kind, require_printable
from qkikuchi.hypergraph.files import FilePath, atomic_write
from qkikuchi.hypergraph.hypergraph import Hypergraph
from qkikuchi.hypergraph.incidences import Incidences, numbered
from qkikuchi.hypergraph.notes import ignored, shown
from qkikuchi.hypergraph.spelling import look_alikes

_TOP_LEVEL = ("network-type", "metadata", "incidences", "nodes", "edges")
_NETWORK_TYPES = ("undirected", "directed", "asc")
_DIRECTIONS = ("head", "tail")
_REQUIRED = {"incidences": ("edge", "node"), "nodes": ("node",), "edges": ("edge",)}
_OPTIONAL = {
    "incidences": ("weight", "attrs", "direction"),
    "nodes": ("weight", "attrs"),
    "edges": ("weight", "attrs"),
}
_KINDS = {"weight": (int, float), "attrs": (dict,)}
_DEFAULTS = {"weight": 1, "attrs": {}, "direction": "head"}
_RECORDS_PER_WRITE = 200_000


def from_hif(document: dict[str, Any]) -> Hypergraph:
    _require_fields(document, ("incidences",), _TOP_LEVEL, "the top level")
    network_type = document.get("network-type", "undirected")
    _require_choice(network_type, _NETWORK_TYPES, "network-type")
    require_kind([document.get("metadata", {})], (dict,), lambda _: "metadata")
    incidences, nodes, edges = sections = [_fields(document, section) for section in _REQUIRED]
    ids, members = numbered(incidences["node"] + nodes["node"])
    names, owners = numbered(incidences["edge"] + edges["edge"])
    require_printable(ids)
    weights = chain(  # XGI keeps its weights among the attributes
        *(fields.get("weight", ()) for fields in sections),
        (attrs.get("weight", 1) for fields in sections for attrs in fields.get("attrs", ())),
    )
    notes = ignored(weights, network_type == "directed" or "direction" in incidences, network_type == "asc")
    pairs = len(incidences["node"])
    return Hypergraph(
        Incidences.of_pairs(ids, members[:pairs], owners[:pairs], len(names), notes + look_alikes(ids))
    )


def write_hif(hypergraph: Hypergraph, path: FilePath) -> None:
    """Write an undirected HIF file that lists every vertex, with the edges numbered from 0."""
    for vertex in hypergraph.vertices:
        if type(vertex) not in (int, str):
            raise InputError(f"HIF ids are integers or strings, and {shown(vertex)} is neither. Rename it.")
    spellings = np.array(list(map(json.dumps, hypergraph.vertices)), object)
    with atomic_write(path) as stream:
        stream.write('{\n"network-type": "undirected",\n"nodes": [')
        _write_records(stream, '{"node": %s}', [spellings], first=True)
        stream.write('\n],\n"incidences": [')
        written = 0
        for size, edges in hypergraph.sizes.items():
            fields = [
                np.arange(written, written + edges).repeat(size),
                spellings[hypergraph.edges_of(size).ravel()],
            ]
            _write_records(stream, '{"edge": %s, "node": %s}', fields, first=not written)
            written += edges
        stream.write("\n]\n}\n")


def _write_records(stream: TextIO, template: str, fields: list[np.ndarray], first: bool) -> None:
    for start in range(0, len(fields[0]), _RECORDS_PER_WRITE):
        rows = np.column_stack([field[start : start + _RECORDS_PER_WRITE] for field in fields])
        text = f",\n  {template}" * len(rows) % tuple(rows.ravel())
        stream.write(text[1:] if first and not start else text)


def _fields(document: dict[str, Any], section: str) -> dict[str, list[Any]]:
    """Each field that the section's records use, with its checked value in every record."""
    records = document.get(section, [])
    require_kind([records], (list,), lambda _: section)
    require_kind(records, (dict,), f"{section}[{{}}]".format)
    required, allowed = _REQUIRED[section], _REQUIRED[section] + _OPTIONAL[section]
    used = set(chain.from_iterable(records))
    try:
        fields = {name: list(map(itemgetter(name), records)) for name in required}
    except KeyError:
        fields = {}
    if not (fields and used.issubset(allowed)):
        for index, record in enumerate(records):
            _require_fields(record, required, allowed, f"{section}[{index}]")
    for name in filter(used.__contains__, allowed):
        place = f"{section}[{{}}].{name}".format
        if name in required:
            fields[name] = json_ids(fields[name], place)
            continue
        fields[name] = values = [record.get(name, _DEFAULTS[name]) for record in records]
        if name in _KINDS:
            require_kind(values, _KINDS[name], place)
        elif (stray := next((i for i, v in enumerate(values) if v not in _DIRECTIONS), None)) is not None:
            _require_choice(values[stray], _DIRECTIONS, place(stray))
    return fields


def _require_fields(
    record: dict[str, Any], required: tuple[str, ...], allowed: tuple[str, ...], place: str
) -> None:
    for name in required:
        if name not in record:
            raise InputError(f"{place} lacks the field {name!r}, which HIF requires. Add it.")
    for name in record:
        if name not in allowed:
            home = "attrs" if "attrs" in allowed else "metadata"
            raise InputError(
                f"{place} has the field {shown(name)}, which HIF does not allow. Move it into {home!r}."
            )


def _require_choice(value: Any, choices: tuple[str, ...], place: str) -> None:
    if value not in choices:
        require_kind([value], (str,), lambda _: place)
        raise InputError(f"{place} is {shown(value)}. Make it one of {', '.join(choices)}.")
