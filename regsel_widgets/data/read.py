"""`read_table`: one way in for every kind of file."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path
from typing import IO, Any, Literal

import pandas as pd

from regsel_widgets.data.las import is_las, read_las
from regsel_widgets.data.parquet import read_parquet
from regsel_widgets.data.record import MAX_BYTES, Reading, quoted
from regsel_widgets.data.text import decode, read_text
from regsel_widgets.data.values import blank_null_codes
from regsel_widgets.data.workbook import read_workbook
from regsel_widgets.errors import InputError, listing

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

# For file choosers. The reader itself goes by the content, not the ending.
SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".prn"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".parquet", ".pq", ".las"),
)


def read_table(
    source: Source | Sequence[Source],
    *,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | Literal["auto"] | None = "auto",
    encoding: str | None = None,
    na_values: str | float | Iterable[str | float] | None = None,
) -> pd.DataFrame:
    """Read a table from delimited text, a workbook, a Parquet file or a LAS well log.

    `source` is a path, an open file, or a list of those, which are stacked with a `source` column
    that groups the rows.
    Each keyword overrides what would be detected:

    - `sheet`: a sheet's name, or its position from 0.
    - `sep`: one character. " " is any run of spaces, and "  " a run of two or more.
    - `decimal`: "." or ",".
    - `header`: the row of the column names, from 0 and counting blank rows; None if there is none.
    - `encoding`: needed for any but UTF-8, UTF-16 and Windows-1252.
    - `na_values`: further cells or numbers that mean missing.

    The result's `attrs` hold `name`, `source`, `options`, `units`, `detected`, and `notes` on
    whatever was skipped or changed.

    >>> import io
    >>> read_table(io.StringIO("por;rho\\n0,215;2,650")).to_dict("list")
    {'por': [0.215], 'rho': [2.65]}
    """
    options = _checked(sheet, sep, decimal, header, encoding, na_values)
    if not isinstance(source, list | tuple):
        return _read_one(source, options)
    if not source:
        raise InputError("The list of files is empty. Give at least one.")
    return _stack([_read_one(one, options) for one in source])


def _checked(
    sheet: Any, sep: Any, decimal: Any, header: Any, encoding: Any, na_values: Any
) -> dict[str, Any]:
    """Validate the keywords, and keep those that were given, as plain values."""
    sep = {r"\t": "\t", r"\s+": " "}.get(sep, sep) if isinstance(sep, str) else sep
    is_char = isinstance(sep, str) and len(sep) == 1 and sep.isascii() and sep not in '"\r\n\0'
    if not (sep in (None, "  ") or is_char):
        raise InputError(f"sep={sep!r} is no separator. Give one character, such as ';' or ' '.")
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal={decimal!r} is no decimal mark. Give '.' or ','.")
    is_row = isinstance(header, Integral) and not isinstance(header, bool) and int(header) >= 0
    if not (is_row or header in (None, "auto")):
        raise InputError(f"header={header!r} is no row. Give a number from 0, None or 'auto'.")
    if isinstance(na_values, dict):
        raise InputError("na_values applies to every column. Give a list, such as ['n.d.', -1].")
    if na_values is not None:
        several = isinstance(na_values, Iterable) and not isinstance(na_values, str)
        na_values = [str(value).strip() for value in (na_values if several else [na_values])]
    given = {
        "sheet": int(sheet) if isinstance(sheet, Integral) else sheet,
        "sep": sep,
        "decimal": decimal,
        "encoding": None if encoding is None else str(encoding),
        "na_values": na_values,
    }
    options = {keyword: value for keyword, value in given.items() if value is not None}
    return options if header == "auto" else options | {"header": int(header) if is_row else None}


def _read_one(source: Any, options: dict[str, Any]) -> pd.DataFrame:
    is_path = isinstance(source, str | os.PathLike)
    if not is_path and not hasattr(source, "read"):
        raise InputError(f"Give a path or an open file to read, not {type(source).__name__!r}.")
    name = Path(str(os.fspath(source) if is_path else getattr(source, "name", "table"))).name
    reading = Reading(**options)
    try:
        data = _parse(_load(source, is_path), reading)
    except InputError as error:
        raise InputError(f"Cannot read {quoted([name])}. {error}") from None
    except MemoryError:
        raise InputError(
            f"{quoted([name])} does not fit in memory. Save only the part that you need."
        ) from None
    blank_null_codes(data, reading)
    if unused := [key for key in options if key not in {*reading.detected, "na_values"}]:
        reading.notes.append(f"This kind of file has no use for {listing(unused)}.")
    data.attrs = {
        "name": name,
        **({"source": os.fspath(source)} if is_path else {}),
        "options": options,
        "units": reading.units,
        "detected": reading.detected,
        "notes": reading.notes,
    }
    return data


def _load(source: Any, is_path: bool) -> bytes | str:
    """Give the whole content. An open file is read from its start, so it can be read again."""
    try:
        if is_path:
            path = Path(source).expanduser()
            size = path.stat().st_size
            if not path.is_file():
                raise InputError("It is a folder or a device. Give the path of a file.")
            content = path.read_bytes() if size <= MAX_BYTES else b""
        else:
            size = 0
            if source.seekable():
                size = source.seek(0, os.SEEK_END)
                source.seek(0)
            content = source.read() if size <= MAX_BYTES else b""
    except FileNotFoundError:
        advice = "Download it first" if "://" in str(source) else "Check the path"
        raise InputError(f"There is no file at {os.fspath(source)}. {advice}.") from None
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"It cannot be opened: {getattr(error, 'strerror', error)}.") from None
    if max(size, len(content)) > MAX_BYTES:
        raise InputError(
            f"It is larger than the limit of {MAX_BYTES / 1e6:,.0f} MB. "
            "Save only the rows and columns that you need."
        )
    if not content:
        raise InputError("It is empty. Check that the table was saved.")
    return content


def _parse(content: bytes | str, reading: Reading) -> pd.DataFrame:
    if isinstance(content, bytes):
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            reading.detected["format"] = "excel"
            return read_workbook(content, reading)
        if content.startswith(b"PAR1\x15"):
            reading.detected["format"] = "parquet"
            return read_parquet(content, reading)
        content = decode(content, reading)
    content = content.removeprefix("\ufeff")
    if "\r" in content:
        content = content.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    reading.detected["format"] = "las" if is_las(content) else "text"
    return (read_las if is_las(content) else read_text)(content, reading)


def _stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Put the tables one below another, matching columns by name."""
    records = [table.attrs for table in tables]
    labels = [record["name"] for record in records]
    if len(set(labels)) < len(labels):
        labels = [record.get("source", record["name"]) for record in records]
    labels = Reading().distinct(labels)
    stacked = Reading()
    for label, record in zip(labels, records, strict=True):
        stacked.notes += [f"{label}: {note}" for note in record["notes"]]

    data = pd.concat(tables, ignore_index=True)
    if partial := [name for name in data if not all(name in table for table in tables)]:
        stacked.notes.append(f"Only some of the files have {quoted(partial)}.")
    for name in data:
        kinds = {table[name].dtype.kind.replace("i", "f") for table in tables if name in table}
        if len(kinds) > 1 and data[name].dtype == object:
            data[name] = data[name].astype(str).where(data[name].notna())
            stacked.notes.append(f"Column {name!r} is text, as its type differs between files.")
        units = [record["units"][name] for record in records if name in record["units"]]
        if len({unit.casefold() for unit in units}) > 1:
            stacked.notes.append(
                f"The unit of {name!r} differs between files, {quoted(dict.fromkeys(units))}, "
                "and nothing was converted."
            )
        elif units:
            stacked.units[name] = units[0]
    data.columns = stacked.distinct(["source", *data])[1:]
    data["source"] = pd.Index(labels).repeat([len(table) for table in tables])

    paths = [record.get("source") for record in records]
    data.attrs = {
        "name": listing(labels, 3),
        **({"source": paths} if all(paths) else {}),
        "groups": "source",
        "options": records[0]["options"],
        "units": stacked.units,
        "detected": {
            key: value
            for key, value in records[0]["detected"].items()
            if all(record["detected"].get(key, ...) == value for record in records)
        },
        "notes": stacked.notes,
    }
    return data
