"""`where` and `matrix` on the starter through the commands, HTTP and Python, at two sizes ten times apart."""

import json
import time
from functools import partial

from bench.measure import grown, measure
from nearkb import api
from nearkb.models.loading import load_prior
from tests.harness.server import serving


def run(bench, scratch):
    prior = load_prior(api.Mining())
    names = prior.everyday[::2]

    def listed(size):
        (file := scratch / "names").write_text("\n".join(names[:size]))
        return file

    def by_command(*arguments):
        return lambda size: measure(*arguments, listed(size), "--starter").wall_seconds

    def timed(ask, size):
        started = time.perf_counter()
        ask(names[:size])
        return time.perf_counter() - started

    yield f"first use, `where mug --starter`: {measure('where', 'mug', '--starter').wall_seconds:.2f} s"
    with serving("--starter") as server, api.open_starter() as kb:

        def post_matrix(some):
            assert server.call("/api/matrix", json.dumps({"rows": some, "columns": some}).encode())[0] == 200

        yield f"first use, HTTP: {timed(lambda _: server.get('where', object='mug'), 0):.2f} s"
        yield f"first use, Python: {timed(lambda _: kb.where('mug'), 0):.2f} s"
        for name, seconds_for, size in [
            ("where, command", by_command("where", "cup", "--among"), 100),
            ("where, HTTP", partial(timed, lambda some: server.get("where", object="cup", among=some)), 30),
            ("where, Python", partial(timed, lambda some: kb.where("cup", among=some)), 100),
            ("matrix, command", by_command("matrix"), 100),
            ("matrix, HTTP", partial(timed, post_matrix), 100),
            ("matrix, Python", partial(timed, kb.matrix), 100),
        ]:
            yield grown(name, seconds_for, bench.sized(size), "names")
