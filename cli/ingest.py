"""Commands that take text in."""

import os
from contextlib import nullcontext
from pathlib import Path

import click

from nearkb.cli import options
from nearkb.cli.printing import note
from nearkb.schemas.settings import Cluster, Mining, Reading
from nearkb.workers.runtime.processes import prepare_for_batches

_OLD_COUNTS = "Of text that release 0.1 counted, evidence was removed: {:,}. Only a rebuild removes its counts."


@click.command()
@options.paths
@options.setting("--kb", type=options.FOLDER, required=True, help="The KB to make or add to.")
@options.setting("--concepts-out", type=click.Path(dir_okay=False, path_type=Path), help="Append concept events here.")
@options.setting("--jobs", type=options.POSITIVE, help="Processes. By default, one a core.")
@options.mining
@options.reading
@options.text_field
def mine(
    paths: tuple[Path, ...],
    kb: Path,
    concepts_out: Path | None,
    jobs: int | None,
    mining: Mining,
    reading: Reading,
    text_field: str,
) -> None:
    """Mine files, folders or - into a local KB, without a broker."""
    prepare_for_batches()
    from nearkb.cli.source import Source
    from nearkb.kb.rows import read_size
    from nearkb.kb.store import DATABASE_FOLDER, Store
    from nearkb.workers.concepts_file import open_concepts_file
    from nearkb.workers.mine import Miner

    source = Source(paths, reading, text_field, outputs=[kb / DATABASE_FOLDER, concepts_out])
    with (
        Store(kb, writable=True) as store,
        open_concepts_file(concepts_out) if concepts_out else nullcontext() as concepts_file,
        Miner(store, mining, jobs or _usable_cores(), concepts_file) as miner,
        source.documents(on_pause=miner.flush) as documents,
    ):
        report = miner.mine(documents)
        size = read_size(store)
    note(f"Mined documents: {report.documents:,}; sentences: {report.sentences:,}; tokens: {report.tokens:,}.")
    if report.repeated_documents:
        note(f"Documents already in the KB, which gave no counts or concepts: {report.repeated_documents:,}.")
    if report.repeated_sentences:
        note(f"Repeated sentences with objects, which count only once: {report.repeated_sentences:,}.")
    if report.withdrawn_sentences:
        note(f"Sentences with objects that were replaced or deleted: {report.withdrawn_sentences:,}.")
    if report.old_evidence:
        note(_OLD_COUNTS.format(report.old_evidence))
    for reason, count in report.skipped.items():
        note(f"Skipped as {reason}: {count:,}.")
    note(f"Pairs in {kb}: {size.pairs:,}; facts: {size.facts:,}.")
    source.finish()


@click.command()
@options.paths
@click.option("--wait", is_flag=True, help="Return once the KB topics reflect all of it.")
@options.timeout
@options.replace
@options.reading
@options.cluster
def feed(paths: tuple[Path, ...], wait: bool, timeout: int, replace: bool, reading: Reading, cluster: Cluster) -> None:
    """Send files, folders or - to Kafka."""
    from tqdm import tqdm

    from nearkb.cli.source import Source
    from nearkb.cluster.admin import connect
    from nearkb.cluster.feed import Feed

    source = Source(paths, reading, cluster.text_field, outputs=[])
    with connect(cluster) as admin:
        run = Feed(admin)
        with source.documents() as documents:
            sent = run.send(documents, replace)
        note(f"Documents sent to {admin.topics.texts[0]}: {sent:,}.")
        if wait:
            with tqdm(bar_format="{desc}", disable=None, leave=False) as line:
                run.wait(timeout, lambda stage, left: line.set_description_str(f"{stage}: {left:,} to go"))
            note("The KB topics reflect them all.")
    source.finish()


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--id", "ids", multiple=True, help="A document's key or id, as `why` shows it. Repeat it for several.")
@options.setting("--kb", type=options.FOLDER, help="A mined folder. Without it, tombstones are sent through Kafka.")
@options.timeout
@options.cluster
def forget(paths: tuple[Path, ...], ids: tuple[str, ...], kb: Path | None, timeout: int, cluster: Cluster) -> None:
    """Withdraw all that some files, folders or documents gave. The files need not exist any more."""
    from nearkb.api.forgetting import raise_if_unknown, withdraw

    forgotten = withdraw(kb or cluster, list(paths), list(ids), timeout)
    note(f"Withdrawn sentences with objects: {forgotten.sentences:,}.")
    if held := forgotten.sentences - forgotten.uncounted:
        note(f"Of those, repeats, or held by other documents too: {held:,}.")
    if forgotten.has_old_counts:
        note(_OLD_COUNTS.format(forgotten.old_evidence))
    raise_if_unknown(forgotten)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
