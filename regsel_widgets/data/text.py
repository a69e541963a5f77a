"""Delimited text: decode it, choose the separator and split it into a grid."""

import codecs
import csv
import io
import math
import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from charset_normalizer import from_bytes

from regsel_widgets.data import cells
from regsel_widgets.data.layout import read_grid
from regsel_widgets.data.record import Reading, check_shape
from regsel_widgets.errors import InputError

# In order of preference. One space stands for any run of spaces, and two for a run of two or more.
SEPARATORS = ("\t", ";", "|", ",", " ", "  ")
_BLOCK = 1 << 22  # Arrow parses this many bytes at a time, so it is also the longest row.


def decode(content: bytes, reading: Reading) -> str:
    """Turn bytes into text."""
    if reading.encoding:
        try:
            text = codecs.decode(content, reading.encoding)
        except (LookupError, ValueError) as error:
            raise InputError(f"encoding={reading.encoding!r} does not fit: {error}.") from None
        reading.detected["encoding"] = reading.encoding
    else:
        # Tables look like noise to its tests for prose, so those are off, and Unicode goes first.
        matches = from_bytes(
            content,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            threshold=math.inf,
            preemptive_behaviour=False,
        )
        match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
        text = str(match or "\0")
        reading.detected["encoding"] = match and match.encoding.replace("_", "-")
    start = text[:2000]
    if 20 * len(re.findall("[\0-\x08\x0e-\x19]", start)) > len(start):
        raise InputError(
            "It is not a workbook, a Parquet file, or text in UTF-8, UTF-16 or Windows-1252. "
            "If it is text, pass its encoding, as in encoding='cp1251' or encoding='utf-16-le'."
        )
    return text


def read_text(text: str, reading: Reading) -> pd.DataFrame:
    """Read a delimited table whose lines end in a line feed."""
    if re.match(r'\s*(\[?\s*\{\s*"|<(html|table|!doctype|\?xml))', text[:1000], re.IGNORECASE):
        raise InputError("It holds JSON, XML or a web page. Save the table as CSV or a workbook.")
    lines = list(filter(str.strip, text[:_BLOCK].split("\n", 2000)[:2000]))
    sample = [line[:100_000] for line in lines[:5] + lines[5 :: max(1, len(lines) // 15)]]
    declared = re.match(r'"?sep=(.)"?\n', text)  # Excel's way to name the separator
    sep = reading.sep or (declared[1] if declared else _separator(sample))
    reading.detected["sep"] = sep
    if declared:
        text = text[declared.end() - 1 :]
    text, delimiter = _single_delimiter(text, sep)
    widths = Counter(map(len, _split(sample, sep)))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    line_count = text.count("\n") + (not text.endswith("\n"))
    check_shape(line_count, width)

    # R quotes all its text, so there a bare NA is missing even among labels.
    like_r = bool(re.match(r'(?:"[^"\n]*"[^"\n]?)+\n.*"', text[:100_000]))
    table, lengths = _parse(text, delimiter, width, like_r)
    if len(table) < line_count or re.search(
        f'(^|[\n{re.escape(delimiter)}])"[^"]*\\Z', text[-1000:]
    ):
        _check_quotes(text, delimiter)
        reading.notes.append("Some quoted cells run over several lines; each counts as one row.")
    return read_grid(table, lengths, reading)


def _single_delimiter(text: str, sep: str) -> tuple[str, str]:
    """Rewrite the text so that exactly one character stands between cells."""
    if sep.strip(" "):
        if '"' in text and " " in text:  # Single characters are far quicker to rule out.
            text = text.replace(f'{sep} "', f'{sep}"')
        return text, sep
    if comments := re.match(r"((?:#.*\n)*)#+(.*\n)(?=(.+))", text):
        # NumPy and gnuplot write the header as the last comment above the values.
        is_header = "value" in map(cells.kind, comments[3].split())
        kept = comments[2] if is_header else "\n"
        text = "\n" * comments[1].count("\n") + kept + text[comments.end() :]
    delimiter = " " if sep == " " else "\t"
    text = text.replace("\t", sep).replace(sep, delimiter)
    if sep == "  ":
        text = text.replace("\t ", "\t")
    codes = np.frombuffer(text.encode(errors="replace") + b"\n", np.uint8)
    gap = codes == ord(delimiter)
    redundant = gap[:-1] & (gap[1:] | (codes[1:] == ord("\n")))
    text = codes[:-1][~redundant].tobytes().decode()
    return text.replace(f"\n{delimiter}", "\n").lstrip(delimiter), delimiter


def _split(lines: list[str], sep: str) -> list[list[str]]:
    singles = (_single_delimiter(line, sep) for line in lines)
    return [next(csv.reader([line], delimiter=delimiter), []) for line, delimiter in singles]


def _separator(lines: list[str]) -> str:
    if re.fullmatch(r"[^,\n]+(\n-?\d+,\d+)+", "\n".join(lines)) and len(lines[0].split()) == 1:
        return ";"  # One name above one column with decimal commas.
    return max(SEPARATORS, key=lambda sep: _fit(lines, sep))


def _fit(lines: list[str], sep: str) -> float:
    """Score a separator by the lines that it splits, and the share of values that result."""
    rows = [row for row in _split([line for line in lines if sep in line], sep) if len(row) > 1]
    if not rows:
        return 0.01 if sep == "," else 0
    found = [cell.strip() for row in rows for cell in row[:40]]
    in_values = sum(len(cell) for cell in found if cells.kind(cell) == "value")
    share = in_values / max(1, sum(map(len, found)))
    if sep.strip(" "):
        return len(rows) * (1 + share)
    # Spaces also occur inside cells, so they must split evenly and yield mostly values.
    return max(Counter(map(len, rows)).values()) * (0.2 + 1.8 * share)


def _parse(text: str, delimiter: str, width: int, like_r: bool) -> tuple[pa.Table, np.ndarray]:
    """Split the text into columns, and count the cells of each row.

    Arrow takes the rows of the usual width. The others are split here and put back in place.
    """
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(j) for j in range(width)]
    content = pa.py_buffer((text if text.endswith("\n") else text + "\n").encode(errors="replace"))
    # Arrow's parser ends the process if memory runs out. Asking first raises MemoryError instead.
    np.empty(4 * content.size, np.uint8)

    def split(regular: bool) -> pa.Table:
        return pyarrow.csv.read_csv(
            content,
            pyarrow.csv.ReadOptions(column_names=names, use_threads=regular, block_size=_BLOCK),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values='"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=None if regular else set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=["NA"],
                strings_can_be_null=like_r,
                quoted_strings_can_be_null=False,
            ),
        )

    try:
        try:
            table = split(regular=True)
        except pa.ArrowInvalid:
            table = split(regular=False)  # Arrow numbers the rows only when it uses one thread.
        rows = list(csv.reader(ragged.values(), delimiter=delimiter))
    except (pa.ArrowInvalid, csv.Error) as error:
        _check_quotes(text, delimiter)
        raise InputError(f"It cannot be split into rows and columns: {error}.") from None
    columns = [column.fill_null("#N/A") if like_r else column for column in table.columns]
    lengths = np.full(len(table) + len(rows), width)
    if rows:
        lengths[list(ragged)] = list(map(len, rows))
        check_shape(len(lengths), lengths.max())
        columns += [pa.chunked_array([pa.repeat("", len(table))])] * (lengths.max() - width)
        places = np.concatenate([np.flatnonzero(lengths == width), list(ragged)])
        order = np.argsort(places, kind="stable")
        for j, column in enumerate(columns):
            extra = pa.array([row[j] if j < len(row) else "" for row in rows], pa.string())
            columns[j] = pa.chunked_array([*column.chunks, extra]).take(order)
    return pa.table(columns, names=[str(j) for j in range(len(columns))]), lengths


def _check_quotes(text: str, delimiter: str) -> None:
    """Refuse a stray quote, which would swallow the rows after it."""
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True), 0
    try:
        for _ in reader:
            line = reader.line_num
    except csv.Error:
        raise InputError(
            f"Line {line + 1:,} has a quote that is not closed, or a cell that is far too long. "
            "Correct that line."
        ) from None
