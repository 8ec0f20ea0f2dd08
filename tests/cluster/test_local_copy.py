"""The copy that queries keep between runs gives the answers that the topics would."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from nearkb import api
from nearkb.cluster import bookmarks, local_copy


def counts(cluster):
    with api.open_kb(cluster) as kb:
        return {f"{pair.a}|{pair.b}": pair.f0 for pair in kb.pairs()}


@pytest.fixture
def fed(cluster, fleet):
    fleet.start_all()
    api.feed({"a": "The anvil is in the canoe.", "b": "The kettle is on the stove."}, cluster, wait=True)
    return cluster


def test_it_reads_only_what_is_new_and_keeps_no_sentence(fed, monkeypatch):
    assert counts(fed) == {"anvil|canoe": 1, "kettle|stove": 1}
    copied, copy = [], bookmarks.Bookmarks.copy
    monkeypatch.setattr(bookmarks.Bookmarks, "copy", lambda marks, own: (copied.extend(own), copy(marks, own)))
    assert counts(fed) == {"anvil|canoe": 1, "kettle|stove": 1}
    assert not copied

    api.forget(fed, ids="a")
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(counts, [fed] * 3)) == [{"kettle|stove": 1}] * 3
    assert sorted(record.key for record in copied) == [b"anvil", b"anvil|canoe", b"canoe"]
    with api.open_kb(fed) as kb:
        assert kb.why("kettle", "stove").evidence
    with api.open_kb(local_copy.cache_folder(fed, "queries")) as kb:
        assert not kb.why("kettle", "stove").evidence


def test_it_is_made_again_when_damaged_or_after_a_reset_and_needs_no_home(fed, fleet, nearkb, monkeypatch):
    before, folder = counts(fed), local_copy.cache_folder(fed, "queries")
    next(folder.glob("rocksdb/*.sst")).write_bytes(b"lost")
    assert counts(fed) == before

    fleet.stop(*fleet.members)
    nearkb("reset", "--yes", cluster=fed)
    api.feed([], fed)
    assert counts(fed) == {}

    shutil.rmtree(folder)
    monkeypatch.setattr(local_copy, "user_cache_path", lambda _: Path(__file__))
    assert counts(fed) == {}
    assert not folder.exists()
