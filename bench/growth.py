"""Each job at two sizes, ten times apart."""

import time
from itertools import islice
from random import Random

from bench.cluster import fast_producer
from bench.measure import grown, measure
from bench.synthetic import Synthetic, write_kb
from bench.texts import passages
from nearkb import api
from nearkb.kb.rows import MANIFEST, PAIRS, Manifest
from nearkb.kb.store import Store
from nearkb.kb.totals import Totals
from nearkb.models.loading import model_ids
from nearkb.schemas.sizing import batched_by_size
from nearkb.training import contrast
from tests.harness.fleet import Fleet
from tests.harness.kafka import wait_until


def run(bench, scratch):
    texts, kb, rows = bench.texts, Synthetic(), list(contrast.sentences(bench.sized(200), Random(0)))
    Random(0).shuffle(rows)
    paragraphs = passages(texts.some_books(1 / 2))

    def file_of(lines):
        (file := scratch / "input").write_text("".join(f"{line}\n" for line in lines))
        return file

    def text_of(size, step=1):
        return file_of(f"{paragraph}\n" for paragraph in next(batched_by_size(paragraphs, len, size))[::step])

    def mine(size):
        return measure("mine", text_of(size), "--kb", scratch / f"mined{size}", cores=1).wall_seconds

    def replace(size):
        """The same file, with every other paragraph gone."""
        return measure("mine", text_of(size, 2), "--replace", "--kb", scratch / f"mined{size}", cores=1).wall_seconds

    def forget_all(size):
        return measure("forget", text_of(size), "--kb", scratch / f"mined{size}").wall_seconds

    def forget(size):
        """One page, from the KB that `mine` made of that size. Most of it is purging the files."""
        measure("mine", texts.page, "--kb", scratch / f"mined{size}")
        return measure("forget", texts.page, "--kb", scratch / f"mined{size}").wall_seconds

    def restore(size):
        with Fleet(bench.kafka().new_cluster(), scratch / f"table{size}") as fleet:
            api.feed([], fleet.cluster)
            topics = fleet.cluster.topics
            producer = fast_producer(fleet.cluster)
            for key, value in PAIRS.rows(dict.fromkeys(kb.keys(size), Totals(1, 9_000, 1))).items():
                producer.produce(topics.changelog(topics.scores), value, key)
            producer.flush()
            member, started = fleet.start("aggregate"), time.perf_counter()
            wait_until(member.is_ready)
            return time.perf_counter() - started

    def export(size):
        topics = api.Cluster().topics
        write_kb(scratch / f"kb{size}", topics, kb.records(topics, kb.keys(size)))
        return measure("export", "--kb", scratch / f"kb{size}").wall_seconds

    def migrate(size):
        """The KB that `export` read, which is given format 1's manifest."""
        with Store(scratch / f"kb{size}", writable=True) as store:
            store.write(MANIFEST.rows({"": Manifest(1, model_ids(api.Mining()), None)}))
        return measure("mine", texts.page, "--kb", scratch / f"kb{size}").wall_seconds

    def piped(command, lines):
        return lambda size: measure(command, stdin=file_of(islice(lines(), size))).wall_seconds

    name_pairs = [key.replace("|", "\t") for key in kb.keys(10 * bench.sized(20_000))]
    for name, job, size, unit in [
        ("mine", mine, 2_000_000, "bytes"),
        ("forget a page", forget, 2_000_000, "bytes"),
        ("mine --replace", replace, 2_000_000, "bytes"),
        ("forget the rest", forget_all, 2_000_000, "bytes"),
        ("restore", restore, 100_000, "rows"),
        ("export", export, 30_000, "pairs"),
        ("migration", migrate, 30_000, "pairs"),
        ("classify", piped("classify", lambda: ("\t".join(row[:3]) for row in rows)), 10_000, "lines"),
        ("concepts", piped("concepts", lambda: texts.sentences), 10_000, "lines"),
        ("similar", piped("similar", lambda: name_pairs), 20_000, "lines"),
    ]:
        yield grown(name, job, bench.sized(size), unit)
