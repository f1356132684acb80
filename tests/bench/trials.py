"""Turns a job and an axis into a command, and the command into a row of results."""

from pathlib import Path

from axes import BATCH_SIZE
from inputs import FORMS, Inputs, conversion
from timing import OUTPUT, best_run


def applies(job, axis):
    """Whether the job has such a route, and its input such a form."""
    has_form = axis.shape.form == "plain" or conversion(job.needs[0], axis.shape.form)
    return axis.route in job.routes and bool(has_form)


def batch_of(files):
    """Further names for the same files, since a batch's outputs are named after its inputs."""
    for copy in range(BATCH_SIZE):
        for file in map(Path, files):
            link = file.with_stem(f"{file.stem}-copy{copy}")
            if not link.exists():
                link.symlink_to(file.name)
            yield str(link)


def command_for(job, axis, inputs):
    files = job.inputs.format_map(inputs)
    options = f"{job.options.format_map(inputs)} {axis.options}".strip()
    extension = job.output or FORMS[axis.shape.form][0]
    if axis.route == "api":
        return f"driver {job.operation} {files} {options}"
    if axis.route == "pipe":
        return f"cat {files} | calo {job.operation} - {options} | cat >/dev/null"
    if axis.route == "batch":
        frames = files.split()
        files = " ".join(batch_of(frames))
        options += f" --group {len(frames)}" if len(frames) > 1 else ""
    name = "{name}" if axis.route == "batch" or job.operation == "align" else "result"
    return f"calo {job.operation} {files} {options} -o {OUTPUT}/{name}.{extension}"


def megabytes(paths):
    return sum(path.stat().st_size for path in paths) / 1e6


def time_job(job, axis, limit, runs):
    inputs = Inputs(axis.shape)
    row = best_run(command_for(job, axis, inputs), limit, runs, self_timed=axis.route == "api")
    row["megapixels"] = axis.shape.megapixels * (BATCH_SIZE if axis.route == "batch" else 1)
    files = [*inputs.used, *OUTPUT.iterdir()]
    if axis.route == "file" and not {".jpg", ".png", ".exr", ".hdr"} & {f.suffix for f in files}:
        row["pictures_mb"] = megabytes(files)  # the rest hold more than their sizes say
    return row


def time_codec(job, limit, runs):
    """The seconds that `calo convert` takes to read and write again what the job just wrote."""
    if (job.operation == "convert" and not job.options) or job.output == "json":
        return None
    results = OUTPUT.rename("results")
    files = sorted(results.iterdir())
    try:
        command = f"calo convert {' '.join(map(str, files))} -o {OUTPUT}/"
        return best_run(command, limit, runs).get("seconds")
    finally:
        for file in files:
            file.unlink()
        results.rmdir()
