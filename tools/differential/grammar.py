"""Random Lua text from the weighted grammars in this folder.

A grammar file is a list of rules. `[name]` starts a rule, or adds to one that an earlier file started.
`WEIGHT | text` is one alternative, continued by indented lines. `#` in the first column is a comment.

    $name        one expansion of that rule
    $name{2,5}   two to five expansions, one a line
    $<1,9>       a whole number from 1 to 9

A rule may also be a Python function, given to `Grammar` under the rule's name.
Where `[name_leaf]` exists, it replaces `name` ever more often as the text nests, so expansion ends.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

HOLE = re.compile(r"\$([a-z_]+)(?:\{(\d+),(\d+)\})?|\$<(-?\d+),(-?\d+)>")

# By depth of nesting.
LEAF_CHANCE = (0.0, 0.4, 0.65, 0.85, 0.95, 1.0)

# One Lua token, with the white space after it.
TOKEN = re.compile(
    r"""(?: [A-Za-z_]\w* | \.?\d(?:[eEpP][-+]|[\w.])* | "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*'
          | (?:--)?\[\[.*?\]\] | (?:--)?\[==\[.*?\]==\] | --[^\n]* | \.\.\.? | [=~<>]= | :: | \S )\s*""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(slots=True)
class Rule:
    # Each alternative is listed as often as its weight.
    alternatives: list[list["str | range | Hole"]] = field(default_factory=list)
    leaf: "Rule | None" = None
    function: Callable[[Random], str] | None = None


@dataclass(slots=True)
class Hole:
    rule: Rule
    repeats: range | None


class Grammar:
    def __init__(self, *files: str, **functions: Callable[[Random], str]) -> None:
        self.rules = {name: Rule(function=function) for name, function in functions.items()}
        for file in files:
            self._read(Path(__file__).with_name(file).read_text(encoding="utf-8"))
        for name, rule in self.rules.items():
            if not rule.alternatives and not rule.function:
                raise ValueError(f"the rule ${name} is used but not defined")
            rule.leaf = self.rules.get(f"{name}_leaf")

    def _read(self, text: str) -> None:
        _, *sections = re.split(r"^\[([a-z_]+)\]\n", re.sub(r"(?m)^#.*\n", "", text), flags=re.MULTILINE)
        for name, section in zip(sections[::2], sections[1::2], strict=True):
            _, *entries = re.split(r"^(\d+) \|", section, flags=re.MULTILINE)
            for weight, template in zip(entries[::2], entries[1::2], strict=True):
                self._rule(name).alternatives += [self._parse(template.strip())] * int(weight)

    def _rule(self, name: str) -> Rule:
        return self.rules.setdefault(name, Rule())

    def _parse(self, template: str) -> list[str | range | Hole]:
        parts: list[str | range | Hole] = []
        position = 0
        for hole in HOLE.finditer(template):
            name, fewest, most, low, high = hole.groups()
            parts.append(template[position : hole.start()])
            if name:
                parts.append(Hole(self._rule(name), range(int(fewest), int(most) + 1) if most else None))
            else:
                parts.append(range(int(low), int(high) + 1))
            position = hole.end()
        return [part for part in [*parts, template[position:]] if part != ""]

    def expand(self, name: str, random: Random) -> str:
        pieces: list[str] = []
        # This is most of a run's time, hence the local names and the inlined `choice`.
        write, fraction = pieces.append, random.random

        def visit(rule: Rule, depth: int) -> None:
            if rule.function:
                write(rule.function(random))
                return
            if rule.leaf:
                if fraction() < LEAF_CHANCE[depth]:
                    rule = rule.leaf
                if depth < len(LEAF_CHANCE) - 1:
                    depth += 1
            for part in rule.alternatives[int(fraction() * len(rule.alternatives))]:
                if isinstance(part, str):
                    write(part)
                elif isinstance(part, range):
                    write(str(part[int(fraction() * len(part))]))
                elif part.repeats is None:
                    visit(part.rule, depth)
                else:
                    for _ in range(random.choice(part.repeats)):
                        visit(part.rule, depth)
                        write("\n")

        visit(self.rules[name], 0)
        return "".join(pieces)


def broken_lines(text: str, random: Random, before_parenthesis: bool) -> list[str]:
    """The tokens of `text`, some followed by a new line break, which moves the lines of errors."""
    tokens: list[str] = TOKEN.findall(text)
    share = random.choice((0.0, 0.05, 0.3))
    for index in random.choices(range(1, len(tokens)), k=int(len(tokens) * share)):
        if before_parenthesis or tokens[index][0] != "(":
            tokens[index - 1] += "\n"
    return tokens
