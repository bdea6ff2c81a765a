"""The results as Markdown and as a chart."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


def duration(seconds: float) -> str:
    units = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6))
    unit, scale = next((entry for entry in units if seconds >= entry[1]), ("ns", 1e-9))
    return f"{seconds / scale:.{0 if seconds / scale >= 100 else 2}f} {unit}"


def times_faster(ratio: float) -> str:
    return f"{ratio:.2f}x"


class Report:
    """One table of ratios, followed by sections of detail."""

    def __init__(self) -> None:
        self.ratios: list[Sequence[str]] = []
        self.sections: list[str] = []

    def ratio(self, work: str, against: str, ratio: float, target: float | None = None) -> None:
        verdict = (
            ("", "") if target is None else (times_faster(target), "met" if ratio >= target else "not met")
        )
        self.ratios.append((work, against, times_faster(ratio), *verdict))

    def compare(
        self, work: str, times: Mapping[str, float], ours: str, peer: str, target: float | None
    ) -> None:
        timed_work, against = f"{work} ({duration(times[ours])})", f"`{peer}` ({duration(times[peer])})"
        self.ratio(timed_work, against, times[peer] / times[ours], target)

    def section(self, title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.sections.append(f"### {title}\n\n{table(heading, rows)}")

    def markdown(self, hardware: str) -> str:
        method = (
            "Each ratio is the other's median time over dstlua's, taken in turns: above 1, dstlua is faster."
        )
        ratios = table(("Work", "Against", "Ratio", "Target", "Result"), self.ratios)
        return "\n\n".join([f"{method}\nHardware: {hardware}.", ratios, *self.sections])


def bar_chart(title: str, times: Mapping[str, float]) -> str:
    """An SVG with no background, in colours that stand out from both white and near black."""
    left, longest, row_height, top = 190, 430, 28, 40
    shapes = [f'<text x="8" y="20" font-weight="600">{escape(title)}</text>']
    for row, (name, seconds) in enumerate(sorted(times.items(), key=lambda entry: entry[1])):
        y, width = top + row * row_height, longest * seconds / max(times.values())
        colour = "#2f81f7" if name.startswith("dstlua") else "#959da5"
        shapes += [
            f'<text x="{left - 10}" y="{y + 14}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{left}" y="{y}" width="{width:.1f}" height="18" rx="2" fill="{colour}"/>',
            f'<text x="{left + width + 8:.1f}" y="{y + 14}">{seconds * 1000:.0f} ms</text>',
        ]
    height = top + len(times) * row_height
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{height}" viewBox="0 0 700 {height}" '
        f'role="img" aria-label="{escape(title)}" font-family="sans-serif" font-size="14" fill="#737d87">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
