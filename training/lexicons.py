"""Derives the word lists: the lemmatizer's and the vocabulary from WordNet, and the tokenizer's from spaCy."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from pathlib import Path

import msgspec
from spacy.lang.en import English
from spacy.lang.norm_exceptions import BASE_NORMS
from spacy.symbols import IDS, NORM, ORTH

from nearkb.models.text.frequencies import frequencies
from nearkb.models.text.lemmas import Lexicon
from nearkb.models.text.spellings import Spellings
from nearkb.training import compounds, written_knowledge
from nearkb.training.wordnet import PHYSICAL, Synset, WordNet

_CORRECTIONS = Path(__file__).with_name("object_corrections.txt")
_PERSON = 18
# Taxa, drugs and particles are filed with things, but nobody finds one beside another.
_NOT_OBJECTS = {"taxonomic group", "drug", "elementary particle", "microorganism", "meal", "nutrient"}
_PLAIN_MODIFIER = re.compile(
    r"(black|white|red|blue|green|brown|gray|grey|yellow|purple|dark|small|little|big|large|great|old|young|wild"
    r"|common|front|back|side|main|upper|lower|single|double|open|long|short|round|new|the) "
)
_MATERIALS = {"cardboard", "plastic", "wooden", "metal", "wire", "glass", "steel", "paper", "toy", "dirty", "empty"}
_WRITTEN_NAME = re.compile(r"[a-z]{2,}( [a-z]+){0,2}")
_ENTRY = re.compile(r"[a-z]{3,}([ -][a-z]+){0,2}")


def build_lemmas(wordnet: WordNet, path: Path) -> None:
    lexicons = {}
    for pos in ("noun", "verb"):
        counts: Counter[str] = Counter()
        for (lemma, _), count in wordnet.category_counts(pos).items():
            counts[lemma] += count
        lemmas = filter(str.isalpha, wordnet.senses(pos))
        lexicons[pos] = Lexicon({lemma: counts[lemma] for lemma in lemmas}, wordnet.irregular_forms(pos))
    path.write_bytes(msgspec.json.encode(lexicons))


def build_spellings(path: Path) -> None:
    """From spaCy's lists for English. The tokenizer has made all quotes plain before it looks here."""
    exceptions = {
        chunk: [(token[ORTH], token.get(NORM, "")) for token in tokens]
        for chunk, tokens in sorted(English.Defaults.tokenizer_exceptions.items())
        if "’" not in chunk
    }
    path.write_bytes(msgspec.json.encode(Spellings(exceptions, BASE_NORMS, dict(IDS))))


def build_vocabulary(wordnet: WordNet, path: Path) -> None:
    _, drop, add, synonyms = re.split(r"\[\w+\]\n", re.sub(r"#.*", "", _CORRECTIONS.read_text("utf-8")))
    nouns = {noun.replace("-", " ") for noun in _physical_nouns(wordnet)}
    lemmas = wordnet.senses("noun")
    # "A small boat" is a boat, and "eggs" are eggs, though WordNet lists both.
    nouns = {n for n in nouns if not _PLAIN_MODIFIER.match(n) and not _is_plural(n, lemmas)}
    nouns = (nouns - _entries(drop)) | _entries(add)
    nouns |= _written_names(nouns | _entries(synonyms)) - _entries(drop)
    lines = synonyms.strip().splitlines()
    nouns -= _entries(synonyms)
    # WordNet lists "oxen" as a noun of its own.
    for form, (lemma, *_) in wordnet.irregular_forms("noun").items():
        if form != lemma and {form, lemma} <= nouns:
            nouns -= {form, lemma}
            lines.append(f"{lemma} = {form}")
    # "Arm chair" is matched as "armchair", and must not become a second object.
    closed_forms = nouns | _entries(synonyms)
    lines += [n for n in nouns if " " not in n or n.replace(" ", "") not in closed_forms]
    path.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")


def everyday_words(objects: Iterable[str]) -> list[str]:
    """The objects of one word that English often uses, the commoner ones several times."""
    zipfs = {name: frequencies().in_english(name) / 10 for name in sorted(objects) if name.isalpha()}
    return [name for name, zipf in zipfs.items() if zipf > 2.2 for _ in range(round(min(zipf, 4) * 2) - 3)]


def _written_names(known: set[str]) -> set[str]:
    """What the written scenes name twice, unless it is better read as two objects, or as one with a material."""
    wholes = {modifier for section in ("in", "part_of") for modifier, _ in compounds.written()[section]}
    names = set()
    # placements_other.tsv was written for names that the vocabulary had already, and its grounds include hands.
    for name, count in Counter(written_knowledge.mentions("placements_[hw]*")).items():
        modifier, _, head = name.rpartition(" ")
        is_plural = _is_plural(name, known) or name.removesuffix("es") in known or _is_plural(head, known)
        is_transparent = head in known and (modifier in wholes or modifier in _MATERIALS or _PLAIN_MODIFIER.match(name))
        if count > 1 and _WRITTEN_NAME.fullmatch(name) and not is_plural and not is_transparent:
            names.add(name)
    return names


def _is_plural(noun: str, lemmas: Container[str]) -> bool:
    return noun.endswith("s") and not noun.endswith("ss") and noun[:-1] in lemmas


def _entries(listing: str) -> set[str]:
    return {entry.strip() for entry in re.split(r"[,=\n]", listing)} - {""}


def _physical_nouns(wordnet: WordNet) -> set[str]:
    """Nouns that name a physical thing in at least half of their uses."""
    synsets, counts = wordnet.synsets("noun"), wordnet.category_counts("noun")
    nouns = set()
    for lemma, senses in wordnet.senses("noun").items():
        if not _ENTRY.fullmatch(lemma):
            continue
        weights: defaultdict[int, float] = defaultdict(float)
        for rank, synset in enumerate((synsets[sense] for sense in senses), 1):
            # A capital marks a name, unless the noun has two words, as in "Christmas tree".
            if not synset.is_instance and (lemma in synset.words or " " in lemma):
                category = synset.category if _is_object(synset, synsets) else -synset.category
                # A toaster is seldom one who toasts, though WordNet lists that sense first.
                weights[category] += (0.4 if synset.category == _PERSON else 1) / rank
        for category in weights:
            if category > 0 or -category not in weights:
                weights[category] += counts[lemma, abs(category)]
        if weights and sum(w for category, w in weights.items() if category > 0) >= sum(weights.values()) / 2:
            nouns.add(lemma)
    return nouns


def _is_object(synset: Synset, synsets: dict[str, Synset]) -> bool:
    def is_excluded(ancestor: Synset) -> bool:
        return ancestor.words[0] in _NOT_OBJECTS or any(is_excluded(synsets[h]) for h in ancestor.hypernyms)

    return synset.category in PHYSICAL and not is_excluded(synset)
