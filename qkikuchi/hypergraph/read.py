"""Choose the reader for a file."""

from pathlib import Path

from qkikuchi.collector import collector_paused
from qkikuchi.errors import InputError
from qkikuchi.hypergraph import simplices
from qkikuchi.hypergraph.columns import ColumnNames, Columns
from qkikuchi.hypergraph.documents import parse_json
from qkikuchi.hypergraph.edge_list import parse_edge_list
from qkikuchi.hypergraph.files import FilePath, naming, read_text
from qkikuchi.hypergraph.formats import FORMATS, named_format
from qkikuchi.hypergraph.hif import from_hif
from qkikuchi.hypergraph.hmetis import parse_hmetis
from qkikuchi.hypergraph.hypergraph import Hypergraph
from qkikuchi.hypergraph.incidence_table import parse_incidence_table
from qkikuchi.hypergraph.notes import shown
from qkikuchi.hypergraph.xgi_json import from_xgi_json, is_xgi_json


def read(
    path: FilePath,
    format: str | None = None,
    *,
    vertex_column: ColumnNames = None,
    edge_column: ColumnNames = None,
) -> Hypergraph:
    """The hypergraph in a file, which may be gzipped, or in a data set's folder.

    `format` is one of FORMATS, and by default follows from the name. A column is a name in the header or a
    number from 1, and a list gives several. Rows that agree in `edge_column` form one edge; without it,
    each row is an edge of the cells in `vertex_column`.
    """
    if format is not None and format not in FORMATS:
        raise InputError(f"There is no format {shown(format)}. The formats are {', '.join(FORMATS)}.")
    path, columns = _data_file(Path(path)), Columns.of(vertex_column, edge_column)
    format = format or named_format(path)
    if columns and format not in (None, "edge-list", "incidence"):
        raise InputError(f"{path} is read as {format}, which has no columns. Name none, or give --format.")
    if format == "simplices":
        return simplices.read_simplices(path)
    text = read_text(path)
    with naming(path):
        if format == "incidence" and columns.vertex and not columns.edge:
            raise InputError("an incidence table needs its edge column too. Give --edge-column.")
        if columns or format == "incidence":
            return parse_incidence_table(text, columns)
        if format == "hmetis":
            return parse_hmetis(text)
        if format in (None, "edge-list"):
            return parse_edge_list(text, certain=format is not None)
        document = parse_json(text)
        del text
        is_xgi = format == "xgi" or (format == "json" and is_xgi_json(document))
        with collector_paused():
            return from_xgi_json(document) if is_xgi else from_hif(document)


def _data_file(path: Path) -> Path:
    """In a folder, the one file that is named as the edges of Benson's data sets are."""
    try:
        if not path.is_dir():
            return path
        files = sorted(path.glob("*nverts*")) or sorted(path.glob("hyperedges-*"))
    except OSError:  # reading it will say why
        return path
    return files[0] if len({file.name.removesuffix(".gz") for file in files}) == 1 else path
