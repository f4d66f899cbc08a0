"""A recipe is data: a short TOML file, which may extend another, read into frozen settings."""

from pathlib import Path
from typing import Any, ClassVar, TypeVar

from stormkin.core.errors import StormkinError, unknown_name
from stormkin.core.storage import Document, PathLike, checked, read_fields

RECIPES = Path(__file__).parent / "recipes"


class Recipe(Document):
    JOB: ClassVar[str]

    name: str
    seed: int = 0


R = TypeVar("R", bound=Recipe)


def load_recipe(kind: type[R], recipe: PathLike | R, **changes: Any) -> R:
    """A recipe by name or from a `.toml` file, with any `changes` that are not None."""
    fields = recipe.model_dump() if isinstance(recipe, Recipe) else _fields(kind.JOB, Path(recipe), ())
    changed = {key: value for key, value in changes.items() if value is not None}
    return checked(kind, fields | changed, f"recipe {fields['name']}")


def recipe_names(job: str) -> list[str]:
    return sorted(path.stem for path in (RECIPES / job).glob("*.toml"))


def _fields(job: str, path: Path, extended_by: tuple[Path, ...]) -> dict[str, Any]:
    if path.suffix != ".toml":
        if str(path) not in recipe_names(job):
            raise unknown_name("recipe", str(path), recipe_names(job))
        path = RECIPES / job / f"{path}.toml"
    elif extended_by:
        path = extended_by[-1].parent / path
    if path.resolve() in extended_by:
        raise StormkinError(f"recipe {path} extends itself")
    fields = read_fields(path)
    base = _fields(job, Path(str(fields.pop("extends"))), (*extended_by, path.resolve())) if "extends" in fields else {}
    return base | {"name": path.stem} | fields
