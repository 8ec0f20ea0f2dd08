from pathlib import Path

from nearkb.models.common.shipped import content_id
from nearkb.models.loading import RULES_VERSION
from nearkb.schemas.documents import Document

ROOT = Path(__file__).parents[2]
SAMPLES = [ROOT / "tests/released/v0_1/story.txt", ROOT / "bench/modern_sentences.tsv"]


def test_a_change_to_what_is_counted_comes_with_a_new_version_of_the_rules(extractor):
    lines = [line.partition("\t")[0] for sample in SAMPLES for line in sample.read_text().splitlines()]
    found = extractor(dict(enumerate(map(Document, lines)))).concepts
    counted = repr([(sentence.text, sentence.objects) for own in found.values() for sentence in own])
    assert (RULES_VERSION, content_id(counted.encode())) == (2, "8a0a91e1b0"), (
        "If the rules changed since the last release, raise RULES_VERSION. Then record the new id here."
    )
