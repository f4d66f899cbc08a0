"""The `stormkin` command."""

import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

import stormkin
from stormkin.cli import cyclone, terminal
from stormkin.cli.shared import ModelOption, announce, command_group
from stormkin.core.errors import StormkinError

app = command_group("Storm imagery into decisions.")
app.add_typer(cyclone.app, name="cyclone")
app.add_typer(terminal.app, name="terminal")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"stormkin {stormkin.__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")]


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the data and pictures go.")] = Path("stormkin-demo"),
    in_browser: Annotated[bool, typer.Option("--serve", help="Then open the web app on that data.")] = False,
    port: PortOption = 8642,
) -> None:
    """Run the shipped models on simulated weather, print the results and draw them."""
    from stormkin.demo import AIRPORT, STORM, run

    print(run(out), end="", flush=True)
    if in_browser:
        from stormkin import web

        web.serve([out / AIRPORT, out / STORM], port=port, open_browser=True, notify=announce)


@app.command()
def serve(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Sites, and storms' frames.")],
    port: PortOption = 8642,
    host: Annotated[str, typer.Option(help="Any address but this machine's own needs a token.")] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="STORMKIN_TOKEN", help="At least 16 characters.")] = None,
    track: cyclone.TrackOption = None,
    cyclone_model: ModelOption = None,
    terminal_model: ModelOption = None,
) -> None:
    """Serve the web app and its JSON API."""
    from stormkin import web

    catalogue = web.Catalogue(paths, track, cyclone_model, terminal_model)
    web.serve(catalogue, host=host, port=port, token=token, notify=announce)


def main() -> None:
    warnings.formatwarning = lambda message, *where, **more: f"stormkin: {message}\n"
    try:
        app(prog_name="stormkin")
    except StormkinError as error:
        sys.exit(f"stormkin: {error}")
    except MemoryError:
        sys.exit("stormkin: out of memory")
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        sys.exit(f"stormkin: {error.filename}: {cause}" if error.filename else f"stormkin: {cause}")
