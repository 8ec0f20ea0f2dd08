"""Opens a KB for reading: a mined folder, or the KB topics as they are now."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nearkb.kb.names import Names
from nearkb.kb.queries import KB
from nearkb.kb.store import Store
from nearkb.schemas.settings import Cluster, Mining


@contextmanager
def open_snapshot(source: Path | Cluster, mining: Mining, about: Iterable[str] = ()) -> Iterator[KB]:
    """From Kafka, `about` leaves out the evidence of the pairs that hold none of those objects."""
    names = Names(mining)
    if isinstance(source, Path):
        with Store(source) as store:
            yield KB(store, names, store if mining.evidence else None)
        return

    # Importing the Kafka clients takes longer than a whole query of a folder.
    from nearkb.cluster.admin import connect
    from nearkb.cluster.local_copy import cache_folder, copy_evidence, open_level
    from nearkb.cluster.transactions import check_all_visible

    with ExitStack() as stack:
        scratch, evidence = Path(stack.enter_context(TemporaryDirectory())), None
        try:
            folder = cache_folder(source, "queries")
        except OSError:  # a container may have no home that it can write
            folder = scratch
        with connect(source) as admin:
            check_all_visible(admin, *admin.topics.replicated(mining.evidence))
            store = stack.enter_context(open_level(admin, folder))
            if mining.evidence:
                # Never kept, so that no withdrawn sentence stays behind on this machine.
                evidence = stack.enter_context(Store(scratch / "evidence", writable=True))
                copy_evidence(admin, evidence, {form for typed in about for form in names.forms(typed)})
        yield KB(store, names, evidence)
