import pytest

from stormkin.core.errors import StormkinError
from stormkin.models.bundle import SHIPPED
from stormkin.models.cyclone import CycloneRecipe
from stormkin.models.recipe import load_recipe


def test_a_file_extends_a_named_recipe_and_options_win(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "finetune"\nepochs = 7\nseed = 3')
    recipe = load_recipe(CycloneRecipe, tmp_path / "mine.toml", seed=4, epochs=None)
    assert (recipe.name, recipe.epochs, recipe.seed, recipe.channels) == ("mine", 7, 4, ("ir",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "default"\nepoks = 7', "epoks"),
        ('extends = "default"\nepochs = 0', "epochs"),
        ('extends = "best"', "choose from.*default"),
        ('extends = "mine.toml"', "extends itself"),
        ("epochs = ", "mine.toml"),
    ],
)
def test_mistakes_are_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(StormkinError, match=message):
        load_recipe(CycloneRecipe, tmp_path / "mine.toml")


@pytest.mark.parametrize(("job", "limit_mb"), [("cyclone", 25), ("terminal", 10)])
def test_shipped_bundles_stay_small(job, limit_mb):
    assert 0 < sum(path.stat().st_size for path in (SHIPPED / job).iterdir()) < limit_mb * 1e6
