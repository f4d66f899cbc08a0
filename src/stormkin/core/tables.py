"""The one reader for tables that users write, as people and spreadsheets really save them."""

import csv
import io
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO

import charset_normalizer
import numpy as np
import pandas as pd

from stormkin.core.errors import StormkinError
from stormkin.core.storage import PathLike
from stormkin.core.times import TIME_DTYPE, day_comes_first, parse_time

MAX_TABLE_BYTES = 500_000_000
MAX_TITLE_LINES = 50
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-"}
_ISO_TIME = r"(?:19|2[01])\d\d-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?"
_GROUPED = r"[+-]?[1-9]\d{0,2}(?:%s\d{3})+"


@dataclass(frozen=True)
class Table:
    """Cells as text, indexed by line number so that every complaint can point to its line."""

    path: Path
    cells: pd.DataFrame

    def __contains__(self, column: str) -> bool:
        return column in self.cells

    def __len__(self) -> int:
        return len(self.cells)

    def error(self, line: int, cause: str) -> StormkinError:
        return StormkinError(f"{self.path}, line {line}: {cause}")

    def refuse(self, bad: pd.Series, column: str, cause: str) -> None:
        """Stop at the first row where `bad` holds."""
        if bad.any():
            line = bad.idxmax()
            value = self.text(column)[line]
            raise self.error(line, f"{column} {value!r} {cause}" if value else f"{column} is empty")

    def text(self, column: str, required: bool = False) -> pd.Series:
        """A column's text; empty where the cell, or the whole column, is absent."""
        if column not in self:
            return pd.Series("", self.cells.index, dtype=str)
        # Undo the guard that keeps exported text from running as a formula.
        text = self.cells[column].str.replace(r"^'(?=[=+\-@])", "", regex=True)
        if required and (text == "").any():
            raise self.error((text == "").idxmax(), f"{column} is empty")
        return text

    def names(self, column: str) -> pd.Series:
        """Text that identifies something. Spellings that differ only in letter case become the first of them."""
        text = self.text(column).str.normalize("NFKC")
        return text.groupby(text.str.casefold()).transform("first")

    def numbers(self, column: str, low: float = -np.inf, high: float = np.inf, required: bool = False) -> pd.Series:
        """A column of floats, NaN where blank, written with either decimal mark."""
        text = self.text(column).str.normalize("NFKC").str.replace(r"[\s'\u2019]", "", regex=True)
        text = text.str.replace("[\u2212\u2013]", "-", regex=True).mask(text.str.casefold().isin(_BLANKS), "")
        text = self._with_decimal_points(text, column)
        values = pd.to_numeric(text, errors="coerce").astype(float)
        self.refuse(~np.isfinite(values) & ((text != "") | required), column, "is not a number")
        self.refuse((values < low) | (values > high), column, f"is outside {low:g} to {high:g}")
        return values

    def degrees(self, column: str, limit: float, required: bool = False) -> pd.Series:
        """Latitudes or longitudes, signed or with a hemisphere's letter."""
        text = self.text(column).str.upper()
        bare = replace(
            self, cells=self.cells.assign(**{column: text.str.replace(r"\u00b0?\s*[NSEW]?$", "", regex=True)})
        )
        values = bare.numbers(column, -limit, limit, required)
        return values.mask(text.str.endswith(("S", "W")), -values.abs())

    def _with_decimal_points(self, text: pd.Series, column: str) -> pd.Series:
        """1,005 and 1.005 are read by the decimal mark that the table's other numbers show."""
        if self._decimal_marks == {","}:
            grouped = text.str.fullmatch(_GROUPED % r"\." + r"(?:,\d+)?")
            return text.mask(grouped, text.str.replace(".", "")).str.replace(",", ".")
        grouped = text.str.fullmatch(_GROUPED % "," + r"(?:\.\d+)?")
        if self._decimal_marks != {"."}:
            self.refuse(grouped, column, "could hold a decimal comma or a thousands mark; write it without one")
        return text.mask(grouped, text.str.replace(",", "")).str.replace(",", ".")

    @cached_property
    def _decimal_marks(self) -> set[str]:
        cells = "\n".join(self.cells.head(2000).to_numpy().ravel())
        return set(re.findall(r"^-?\d+(?:[.,]\d{3})*([.,])(?:\d{1,2}|\d{4,})$", cells, re.MULTILINE))

    def times(self, column: str, zone: str = "UTC", required: bool = False, day_first: bool | None = None) -> pd.Series:
        """A column of UTC times, NaT where blank. A time without a zone is in `zone`."""
        text = self.text(column, required)
        plain = text.str.fullmatch(_ISO_TIME + ("Z?" if zone == "UTC" else "Z"))
        times = pd.to_datetime(text.where(plain), format="ISO8601", utc=True, errors="coerce").astype(TIME_DTYPE)
        rest = text[times.isna() & (text != "")]
        spellings = rest.drop_duplicates()
        day_first = day_comes_first(spellings) if day_first is None else day_first
        parsed = {}
        for line, spelling in spellings.items():
            try:
                parsed[spelling] = parse_time(spelling, zone, day_first)
            except StormkinError as error:
                raise self.error(line, f"{column} {error}") from error
        if parsed:
            times[rest.index] = rest.map(parsed).astype(TIME_DTYPE)
        return times


def read_text(path: PathLike) -> str:
    with Path(path).open("rb") as file:
        return text_of(file, path)


def text_of(file: IO[bytes] | io.BufferedIOBase, origin: object) -> str:
    contents = file.read(MAX_TABLE_BYTES + 1)
    if len(contents) > MAX_TABLE_BYTES:
        raise StormkinError(f"{origin} is over the limit of {MAX_TABLE_BYTES // 10**6} MB for a table; split it")
    decoded = charset_normalizer.from_bytes(contents, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise StormkinError(f"{origin} is not a text file; save it as CSV in UTF-8")
    return str(decoded).lstrip("\ufeff")


def read_table(
    path: PathLike,
    required: Sequence[str],
    aliases: Mapping[str, str] | None = None,
    keep: Container[str] | None = None,
) -> Table:
    """Read a delimited file whose header holds the `required` columns.

    Names are matched in lower case with underscores, then through `aliases` (other name to ours).
    A required entry such as "time|start" takes either column. If `keep` is given, other columns are dropped.
    """
    path = Path(path)
    lines = list(io.StringIO(read_text(path), newline=None))
    start, delimiter, names = _find_header(path, lines, required, aliases or {})
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    kept = [place for place, name in enumerate(names) if name and (keep is None or name in keep)]
    rows, line = {}, start + 1
    try:
        header = next(reader)
        line += 1
        for row in reader:
            if "".join(row).strip() and row != header and not (row[0].startswith("#") and not any(row[1:])):
                if "".join(row[len(names) :]).strip():
                    raise StormkinError(
                        f"{path}, line {line}: {len(row)} cells under {len(names)} column names; "
                        f"put quotes around a cell that holds {delimiter!r}"
                    )
                rows[line] = [row[place].strip() if place < len(row) else "" for place in kept]
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise StormkinError(f"{path}, line {line}: broken quoting ({error})") from error
    return Table(path, pd.DataFrame(list(rows.values()), list(rows), [names[place] for place in kept], dtype=str))


def _find_header(
    path: Path, lines: list[str], required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    fewest_missing = list(required)
    for number, line in enumerate(lines[:MAX_TITLE_LINES]):
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter), [])
            names = [re.sub(r"[\W_]+", "_", cell.casefold()).strip("_") for cell in cells]
            names = [aliases[name] if name in aliases and aliases[name] not in names else name for name in names]
            missing = [wanted for wanted in required if not set(wanted.split("|")) & set(names)]
            if not missing:
                if repeated := [name for name in names if name and names.count(name) > 1]:
                    raise StormkinError(f"{path}, line {number + 1}: two columns are named {repeated[0]}")
                return number, delimiter, names
            fewest_missing = min(fewest_missing, missing, key=len)
    raise StormkinError(f"{path}: no column named {', '.join(name.replace('|', ' or ') for name in fewest_missing)}")
