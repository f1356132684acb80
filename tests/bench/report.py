"""Writes the results as Markdown tables, and lists the figures that miss their targets."""

import re
from math import floor, log10

from axes import AXES
from results import pace

COMPARED = [name for name in AXES if name not in ("base", "serial")]


def number(value, digits=2):
    return f"{value:.{max(0, digits - 1 - floor(log10(value)))}f}" if value >= 0.001 else "0"


def cell(figure):
    if not figure:
        return ""
    return f"**{number(figure.value)}**" if figure.misses else number(figure.value)


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(line)} |\n".replace("  ", " ") for line in lines)


def peer_cells(results, job):
    if not (fastest := results.fastest_peer(job)):
        return ["", ""]
    peer, row = fastest
    size = f" at {number(row['megapixels'])} Mpx" if peer.shrink > 1 else ""
    return [peer.name + size, ("over " if "limit" in row else "") + cell(results.over_peer(job))]


def base_table(results, jobs):
    headings = ["job", "ms/Mpx", "peak MB", "over codec", "fastest peer", "times as fast"]
    rows = [
        [
            f"`{job.name}`",
            number(1000 * pace(row)),
            cell(results.peak(job, "base")),
            cell(results.over_codec(job)),
            *peer_cells(results, job),
        ]
        for job in jobs
        if (row := results.row("base", job.name))
    ]
    return table(headings, rows)


def axes_table(results, jobs):
    headings = ["job", *(AXES[name].heading for name in COMPARED), "threads' gain", "MB at 120 Mpx"]
    rows = []
    for job in jobs:
        figures = [results.over_base(job, name) for name in COMPARED]
        figures += [results.from_threads(job), results.peak(job, "large")]
        if any(figures):
            rows.append([f"`{job.name}`", *map(cell, figures)])
    return table(headings, rows)


def write_tables(results, jobs, page):
    """Replaces what stands between each pair of marks in the page."""
    text = page.read_text()
    for name, make in (("base", base_table), ("axes", axes_table)):
        start, end = f"<!-- bench: {name} -->\n", "<!-- bench: end -->"
        if not (found := re.search(f"{start}(.*?){end}", text, re.DOTALL)):
            raise SystemExit(f"bench: {page} lacks the marks {start.strip()} and {end}")
        text = f"{text[: found.start(1)]}\n{make(results, jobs)}\n{text[found.end(1) :]}"
    page.write_text(text)


def misses(results, jobs):
    """A line for each figure that misses its target, the worst first."""
    found = []
    for job in jobs:
        figures = {
            "times as fast as the peer": results.over_peer(job),
            "times the base's time for a megapixel, at 120": results.over_base(job, "large"),
            "times as fast as on one thread": results.from_threads(job),
        } | {f"MB on {axis}": results.peak(job, axis) for axis in AXES}
        found += [
            (figure.shortfall, f"{job.name}: {number(figure.value, 3)} {what}")
            for what, figure in figures.items()
            if figure and figure.misses
        ]
    return [f"short by {factor:.2f}x  {line}" for factor, line in sorted(found, reverse=True)]
