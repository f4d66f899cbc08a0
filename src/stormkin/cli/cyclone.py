"""`stormkin cyclone`."""

from pathlib import Path
from typing import Annotated

import typer

from stormkin.cli.shared import (
    BundleOption,
    CreditOption,
    FormatOption,
    FromOption,
    ModelOption,
    OutOption,
    RecipeOption,
    ReproductionOption,
    ScaleOption,
    SeedOption,
    SeedsOption,
    announce,
    command_group,
    emit,
    shown_progress,
)

app = command_group("Tropical cyclone intensity from infrared frames.")

InputsArgument = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help="Frame lists (CSV), netCDF files, or folders of them.")
]


@app.command()
def estimate(
    inputs: InputsArgument, model: ModelOption = None, form: FormatOption = None, out: OutOption = None
) -> None:
    """Estimate the wind at each frame and 3, 6, 12 and 24 h later."""
    from stormkin import cyclone
    from stormkin.cyclone.summary import summarise

    with shown_progress() as progress:
        table = cyclone.estimate(inputs, model, progress=progress)
    emit(table, form, out, summarise)


@app.command()
def prepare(
    inputs: InputsArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The prepared set to make or add to.")],
    recipe: RecipeOption = None,
) -> None:
    """Turn labelled frames into a set to train on, split by storm."""
    from stormkin import cyclone
    from stormkin.core.output import to_text

    with shown_progress() as progress:
        account = cyclone.prepare(inputs, out, recipe or "default", progress=progress)
    usable = account[account.status == "ok"]
    counts = usable.groupby("split").agg(
        storms=("storm", "nunique"), frames=("time", "size"), labelled=("wind_kt", "count")
    )
    print(f"Prepared {len(usable)} of {len(account)} frames in {out}\n{to_text(counts.reset_index())}", end="")
    for row in account[account.status != "ok"].head(20).itertuples():
        print(f"{row.file}: {row.status}")


@app.command()
def train(
    data: Annotated[Path, typer.Argument(metavar="PREPARED", help="A folder made by prepare.")],
    out: BundleOption,
    recipe: RecipeOption = None,
    start_from: FromOption = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Default: the recipe's.")] = None,
    seed: SeedOption = None,
    credit: CreditOption = "",
) -> None:
    """Train a model bundle. After a kill, the same command resumes."""
    import pandas as pd

    from stormkin import cyclone
    from stormkin.cyclone.summary import summarise_scores

    with shown_progress() as progress:
        bundle = cyclone.train(
            data, out, recipe, start_from=start_from, epochs=epochs, seed=seed, credit=credit, progress=progress
        )
    print(f"Wrote {out}. On the validation storms:\n{summarise_scores(pd.DataFrame(bundle.card.scores))}", end="")


@app.command()
def evaluate(
    inputs: InputsArgument,
    model: ModelOption = None,
    split: Annotated[str | None, typer.Option(help="Default: test, or all storms new to the model.")] = None,
    form: FormatOption = None,
    out: OutOption = None,
) -> None:
    """Score a model on labelled frames, beside persistence."""
    from stormkin import cyclone
    from stormkin.cyclone.summary import summarise_scores

    with shown_progress() as progress:
        table = cyclone.evaluate(inputs, model, split, progress=progress)
    emit(table, form, out, summarise_scores)


@app.command()
def reproduce(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="A prepared set, or labelled frames.")],
    out: ReproductionOption = Path("cyclone-reproduction"),
    scale: ScaleOption = "quick",
    seeds: SeedsOption = 1,
) -> None:
    """Rerun the DR-Transformer paper's comparisons and write a report. The same command resumes."""
    from stormkin import cyclone

    with shown_progress() as progress:
        print(f"Wrote {cyclone.reproduce(list(data), out, scale, seeds, announce=announce, progress=progress)}")
