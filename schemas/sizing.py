"""Cuts work and output into parts of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from nearkb.schemas.limits import MAX_MESSAGE_BYTES

Item = TypeVar("Item")


def batched_by_size(items: Iterable[Item], size_of: Callable[[Item], int], target: int) -> Iterator[list[Item]]:
    """Consecutive items, each batch closed once it reaches `target`."""
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= target:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def encode_in_parts(items: list[Item], encode: Callable[[list[Item], int], bytes], start: int = 0) -> Iterator[bytes]:
    """Messages below the broker's limit, in order. `encode` takes some items and the index of the first."""
    message = encode(items, start)
    if len(message) <= MAX_MESSAGE_BYTES or len(items) == 1:
        yield message
        return
    step = max(1, len(items) * MAX_MESSAGE_BYTES // (2 * len(message)))
    for first in range(0, len(items), step):
        yield from encode_in_parts(items[first : first + step], encode, start + first)
