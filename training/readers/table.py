"""One reader for CSV, TSV and JSON Lines files, whose errors name the row and column."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from inference.errors import InvalidInput
from inference.question import clean_question
from inference.textfile import read_text

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
# Tab first: it wins when the header has one column, so that commas in its cells are text.
SEPARATORS = "\t,;|"
MAX_TITLE_ROWS = 20

# A column's name, or several names of which a file needs one. Rows know it by the first.
Column = str | tuple[str, ...]
T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    """`number` counts as a spreadsheet does: from 1, with the header and empty rows."""

    path: Path
    number: int
    cells: Mapping[str, Any]

    def error(self, column: str, problem: str) -> InvalidInput:
        return InvalidInput(f"{self.path}, row {self.number}, column “{column}”: {problem}")

    def get(self, column: str) -> Any:
        return self.cells.get(_folded(column))

    def has(self, column: str) -> bool:
        return _folded(column) in self.cells

    def optional(self, column: str) -> str:
        cell = self.get(column)
        if isinstance(cell, list | dict):
            raise self.error(column, "expected text.")
        return "" if cell is None else str(cell).strip()

    def text(self, column: str) -> str:
        if text := self.optional(column):
            return text
        raise self.error(column, "it is empty.")

    @contextmanager
    def blamed(self, column: str) -> Iterator[None]:
        """Adds this cell's place to the error of a check that knows nothing of files."""
        try:
            yield
        except InvalidInput as error:
            raise self.error(column, str(error)) from None

    def question(self, column: str) -> str:
        text = self.text(column)
        with self.blamed(column):
            return clean_question(text)

    def choice(self, column: str, meanings: Mapping[str, T]) -> T:
        return self._meaning(column, self.text(column), meanings)

    def choices(self, column: str, separator: str, meanings: Mapping[str, T]) -> list[T]:
        labels = filter(None, map(str.strip, self.optional(column).split(separator)))
        return [self._meaning(column, label, meanings) for label in labels]

    def _meaning(self, column: str, label: str, meanings: Mapping[str, T]) -> T:
        if label.lower() not in meanings:
            raise self.error(column, f"“{label[:40]}” is not one of {', '.join(meanings)}.")
        return meanings[label.lower()]


def read_table(path: Path, required: Sequence[Column]) -> list[Row]:
    """The rows that hold anything. Column names match in any letter case."""
    columns = [(column,) if isinstance(column, str) else column for column in required]
    read = _json_rows if path.suffix.lower() in JSON_SUFFIXES else _separated_rows
    rows = list(read(path, read_text(path), columns))
    if not rows:
        raise InvalidInput(f"{path} has no rows.")
    return rows


def _folded(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _missing(names: Sequence[str], columns: Sequence[tuple[str, ...]]) -> list[str]:
    present = set(map(_folded, names))
    absent = (column for column in columns if present.isdisjoint(map(_folded, column)))
    return [" or ".join(f"“{name}”" for name in column) for column in absent]


def _row(path: Path, number: int, named: Mapping[str, Any], columns: Sequence[tuple[str, ...]]) -> Row:
    cells = {_folded(name): cell for name, cell in named.items()}
    for column in columns:
        cells[_folded(column[0])] = next(cells[name] for name in map(_folded, column) if name in cells)
    return Row(path, number, cells)


def _json_rows(path: Path, text: str, columns: Sequence[tuple[str, ...]]) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            named = json.loads(line)
        except (ValueError, RecursionError):
            named = None
        if not isinstance(named, dict):
            raise InvalidInput(f"{path}, row {number}: expected one JSON object on each line.")
        if missing := _missing(list(named), columns):
            raise InvalidInput(f"{path}, row {number}: there is no column {'; '.join(missing)}.")
        yield _row(path, number, named, columns)


def _find_header(path: Path, lines: Sequence[str], columns: Sequence[tuple[str, ...]]) -> tuple[int, str]:
    """The line and separator that give the required columns, which passes over any title."""
    readings = [
        (_missing([name.strip('" ') for name in line.split(separator)], columns), index, separator)
        for index, line in enumerate(lines)
        for separator in SEPARATORS
    ]
    missing, index, separator = min(readings, key=lambda reading: len(reading[0]))
    if missing:
        raise InvalidInput(f"{path}: the header row has no column {'; '.join(missing)}.")
    return index, separator


def _separated_rows(path: Path, text: str, columns: Sequence[tuple[str, ...]]) -> Iterator[Row]:
    lines = text.split("\n", MAX_TITLE_ROWS + 1)
    start, separator = _find_header(path, lines[: MAX_TITLE_ROWS + 1], columns)
    body = io.StringIO("\n".join(lines[start:]))
    records = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    number = start
    try:
        header = next(records)
        number += 1
        names = list(map(_folded, header))
        if missing := _missing(header, columns):
            raise InvalidInput(f"{path}: the header row has no column {'; '.join(missing)}.")
        if twice := [name for column in columns for name in column if names.count(_folded(name)) > 1]:
            raise InvalidInput(f"{path}, row {number}: there are two columns named “{twice[0]}”.")
        for cells in records:
            number += 1
            if not "".join(cells).strip() or cells == header:
                continue
            if "".join(cells[len(header) :]).strip():
                raise InvalidInput(
                    f"{path}, row {number}: there are more cells than the header has columns. "
                    f"Put double quotes around text that holds {separator!r}."
                )
            yield _row(path, number, dict(zip(header, cells + [""] * len(header), strict=False)), columns)
    except csv.Error as error:
        raise InvalidInput(f"{path}, row {number + 1}: check its double quotes ({error}).") from None
