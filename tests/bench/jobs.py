"""What is timed: a typical use of each operation, once for each method in the library's tables.

A name in braces is an input that inputs.py makes, or the picture's {width} or {height}.
"""

import re
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Job:
    name: str  # the operation, then any variant or method
    inputs: str
    options: str = ""
    local: bool = False  # a pixel depends on its neighbourhood alone, so memory is bounded
    output: str = ""  # the extension, where it does not follow the input's form
    choice: str = "method"  # the option that an operation's first job is repeated over
    instead: dict = field(default_factory=dict)  # other options, for some of those choices
    wide: bool = False  # it is timed on every axis, as each operation's default is
    routes: tuple = ("file", "pipe", "batch", "api")

    @property
    def operation(self):
        return self.name.split()[0]

    @property
    def needs(self):
        """The names in braces, in order."""
        return re.findall(r"{(\w+)}", self.inputs + self.options)


REGION = "ellipse:50%,50%,24%,24%"
SUBJECT = "ellipse:50%,55%,25%,35%"
CLONING = f"--source {{noisy}} --mask {REGION} --at 37,21"
RETOUCHING = dict.fromkeys(("fill", "flatten", "illumination", "colour"), f"--mask {REGION}")
STILL = "--align off --deghost off"
FILE_ONLY, UNBATCHED = ("file",), ("file", "api")

JOBS = [
    Job("adjust", "{photo}", "--white-balance auto --exposure auto --levels auto", local=True),
    Job("adjust curve", "{photo}", "--levels 0,1,1.4", local=True),
    Job("adjust saturation", "{photo}", "--saturation 1.3", local=True),
    Job("adjust sharpen", "{photo}", "--sharpen 1", local=True),
    Job("adjust lut", "{photo}", "--lut {cube}", local=True),
    Job("adjust shadows", "{photo}", "--shadows 0.6 --highlights -0.4"),
    Job("align", "{bracket}"),
    Job("align shift", "{bracket}", "--align shift"),
    Job("background", "{photo}", "--mask {cover} --picture {noisy}", local=True),
    Job("background blur", "{photo}", "--mask {cover} --blur 30"),
    Job("calibrate", "{boards}", "--board 9x6", output="json", routes=UNBATCHED),
    Job("color2gray", "{photo}", local=True),
    Job("compare", "{photo} {noisy}", output="json", routes=FILE_ONLY),
    Job("compare psnr", "{photo} {noisy}", "--metrics psnr", output="json", routes=FILE_ONLY),
    Job("convert", "{photo}", local=True, routes=("file", "pipe", "batch")),
    Job("convert jpeg to png", "{jpg}", local=True, output="png", routes=FILE_ONLY),
    Job("convert png to jpeg", "{png}", local=True, output="jpg", routes=FILE_ONLY),
    Job("convert jpeg to tiff", "{jpg}", local=True, output="tif", routes=FILE_ONLY),
    Job("convert jpeg to webp", "{jpg}", output="webp", routes=FILE_ONLY),
    Job("convert pfm to exr", "{radiance}", local=True, output="exr", routes=FILE_ONLY),
    Job("convert pfm to hdr", "{radiance}", local=True, output="hdr", routes=FILE_ONLY),
    Job("convert to p3", "{jpg}", "--colorspace p3", local=True, output="jpg", routes=FILE_ONLY),
    Job(
        "deblur",
        "{soft}",
        "--kernel gaussian:2",
        instead={"richardson-lucy": "--kernel gaussian:2 --iterations 20"},
    ),
    Job("deblur blind", "{shaken}"),
    Job("defocus", "{photo}", "--disparity {disparity}"),
    Job("defocus tilt-shift", "{photo}", "--tilt-shift"),
    Job("degrade", "{photo}", "--noise 20", local=True),
    Job("degrade blur", "{photo}", "--blur disc:4", local=True),
    Job("deinterlace", "{combed}", local=True),
    Job("demosaic", "{mosaic}", "--pattern RGGB", local=True),
    Job(
        "denoise",
        "{noisy}",
        local=True,
        instead={
            "gaussian": "--radius 1.5",
            "median": "--radius 1",
            "bilateral": "--radius 2",
            "guided": "--radius 2",
        },
    ),
    Job("denoise burst", "{burst}", "--burst"),
    Job("develop", "{raw}", local=True),
    Job(
        "devignette",
        "{vignetted}",
        local=True,
        instead={
            "flat": "--flat {flat}",
            "coeffs": "--coeffs -0.5",
            "profile": "--profile {profile}",
            "lensfun": "--lens 'Canon EF 50mm f/1.4 USM' --focal-length 50 --f-number 2"
            " --crop-factor 1",
        },
    ),
    Job("fuse", "{bracket}", instead={"mertens": STILL, "focus": STILL}),
    Job("hybrid", "{photo}", "--near {noisy} --sigma-far 24 --sigma-near 12"),
    Job("mask", "{photo}", f"--shape {SUBJECT} --feather 20"),
    Job("mask grow", "{cover}", "--grow 25"),
    Job("mask colour", "{photo}", "--shape like:50%,50%,30", local=True),
    Job("matte", "{photo}", "--trimap {trimap}", output="pam"),
    Job("matte key", "{screen}", "--key auto", output="pam"),
    Job("merge", "{bracket}", "--times 1/4,1,4", output="pfm"),
    Job("poisson", "{photo}", CLONING, instead=RETOUCHING | {"tile": ""}),
    Job("quilt", "{texture}", "--width {width} --height {height}"),
    Job("relight", "{photo}", "--disparity {disparity}"),
    Job("resize", "{photo}", "--scale 0.4", local=True, choice="filter"),
    Job(
        "resize stored values",
        "{photo}",
        "--scale 0.4 --filter box --assume linear",
        local=True,
        routes=FILE_ONLY,
    ),
    Job("shadow", "{shaded}", f"--mask {REGION}"),
    Job("shadow page", "{shaded}"),
    Job("superres", "{half}", local=True),
    Job("superres burst", "{half_burst}", "--burst"),
    Job("tonemap", "{radiance}", output="ppm"),
    Job("undistort", "{photo}", "--coeffs -0.1 --fit none", local=True),
    Job("undistort fringes", "{photo}", "--ca auto", local=True),
    Job("vignetting", "{vignetted}", output="json", routes=UNBATCHED),
    Job("warp", "{photo}", "--rotate 7 --fit none --background 0", local=True, choice="filter"),
    Job("warp quarter turn", "{photo}", "--rotate 90", local=True),
    Job("warp upright", "{photo}", "--upright", local=True),
]


def repeated(job, default, *names):
    """The job once for each choice, the default first."""
    for name in sorted(names, key=lambda name: name != default):
        options = f"--{job.choice} {name} {job.instead.get(name, job.options)}"
        yield replace(job, name=f"{job.name} {name}", options=options, wide=name == default)


def all_jobs(listing):
    """`listing` is what the driver prints of the library's tables."""
    rows = [line.split() for line in listing.splitlines()]
    if missing := {row[0] for row in rows} - {job.name for job in JOBS}:
        raise SystemExit(f"bench: jobs.py has no job for {', '.join(sorted(missing))}")
    choices = {tuple(row[:2]): row[2:] for row in rows}
    for job in JOBS:
        if names := choices.get((job.name, job.choice)):
            yield from repeated(job, *names)
        else:
            yield replace(job, wide=job.name == job.operation)
