import logging
import os
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from platformdirs import user_cache_path

from nearkb.cli.main import main
from nearkb.models.loading import load_extractor
from nearkb.schemas.settings import Mining
from tests.harness.fleet import Fleet
from tests.harness.kafka import Kafka

# torch's exporter imports it if it can, and it then ends the run with a screen of warnings about its own leaks.
sys.modules["triton"] = None

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
logging.getLogger("kafka").setLevel(logging.CRITICAL)


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    with Kafka(tmp_path_factory.mktemp("kafka")) as running:
        yield running


@pytest.fixture(scope="session", autouse=True)
def _without_leftover_copies():
    """Queries keep a copy of each cluster that they ask, in the user's cache."""
    folder = user_cache_path("nearkb") / "queries"
    before = set(folder.glob("*"))
    yield
    for copy in set(folder.glob("*")) - before:
        shutil.rmtree(copy, ignore_errors=True)


@pytest.fixture
def cluster(kafka):
    return kafka.new_cluster()


@pytest.fixture
def fleet(cluster, tmp_path):
    with Fleet(cluster, tmp_path / "workers") as workers:
        yield workers


@pytest.fixture
def counting_fleet(fleet):
    """Counts every copy, so that a message that is handled twice, or lost among its like, shows."""
    fleet.mining = Mining(count_repeats=True)
    return fleet


@pytest.fixture(scope="session")
def extractor():
    return load_extractor(Mining())


@pytest.fixture
def nearkb():
    """Runs a command in this process, and checks its exit status."""

    def run(*arguments, cluster=None, stdin=None, fails=False, **env):
        if cluster:
            env = {"NEARKB_BROKERS": cluster.brokers, "NEARKB_PREFIX": cluster.prefix, "NEARKB_PARTITIONS": "2"} | env
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, env, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run


@pytest.fixture(scope="session")
def command():
    return str(Path(sys.executable).with_name("nearkb"))


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parents[1] / "examples" / "a_week_at_the_cottage.txt"


@pytest.fixture(scope="session")
def need():
    """The path of a program, or of the first of some folders, that a test cannot do without."""

    def find(name, *folders):
        found = next(filter(Path.exists, folders), None) if folders else shutil.which(name)
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return found

    return find


@pytest.fixture(scope="session")
def wordnet(need):
    return need("wordnet-base", Path("/usr/share/wordnet"), Path(sys.prefix, "tools/usr/share/wordnet"))


@pytest.fixture(scope="session")
def pipeline(need):
    """spaCy's medium English pipeline."""
    return need("en_core_web_md", *Path(sys.prefix, "tools/spacy").glob("**/en_core_web_md-*[0-9]"))
