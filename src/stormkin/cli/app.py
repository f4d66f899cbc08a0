"""The `stormkin` command."""

import os
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

import stormkin
from stormkin.cli import cyclone, terminal
from stormkin.cli.shared import command_group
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


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the data and pictures go.")] = Path("stormkin-demo"),
) -> None:
    """Run the shipped models on simulated weather, print the results and draw them."""
    from stormkin.demo import run

    print(run(out), end="")


def main() -> None:
    warnings.formatwarning = lambda message, *where, **more: f"stormkin: {message}\n"
    try:
        app(prog_name="stormkin")
    except StormkinError as error:
        sys.exit(f"stormkin: {error}")
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        sys.exit(f"stormkin: {error.filename}: {cause}" if error.filename else f"stormkin: {cause}")
