"""The pictures that the manual's commands start from: rendered or drawn, then spoilt by the tools.
Steps on the way are kept in work/."""

import contextlib
import math
import random
import shutil
import struct
from pathlib import Path

from pages import shell

WIDTH, HEIGHT = 480, 320
# Without this, a crop would still be known for a part of the whole.
AFRESH = "--strip all"


def plain(colour: str) -> str:
    """A command that writes a picture of one colour."""
    blank = f"calo mask --size {WIDTH}x{HEIGHT} --shape rect:0,0,100%,100%"
    return f"{blank} | calo background --mask 'rect:0,0,100%,100% invert' --colour {colour}"


def shade(picture: str, shape: str, depth: float) -> str:
    """A command that writes the picture under a bluish shadow, which takes a share of its light."""
    veil = f"<(calo mask {picture} --shape '{shape}' | calo adjust --curve '0,0 1,{depth}')"
    night = f"calo background {picture} --mask 'rect:0,0,100%,100% invert' --colour 000818"
    return f"{night} | calo background --mask {veil} --picture {picture}"


def photographs() -> None:
    for view in "room", "books", "table", "tree", "lake":
        look = "--method filmic --exposure 0.5" if view == "lake" else "--saturation 0.9"
        shell(f"""
            calo resize work/{view}.pfm --width {WIDTH} -o work/{view}-light.tif
            calo tonemap work/{view}.pfm {look} -o work/{view}.tif
            calo resize work/{view}.tif --width {WIDTH} {AFRESH} -o {view}.png""")
    shell(f"""
        calo convert work/room.pfm -o scene.pfm
        calo resize work/table-depth.pfm --width {WIDTH} --filter nearest -o work/depth.pfm
        calo adjust work/depth.pfm --exposure -1.7 | calo convert --assume srgb --bits 16 \
            {AFRESH} -o depth.png""")


def brackets() -> None:
    camera = "--response film --shot-noise 20000"
    shell(f"""
        calo degrade work/room.pfm --bracket -5,-2,1 --shake 2 {camera} -o work/shot.jpg
        for i in 1 2 3; do mv work/shot-$i.jpg IMG_420$i.jpg; done
        calo degrade work/table.pfm --bracket -4,-1.5,1 --shake 2 {camera} -o work/shot.jpg
        for i in 1 2 3; do mv work/shot-$i.jpg card/IMG_420$((i + 3)).jpg; done
        cp IMG_42*.jpg card/
        calo warp work/tree-light.tif --crop 409,195,50,50 |
            calo adjust --exposure 2 -o work/ball.tif""")
    # A ball in flight, and a hand that wanders.
    for i, (seconds, at) in enumerate([(0.02, "205,25"), (0.12, "235,50"), (0.7, "262,95")]):
        shell(f"""
            calo background work/ball.tif --mask circle:25,25,22 --picture work/table-light.tif \
                --frame picture --at {at} |
                calo warp --matrix 1.04,0,{-15 + 6 * i},0,1.04,{-2 - 3 * i} |
                calo degrade --exposure {seconds} {camera} -o play/{i + 1}.jpg""")
    for i, point in enumerate(["110,230", "320,205", "365,160", "260,60", "100,60"]):
        shell(f"""
            calo defocus table.png --depth work/depth.pfm --focus {point} --blur 9 \
                --highlights 0 -o stack/{i + 1}.tif""")


def damage() -> None:
    top_field = "".join(f"M0,{y}h240v1h-240z" for y in range(0, 160, 2))
    shell(f"""
        calo warp room.png --crop 0,40,240,160 {AFRESH} |
            calo degrade --burst 8 --shot-noise 40 --linear -o work/burst.jpg
        for i in {{1..8}}; do mv work/burst-$i.jpg IMG_710$i.jpg; done
        cp IMG_7101.jpg night.jpg
        calo degrade books.png --blur shake:17,3 --noise 0.5 --linear --quality 98 -o shaken.jpg
        calo warp tree.png --crop 240,0,240,160 | calo degrade --reduce 2 {AFRESH} -o small.png
        calo resize work/page.png --width {WIDTH} |
            calo degrade --reduce 4 --burst 16 --shake 6 --noise 1 {AFRESH} -o sign/frame.png
        calo warp books.png --crop 130,80,240,160 -o work/field.png
        calo warp books.png --crop 136,80,240,160 |
            calo background --picture work/field.png --mask path:{top_field} -o grab.png""")


def dng(mosaic: bytes, gains: tuple[float, float, float]) -> bytes:
    """A 16-bit PGM as the RGGB sensor of a camera whose colours are sRGB's, times the gains."""
    _, size, _, samples = mosaic.split(b"\n", 3)
    width, height = map(int, size.split())
    from_xyz = [3.2405, -1.5371, -0.4985], [-0.9693, 1.876, 0.0416], [0.0556, -0.204, 1.0572]
    matrix = [gain * entry for gain, row in zip(gains, from_xyz, strict=True) for entry in row]
    fractions = [part for x in [*matrix, *gains] for part in (round(x * 10000), 10000)]
    lens = b"Canon EF 24mm f/2.8\0"  # one that Lensfun knows
    data = struct.pack(">28i", *fractions, 8, 1, 24, 1) + lens + samples
    tags = [  # each a tag, a type, a count, and four bytes that hold the value or its offset
        (256, 4, 1, width),
        (257, 4, 1, height),
        (258, 3, 1, 16 << 16),  # bits
        (259, 3, 1, 1 << 16),  # uncompressed
        (262, 3, 1, 32803 << 16),  # a mosaic
        (271, 2, 4, int.from_bytes(b"Box\0")),  # make
        (272, 2, 4, int.from_bytes(b"One\0")),  # model
        (273, 4, 1, 120 + len(lens)),  # the samples
        (277, 3, 1, 1 << 16),  # channels
        (279, 4, 1, len(samples)),
        (33421, 3, 2, 0x00020002),  # the pattern's size
        (33422, 1, 4, 0x00010102),  # its colours
        (33437, 5, 1, 104),  # the f-number
        (37386, 5, 1, 112),  # the focal length
        (41989, 3, 1, 24 << 16),  # the same on 35 mm film
        (42036, 2, len(lens), 120),
        (50706, 1, 4, 0x01040000),  # DNG's version
        (50721, 10, 9, 8),  # the matrix
        (50728, 5, 3, 80),  # the white balance
    ]
    directory = struct.pack(">H", len(tags)) + b"".join(struct.pack(">HHII", *t) for t in tags)
    return struct.pack(">2sHI", b"MM", 42, 8 + len(data)) + data + directory + bytes(4)


def sensors() -> None:
    shell(f"""
        calo adjust work/tree-light.tif --multipliers 0.5,1,0.7 --exposure -4.8 |
            calo convert --assume srgb --bits 16 | calo degrade --mosaic RGGB -o work/sensor.pgm
        calo warp room.png --crop 195,30,120,80 | calo degrade --mosaic RGGB {AFRESH} -o mosaic.png
        """)
    Path("shot.dng").write_bytes(dng(Path("work/sensor.pgm").read_bytes(), (0.5, 1, 0.7)))


def card_matrix(toward: float, x: float, y: float) -> str:
    """Shows a 480x360 card, which leans about a line through its middle, in a 600x400 picture."""
    tilt, distance, focal_length = 0.5, 640, 400
    s, c, u, v = math.sin(tilt), 1 - math.cos(tilt), math.cos(toward), math.sin(toward)
    axes = (1 - c * v * v, c * u * v, x), (c * u * v, 1 - c * u * u, y), (-s * v, s * u, distance)
    right, down, away = ([a, b, middle - 240 * a - 180 * b] for a, b, middle in axes)
    columns = [focal_length * right[i] + 300 * away[i] for i in range(3)]
    rows = [focal_length * down[i] + 200 * away[i] for i in range(3)]
    return ",".join(f"{entry / distance:.6g}" for entry in columns + rows + away)


def lenses() -> None:
    lens = f"calo degrade --distort -0.19 | calo warp --crop 60,40,{WIDTH},{HEIGHT} {AFRESH}"
    cells = [(x, y) for x in range(1, 11) for y in range(1, 8) if (x + y) % 2 == 0]
    squares = "".join(f"M{40 * x},{40 * y}h40v40h-40z" for x, y in cells)
    shell(f"calo mask --size 480x360 --shape path:{squares} --invert -o work/board.png")
    for i in range(8):
        angle = i * math.pi / 4
        matrix = card_matrix(1.3 * i, 190 * math.cos(angle), 100 * math.sin(angle))
        shell(f"""
            calo warp work/board.png --matrix {matrix} --size 600,400 --background 110 |
                {lens} -o board/{i + 1}.jpg""")
    shell(f"""
        calo resize work/room.tif --width 600 | {lens} -o bent.jpg
        calo degrade lake.png --vignette -1.1,0.35 -o dark.jpg
        calo warp work/room.tif --pitch -14 --roll 3 --focal 32 --aspect 3/2 |
            calo resize --width {WIDTH} {AFRESH} -o leaning.jpg""")


def tones() -> None:
    shell(f"""
        calo adjust tree.png --temperature 10000 --exposure -1.5 --curve '0,0.08 1,0.9' -o dull.jpg
        calo tonemap work/table-light.tif --method filmic --exposure -1.2 -o backlit.jpg
        {plain("white")} -o chart.png""")
    slices = (0, 30, "f0503c"), (30, 55, "28aa3c"), (55, 80, "5a82ff"), (80, 100, "d750c8")
    for start, end, colour in slices:
        angles = [percent * math.pi / 50 for percent in range(start, end + 1)]
        rim = ",".join(
            f"{240 + 140 * math.sin(a):.1f},{160 - 140 * math.cos(a):.1f}" for a in angles
        )
        shell(f"""
            calo background chart.png --mask 'polygon:240,160,{rim} grow:0.5 invert' \
                --colour {colour} --force -o chart.png""")


def hair(x: float, y: float, angle: float, length: float) -> str:
    """A path that tapers from less than a pixel to nothing."""
    dx, dy = math.cos(angle), math.sin(angle)
    corners = (0.3 * dy, -0.3 * dx), (length * dx, length * dy), (-0.3 * dy, 0.3 * dx)
    return "M" + " ".join(f"{x + across:.2f},{y + down:.2f}" for across, down in corners) + "z"


def dandelion() -> str:
    draw, hairs = random.Random(1).random, []
    for _ in range(260):
        angle, reach = 2 * math.pi * draw(), 100 * draw() ** 0.35
        x, y = 240 + reach * math.cos(angle), 135 + reach * math.sin(angle)
        hairs.append(hair(240, 135, angle, reach + 10))
        hairs += [hair(x, y, angle + 4 * draw() - 2, 17) for _ in range(6)]
    stalk = "M237,135Q232,230,250,320h7Q239,230,243,135z"
    return f"path:{''.join(hairs)} + circle:240,135,14 + path:{stalk}"


def layers() -> None:
    figure = "ellipse:120,150,42,52 + ellipse:120,310,95,115 grow:25 shrink:25 feather:4"
    face = "circle:240,160,140 - circle:190,120,24 - circle:290,120,24"
    smile = "(circle:240,175,90 - circle:240,140,95 & rect:0,190,480,130)"
    wings = "q12,-12,24,2q12,-14,24,-2q-14,-4,-24,9q-10,-13,-24,-9z"
    flock = "".join(f"M{at}{wings}" for at in ["150,150", "205,125", "215,175", "280,150"])
    shell(f"""
        {plain("484040")} | calo background --mask path:{flock} --colour e8c8a0 |
            calo degrade --vignette -0.6 -o gulls.png
        {plain("f4ecd8")} | calo background --mask '{dandelion()}' --colour 2ea84a |
            calo degrade --vignette -0.4 --noise 1 -o studio.png
        {shade("tree.png", figure, 0.7)} -o shaded.jpg
        calo mask --size {WIDTH}x{HEIGHT} --shape '{face} - {smile}' |
            calo adjust --curve '0,0.34 1,0.64' -o face.png
        calo warp work/page.png --crop 60,150,520,390 |
            calo resize --width 200 {AFRESH} -o print.png
        calo warp work/page.png --matrix 0.64,-0.1,95,0.03,0.5,50,0.00012,-0.0004,1 \
            --size 720,480 --background 96,66,44 |
            calo adjust --exposure -0.5 --temperature 8000 {AFRESH} -o work/desk.png
        {shade("work/desk.png", "ellipse:520,430,260,170,-25 feather:22", 0.7)} |
            calo degrade --vignette -0.4 --noise 1 -o page.jpg""")


def make_inputs(renders: Path, folder: Path) -> None:
    """Fills a new folder, from what render-props wrote at any width."""
    shutil.copytree(renders, folder / "work")
    with contextlib.chdir(folder):
        shell("mkdir board card play sign stack")
        for part in photographs, brackets, damage, sensors, lenses, tones, layers:
            part()
    shutil.rmtree(folder / "work")
