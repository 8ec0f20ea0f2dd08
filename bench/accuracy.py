"""The shipped models on held-out data: python -m bench.accuracy DATA"""

import lzma
import subprocess
from pathlib import Path

import click

from bench.measure import NEARKB
from nearkb.models.text.analyzer import Analyzer
from nearkb.models.text.tags import COMMON_NOUNS, LETTERS, PENN_TAGS
from nearkb.models.training.labelled import LabelledSentence, paper_split


def report(name: str, rows: list[LabelledSentence]) -> None:
    lines = "".join(f"{row.text}\t{row.a}\t{row.b}\n" for row in rows)
    output = subprocess.run([NEARKB, "classify"], input=lines, capture_output=True, text=True, check=True).stdout
    verdicts = [(float(confidence) > 0.5, row.near) for confidence, row in zip(output.split(), rows, strict=True)]
    right, hits = sum(said == near for said, near in verdicts), verdicts.count((True, True))
    print(f"{name}: accuracy {right / len(rows):.3f}, F1 {2 * hits / (2 * hits + len(rows) - right):.3f}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    """DATA is laid out as for `nearkb train`, with text/en_ewt-ud-dev.conllu.xz as well."""
    report("the paper's test rows", paper_split(data)[1])
    lines = Path(__file__).with_name("modern_sentences.tsv").read_text().splitlines()[1:]
    fields = (line.split("\t") for line in lines)
    report("modern sentences", [LabelledSentence(text, a, b, near == "1") for text, a, b, near in fields])

    blocks = lzma.decompress((data / "text/en_ewt-ud-dev.conllu.xz").read_bytes()).decode().strip().split("\n\n")
    gold = [[row for row in (line.split("\t") for line in block.split("\n")) if row[0].isdigit()] for block in blocks]
    sentences = Analyzer()([" ".join(" ".join(row[1] for row in words).split()) for words in gold])
    tokens = [
        (row, tag, lemma)
        for words, sentence in zip(gold, sentences, strict=True)
        if len(words) == len(sentence.words)
        for row, tag, lemma in zip(words, sentence.tags, sentence.lemmas, strict=True)
    ]
    tags = [row[4] == PENN_TAGS[LETTERS.index(tag)] for row, tag, _ in tokens]
    nouns = [tag in COMMON_NOUNS and lemma == row[2].lower() for row, tag, lemma in tokens if row[3] == "NOUN"]
    print(f"tagger: {sum(tags) / len(tags):.3f} of {len(tags):,} tags right, where tokens line up")
    print(f"common nouns found, with the right lemma: {sum(nouns) / len(nouns):.3f}")


if __name__ == "__main__":
    main()
