"""Choose the reader for a file."""

from pathlib import Path

from qkikuchi.errors import InputError
from qkikuchi.hypergraph.edge_list import read_edge_list
from qkikuchi.hypergraph.files import FilePath
from qkikuchi.hypergraph.hypergraph import Hypergraph

# Several of these would parse as an edge list, and give the wrong hypergraph.
_OTHER_FORMATS = {
    ".hgr": "an hMETIS",
    ".hif": "a HIF",
    ".json": "a JSON",
    ".mtx": "a Matrix Market",
    ".xls": "an Excel",
    ".xlsx": "an Excel",
}


def read(path: FilePath) -> Hypergraph:
    """The hypergraph in a file, which may be gzipped."""
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix
    if suffix in _OTHER_FORMATS:
        raise InputError(
            f"{path} is named as {_OTHER_FORMATS[suffix]} file. Save it as an edge list, "
            "with one edge a line, such as 1,2,3,4."
        )
    return read_edge_list(path)
