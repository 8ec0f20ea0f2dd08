"""Gathers the prior's sources, and puts its file together."""

from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path

from nearkb.kb.lookup import Lookup
from nearkb.kb.store import Store
from nearkb.models.common import shipped
from nearkb.models.loading import load_vectors, load_vocabulary
from nearkb.models.text.names import normal_form, singular
from nearkb.schemas.settings import Mining
from nearkb.training import written_knowledge
from nearkb.training.assertions import read_assertions
from nearkb.training.kinds import build_kinds
from nearkb.training.prior import Arrays, train_prior
from nearkb.training.prior_data import PriorData, companions
from nearkb.training.public_data import published
from nearkb.training.wordnet import WordNet

_KB_WEIGHT = 1.0


class PriorRecipe:
    """It always learns from the starter KB, and from each of `kbs`. With `data`, from the public sets too."""

    def __init__(self, mining: Mining, data: Path | None, kbs: Sequence[Path], wordnet: WordNet) -> None:
        self._data, self._kbs, self._wordnet = data, [shipped.STARTER, *kbs], wordnet
        self._objects, self.vectors = load_vocabulary(mining).objects, load_vectors(mining)
        self._written = set(written_knowledge.mentions())
        self._name = cache(self._one_spelling)

    def __call__(self, with_written: bool = True, held_out: Container[str] = ()) -> Arrays:
        """`held_out` names objects whose Housekeep labels it must not see."""
        data = PriorData(self._name)
        mined: Counter[str] = Counter()
        for folder in self._kbs:
            with Store(folder) as store:
                data.add_kb(Lookup(store), _KB_WEIGHT)
                mined.update(store.object_counts())
        if self._data:
            data.add_conceptnet(read_assertions(sorted(published(self._data, "conceptnet").iterdir())))
            data.add_visual_genome(self._data)
            data.add_virtualhome(self._data)
            data.add_housekeep(self._data, held_out)
        written = Counter(map(self._name, written_knowledge.mentions()))
        if with_written:
            data.add_scenes(written_knowledge.scenes())
            data.add_placements(written_knowledge.placements())
        commonness = written if with_written else {name: count**0.5 / 4 for name, count in mined.items()}
        placements = written_knowledge.placements()
        as_ground = Counter(self._name(name) for each in placements for name in (*each.places, *each.on, *each.inside))
        everyday, grounds = (
            {name for name, count in uses.items() if count > 1 and name in self._objects}
            for uses in (written, as_ground)
        )
        arrays = train_prior(data, commonness, everyday, grounds, self.vectors)
        return arrays | build_kinds(self._objects, self._name, companions(data), self._wordnet)

    def _one_spelling(self, name: str) -> str:
        name = normal_form(name)
        for form in name, name.replace(" ", ""), singular(name, self.vectors.lemmatizer):
            if form in self._objects:
                return self._objects[form]
        return name if name in self._written else ""
