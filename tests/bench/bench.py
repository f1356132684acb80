#!/usr/bin/python3
"""Times every operation and method, beside the peers that are installed.

Rows that the results file already has are not timed again, so a run can be stopped and resumed.
docs/performance.md gives the method.
"""

import argparse
import os
import signal
import subprocess
import sys
from dataclasses import replace
from math import inf
from pathlib import Path

import peers
import report
import trials
from axes import AXES
from inputs import SOURCE_WIDTH, Inputs, make_sources
from jobs import all_jobs
from results import Results, pace
from timing import clear_output

ROOT = Path(__file__).resolve().parents[2]


def parse_arguments():
    def path(text):
        return Path(text).resolve()

    def axes(text):
        if unknown := set(text.split(",")) - {*AXES, "peers"}:
            raise argparse.ArgumentTypeError(f"there is no axis named {min(unknown)}")
        return text.split(",")

    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help="only these, such as denoise or 'denoise bm3d'")
    add("--axes", type=axes, default=[*AXES, "peers"], help=f"of {', '.join(AXES)} and peers")
    add("--no-peers", action="store_true", help="leave the peers out")
    add("--everything", action="store_true", help="every job on every axis, not only the defaults")
    add("--again", action="store_true", help="time rows again that the results already have")
    add("--prepare", action="store_true", help="make the inputs and keep them, but time nothing")
    add("--keep", action="store_true", help="keep every axis's inputs, not only the base's")
    add("--report", action="store_true", help="time nothing, and report the results as they are")
    add("--write", type=path, nargs="?", const=ROOT / "docs/performance.md", metavar="PAGE",
        help="write the tables into docs/performance.md, or this page")  # fmt: skip
    add("--build", type=path, default=ROOT / "build", metavar="FOLDER", help="the build to time")
    add("--work", type=path, default="/dev/shm/calotype-bench", metavar="FOLDER",
        help="for inputs and outputs, best on a RAM disk; %(default)s by default")  # fmt: skip
    add("--results", type=path, metavar="FILE", help="bench.json in the build by default")
    add("--photo", type=path, metavar="FILE", help="make a new work folder's inputs from this")
    add("--size", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"), help="for every axis")
    add("--runs", type=int, default=5, metavar="N", help="the most that a quick job is run")
    add("--limit", type=float, default=120, metavar="SECONDS", help="for one run")
    return parser.parse_args()


def axis_named(name, options):
    axis = AXES[name]
    if options.size:
        width, height = options.size
        return replace(axis, shape=replace(axis.shape, width=width, height=height))
    return axis


def chosen(jobs, names):
    def is_named(job, name):
        return name in (job.name, job.operation)

    for name in names:
        if not any(is_named(job, name) for job in jobs):
            raise SystemExit(f"bench: there is no job named {name}")
    return [job for job in jobs if not names or any(is_named(job, name) for name in names)]


def show(section, name, row):
    figures = row.get("error") or (
        f"{row['seconds']:7.3f} s {1000 * pace(row):8.1f} ms/Mpx {row['peak_mb']:6.0f} MB"
        f" {row['cpu'] / row['wall']:4.1f} cores"
    )
    print(f"{section:9}{name:44}{figures}", flush=True)


def measure(job, name, results, options):
    """A row that misses its target in time is tried once more, since a slow job has only one run,
    and a virtual machine is slow to touch much memory for the first time."""
    trial = (job, axis_named(name, options), options.limit, options.runs)
    row = trials.time_job(*trial)
    if name == "base" and "error" not in row:
        row["codec"] = trials.time_codec(job, options.limit, options.runs)
    results.add(name, job.name, row)
    if (figure := results.over_base(job, name)) and figure.misses:
        row = min(row, trials.time_job(*trial), key=lambda tried: tried.get("seconds", inf))
        results.add(name, job.name, row)
    return row


def jobs_due(name, jobs, results, options):
    def is_due(job):
        wanted = job.wide or name == "base" or options.everything or job.name in options.jobs
        done = results.row(name, job.name) and not options.again
        return wanted and not done and trials.applies(job, AXES[name])

    return list(filter(is_due, jobs))


def run_axis(name, jobs, results, options):
    """Returns the number of jobs that failed."""
    axis, failures = axis_named(name, options), 0
    keep = options.keep or axis.shape == axis_named("base", options).shape
    due = jobs_due(name, jobs, results, options)
    while due:
        job = due.pop(0)
        if options.prepare:
            trials.command_for(job, axis, Inputs(axis.shape))
            continue
        row = measure(job, name, results, options)
        show(name, job.name, row)
        failures += "error" in row
        if not keep:
            Inputs(axis.shape).discard(keeping={need for job in due for need in job.needs})
    return failures


def run_peers(jobs, results, options):
    shape = axis_named("base", options).shape
    wanted = {peer: job for job in jobs for peer in peers.PEERS.get(job.name, [])}
    for peer, job in wanted.items():
        if (results.row("peers", peer.key) and not options.again) or not peers.is_installed(peer):
            continue
        if options.prepare:
            peers.command_for(peer, shape)
            continue
        row = peers.time_peer(peer, shape, options.limit, options.runs)
        results.add("peers", peer.key, row)
        show("peers", f"{job.name}: {peer.name}", row)


def run(jobs, results, options):
    options.work.mkdir(parents=True, exist_ok=True)
    os.chdir(options.work)
    make_sources(options.photo, min(SOURCE_WIDTH, axis_named("base", options).shape.width))
    failures = sum(run_axis(name, jobs, results, options) for name in AXES if name in options.axes)
    if "peers" in options.axes and not options.no_peers:
        run_peers(jobs, results, options)
    clear_output()
    return failures


def main():
    options = parse_arguments()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # stops the child too
    programs = [options.build / path for path in ("tools/calo", "samples/calo-samples")]
    programs.append(driver := options.build / "tests/bench/driver")
    if missing := [program for program in programs if not program.exists()]:
        raise SystemExit(f"bench: {missing[0]} is not built")
    os.environ["PATH"] = os.pathsep.join([*(str(p.parent) for p in programs), os.environ["PATH"]])

    every_job = list(all_jobs(subprocess.check_output(driver, text=True)))
    if strays := peers.PEERS.keys() - {job.name for job in every_job}:
        raise SystemExit(f"bench: peers.py names no job with {', '.join(sorted(strays))}")
    jobs = chosen(every_job, options.jobs)
    results = Results(options.results or options.build / "bench.json")
    failures = 0 if options.report else run(jobs, results, options)
    for line in report.misses(results, jobs):
        print(line)
    if options.write:
        report.write_tables(results, every_job, options.write)
    return f"bench: {failures} of the jobs failed" if failures else 0


if __name__ == "__main__":
    sys.exit(main())
