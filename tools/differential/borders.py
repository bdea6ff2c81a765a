"""Random stores into one table, nil among them, that show `#` wherever hashes cannot decide it.

PUC Lua gives a new key the slot of a removed one if it hashes there. So this follows every layout that
some hash function would lead to, and asks for the length only where they all have the same border.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

Key = int | str
NAMES = ('"x"', '"y"', '"z"', "true", "0.5")


@dataclass(frozen=True)
class Layout:
    array_size: int
    capacity: int
    # The keys that take a slot of the hash part, removed ones too.
    slots: frozenset[Key]

    def after_store(self, key: Key, present: set[Key]) -> Iterator["Layout"]:
        if key in range(1, self.array_size + 1):
            yield self
        elif key in self.slots:
            yield self
            if key not in present and isinstance(key, str):
                # A collection may have left the slot without its key.
                nameless = self.slots - {key} | {min(set(range(-self.capacity, 0)) - self.slots)}
                yield from replace(self, slots=nameless).after_store(key, present)
        else:
            removed = self.slots - present
            yield from (replace(self, slots=self.slots - {old} | {key}) for old in removed)
            if len(self.slots) < self.capacity:
                yield replace(self, slots=self.slots | {key})
            elif not removed or removed != self.slots:
                yield fitting(present | {key})

    def border(self, present: set[Key]) -> int:
        low, high = 0, self.array_size
        if high == 0 or high in present:
            low, high = high, high + 1
            while high in present:
                low, high = high, 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if middle in present else (low, middle)
        return low


def room_for(count: int) -> int:
    return 1 << (count - 1).bit_length() if count else 0


def fitting(keys: set[Key]) -> Layout:
    """The layout with the largest array part that is over half full."""
    sizes = (1 << bits for bits in range(8))
    size = max((size for size in sizes if 2 * len(keys & set(range(1, size + 1))) > size), default=0)
    others = frozenset(keys - set(range(1, size + 1)))
    return Layout(size, room_for(len(others)), others)


class Table:
    def __init__(self, items: int, fields: int) -> None:
        self.present: set[Key] = set()
        self.layouts = {Layout(items, room_for(fields), frozenset())}

    def store(self, key: Key, is_present: bool) -> None:
        self.layouts = {new for old in self.layouts for new in old.after_store(key, self.present)}
        (self.present.add if is_present else self.present.discard)(key)

    def length(self) -> int | None:
        borders = {layout.border(self.present) for layout in self.layouts}
        return borders.pop() if len(borders) == 1 else None


def stores(random: Random, has_library: bool) -> str:
    """One statement. `has_library` allows `rawset` and `table`."""

    def any_key() -> Key:
        return random.choice(NAMES) if random.random() < 0.3 else random.randint(0, 9)

    def any_value() -> str:
        return random.choice(("nil", "missing", "1", "n1"))

    def store(key: Key, value: str) -> None:
        table.store(key, value not in ("nil", "missing"))

    items = [any_value() for _ in range(random.randint(0, 6))]
    fields = [(any_key(), any_value()) for _ in range(random.choice((0, 0, 1, 1, 2, 3)))]
    table = Table(len(items), len(fields))
    for key, value in [*fields, *enumerate(items, 1)]:
        store(key, value)
    parts = [f"[{key}] = {value}" for key, value in fields] + items
    lines = [f"do local sparse = {{{', '.join(parts)}}}"]
    for _ in range(random.randint(1, 12)):
        key = any_key()
        value = any_value()
        length = table.length()
        kind = random.choice(("store", "store", "append", *(("rawset", "insert", "remove") * has_library)))
        if length is None or kind in ("store", "rawset"):
            lines.append(
                f"rawset(sparse, {key}, {value})" if kind == "rawset" else f"sparse[{key}] = {value}"
            )
            store(key, value)
        elif kind == "append":
            lines.append(f"sparse[#sparse + 1] = {value}")
            store(length + 1, value)
        elif kind == "insert":
            position = random.randint(1, length + 1)
            lines.append(f"table.insert(sparse, {position}, {value})")
            for source in range(length, position - 1, -1):
                table.store(source + 1, source in table.present)
            store(position, value)
        else:
            position = random.randint(min(1, length), length + 1)
            lines.append(f"table.remove(sparse, {position})")
            for target in range(position, length):
                table.store(target, target + 1 in table.present)
            table.store(max(position, length), False)
        if table.length() is not None:
            lines.append("show(#sparse)")
    return "\n".join([*lines, "end"])
