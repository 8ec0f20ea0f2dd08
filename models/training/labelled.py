"""The labelled sentences of Xu, Lin and Zhu (2018), in their own split."""

from pathlib import Path
from typing import NamedTuple

from sklearn.model_selection import train_test_split

from nearkb.schemas.errors import NearKBError

_PAPER_SEED = 1337
_PAPER_TEST_ROWS = 1_000


class LabelledSentence(NamedTuple):
    text: str
    a: str
    b: str
    near: bool


def paper_split(data: Path) -> tuple[list[LabelledSentence], list[LabelledSentence]]:
    """The 4,000 training rows and the 1,000 test rows."""
    path = data / "locatednear" / "label5000.txt"
    if not path.exists():
        raise NearKBError(f"{path} is missing. docs/models.md says where it is published.")
    fields = (line.split("\t") for line in path.read_text("utf-8-sig").strip().split("\n"))
    rows = [LabelledSentence(text, a, b, label == "1") for _, text, a, b, label in fields]
    labels = [row.near for row in rows]
    train, test = train_test_split(rows, stratify=labels, test_size=_PAPER_TEST_ROWS, random_state=_PAPER_SEED)
    return train, test
