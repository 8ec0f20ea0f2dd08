"""Commands that run a model over standard input, one result a line."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from nearkb.cli import options
from nearkb.cli.printing import note
from nearkb.schemas.errors import NearKBError
from nearkb.schemas.limits import MAX_SENTENCE_CHARS
from nearkb.schemas.settings import Mining

_READ_BYTES = 2**18


@click.command()
@options.model
@options.device
def classify(model: Path | None, device: str) -> None:
    """Read `sentence<TAB>a<TAB>b` lines, and print how surely each puts a near b.

    a and b are lemmas, in the vocabulary or not. A sentence that does not mention both gets 0.
    """
    from nearkb.workers.processes import prepare_for_batches

    prepare_for_batches()
    from nearkb.models.loading import load_classifier, load_extractor
    from nearkb.models.questions import classify_rows

    mining = Mining(model=model, device=device)
    classifier, extractor = load_classifier(mining), load_extractor(mining)
    for lines in _line_batches():
        rows = {number: _parse_row(number, line) for number, line in lines.items() if line.strip()}
        confidences = dict(zip(rows, classify_rows(extractor, classifier, list(rows.values())), strict=True))
        for number in lines:
            if number not in rows:
                print()
                continue
            if confidences[number] is None:
                note(f"Line {number}: the sentence does not mention both {rows[number][1]!r} and {rows[number][2]!r}.")
            print(f"{confidences[number] or 0:.4f}")


@click.command()
@options.model
@options.objects
def concepts(model: Path | None, objects: Path | None) -> None:
    """Read one text a line, and print its concepts and physical objects as JSON."""
    from nearkb.workers.processes import prepare_for_batches

    prepare_for_batches()
    import msgspec

    from nearkb.models.loading import load_extractor
    from nearkb.schemas.documents import Document

    extract = load_extractor(Mining(model=model, objects=objects))
    for lines in _line_batches():
        extraction = extract({number: Document(line) for number, line in lines.items()})
        for number in lines:
            sentences = extraction.concepts.get(number, [])
            result = {
                "concepts": list(dict.fromkeys(concept.text for found in sentences for concept in found.concepts)),
                "objects": list(dict.fromkeys(name for found in sentences for name in found.objects)),
            }
            sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
        if extraction.unread:
            note(f"Sentences skipped as longer than {MAX_SENTENCE_CHARS:,} characters: {extraction.unread:,}.")


def _parse_row(number: int, line: str) -> tuple[str, str, str]:
    fields = line.rstrip().split("\t")
    if len(fields) != 3 or not all(map(str.strip, fields)):
        raise NearKBError(f"Line {number} is not a sentence and two objects, separated by tabs.")
    if len(fields[0]) > MAX_SENTENCE_CHARS:
        raise NearKBError(f"Line {number} has a sentence of more than {MAX_SENTENCE_CHARS:,} characters.")
    return fields[0], fields[1], fields[2]


def _line_batches() -> Iterator[dict[int, str]]:
    """The lines that have arrived, by number: many from a file, and one at a time from a person."""
    unfinished, count = bytearray(), 0
    while True:
        received = sys.stdin.buffer.read1(_READ_BYTES)  # type: ignore[union-attr]
        unfinished += received
        if received and b"\n" not in received:
            continue
        end = unfinished.rfind(b"\n") + 1 if received else len(unfinished)
        try:
            lines = [line.decode("utf-8-sig") for line in unfinished[:end].splitlines()]
        except UnicodeDecodeError as error:
            raise NearKBError("Standard input is not UTF-8 text. Convert it first, for instance with iconv.") from error
        del unfinished[:end]
        yield dict(enumerate(lines, count + 1))
        count += len(lines)
        sys.stdout.flush()
        if not received:
            return
