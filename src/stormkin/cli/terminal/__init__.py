"""`stormkin terminal`."""

from stormkin.cli.shared import command_group
from stormkin.cli.terminal import models, questions, records, sites

app = command_group("Storm scenarios around an airport, and their precedents, from radar.")
for commands in (sites, questions, records, models):
    app.add_typer(commands.app)
