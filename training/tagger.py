"""Trains the tagger."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn

from nearkb.models.common import shipped
from nearkb.models.common.graphs import graph_beside
from nearkb.models.common.seed import SEED
from nearkb.models.text.tagger import TaggerInputs
from nearkb.models.text.tagger_network import TaggerNetwork
from nearkb.models.text.tags import OTHER, PENN_TAGS
from nearkb.models.text.tokens import SEPARATOR, Tokenizer
from nearkb.training.fitting import fit, save_weights
from nearkb.training.graphs import export_graph
from nearkb.training.tagged_text import Tagged
from nearkb.training.terse import Rewriter

_BATCH_SENTENCES = 256
_EPOCHS = 6
# People's tags are few beside the teacher's.
_TREEBANK_COPIES = 4
_IGNORED = -100
# Hiding a word's identity now and then teaches the tagger to guess unknown words.
_WORD_DROPOUT = 0.05
_BEFORE_A_CLITIC = re.compile(r" (?=(?:n['’]t|['’](?:s|m|d|ll|re|ve))\b)")


def train_tagger(taught: list[Tagged], treebank: list[Tagged], objects: Sequence[str], path: Path) -> None:
    torch.manual_seed(SEED)
    random = Random(SEED)
    tagged, rewrite = taught + treebank * _TREEBANK_COPIES, Rewriter(objects, random)
    tagged += [rewritten for sentence in tagged for rewritten in rewrite(sentence) if len(rewritten) > 1]
    tagged += [[(word.lower(), tag) for word, tag in each] for each in random.sample(tagged, len(tagged) // 100)]
    random.shuffle(tagged)
    tokenizer = Tokenizer()
    batches = [_batch(tokenizer, tagged[i : i + _BATCH_SENTENCES]) for i in range(0, len(tagged), _BATCH_SENTENCES)]
    tagger = TaggerNetwork(dropout=0.1)
    nn.init.normal_(tagger.embedding.weight, std=0.03)

    def loss_of(batch: tuple[Tensor, Tensor, Tensor]) -> Tensor:
        rows, is_word, tags = batch
        hidden = torch.rand(len(rows)) < _WORD_DROPOUT
        rows = rows.clone()
        rows[hidden, :2] = torch.randint(int(rows[:, :2].max()), (int(hidden.sum()), 2))
        return nn.functional.cross_entropy(tagger(rows, is_word, torch.arange(len(rows))), tags, ignore_index=_IGNORED)

    fit(tagger, batches, loss_of, _EPOCHS, rate=5e-3)
    save_weights(tagger, path)
    export_tagger(path)


def export_tagger(weights: Path) -> None:
    """As two graphs, so that a form is read once for a whole batch."""
    example = TaggerInputs.of(Tokenizer()(["The cup is on the table, and the cup is full."]))
    network, (rows, is_word, forms) = TaggerNetwork(), map(torch.from_numpy, example)
    for part, arguments, path in [
        (network.read_forms, (rows, is_word), weights.with_name(shipped.FORMS_GRAPH)),
        (network.read_context, (network.read_forms(rows, is_word).detach(), is_word, forms), graph_beside(weights)),
    ]:
        vars(network)["forward"] = part
        export_graph(network, arguments, [1] * len(arguments), path)


def _batch(tokenizer: Tokenizer, tagged: Sequence[Tagged]) -> tuple[Tensor, Tensor, Tensor]:
    tokens = tokenizer([_BEFORE_A_CLITIC.sub("", " ".join(word for word, _ in sentence)) for sentence in tagged])
    # Our tokens can differ from the teacher's, so they are lined up by where they end, not counting spaces.
    labelled = [pair for sentence in tagged for pair in (*sentence, (SEPARATOR, ""))]
    ends = accumulate(len(word) for word, _ in labelled)
    tag_at = {end: _tag_index(tag) for end, (_, tag) in zip(ends, labelled, strict=True) if tag}
    targets = [tag_at.get(end, _IGNORED) for end in (tokens.ends - tokens.starts).cumsum().tolist()]
    # Each token is given a form of its own, so that it can be hidden alone.
    rows, is_word, forms = map(torch.from_numpy, TaggerInputs.of(tokens))
    return rows[forms], is_word[forms], torch.tensor(targets)


def _tag_index(tag: str) -> int:
    return PENN_TAGS.index(tag if tag in PENN_TAGS else OTHER)
