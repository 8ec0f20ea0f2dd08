"""The command that rebuilds the shipped models, and makes others."""

import os
from pathlib import Path

import click

from nearkb.cli import options
from nearkb.cli.printing import note
from nearkb.schemas.settings import Training

_WORD_LISTS = ("lemmas", "spellings", "objects", "frequencies")
_SHIPPED = (*_WORD_LISTS, "tagger", "vectors", "senses", "classifier", "relations", "prior")
_IN_PLACE_OF_CLASSIFIER = ("tuned", "encoder", "svm", "lstm-word", "lstm-pos", "lstm-norm")
_MODELS = (*_SHIPPED, "starter", "space", *_IN_PLACE_OF_CLASSIFIER)


@click.command()
@click.argument("models", nargs=-1, type=click.Choice(_MODELS), metavar="[MODEL]...")
@options.training
def train(models: tuple[str, ...], training: Training) -> None:
    """Make models for --model, with a fixed seed.

    \b
    lemmas spellings objects frequencies      the shipped word lists
    tagger vectors senses classifier          the shipped models; all of them, if none is named
    relations prior
    starter                                   a KB like the starter, from --kb
    space                                     a concept space, from --assertions
    tuned                                     the classifier, tuned on --labels
    encoder                                   the large teacher as the classifier, for a GPU
    svm lstm-word lstm-pos lstm-norm          the paper's classifiers
    """
    from nearkb.models.loading import needing_extra

    implied = ("tuned",) * bool(training.labels) + ("space",) * bool(training.assertions)
    chosen = [model for model in _MODELS if model in (models or implied or _SHIPPED)]
    if len({"classifier", *_IN_PLACE_OF_CLASSIFIER}.intersection(chosen)) > 1:
        raise click.UsageError("A folder holds one classifier. Train each into its own --out.")
    with needing_extra("paper"):
        from nearkb.training import recipes
    if not os.access(next(filter(Path.exists, [training.out, *training.out.resolve().parents])), os.W_OK):
        raise click.UsageError(f"{training.out} cannot be written. Choose another --out.")
    recipes.train(chosen, training)
    note(f"Done. Use it with: --model {training.out}")
