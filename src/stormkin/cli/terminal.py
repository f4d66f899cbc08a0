"""`stormkin terminal`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stormkin.cli.shared import (
    BundleOption,
    CountOption,
    FormatOption,
    FromOption,
    IntervalOption,
    ModelOption,
    OnceOption,
    OutOption,
    RecipeOption,
    ReproductionOption,
    ScaleOption,
    SchedulerOption,
    SeedOption,
    SeedsOption,
    StaleOption,
    announce,
    command_group,
    emit,
    shown_progress,
)
from stormkin.core.errors import StormkinError

if TYPE_CHECKING:
    from stormkin.terminal.index import Index

app = command_group("Storm scenarios around an airport, and their precedents, from radar.")

SiteArgument = Annotated[Path, typer.Argument(metavar="SITE", help="A folder made by init.")]
SitesArgument = Annotated[list[Path], typer.Argument(metavar="SITE...", help="Folders made by init.")]
AtOption = Annotated[str | None, typer.Option(metavar="TIME", help="The moment to ask about.")]
TimesOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Moments to ask about, one a line.")]
FramesOption = Annotated[
    list[Path] | None, typer.Option(metavar="PATH...", help="Ask about the latest of these files, without adding them.")
]
MoreFrames = Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")]
ZoneOption = Annotated[str, typer.Option("--time-zone", metavar="NAME", help="For times written without a zone.")]
StartOption = Annotated[str | None, typer.Option("--from", metavar="DATE", help="The first day to be scored.")]
BeforeOption = Annotated[str | None, typer.Option(metavar="DATE", help="Use only frames from before this.")]
AirportOption = Annotated[str | None, typer.Option(metavar="ICAO", help="The airport's code.")]
LatOption = Annotated[float | None, typer.Option(help="Degrees north, in place of --airport.")]
LonOption = Annotated[float | None, typer.Option(help="Degrees east, in place of --airport.")]
AfterOption = Annotated[str | None, typer.Option(metavar="DATE", help="Use only frames from this on.")]
HoursOption = Annotated[
    str | None, typer.Option("--hours", "--hour", metavar="14-20", help="Local hours of the matches.")
]
MonthsOption = Annotated[str | None, typer.Option("--months", "--month", metavar="jun-aug", help="Their months.")]
WeekdaysOption = Annotated[
    str | None, typer.Option("--weekdays", "--weekday", metavar="sat,sun", help="Their weekdays.")
]
ClassOption = Annotated[list[str] | None, typer.Option("--class", metavar="NAME", help="Their class.")]
LoggedOption = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="An action logged around them.")]
FocusOption = Annotated[list[str] | None, typer.Option(metavar="ZONE", help="Weigh the match toward this zone.")]
ClearOption = Annotated[list[str] | None, typer.Option(metavar="ZONE", help="This zone must have been open.")]


class Part(StrEnum):
    MATCHES = "matches"
    ZONES = "zones"
    ACTIONS = "actions"
    OUTCOMES = "outcomes"


def _index(site: Path, model: Path | None) -> "Index":
    from stormkin import terminal

    with shown_progress() as progress:
        return terminal.open_index(site, model, progress)


def _moments(
    at: str | None, times: Path | None, frames: list[Path] | None, more: list[Path] | None, zone: str
) -> dict[str, Any]:
    """An option takes one value, so the other paths after --frames arrive as arguments."""
    from stormkin.core.times import parse_time
    from stormkin.terminal import read_times

    if sum(option is not None for option in (at, times, frames or None)) > 1:
        raise StormkinError("give only one of --at, --times and --frames")
    if more and not frames:
        raise StormkinError(f"unexpected argument {more[0]}; put quotes around a time that holds a space")
    if frames:
        return {"frames": frames + (more or [])}
    return {"at": read_times(times, zone) if times else None if at is None else parse_time(at, zone)}


@app.command()
def init(
    site: Annotated[Path, typer.Argument(metavar="SITE", help="The folder to make or change.")],
    airport: AirportOption = None,
    lat: LatOption = None,
    lon: LonOption = None,
    source: Annotated[str | None, typer.Option(metavar="NAME|FILE.toml", help="How to read the pictures.")] = None,
    zones: Annotated[
        Path | None, typer.Option(metavar="FILE.geojson", help="Your gates and sectors, or: default.")
    ] = None,
    time_zone: Annotated[str | None, typer.Option(metavar="NAME", help="Local time. Default: the airport's.")] = None,
    above: Annotated[float | None, typer.Option(metavar="DBZ", help="Echo above this blocks. Default: 40.")] = None,
    share: Annotated[float | None, typer.Option(help="The share of a zone that blocks it. Default: 0.02.")] = None,
) -> None:
    """Make a site for one airport, or change its settings."""
    from stormkin import terminal

    made = terminal.init(
        site,
        airport,
        lat=lat,
        lon=lon,
        source=source,
        zones=zones,
        time_zone=time_zone,
        above_dbz=above,
        blocked_share=share,
    )
    settings = made.settings
    print(
        f"{site}: {settings.name} at {settings.lat:.4f}, {settings.lon:.4f}; "
        f"source {settings.source.name if settings.source else 'not set'}. Zones {', '.join(made.zones.names)} "
        f"are blocked at {100 * settings.blocked_share:g}% above {settings.above_dbz:g} dBZ."
    )


@app.command()
def add(
    site: SiteArgument,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Radar files, or folders of them.")],
    also: Annotated[list[Path] | None, typer.Option(metavar="SITE", help="Feed this site in the same pass.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite times that the site already holds.")] = False,
    model: ModelOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Add radar frames to a site. Adding twice changes nothing."""
    from stormkin import terminal
    from stormkin.terminal.summary import summarise_account

    with shown_progress() as progress:
        accounts = terminal.add(
            [site, *(also or [])], paths, replace=replace, model=model, scheduler=scheduler, progress=progress
        )
    print("".join(map(summarise_account, accounts)), end="")


@app.command()
def coverage(
    site: SiteArgument,
    above: Annotated[float | None, typer.Option(metavar="DBZ", help="Default: the site's threshold.")] = None,
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """The share of each zone under heavy echo, for every frame."""
    from stormkin import terminal
    from stormkin.terminal.summary import summarise_coverage

    emit(terminal.coverage(site, above), form, out, summarise_coverage)


@app.command()
def similar(
    site: SiteArgument,
    more: MoreFrames = None,
    at: AtOption = None,
    times: TimesOption = None,
    frames: FramesOption = None,
    before: BeforeOption = None,
    k: CountOption = 5,
    after: AfterOption = None,
    hours: HoursOption = None,
    months: MonthsOption = None,
    weekdays: WeekdaysOption = None,
    classes: ClassOption = None,
    logged: LoggedOption = None,
    focus: FocusOption = None,
    clear: ClearOption = None,
    show: Annotated[Part, typer.Option(help="Which table to give.")] = Part.MATCHES,
    min_age: Annotated[float, typer.Option(metavar="HOURS", help="How much older than the query a match is.")] = 24,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw the query beside its matches.")] = None,
    zone: ZoneOption = "UTC",
    model: ModelOption = None,
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Find the past moments most like one (by default the latest), and how they went on."""
    from stormkin import terminal
    from stormkin.core.times import parse_time
    from stormkin.terminal.summary import summarise_answer

    moments, index = _moments(at, times, frames, more, zone), _index(site, model)
    end = None if before is None else parse_time(before, zone)
    filters = terminal.Filters(
        after and parse_time(after, zone),
        hours,
        months,
        weekdays,
        classes or (),
        logged or (),
        focus or (),
        clear or (),
    )
    matches = terminal.similar(index, **moments, before=end, k=k, min_age_h=min_age, filters=filters)
    if plot:
        from stormkin.core.figures import save_figure
        from stormkin.terminal.plots import precedents_figure

        save_figure(precedents_figure(index, matches, moments.get("frames")), plot)
    if show == Part.MATCHES:
        emit(matches, form, out, partial(summarise_answer, index))
    elif show == Part.ZONES:
        emit(terminal.zone_timing(index, matches), form, out)
    else:
        emit(
            terminal.action_summary(site, matches) if show == Part.ACTIONS else terminal.outcome_summary(matches),
            form,
            out,
        )


@app.command()
def outlook(
    site: SiteArgument,
    more: MoreFrames = None,
    at: AtOption = None,
    times: TimesOption = None,
    frames: FramesOption = None,
    zone: ZoneOption = "UTC",
    model: ModelOption = None,
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """The chance that each zone is blocked 0, 30 and 60 minutes on from a moment (by default the latest)."""
    from stormkin import terminal
    from stormkin.terminal.summary import summarise_outlook

    moments = _moments(at, times, frames, more, zone)
    emit(terminal.outlook(_index(site, model), **moments), form, out, summarise_outlook)


@app.command()
def classify(
    site: SiteArgument,
    more: MoreFrames = None,
    at: AtOption = None,
    times: TimesOption = None,
    frames: FramesOption = None,
    zone: ZoneOption = "UTC",
    model: ModelOption = None,
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Class every frame, or those asked for, as mild, moderate or severe, or by the site's own labels."""
    from stormkin import terminal
    from stormkin.terminal.summary import summarise_classes

    moments = _moments(at, times, frames, more, zone)
    emit(terminal.classify(_index(site, model), **moments), form, out, summarise_classes)


@app.command()
def label(
    site: SiteArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE.csv]", help="Columns: class, and time or start and end.")
    ] = None,
    zone: ZoneOption = "UTC",
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Import labels for times or intervals. With no file, list the site's labels."""
    from stormkin import terminal
    from stormkin.terminal.summary import summarise_labels

    table = terminal.label(site, file, zone=zone) if file else terminal.labels(site)
    emit(table, form, out, partial(summarise_labels, terminal.open_site(site).archive.times()))


@app.command()
def finetune(site: SiteArgument, model: ModelOption = None, form: FormatOption = None, out: OutOption = None) -> None:
    """Fit the classes to the site's labels, and report accuracy on days held out."""
    from stormkin import terminal

    emit(terminal.finetune(_index(site, model)), form, out)


@app.command()
def train(
    sites: SitesArgument,
    out: BundleOption,
    recipe: RecipeOption = None,
    before: BeforeOption = None,
    start_from: FromOption = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Default: the recipe's.")] = None,
    seed: SeedOption = None,
) -> None:
    """Train a model bundle on sites' own archives, with no labels. After a kill, the same command resumes."""
    from stormkin import terminal

    with shown_progress() as progress:
        bundle = terminal.train(
            list(sites), out, recipe, before=before, start_from=start_from, steps=steps, seed=seed, progress=progress
        )
    print(f"Wrote {out}, trained on {bundle.card.training['stormy_frames']} stormy frames.")


@app.command()
def evaluate(
    sites: SitesArgument,
    start: StartOption = None,
    show: Annotated[str, typer.Option(metavar="scores|reliability|grades|labels", help="Which table.")] = "scores",
    plot: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw the outlook's calibration.")] = None,
    model: ModelOption = None,
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Score precedents and the outlook beside persistence, zone coverage and pixel PCA."""
    from stormkin import terminal
    from stormkin.terminal.summary import summarise_scores

    with shown_progress() as progress:
        diagnose = partial(terminal.diagnose, list(sites), start=start, model=model, progress=progress)
        table = (
            terminal.evaluate(list(sites), start=start, model=model, progress=progress)
            if show == "scores"
            else diagnose(show)
        )
        if plot:
            from stormkin.core.figures import save_figure
            from stormkin.terminal.plots import calibration_figure

            save_figure(calibration_figure(table if show == "reliability" else diagnose("reliability")), plot)
    emit(table, form, out, summarise_scores if show == "scores" else None)


@app.command()
def reproduce(
    sites: SitesArgument,
    out: ReproductionOption = Path("terminal-reproduction"),
    scale: ScaleOption = "quick",
    seeds: SeedsOption = 1,
    start: StartOption = None,
) -> None:
    """Rerun the SWS-CL paper's experiments and write a report. The same command resumes."""
    from stormkin import terminal

    with shown_progress() as progress:
        report = terminal.reproduce(list(sites), out, scale, seeds, start=start, announce=announce, progress=progress)
    print(f"Wrote {report}")


@app.command()
def log(
    site: SiteArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE.csv]", help="start, end, type, resource, value, note.")
    ] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="ID", help="Remove this entry.")] = None,
    zone: ZoneOption = "UTC",
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Import or correct actions. With no file, list or export the log."""
    from stormkin import terminal

    if remove:
        terminal.remove_actions(site, remove)
        print(f"{len(remove)} removed")
    if file:
        print(", ".join(f"{count} {what}" for what, count in terminal.log(site, file, zone=zone).items()))
    if out or not (file or remove):
        emit(terminal.actions(site), form, out)


@app.command()
def outcomes(
    site: SiteArgument,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE.csv]...", help="Plain or BTS on-time.")] = None,
    step: Annotated[int, typer.Option(min=1, metavar="MINUTES", help="Of the listing.")] = 60,
    zone: ZoneOption = "UTC",
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Import delays, cancellations, diversions and throughput. With no file, list or export them."""
    from stormkin import terminal

    for file in files or ():
        print(f"{file}: {terminal.add_outcomes(site, file, zone=zone)} events")
    if out or not files:
        emit(terminal.outcomes(site, step), form, out)


@app.command()
def report(
    site: SiteArgument,
    at: AtOption = None,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")] = Path("terminal-report.html"),
    k: CountOption = 5,
    before: BeforeOption = None,
    after: AfterOption = None,
    hours: HoursOption = None,
    months: MonthsOption = None,
    weekdays: WeekdaysOption = None,
    classes: ClassOption = None,
    logged: LoggedOption = None,
    focus: FocusOption = None,
    clear: ClearOption = None,
    zone: ZoneOption = "UTC",
    model: ModelOption = None,
) -> None:
    """Write a one-page briefing for a moment, by default the latest."""
    from stormkin import terminal
    from stormkin.core.times import parse_time

    time, end, start = (parse_time(text, zone) if text else None for text in (at, before, after))
    filters = terminal.Filters(start, hours, months, weekdays, classes or (), logged or (), focus or (), clear or ())
    print(f"Wrote {terminal.report(_index(site, model), out, time, before=end, k=k, filters=filters)}")


@app.command()
def watch(
    site: SiteArgument,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the feed puts its files.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="For the answers. Default: SITE/live.")] = None,
    k: CountOption = 5,
    focus: FocusOption = None,
    clear: ClearOption = None,
    interval: IntervalOption = 10,
    stale_after: StaleOption = 20,
    once: OnceOption = False,
    model: ModelOption = None,
) -> None:
    """Add frames as they land, and keep the precedents, outlook and briefing current."""
    from stormkin import terminal

    filters = terminal.Filters(focus=focus or (), clear=clear or ())
    terminal.watch(
        site,
        folder,
        out,
        k=k,
        filters=filters,
        model=model,
        interval_s=interval,
        stale_after_min=stale_after,
        once=once,
        notify=announce,
    )


@app.command()
def fetch(
    site: SiteArgument,
    start: Annotated[str, typer.Option("--from", metavar="DATE", help="The first time.")],
    end: Annotated[str, typer.Option("--to", metavar="DATE", help="The last time; a date alone takes the whole day.")],
    every: Annotated[int, typer.Option(metavar="MINUTES", help="The time between frames.")] = 5,
    url: Annotated[str | None, typer.Option(metavar="URL", help="A mirror of the archive.")] = None,
) -> None:
    """Fill a US site from the Iowa Environmental Mesonet's radar archive. The same command resumes."""
    from stormkin import terminal
    from stormkin.terminal.fetching import ARCHIVE_URL
    from stormkin.terminal.summary import summarise_account

    with shown_progress() as progress:
        account = terminal.fetch(site, start, end, every_min=every, url=url or ARCHIVE_URL, progress=progress)
    print(summarise_account(account), end="")


@app.command("check-source")
def check_source(
    source: Annotated[Path, typer.Argument(metavar="NAME|FILE.toml", help="The source to try.")],
    picture: Annotated[Path, typer.Argument(metavar="PICTURE", help="One of its pictures.")],
    airport: AirportOption = None,
    lat: LatOption = None,
    lon: LonOption = None,
    out: Annotated[Path, typer.Option(metavar="FILE.png", help="The drawing to write.")] = Path("check-source.png"),
) -> None:
    """Draw a picture beside what a source file makes of it."""
    from stormkin import terminal

    print(terminal.check_source(source, picture, out, airport, lat=lat, lon=lon), end="")
