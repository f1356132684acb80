"""Usage: test_smoke.py BUILD

The benchmark on tiny pictures, and its verdicts on made-up results. It asserts no time, and prints
TAP.
"""

import json
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import report
from axes import AXES
from jobs import JOBS, Job, all_jobs
from peers import PEERS
from results import Results


def bench(folder, *words):
    """Returns the rows, and what was printed."""
    command = [sys.executable, "-B", Path(__file__).with_name("bench.py"), "--build", sys.argv[1]]
    command += ["--work", folder, "--results", folder / "rows.json", "--size", "240", "180"]
    done = subprocess.run([*command, "--runs", "1", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "rows.json").read_text()), done.stdout


def test_every_job_runs(folder):
    rows, _ = bench(folder, "--axes", "base")
    assert {name.split()[0] for name in rows["base"]} == {job.operation for job in JOBS}
    assert {"denoise bm3d", "tonemap fattal", "deblur blind"} <= rows["base"].keys()
    assert all(row["seconds"] > 0 and row["peak_mb"] > 0 for row in rows["base"].values())


def test_every_axis_runs(folder):
    rows, _ = bench(folder, "--no-peers", "hybrid", "align", "demosaic bilinear")
    assert all({"hybrid", "align"} <= rows[axis].keys() for axis in AXES)
    assert "demosaic bilinear" in rows["deep"]
    assert "demosaic bilinear" not in rows["jpeg"]


def test_a_run_resumes(folder):
    before, _ = bench(folder, "--axes", "base", "hybrid")
    assert bench(folder, "--axes", "base", "hybrid")[0] == before
    assert bench(folder, "--axes", "base", "hybrid", "--again")[0] != before


def test_tables_replace_only_themselves(folder):
    page = folder / "page.md"
    marks = "<!-- bench: {} -->\nstale\n<!-- bench: end -->\n"
    page.write_text(f"Before.\n{marks.format('base')}Between.\n{marks.format('axes')}After.\n")
    bench(folder, "--axes", "base,grey", "hybrid", "--write", page)
    text = page.read_text()
    assert text.count("| `hybrid` |") == 2
    assert "stale" not in text
    assert all(f"{word}.\n" in text for word in ("Before", "Between", "After"))


def test_an_operation_without_a_job_is_named(_):
    try:
        list(all_jobs("hybrid\nsolarise\n"))
    except SystemExit as complaint:
        assert "solarise" in str(complaint)
    else:
        raise AssertionError("no complaint")


def test_misses_are_listed_worst_first(folder):
    def row(seconds, megapixels=12, peak_mb=100, **more):
        return {"seconds": seconds, "megapixels": megapixels, "peak_mb": peak_mb, **more}

    job = Job("hybrid", "{photo}", local=True)
    results = Results(folder / "made-up.json")
    results.add("base", "hybrid", row(1, codec=0.1))
    results.add("peers", PEERS["hybrid"][0].key, row(0.125, megapixels=3))
    results.add("large", "hybrid", row(26, megapixels=120, peak_mb=2400, pictures_mb=700))
    results.add("api", "hybrid", row(1))
    results.add("serial", "hybrid", row(1.36))
    factors = [line.split()[2] for line in report.misses(results, [job])]
    assert factors == ["4.00x", "3.00x", "2.00x", "1.25x"], factors

    results.add("base", "hybrid", row(1, codec=0.8))
    assert not results.over_peer(job).misses


def main():
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    print(f"1..{len(tests)}")
    with tempfile.TemporaryDirectory() as folder:
        for number, test in enumerate(tests, 1):
            try:
                test(Path(folder))
                print(f"ok {number} {test.__name__}")
            except Exception:
                traceback.print_exc()
                print(f"not ok {number} {test.__name__}")


if __name__ == "__main__":
    main()
