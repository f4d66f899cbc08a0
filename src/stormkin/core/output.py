"""Result tables as CSV, JSON and aligned text."""

import numpy as np
import pandas as pd


def with_iso_times(table: pd.DataFrame) -> pd.DataFrame:
    spelled = {}
    for name, times in table.select_dtypes("datetimetz").items():
        text = np.datetime_as_string(times.dt.tz_convert(None).to_numpy(), unit="s", timezone="UTC")
        spelled[str(name)] = pd.Series(text, times.index, dtype=str).where(times.notna())
    return table.assign(**spelled)


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which users' text cannot run as a spreadsheet formula."""
    guarded = {
        str(name): column.astype(str).str.replace(r"^(?=[=+\-@\t\r])", "'", regex=True)
        for name, column in table.select_dtypes(["object", "string"]).items()
    }
    return with_iso_times(table.assign(**guarded)).to_csv(index=False, lineterminator="\n")


def to_json(table: pd.DataFrame) -> str:
    """A list with one object a row; a missing value is null."""
    return with_iso_times(table).to_json(orient="records", double_precision=6) + "\n"


def clock(time: pd.Timestamp) -> str:
    return "" if pd.isna(time) else f"{time:%Y-%m-%d %H:%M}"


def to_text(table: pd.DataFrame) -> str:
    """Aligned columns for a person, without those that are empty throughout."""
    columns = []
    for name, values in table.items():
        cells = [cell_text(value) for value in values]
        if any(cells) or table.empty:
            width = max(map(len, [str(name), *cells]))
            align = str.rjust if values.dtype.kind in "iuf" else str.ljust
            columns.append([align(cell, width) for cell in (str(name), *cells)])
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True))


def cell_text(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return clock(value)
    if pd.isna(value):
        return ""
    return f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
