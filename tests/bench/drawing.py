"""The few inputs that the tools cannot make. Large pictures pass through a row at a time, since
this process's own peak memory is a floor under that of every program that it starts."""

import math
import struct
from contextlib import contextmanager
from itertools import product


class Netpbm:
    """An 8-bit PNM or a PFM, with the plain header that Calotype writes."""

    def __init__(self, file):
        self.file = file
        self.magic = file.readline().strip()
        self.width, self.height = map(int, file.readline().split())
        self.scale = file.readline().strip()
        self.start = file.tell()
        self.pixel = {b"P5": 1, b"P6": 3, b"Pf": 4, b"PF": 12}[self.magic]

    def row(self, y):
        self.file.seek(self.start + y * self.width * self.pixel)
        return self.file.read(self.width * self.pixel)

    def rows(self):
        return map(self.row, range(self.height))

    def header(self, width, height):
        return b"%s\n%d %d\n%s\n" % (self.magic, width, height, self.scale)


@contextmanager
def opened(path):
    with path.open("rb") as file:
        yield Netpbm(file)


def write(path, header, rows):
    with path.open("wb") as file:
        file.write(header)
        file.writelines(rows)


def write_grey(path, width, height, level):
    rows = (bytes(level(x, y) for x in range(width)) for y in range(height))
    write(path, b"P5\n%d %d\n255\n" % (width, height), rows)


def tile(source, mirrored, width, height, path):
    """Repeats a picture and its mirror image, which keeps detail at the scale of a pixel."""
    with opened(source) as left, opened(mirrored) as right:

        def row(y):
            y %= 2 * left.height
            y = min(y, 2 * left.height - 1 - y)
            pairs = (left.row(y) + right.row(y)) * math.ceil(width / (2 * left.width))
            return pairs[: width * left.pixel]

        write(path, left.header(width, height), map(row, range(height)))


def edit_rows(source, path, edit):
    with opened(source) as picture:
        rows = (edit(row, y) for y, row in enumerate(picture.rows()))
        write(path, picture.header(picture.width, picture.height), rows)


def comb(source, path):
    """As if the camera had panned by eight pixels between the fields."""
    edit_rows(source, path, lambda row, y: row[24:] + row[:24] if y % 2 else row)


def trimap(cover, path):
    levels = bytes([0] + [128] * 254 + [255])
    edit_rows(cover, path, lambda row, _: row.translate(levels))


def interleave(*planes):
    row = bytearray(len(planes) * len(planes[0]))
    for i, plane in enumerate(planes):
        row[i :: len(planes)] = plane
    return row


def deepen(source, path):
    """16-bit RGBA, which fades out towards its left edge."""
    with opened(source) as picture:
        alpha = bytes(min(255, 2550 * x // picture.width) for x in range(picture.width))
        header = b"P7\nWIDTH %d\nHEIGHT %d\nDEPTH 4\nMAXVAL 65535\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
        rows = (
            interleave(*(row[i // 2 :: 3] for i in range(6)), alpha, alpha)
            for row in picture.rows()
        )
        write(path, header % (picture.width, picture.height), rows)


def dng_header(width, height):
    """An uncompressed 14-bit RGGB sensor with sRGB's primaries. The samples follow it."""
    byte, text, short, long, ratio = (1, "B"), (2, "B"), (3, "H"), (4, "I"), (10, "i")
    from_xyz = (3241, -1537, -499, -969, 1876, 42, 56, -204, 1057)
    size = 512
    tags = {
        256: (long, [width]),
        257: (long, [height]),
        258: (short, [16]),  # bits
        259: (short, [1]),  # no compression
        262: (short, [32803]),  # a colour filter array
        271: (text, b"Calotype\0"),
        272: (text, b"Bench\0"),
        273: (long, [size]),  # where the samples start
        277: (short, [1]),  # samples in a pixel
        279: (long, [2 * width * height]),
        33421: (short, [2, 2]),  # the pattern's size
        33422: (byte, [0, 1, 1, 2]),
        50706: (byte, [1, 4, 0, 0]),  # DNG's version
        50717: (long, [16383]),  # white
        50721: (ratio, [part for entry in from_xyz for part in (entry, 1000)]),
        50728: (short, [1, 1, 1]),  # the neutral colour
    }
    entries, heap, heap_start = b"", b"", 14 + 12 * len(tags)
    for tag, (kind, values) in tags.items():
        value = struct.pack(f"<{len(values)}{kind[1]}", *values)
        if len(value) > 4:
            value, heap = struct.pack("<I", heap_start + len(heap)), heap + value
            heap += bytes(len(heap) % 2)
        count = len(values) // 2 if kind is ratio else len(values)
        entries += struct.pack("<HHI4s", tag, kind[0], count, value)
    return (struct.pack("<2sHIH", b"II", 42, 8, len(tags)) + entries + bytes(4) + heap).ljust(
        size, b"\0"
    )


def dng(mosaic, path):
    light = [round(16383 * (level / 255) ** 2.2) for level in range(256)]
    low, high = bytes(v & 255 for v in light), bytes(v >> 8 for v in light)
    with opened(mosaic) as picture:
        rows = (interleave(row.translate(low), row.translate(high)) for row in picture.rows())
        write(path, dng_header(picture.width, picture.height), rows)


def disparity(path):
    """A subject that stands on receding ground."""

    def level(x, y):
        return 230 if math.hypot(x - 256, (y - 230) * 0.7) < 90 else 20 + y // 2

    write_grey(path, 512, 384, level)


SQUARE = 64


def chessboard(path):
    """9x6 inner corners, and a margin of one square."""

    def level(x, y):
        column, row = x // SQUARE, y // SQUARE
        return 30 if 1 <= column <= 10 and 1 <= row <= 7 and (column + row) % 2 else 220

    write_grey(path, 12 * SQUARE, 9 * SQUARE, level)


def board_view(width, height, pitch, yaw):
    """The homography of that board, tilted by these radians before a camera, row by row."""
    across = (math.cos(yaw), 0, -math.sin(yaw))
    down = (math.sin(pitch) * math.sin(yaw), math.cos(pitch), math.sin(pitch) * math.cos(yaw))
    x, y, z = (
        (a, d, (middle - 6 * a - 4.5 * d) * SQUARE)
        for a, d, middle in zip(across, down, (4 * yaw, 4 * pitch, 16), strict=True)
    )
    focal = 1.2 * min(width, height)
    rows = [
        focal * value + centre * depth
        for row, centre in ((x, width / 2), (y, height / 2))
        for value, depth in zip(row, z, strict=True)
    ]
    return [value / z[2] for value in (*rows, *z)]


def cube(path, size=33):
    """A look that mixes the colours a little."""
    steps = [i / (size - 1) for i in range(size)]
    rows = (
        b"%.5f %.5f %.5f\n" % (0.9 * r + 0.1 * g, g**0.9, 0.8 * b + 0.2 * r * g)
        for b, g, r in product(steps, repeat=3)
    )
    write(path, b"LUT_3D_SIZE %d\n" % size, rows)
