"""The benchmarks' texts, and the speed of the paper's pipeline on each."""

import lzma
import shutil
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

from nearkb.models.text.cleaning import sentences_of
from nearkb.schemas.sizing import batched_by_size
from nearkb.sources.files import FileReader
from nearkb.sources.listing import list_files

_BOOK_BYTES = 50_000_000
_MODERN_CHARS = 10_000_000
_SAMPLE_CHARS = 300_000


@dataclass
class Texts:
    data: Path
    book_folder: Path | None
    scratch: Path
    scale: float = 1
    pipeline: str = "en_core_web_sm"

    @cached_property
    def books(self) -> list[Path]:
        """Random books, about ten million tokens in all."""
        if not (folder := self.book_folder):
            shutil.unpack_archive(self.data / "text/books300.tar.xz", folder := self.scratch / "books", filter="data")
        files = list_files([folder], print)
        return first_bytes(Random(0).sample(files, len(files)), _BOOK_BYTES * self.scale)

    def some_books(self, share: float) -> list[Path]:
        return first_bytes(self.books, share * _BOOK_BYTES * self.scale)

    @cached_property
    def modern(self) -> list[str]:
        """Paragraphs of the plain text files in DATA, which are Wikipedia's."""
        return next(batched_by_size(passages(sorted(self.data.glob("text/*.txt"))), len, _MODERN_CHARS * self.scale))

    @cached_property
    def captions(self) -> Path:
        return self.data / "text/coco_captions_val2017.txt.xz"

    @cached_property
    def sentences(self) -> list[str]:
        """Web text, captions and the books' sentences, shuffled."""
        with lzma.open(self.data / "text/en_ewt-ud-dev.conllu.xz", "rt") as lines:
            web = [line.removeprefix("# text = ").strip() for line in lines if line.startswith("# text = ")]
        others = passages([self.captions, *self.some_books(1 / 4)])
        sentences = web + [sentence for passage in others for sentence in sentences_of(passage)]
        return Random(0).sample(sentences, len(sentences))

    @cached_property
    def page(self) -> Path:
        (page := self.scratch / "page.txt").write_text("\n".join(passages(self.books[:1])[100:])[:3_000])
        return page

    def baseline(self, texts: list[str]) -> float:
        """Tokens per CPU second of the tagger and parser alone, already loaded and at their best batch size."""
        share = min(1, _SAMPLE_CHARS * self.scale / sum(map(len, texts)))
        sample = Random(0).sample(texts, max(1, round(share * len(texts))))
        rates = []
        for batch_size in (32, 128):
            pipeline, started = self._pipeline, time.process_time()
            rates.append(sum(map(len, pipeline.pipe(sample, batch_size=batch_size))) / (time.process_time() - started))
        return max(rates)

    @cached_property
    def _pipeline(self):
        import spacy

        return spacy.load(self.pipeline, enable=["tok2vec", "tagger", "parser"])


def passages(files: list[Path]) -> list[str]:
    return [document.text for document in FileReader(print).documents(files)]


def first_bytes(files: list[Path], size: float) -> list[Path]:
    """The first files, up to that size together."""
    kept = []
    for file in files:
        if file.stat().st_size <= size:
            kept.append(file)
            size -= file.stat().st_size
    return kept
