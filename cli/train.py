"""The command that rebuilds the shipped models."""

from pathlib import Path

import click

from nearkb.cli import options
from nearkb.schemas.errors import NearKBError

_MODELS = ("lemmas", "objects", "tagger", "classifier")


@click.command()
@click.argument("models", nargs=-1, type=click.Choice(_MODELS))
@click.option("--data", type=options.FOLDER, required=True, help="The public data; docs/models.md lists it.")
@click.option("--out", type=options.FOLDER, default="trained", show_default=True, help="Where to write the models.")
@options.setting("--wordnet", type=options.FOLDER, default="/usr/share/wordnet", help="WordNet 3.0's database files.")
@options.setting("--tagger-teacher", default="en_core_web_md", help="A spaCy pipeline.")
@options.setting("--teacher", default="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", help="An entailment model.")
@options.device
def train(
    models: tuple[str, ...], data: Path, out: Path, wordnet: Path, tagger_teacher: str, teacher: str, device: str
) -> None:
    """Rebuild the named models, or all four, with a fixed seed."""

    try:
        from nearkb.models.training.recipes import Recipes
    except ModuleNotFoundError as error:
        raise NearKBError(f"Training needs {error.name}. In the checkout, run: pip install '.[train]'") from error

    recipes = Recipes(data, wordnet, out, tagger_teacher, teacher, device)
    for model in _MODELS:
        if model in models or not models:
            getattr(recipes, model)()
