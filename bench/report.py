"""The table of one combination of settings, printed row by row."""

from collections.abc import Sequence
from statistics import geometric_mean

from .measure import Cell, Row
from .scene import Settings

NAME_WIDTH, COLUMN_WIDTH = 48, 12


def line(name: str, *columns: str) -> str:
    return (f"{name:<{NAME_WIDTH}}" + "".join(f"{column:>{COLUMN_WIDTH}}" for column in columns)).rstrip()


def heading(settings: Settings, sides: Sequence[str], *, timed: bool) -> str:
    if not timed:
        return f"\n{settings}\n" + line("Results", *sides)
    return f"\n{settings}\n" + line(
        "Median microseconds (*: the result differs)", *sides, "speed-up", "of a copy"
    )


def cell_text(cell: Cell) -> str:
    if cell.microseconds is None:
        return cell.fault or "ok"
    decimals = 2 if cell.microseconds < 10 else 1 if cell.microseconds < 100 else 0
    return f"{'*' if cell.fault else ''}{cell.microseconds:,.{decimals}f}"


def row_text(row: Row) -> str:
    columns = [cell_text(cell) for cell in row.cells.values()]
    ratio, own = row.ratio(), row.own
    columns.append(f"{ratio:.2f}x" if ratio else "")
    if row.copy_microseconds and own:
        columns.append(f"{row.copy_microseconds / own:.0%}")
    return line(row.case, *columns)


def summary(rows: Sequence[Row], peers: Sequence[str]) -> list[str]:
    """Geometric means, over the rows that have a ratio."""
    lines = []
    groups = {
        "Kernels": [row for row in rows if not row.case.startswith(("graph/", "overhead/"))],
        "Graphs": [row for row in rows if row.case.startswith("graph/")],
    }
    rivals = {peer: [peer] for peer in peers} | ({"the fastest peer": list(peers)} if len(peers) > 1 else {})
    for group, members in groups.items():
        for rival, names in rivals.items():
            if ratios := {row.case: ratio for row in members if (ratio := row.ratio(names))}:
                worst = min(ratios, key=ratios.__getitem__)
                mean, slower = geometric_mean(ratios.values()), sum(ratio < 1 for ratio in ratios.values())
                lines.append(
                    f"{group} against {rival}: geometric mean {mean:.2f}x over "
                    f"{len(ratios)} of {len(members)} rows, {slower} below 1x, "
                    f"lowest {ratios[worst]:.2f}x ({worst})"
                )
    return lines


def faults(rows: Sequence[Row], sides: Sequence[str]) -> list[str]:
    cells = ((side, row.case, row.cells[side]) for side in sides for row in rows)
    return [f"{side}, {case}: {cell.fault}: {cell.detail}" for side, case, cell in cells if cell.fault]
