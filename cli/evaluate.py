"""The command that prints the papers' tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nearkb.cli import options
from nearkb.cli.printing import print_table
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.settings import Mining

if TYPE_CHECKING:
    from nearkb.kb.queries import KnowledgeBase
    from nearkb.models.evaluation.figures import Table

_QUICK = ("classifier", "objects", "similarity", "concepts")
_NEED_A_KB = ("pairs", "facts")


@click.command()
@click.argument("tables", nargs=-1, type=click.Choice([*_QUICK, *_NEED_A_KB, "paper"]), metavar="[TABLE]...")
@options.public_data
@options.labels
@click.option("--kb", type=options.FOLDER, help="A mined folder, for `pairs` and `facts`.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw precision and recall of `pairs`.")
@options.model
@options.device
@options.pipeline
@options.wordnet
def evaluate(tables: tuple[str, ...], model: Path | None, device: str, **sources: Any) -> None:
    """Measure the models, and print the papers' tables. By default, all but `paper`.

    \b
    classifier  on the LocatedNear test sentences, or on --labels
    paper       Xu et al.'s table 2: trains each of their methods twice, in a few minutes
    pairs       their tables 3 and 4, for a --kb mined with their objects
    facts       how many facts of a --kb ConceptNet lacks
    objects     how many THINGS objects are recognised
    similarity  Rajagopal et al.'s table 1, and agreement with people's ratings
    concepts    their table 2
    """
    from nearkb.models.loading import needing_extra
    from nearkb.workers.processes import prepare_for_batches

    prepare_for_batches()
    evaluation = _Evaluation(Mining(model=model, device=device), **sources)
    usual = _QUICK + _NEED_A_KB * bool(evaluation.kb) if evaluation.data else ("classifier",)
    with needing_extra("paper"):
        for name in tables or usual:
            for table in getattr(evaluation, name)():
                click.secho(table.title, bold=True)
                print_table(table.header, table.rows)
                click.echo()


@dataclass
class _Evaluation:
    mining: Mining
    data: Path | None
    labels: Path | None
    kb: Path | None
    plot: Path | None
    pipeline: str
    wordnet: Path

    def classifier(self) -> Iterator["Table"]:
        from nearkb.models.evaluation.sentences import classifier_table
        from nearkb.models.loading import load_classifier, load_extractor
        from nearkb.models.training.labelled import paper_split, read_labelled

        if self.labels:
            sets = {self.labels.name: read_labelled(self.labels)}
        else:
            train, test = paper_split(self.data)
            seen = {row.pair for row in train}
            sets = {"the paper's test rows": test, "those with an unseen pair": [r for r in test if r.pair not in seen]}
        sets = {name: rows for name, rows in sets.items() if rows}
        yield classifier_table(load_extractor(self.mining), load_classifier(self.mining), sets)

    def paper(self) -> Iterator["Table"]:
        from nearkb.models.evaluation.sentences import paper_table
        from nearkb.models.loading import load_extractor
        from nearkb.models.paper.parsing import Parser
        from nearkb.models.training.labelled import pair_disjoint_split, paper_split
        from nearkb.models.training.wordnet import WordNet

        tools = load_extractor(self.mining), Parser(self.pipeline), WordNet(self.wordnet).usual_categories()
        yield paper_table("The paper's methods, on its split", paper_split(self.data), *tools)
        yield paper_table("The same, on a pair-disjoint split", pair_disjoint_split(self.data), *tools)

    def pairs(self) -> Iterator["Table"]:
        from nearkb.kb.evaluation import PairRanking, top_pairs

        ranking = PairRanking(self.data, self._base)
        yield from ranking.tables()
        yield top_pairs(self._base)
        if self.plot:
            ranking.plot(self.plot)

    def facts(self) -> Iterator["Table"]:
        from nearkb.kb.names import Names
        from nearkb.kb.novelty import novelty

        yield novelty(self.data, self._base, Names(self.mining))

    def objects(self) -> Iterator["Table"]:
        from nearkb.models.evaluation.objects import things_table
        from nearkb.models.loading import load_extractor

        yield things_table(self.data, load_extractor(self.mining))

    def similarity(self) -> Iterator["Table"]:
        from nearkb.models.evaluation.similarity import similarity_tables
        from nearkb.models.loading import load_similarity

        yield from similarity_tables(self.data, load_similarity(self.mining))

    def concepts(self) -> Iterator["Table"]:
        from nearkb.models.evaluation.concepts import concepts_table

        yield concepts_table(self.data, self.mining)

    @property
    def _base(self) -> "KnowledgeBase":
        from nearkb.kb.queries import KnowledgeBase
        from nearkb.kb.store import Store

        if self.kb is None:
            raise NearKBError("This needs --kb, a folder that `nearkb mine` wrote.")
        return KnowledgeBase(Store(self.kb))
