"""A pair's totals, as Quix Streams' guide would keep them: RocksDB state, exactly once."""

import sys

from quixstreams import Application


def add(update, state):
    f0, f1, f3 = state.get("totals", (0, 0.0, 0))
    totals = f0 + 1, f1 + update["confidence"], f3 + (update["confidence"] > 0.5)
    state.set("totals", totals)
    return dict(zip(("f0", "f1", "f3"), totals, strict=True))


brokers, prefix, folder = sys.argv[1:]
app = Application(
    brokers,
    consumer_group=prefix,
    auto_offset_reset="earliest",
    processing_guarantee="exactly-once",
    state_dir=folder,
    loglevel="WARNING",
)
app.dataframe(app.topic(f"{prefix}.updates")).apply(add, stateful=True).to_topic(app.topic(f"{prefix}.totals"))
app.run()
