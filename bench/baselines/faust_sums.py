"""A pair's totals, as Faust's guide would keep them: a RocksDB table, at least once."""

import sys

import faust

brokers, prefix, folder = sys.argv[1:]
app = faust.App(prefix, broker=f"kafka://{brokers}", store="rocksdb://", datadir=folder, topic_partitions=4)
table = app.Table("totals", default=lambda: (0, 0.0, 0))
output = app.topic(f"{prefix}.totals", key_type=str, key_serializer="raw")


@app.agent(app.topic(f"{prefix}.updates", key_type=str, key_serializer="raw"))
async def add(updates):
    async for pair, update in updates.items():
        f0, f1, f3 = table[pair]
        table[pair] = totals = f0 + 1, f1 + update["confidence"], f3 + (update["confidence"] > 0.5)
        await output.send(key=pair, value=dict(zip(("f0", "f1", "f3"), totals, strict=True)))


sys.argv[1:] = ["--quiet", "worker", "--without-web"]
app.main()
