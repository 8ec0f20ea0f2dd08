"""The tagger against the English Web Treebank's gold tags and lemmas."""

import lzma

from nearkb.models.text.annotator import Annotator
from nearkb.models.text.tags import COMMON_NOUNS, LETTERS, PENN_TAGS


def run(bench, scratch):
    treebank = bench.texts.data / "text/en_ewt-ud-dev.conllu.xz"
    blocks = lzma.decompress(treebank.read_bytes()).decode().strip().split("\n\n")
    gold = [[row for row in (line.split("\t") for line in block.split("\n")) if row[0].isdigit()] for block in blocks]
    sentences = Annotator()([" ".join(" ".join(row[1] for row in words).split()) for words in gold])
    tokens = [
        (row, tag, lemma)
        for words, sentence in zip(gold, sentences, strict=True)
        if len(words) == len(sentence.words)
        for row, tag, lemma in zip(words, sentence.tags, sentence.lemmas, strict=True)
    ]
    tags = [row[4] == PENN_TAGS[LETTERS.index(tag)] for row, tag, _ in tokens]
    nouns = [tag in COMMON_NOUNS and lemma == row[2].lower() for row, tag, lemma in tokens if row[3] == "NOUN"]
    yield f"{sum(tags) / len(tags):.3f} of {len(tags):,} tags right, where tokens line up"
    yield f"common nouns found, with the right lemma: {sum(nouns) / len(nouns):.3f}"
