"""A pair's totals, as Quix Streams' guide would keep them: RocksDB state, exactly once.

A message is one update, keyed by its pair, or a batch of updates, keyed by its partition.
"""

import sys

from quixstreams import Application


def add(updates, state):
    changed = {}
    for pair, confidence in updates:
        f0, f1, f3 = changed.get(pair) or state.get(pair, (0, 0.0, 0))
        changed[pair] = f0 + 1, f1 + confidence, f3 + (confidence > 0.5)
    for pair, totals in changed.items():
        state.set(pair, totals)
    return [{"pair": pair, "f0": f0, "f1": f1, "f3": f3} for pair, (f0, f1, f3) in changed.items()]


brokers, prefix, folder = sys.argv[1:]
app = Application(
    brokers,
    consumer_group=prefix,
    auto_offset_reset="earliest",
    processing_guarantee="exactly-once",
    state_dir=folder,
    loglevel="WARNING",
    commit_interval=1,
)
totals = app.dataframe(app.topic(f"{prefix}.updates")).apply(add, stateful=True, expand=True)
totals.to_topic(app.topic(f"{prefix}.totals"), key=lambda record: record["pair"])
app.run()
