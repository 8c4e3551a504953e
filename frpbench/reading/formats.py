"""Each kind of file, and frames, as grids of cells."""

import io
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from frpbench.core.reading import Reading
from frpbench.errors import InputError, explain_error
from frpbench.reading.delimited import read_text
from frpbench.reading.grid import (
    MAX_FILE_MB,
    MAX_PIECE_MB,
    Grid,
    SizeCounter,
    check_size,
    check_unpacked,
    gather,
    to_cell,
)

# The footer is a struct in Thrift's compact encoding. These are its types, and the numbers of the fields that matter.
TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = *range(1, 10), 12
ROW_GROUPS, COLUMN_CHUNKS, METADATA, UNPACKED_SIZE = 4, 1, 3, 6
DAMAGED = "it is damaged or cut short"


def open_grids(source: Any, reading: Reading) -> list[Grid]:
    """One grid a sheet."""
    is_path = isinstance(source, str | Path)
    name = source if is_path else "The table"
    if is_path and not Path(source).is_file():
        raise InputError(f"{name} is not a file." if Path(source).exists() else f"There is no file {name}.")
    try:
        return _file_grids(Path(source), reading) if is_path else [_frame_grid(source)]
    except InputError as error:
        raise InputError(f"{name} cannot be read: {error.message.rstrip('.')}.", *error.choices) from None
    except (Exception, pl.exceptions.PanicException) as error:  # a damaged file can raise anything in its parser
        raise InputError(f"{name} cannot be read: {explain_error(error).rstrip('.')}.") from None


def _file_grids(path: Path, reading: Reading) -> list[Grid]:
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise InputError(f"it is larger than {MAX_FILE_MB} MB, the most that frpbench reads")
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        from frpbench.reading.xlsx import read_xlsx  # each library takes time to import

        return read_xlsx(content, reading.sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        from frpbench.reading.xls import read_xls

        return read_xls(content, reading.sheet)
    if content.startswith(b"MATLAB "):
        raise InputError("it is a MAT-file. In MATLAB, put the tests in a table and save it with writetable")
    if content.startswith(b"PAR1"):
        return [_frame_grid(read_parquet(content))]
    return [read_text(content, reading.encoding)]


def _check_shape(rows: int, columns: int) -> None:
    check_size(rows, columns, rows * columns)


def _text_size(column: pl.Series) -> int:
    if column.dtype == pl.Binary:
        sizes = column.bin.size()
    elif column.dtype == pl.String:
        sizes = column.str.len_bytes()
    else:
        sizes = column.cat.len_bytes()
    return int(sizes.cast(pl.Int64).sum())


def _frame_grid(frame: Any) -> Grid:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        _check_shape(*frame.shape)
        texts = frame.select(pl.col(pl.String, pl.Categorical, pl.Enum, pl.Binary))
        check_size(text=sum(map(_text_size, texts)))  # before each cell gets a copy of its own
        # Through text, a single-precision 0.0174 stays 0.0174.
        rows = frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64)).iter_rows()
    elif hasattr(frame, "itertuples"):
        _check_shape(*frame.shape)
        frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
        rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    else:
        raise InputError(f"it is a {type(frame).__name__}; give a file's path, or a polars or pandas frame")
    lines = (list(map(to_cell, row)) for row in chain([frame.columns], rows))
    return Grid(gather(enumerate(lines), SizeCounter()), is_frame=True)


def read_parquet(content: bytes) -> pl.DataFrame:
    check_unpacked(_unpacked_size(content))
    table = pl.scan_parquet(content)
    schema = table.collect_schema()
    rows = table.select(pl.len()).collect().item()
    _check_shape(rows, len(schema))
    if nested := [name for name, dtype in schema.items() if dtype.is_nested()]:
        raise InputError(f'its column "{nested[0]}" holds lists or records. Save it without that column')
    return table.collect()


def _unpacked_size(content: bytes) -> int:
    """In bytes, by the file's footer, of which polars shows no size."""
    length = int.from_bytes(content[-8:-4], "little")
    if not content.endswith(b"PAR1") or length > MAX_PIECE_MB * 2**20:
        raise InputError(DAMAGED)
    try:
        footer = _value(io.BytesIO(content[-8 - length : -8]), STRUCT)
        return sum(chunk[METADATA][UNPACKED_SIZE] for group in footer[ROW_GROUPS] for chunk in group[COLUMN_CHUNKS])
    except (LookupError, TypeError, ValueError):
        raise InputError(DAMAGED) from None


def _value(stream: io.BytesIO, kind: int) -> Any:
    if kind in (TRUE, FALSE, BYTE):
        return stream.read(1)[0]
    if kind in (I16, I32, I64):
        return _varint(stream) >> 1  # its last bit is the sign
    if kind in (DOUBLE, BINARY):
        return stream.read(8 if kind == DOUBLE else _varint(stream))
    if kind == LIST:
        count, item = divmod(stream.read(1)[0], 16)
        return [_value(stream, item) for _ in range(_varint(stream) if count == 15 else count)]
    if kind != STRUCT:
        raise ValueError(kind)
    fields, number = {}, 0
    while header := stream.read(1)[0]:
        step, item = divmod(header, 16)
        number = number + step if step else _value(stream, I16)
        fields[number] = item == TRUE if item in (TRUE, FALSE) else _value(stream, item)
    return fields


def _varint(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        has_more, bits = divmod(stream.read(1)[0], 128)
        number |= bits << shift
        if not has_more:
            return number
    raise ValueError(number)
