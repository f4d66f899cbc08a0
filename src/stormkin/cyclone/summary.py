"""Estimates and scores as short texts for a person."""

import pandas as pd

from stormkin.core.output import clock, plural, to_text

RECENT_FRAMES = 4
MAX_STORMS_IN_FULL = 5


def summarise(estimates: pd.DataFrame) -> str:
    answered = estimates.dropna(subset="wind_kt")
    storms = [rows for _, rows in answered.groupby("storm")]
    frames = estimates[estimates.lead_h == 0]
    if len(storms) > MAX_STORMS_IN_FULL:
        parts = [_overview(storms)]
    else:
        parts = [_storm(rows, frames[frames.storm == rows.storm.iloc[0]]) for rows in storms]
    if len(unusable := frames[frames.wind_kt.isna()]):
        lines = [f"  {row.storm} {clock(row.time)} {row.status}" for row in unusable.head(8).itertuples()]
        parts.append("\n".join([f"{len(unusable)} of {len(frames)} frames have no estimate:", *lines]))
    parts.append("1-minute winds. Advisory guidance, not an official warning. --format csv gives every row.")
    return "\n\n".join(parts) + "\n"


def _storm(rows: pd.DataFrame, frames: pd.DataFrame) -> str:
    now, history = rows.time.max(), rows[rows.lead_h == 0]
    peak = history.loc[history.wind_kt.idxmax()]
    shown = pd.concat([history[history.time < now].tail(RECENT_FRAMES - 1), rows[rows.time == now]])
    table = pd.DataFrame(
        {
            "": [
                f"+{row.lead_h} h" if row.lead_h else "latest" if row.time == now else "" for row in shown.itertuples()
            ],
            "valid (UTC)": shown.valid_time,
            "wind (kt)": shown.wind_kt.round(),
            "90% range": [_range(row.wind_low_kt, row.wind_high_kt) for row in shown.itertuples()],
            "pressure (hPa)": shown.pressure_hpa.round(),
            "category": shown.category,
        }
    )
    count = plural(len(frames), "frame")
    return f"{peak.storm}: {count}, peak {peak.wind_kt:.0f} kt at {clock(peak.time)} UTC\n{to_text(table)}".rstrip()


def _range(low: float, high: float, digits: int = 0) -> str:
    return "" if pd.isna(low) else f"{low:.{digits}f}-{high:.{digits}f}"


def _overview(storms: list[pd.DataFrame]) -> str:
    def line(rows: pd.DataFrame) -> dict[str, object]:
        latest, history = rows[rows.time == rows.time.max()], rows[rows.lead_h == 0]
        return {
            "storm": rows.storm.iloc[0],
            "frames": len(history),
            "peak (kt)": round(history.wind_kt.max()),
            "latest (UTC)": latest.time.iloc[0],
            "wind (kt)": round(latest.wind_kt.iloc[0]),
            "category": latest.category.iloc[0],
            f"+{latest.lead_h.iloc[-1]} h (kt)": round(latest.wind_kt.iloc[-1]),
        }

    return to_text(pd.DataFrame(map(line, storms))).rstrip()


def summarise_scores(scores: pd.DataFrame) -> str:
    table = pd.DataFrame(
        {
            "source": scores.source,
            "lead (h)": scores.lead_h,
            "cases": scores.cases,
            "unanswered": scores.unanswered,
            "RMSE": scores.rmse_kt.round(1),
            "90% interval": [_range(row.rmse_low_kt, row.rmse_high_kt, 1) for row in scores.itertuples()],
            "bias": scores.bias_kt.round(1),
            "estimate held": scores.estimate_persistence_rmse_kt.where(scores.lead_h > 0).round(1),
            "truth held": scores.true_persistence_rmse_kt.where(scores.lead_h > 0).round(1),
            "in range (%)": (100 * scores.covered_share).round(),
        }
    )
    return to_text(table) + 'Knots. "Held" is the RMSE of carrying the present estimate, or the true wind, forward.\n'
