"""Makes the jobs' inputs when they are first needed, from the rendered room or a photograph.

Paths are relative to the work folder, which is the current one. Each size has a folder of its own.
"""

import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import drawing
from jobs import REGION, SUBJECT

SOURCE_WIDTH = 1500
TILTS = ((0.4, 0), (-0.4, 0.1), (0, 0.45), (0.1, -0.45), (0.3, 0.3), (-0.3, -0.3))

# Each input's file, and the command that makes it. Without one, the method of that name does.
RECIPES = {
    "photo": ("photo.ppm", None),
    "radiance": ("radiance.pfm", None),
    "jpg": ("copy.jpg", "calo convert {photo}"),
    "png": ("copy.png", "calo convert {photo}"),
    "noisy": ("noisy.ppm", "calo degrade {photo} --noise 20"),
    "soft": ("soft.ppm", "calo degrade {photo} --blur gaussian:2 --noise 2"),
    "shaken": ("shaken.ppm", "calo degrade {photo} --blur shake:21,1 --noise 2"),
    "vignetted": ("vignetted.ppm", "calo degrade {photo} --vignette -0.5"),
    "mosaic": ("mosaic.pgm", "calo degrade {photo} --mosaic RGGB"),
    "half": ("half.ppm", "calo resize {photo} --scale 0.5"),
    "bracket": ("bracket.ppm", "calo degrade {radiance} --bracket -2,0,2 --shake 4 --turn 0.1"),
    "burst": ("burst.ppm", "calo degrade {photo} --burst 4 --noise 10"),
    "half_burst": ("half-burst.ppm", "calo degrade {photo} --burst 4 --reduce 2 --noise 2"),
    "cover": ("cover.pgm", None),
    "screen": ("screen.ppm", "calo background {photo} --mask {cover} --colour 20b040"),
    "shaded": (
        "shaded.ppm",
        "calo adjust {photo} --exposure -1.5 |"
        f" calo background --mask '{REGION} feather:6' --picture {{photo}}",
    ),
    "flat": ("flat.pgm", "calo mask --size 400x300 --shape circle:50%,50%,300 --feather 100"),
    "profile": ("profile.json", "calo vignetting {vignetted}"),
    "texture": ("texture.ppm", None),
    "combed": ("combed.ppm", None),
    "trimap": ("trimap.pgm", None),
    "raw": ("raw.dng", None),
    "disparity": ("disparity.pgm", None),
    "cube": ("look.cube", None),
    "boards": ("board.jpg", None),
}
FRAMES = {"bracket": 3, "burst": 4, "half_burst": 4, "boards": len(TILTS)}

# Each form's extension, and the command that gives it to a PPM.
FORMS = {
    "plain": ("pnm", None),
    "deep": ("pam", None),
    "float": ("pfm", "calo convert"),
    "grey": ("pgm", "calo color2gray --method luma"),
    "jpeg": ("jpg", "calo convert"),
}
# The inputs other than PPM that have further forms. The rest stay as they are.
OTHER_FORMS = {
    ("radiance", "grey"): ("pfm", "calo color2gray --method luminance"),
    ("mosaic", "deep"): ("pgm", "calo convert --bits 16"),
    ("mosaic", "float"): ("pfm", "calo convert"),
}


def shell(command):
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"bench: {command}\n{done.stderr.strip()}")


def conversion(name, form):
    """The extension and the command that give an input this form, or None if it has no such."""
    if form != "plain" and RECIPES[name][0].endswith(".ppm"):
        return FORMS[form]
    return OTHER_FORMS.get((name, form))


def made(paths, make):
    """Calls `make` unless the files are there. It writes them in a folder that it is given, so
    that an interrupted run leaves none half written."""
    if not all(path.exists() for path in paths):
        draft = paths[0].parent / f"draft-{paths[0].stem}"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        make(draft)
        for path in paths:
            (draft / path.name).rename(path)
        shutil.rmtree(draft)
    return paths


def make_sources(photograph, width=SOURCE_WIDTH):
    """The picture and the radiance that all the others are made from."""

    def make(draft):
        if photograph:
            shell(f"calo convert {shlex.quote(str(photograph))} --bits 8 -o {draft}/photo.ppm")
            shell(f"calo convert {draft}/photo.ppm -o {draft}/radiance.pfm")
        else:
            shell(f"calo-samples {draft} {width}")
            shell(
                f"calo tonemap {draft}/radiance.pfm |"
                f" calo degrade --noise 1.5 --bits 8 -o {draft}/photo.ppm"
            )

    made([Path("source/photo.ppm"), Path("source/radiance.pfm")], make)


class Inputs:
    """The inputs of one shape, for str.format_map. `used` gathers the files that it names."""

    def __init__(self, shape):
        self.shape = shape
        self.folder = Path(f"{shape.width}x{shape.height}")
        self.used = []

    def __getitem__(self, name):
        if name in ("width", "height"):
            return getattr(self.shape, name)
        paths = self.plain(name)
        if how := conversion(name, self.shape.form):
            paths = [self.in_form(path, *how) for path in paths]
        self.used += paths
        return " ".join(map(str, paths))

    def discard(self, keeping):
        """Deletes this shape's files but those of some inputs, and the photo that they may need."""
        folder = self.folder if self.shape.form == "plain" else self.folder / self.shape.form
        names = (keeping | {"photo"}) & RECIPES.keys() if keeping else ()
        stems = tuple(Path(RECIPES[name][0]).stem for name in names)
        for path in folder.glob("*.*"):
            if not path.name.startswith(stems):
                path.unlink()

    def plain(self, name):
        file, command = RECIPES[name]
        path = self.folder / file
        frames = [path.with_stem(f"{path.stem}-{i + 1}") for i in range(FRAMES.get(name, 0))]

        def make(draft):
            if command:
                parts = Inputs(replace(self.shape, form="plain"))
                shell(f"{command.format_map(parts)} -o {draft / file}")
            else:
                getattr(self, name)(draft / file)

        return made(frames or [path], make)

    def in_form(self, source, extension, command):
        path = self.folder / self.shape.form / f"{source.stem}.{extension}"

        def make(draft):
            if command:
                shell(f"{command} {source} -o {draft / path.name}")
            else:
                drawing.deepen(source, draft / path.name)

        return made([path], make)[0]

    def photo(self, path):
        width, height = self.shape.width, self.shape.height
        tile, mirrored = path.with_stem("tile"), path.with_stem("mirrored")
        fit = f"--width {width} --height {height} --fit cover --shrink-only"
        shell(f"calo resize source/{path.name} {fit} -o {tile}")
        shell(f"calo warp {tile} --flip horizontal -o {mirrored}")
        drawing.tile(tile, mirrored, width, height, path)

    radiance = photo

    def texture(self, path):
        shell(f"calo resize source/photo.ppm --width 256 --height 256 --fit cover -o {path}")

    def cover(self, path):
        """Its soft edge, which matte has to solve, is the same share of any size of picture."""
        size = f"{self.shape.width}x{self.shape.height}"
        feather = 10 * (self.shape.megapixels / 12) ** 0.5
        shell(f"calo mask --size {size} --shape {SUBJECT} --feather {feather:.2f} -o {path}")

    def combed(self, path):
        drawing.comb(*self.plain("photo"), path)

    def trimap(self, path):
        drawing.trimap(*self.plain("cover"), path)

    def raw(self, path):
        drawing.dng(*self.plain("mosaic"), path)

    disparity = staticmethod(drawing.disparity)
    cube = staticmethod(drawing.cube)

    def boards(self, path):
        """Stripped, or else calibrate would undo the warp that their history records."""
        width, height, board = self.shape.width, self.shape.height, path.with_suffix(".pgm")
        drawing.chessboard(board)
        for i, tilt in enumerate(TILTS):
            matrix = ",".join(map(repr, drawing.board_view(width, height, *tilt)))
            view = path.with_stem(f"{path.stem}-{i + 1}")
            shell(
                f"calo warp {board} --matrix {matrix} --size {width},{height} --filter tent"
                f" --background 128 --strip all -o {view}"
            )
