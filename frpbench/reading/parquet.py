"""A Parquet file as a frame. Its size is checked first, since polars ends the process when memory runs out."""

import io
from typing import Any

import polars as pl

from frpbench.errors import InputError
from frpbench.reading.grid import MAX_PIECE_MB, check_size, check_unpacked

# The footer is a struct in Thrift's compact encoding. These are its types, and the numbers of the fields that matter.
TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = *range(1, 10), 12
ROW_GROUPS, COLUMN_CHUNKS, METADATA, UNPACKED_SIZE = 4, 1, 3, 6
DAMAGED = "it is damaged or cut short"


def read_parquet(content: bytes) -> pl.DataFrame:
    check_unpacked(_unpacked_size(content))
    table = pl.scan_parquet(content)
    schema = table.collect_schema()
    rows = table.select(pl.len()).collect().item()
    check_size(rows, len(schema), rows * len(schema))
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
