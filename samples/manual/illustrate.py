"""Usage: illustrate.py RENDERS INPUTS

Makes the manual's inputs in the new folder INPUTS, from what render-props wrote in RENDERS, and
then remakes docs/pictures. In each section that has pictures, the commands that start with calo are
run on those inputs. A picture shows the file of its name: board-2.webp is board/2.jpg.
"""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pages
from inputs import HEIGHT, make_inputs

QUALITY = 78


def find_shown(picture: Path) -> Path:
    """In the current folder."""
    found = [
        file
        for file in Path().rglob("*")
        if file.suffix in (".jpg", ".png", ".tif")
        and "-".join(file.with_suffix("").parts) == picture.stem
    ]
    if len(found) != 1:
        sys.exit(f"{picture.name} must stand for one file, not {len(found)}")
    return found[0]


def encode(file: Path) -> bytes:
    """A large picture is shrunk to the common height, and a small one shows its pixels."""
    height = json.loads(subprocess.check_output(["calo", "info", "--json", file]))["height"]
    size = f"--height {HEIGHT}" if height > HEIGHT else f"--scale {HEIGHT // height} --filter box"
    options = f"{size} --strip all --format webp --quality {QUALITY}"
    return subprocess.check_output(["calo", "resize", file, *options.split()])


def illustrate(page: Path, made: dict[Path, bytes]) -> None:
    for section in re.split(r"(?m)^#+ ", page.read_text()):
        shown = [(page.parent / link).resolve() for link in pages.pictures(section)]
        for block in pages.blocks(section) if shown else []:
            for command in pages.commands(block):
                if command.startswith("calo "):
                    print(command, flush=True)
                    pages.shell(command)
        for picture in shown:
            contents = encode(find_shown(picture))
            if made.setdefault(picture, contents) != contents:
                sys.exit(f"{page.name} makes {picture.name} differently from an earlier page")


def main(renders: Path, inputs: Path) -> None:
    make_inputs(renders, inputs)
    made: dict[Path, bytes] = {}
    for page in pages.all_pages():
        if pages.pictures(page.read_text()):
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                shutil.copytree(inputs, folder, dirs_exist_ok=True)
                illustrate(page, made)
    for stale in set((pages.ROOT / "docs/pictures").iterdir()) - set(made):
        stale.unlink()
    for picture, contents in made.items():
        picture.write_bytes(contents)
    print(f"{len(made)} pictures, {sum(map(len, made.values())) // 1000} kB")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
