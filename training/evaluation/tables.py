"""Each table of `nearkb evaluate`, as a method of its name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nearkb.kb.lookup import Lookup
from nearkb.kb.names import Names
from nearkb.kb.queries import KB
from nearkb.kb.store import Store
from nearkb.models.baselines.parsing import Parser
from nearkb.models.common import shipped
from nearkb.models.loading import load_classifier, load_extractor, load_similarity
from nearkb.models.prior.expecting import Prior
from nearkb.schemas.settings import Mining
from nearkb.training.evaluation import places
from nearkb.training.evaluation.concepts import concepts_table
from nearkb.training.evaluation.figures import Table
from nearkb.training.evaluation.novelty import novelty
from nearkb.training.evaluation.objects import things_table
from nearkb.training.evaluation.pairs import PairRanking, top_pairs
from nearkb.training.evaluation.relations import parts_table, relations_table
from nearkb.training.evaluation.sentences import classifier_table
from nearkb.training.evaluation.similarity import similarity_tables
from nearkb.training.labelled import pair_disjoint_split, paper_split, read_labelled
from nearkb.training.parse_rules import ParseRules
from nearkb.training.placed import factual, read_placed
from nearkb.training.wordnet import WordNet


@dataclass
class Evaluation:
    mining: Mining
    data: Path | None
    labels: Path | None
    kb: Path | None
    plot: Path | None
    pipeline: str
    wordnet: Path

    def classifier(self) -> Iterator[Table]:
        if self.labels:
            sets = {self.labels.name: read_labelled(self.labels)}
        else:
            train, test = paper_split(self.data)
            seen = {row.pair for row in train}
            sets = {"the paper's test rows": test, "those with an unseen pair": [r for r in test if r.pair not in seen]}
        sets = {name: rows for name, rows in sets.items() if rows}
        yield classifier_table(load_extractor(self.mining), load_classifier(self.mining), sets)

    def relations(self) -> Iterator[Table]:
        sets = (
            {self.labels.name: read_placed(self.labels)}
            if self.labels
            else {"FACTUAL's dev part": factual(self.data, "dev")}
        )
        yield relations_table(
            load_extractor(self.mining), load_classifier(self.mining), ParseRules(self.pipeline), sets
        )

    def parts(self) -> Iterator[Table]:
        yield parts_table(self.data, self.mining)

    def paper(self) -> Iterator[Table]:
        from nearkb.training.evaluation.baselines import baselines_table  # which needs torch

        tools = load_extractor(self.mining), Parser(self.pipeline), WordNet(self.wordnet).usual_categories()
        yield baselines_table("The paper's methods, on its split", paper_split(self.data), *tools)
        yield baselines_table("The same, on a pair-disjoint split", pair_disjoint_split(self.data), *tools)

    def pairs(self) -> Iterator[Table]:
        ranking = PairRanking(self.data, Lookup(self._store), self._names.prior)
        yield from ranking.tables()
        yield top_pairs(KB(self._store, self._names, None))
        if self.plot:
            ranking.plot(self.plot)

    def facts(self) -> Iterator[Table]:
        yield novelty(self.data, Lookup(self._store), self._names)

    def together(self) -> Iterator[Table]:
        tasks = {name: places.together(self.data, name) for name in ("hm3d", "coco")}
        yield places.layers_table(
            "What shares a scene", {name: (task, self._layers(task).all()) for name, task in tasks.items()}
        )

    def receptacles(self) -> Iterator[Table]:
        task = places.procthor_receptacles(self.data)
        yield places.layers_table("What a thing is on or in", {"ProcTHOR": (task, self._layers(task).all())})

    def rooms(self) -> Iterator[Table]:
        """The shipped prior has learned these labels, so it is trained again without each fold."""
        layers = self._layers(task := places.housekeep_rooms(self.data))
        scores = layers.all()
        del scores["the score"]
        scores["the prior"] = places.in_folds(task, layers, lambda held_out: self._trained(True, held_out))
        yield places.layers_table("A thing's room, by cross-validation over objects", {"Housekeep": (task, scores)})

    def unwritten(self) -> Iterator[Table]:
        rooms = places.housekeep_rooms(self.data)
        prior = self._trained(False, rooms.rows)
        tasks = {name: places.together(self.data, name) for name in ("hm3d", "coco")}
        tasks |= {"Housekeep": rooms, "ProcTHOR": places.procthor_receptacles(self.data)}
        columns = {name: (task, {"the prior": self._layers(task).prior(prior)}) for name, task in tasks.items()}
        yield places.layers_table("Trained without the model-written part, and without Housekeep", columns)

    def objects(self) -> Iterator[Table]:
        yield things_table(self.data, load_extractor(self.mining))

    def similarity(self) -> Iterator[Table]:
        yield from similarity_tables(self.data, load_similarity(self.mining))

    def concepts(self) -> Iterator[Table]:
        yield concepts_table(self.data, self.mining)

    def _layers(self, task: places.Task) -> places.Layers:
        return places.Layers(task, self._store, self._names)

    def _trained(self, with_written: bool, held_out: Sequence[str]) -> Prior:
        from nearkb.training.prior_recipe import PriorRecipe  # which needs torch

        recipe = PriorRecipe(self.mining, self.data, (), WordNet(self.wordnet))
        return Prior(recipe(with_written, set(held_out)), lambda: recipe.vectors)

    @cached_property
    def _store(self) -> Store:
        return Store(self.kb or shipped.STARTER)

    @cached_property
    def _names(self) -> Names:
        return Names(self.mining)
