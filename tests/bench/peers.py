"""Other programs' commands for the same jobs. Where one lacks the method, its nearest stands in."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from shlex import quote

from inputs import Inputs
from timing import OUTPUT, best_run

OPENCV = f"{quote(sys.executable)} {quote(str(Path(__file__).with_name('opencv.py')))}"


@dataclass(frozen=True)
class Peer:
    name: str
    command: str
    shrink: int = 1  # a slow one is timed with each side divided by this
    self_timed: bool = False

    @property
    def key(self):
        return self.command.replace(OPENCV, "opencv")


def opencv(work, inputs="{photo}", output="ppm", shrink=1, name="OpenCV"):
    return Peer(name, f"{OPENCV} {work} out/peer.{output} {inputs}", shrink, True)


def vips(operation, arguments="", inputs="{photo}", output="ppm"):
    return Peer("libvips", f"vips {operation} {inputs} out/peer.{output} {arguments}")


def magick(options, inputs="{photo}", output="ppm", shrink=1):
    return Peer("ImageMagick", f"convert {inputs} {options} out/peer.{output}", shrink)


def gmic(commands, inputs="{photo}", shrink=1):
    """Its own clock, $|, leaves out start-up. It would write 16 bits for values over 255."""
    work = f"input {inputs} {commands} cut 0,255 output out/peer.ppm"
    return Peer("G'MIC", f"gmic -v -1 t=$| {work} echo_stdout {{{{$|-$t}}}}", shrink, True)


def pfstmo(operator, shrink):
    stages = f"pfsinpfm {{radiance}} | pfstmo_{operator} | pfsoutppm out/peer.ppm"
    return Peer("pfstools", stages, shrink)


def enfuse(options=""):
    return Peer("enfuse", f"enfuse {options} --compression=none -o out/peer.tif {{bracket}}", 2)


def libraw(name, quality):
    return Peer(f"LibRaw {name}", f"dcraw_emu -w -q {quality} -Z out/peer.ppm {{raw}}")


def each(operation, methods, *peers):
    return {f"{operation} {method}": list(peers) for method in methods.split()}


NL_MEANS = opencv("nl_means", "{noisy}", shrink=2, name="OpenCV NL-means")
REINHARD = opencv("reinhard", "{radiance}", name="OpenCV Reinhard")
FOCUS = "--exposure-weight=0 --saturation-weight=0 --contrast-weight=1 --hard-mask"

PEERS = {
    "adjust curve": [opencv("curve"), vips("gamma", "--exponent 1.4")],
    "adjust saturation": [opencv("saturate"), magick("-modulate 100,130")],
    "adjust sharpen": [opencv("sharpen"), vips("sharpen", "--sigma 1")],
    "adjust lut": [gmic("input_cube {cube} map_clut[0] [1] keep[0]")],
    "align shift": [opencv("align", "{bracket}", name="OpenCV MTB")],
    "background": [vips("ifthenelse", "--blend", "{cover} {photo} {noisy}")],
    "calibrate": [opencv("calibrate", "{boards}", "txt")],
    **each("color2gray", "hue lu", opencv("decolor", output="pgm", name="OpenCV decolor")),
    "color2gray luma": [opencv("luma", output="pgm")],
    "color2gray luminance": [vips("colourspace", "b-w", output="pgm")],
    "compare psnr": [opencv("psnr", "{photo} {noisy}", "txt")],
    "convert": [opencv("copy"), vips("copy")],
    "convert jpeg to png": [opencv("copy", "{jpg}", "png")],
    "convert png to jpeg": [
        opencv("copy", "{png}", "jpg"),
        vips("jpegsave", "--Q 92", "{png}", "jpg"),
    ],
    "convert jpeg to tiff": [
        opencv("copy", "{jpg}", "tif"),
        vips("tiffsave", "--compression deflate --level 1", "{jpg}", "tif"),
    ],
    "convert jpeg to webp": [vips("webpsave", "--Q 92", "{jpg}", "webp")],
    "convert pfm to exr": [Peer("pfstools", "pfsinpfm {radiance} | pfsoutexr out/peer.exr")],
    "convert pfm to hdr": [opencv("copy", "{radiance}", "hdr")],
    "convert to p3": [vips("icc_transform", "p3 --input-profile srgb", "{jpg}", "jpg[Q=92]")],
    **each("deblur", "dct richardson-lucy", gmic("deblur_richardsonlucy 2,20", "{soft}", 4)),
    **each("deblur", "tv hyper-laplacian", gmic("deblur 2,10,20,0.7,2", "{soft}", 4)),
    "deblur wiener": [opencv("wiener", "{soft}")],
    "degrade": [opencv("noise")],
    "degrade blur": [opencv("disc")],
    **each("deinterlace", "edge linear", gmic("deinterlace 0", "{combed}", 2)),
    **each(
        "demosaic",
        "learned refined guided gbtf rcd ahd",
        opencv("vng", "{mosaic}", name="OpenCV VNG"),
    ),
    "demosaic malvar": [opencv("edge_aware", "{mosaic}", name="OpenCV edge-aware")],
    "demosaic bilinear": [opencv("bilinear", "{mosaic}")],
    **each("denoise", "learned learned-twice bm3d nlm dct quick-dct", NL_MEANS),
    "denoise gaussian": [opencv("gaussian", "{noisy}"), vips("gaussblur", "1.5", "{noisy}")],
    "denoise median": [opencv("median", "{noisy}")],
    "denoise bilateral": [opencv("bilateral", "{noisy}")],
    "denoise guided": [opencv("guided", "{noisy}")],
    "denoise tv": [opencv("total_variation", "{noisy}", shrink=4)],
    "denoise wavelet": [gmic("denoise_haar 1.4", "{noisy}", 8)],
    **each("develop", "learned refined guided gbtf rcd ahd", libraw("AHD", 3)),
    **each("develop", "malvar bilinear", libraw("bilinear", 0)),
    "fuse exposure": [opencv("align_and_fuse", "{bracket}", shrink=2)],
    "fuse mertens": [opencv("fuse", "{bracket}", shrink=2), enfuse()],
    "fuse focus": [enfuse(FOCUS)],
    "hybrid": [opencv("hybrid", "{photo} {noisy}")],
    "mask": [opencv("ellipse", output="pgm")],
    "mask grow": [opencv("grow", "{cover}", "pgm")],
    **each(
        "matte",
        "sampling closed-form",
        opencv("matte", "{photo} {trimap}", "pgm", 8, "OpenCV infoFlow"),
    ),
    "merge auto": [opencv("debevec", "{bracket}", "pfm")],
    "merge debevec": [opencv("debevec", "{bracket}", "pfm")],
    "merge robertson": [opencv("robertson", "{bracket}", "pfm", 4)],
    **each("poisson", "auto normal", opencv("clone", "{photo} {noisy}", shrink=2)),
    "poisson mixed": [opencv("clone_mixed", "{photo} {noisy}", shrink=2)],
    "poisson monochrome": [opencv("clone_monochrome", "{photo} {noisy}", shrink=2)],
    "poisson flatten": [opencv("flatten", shrink=4)],
    "poisson illumination": [opencv("illumination", shrink=4)],
    "poisson colour": [opencv("recolour", shrink=4)],
    "quilt cut": [gmic("syntexturize_matchpatch {width},{height}", "{texture}", 8)],
    **each(
        "resize",
        "lanczos-clamped lanczos bicubic mitchell",
        vips("thumbnail", "{two_fifths} --linear"),
        magick("-colorspace RGB -filter Lanczos -resize 40% -colorspace sRGB"),
    ),
    "resize nearest": [opencv("nearest"), vips("resize", "0.4 --kernel nearest")],
    "resize stored values": [opencv("area"), vips("resize", "0.4 --kernel linear")],
    "superres bicubic": [opencv("double_cubic", "{half}")],
    "superres lanczos": [opencv("double_lanczos", "{half}")],
    "tonemap laplacian": [REINHARD],
    "tonemap reinhard": [REINHARD, pfstmo("reinhard02", 2)],
    "tonemap reinhard-local": [pfstmo("reinhard02 --scales", 4)],
    "tonemap drago": [opencv("drago", "{radiance}"), pfstmo("drago03", 2)],
    "tonemap durand": [pfstmo("durand02", 4)],
    "tonemap fattal": [pfstmo("fattal02", 4)],
    "tonemap mantiuk": [opencv("mantiuk", "{radiance}", shrink=4), pfstmo("mantiuk06", 4)],
    "undistort": [opencv("undistort")],
    **each("warp", "lanczos-clamped lanczos", opencv("turn_lanczos")),
    "warp bicubic": [opencv("turn_cubic")],
    "warp tent": [opencv("turn_linear")],
    "warp nearest": [opencv("turn_nearest")],
    "warp quarter turn": [opencv("quarter_turn"), vips("rot", "d90")],
}


@cache
def has_opencv():
    return subprocess.run([sys.executable, "-c", "import cv2"], capture_output=True).returncode == 0


def is_installed(peer):
    if peer.command.startswith(OPENCV):
        return has_opencv()
    return all(shutil.which(stage.split()[0]) for stage in peer.command.split(" | "))


def command_for(peer, shape):
    shape = shape.shrunk(peer.shrink)
    command = peer.command.replace("{two_fifths}", str(shape.width * 2 // 5))
    return command.format_map(Inputs(shape))


def time_peer(peer, shape, limit, runs):
    row = best_run(command_for(peer, shape), limit, runs, peer.self_timed)
    if "error" not in row and not any(OUTPUT.iterdir()):
        row = {"error": "it wrote nothing", "command": row["command"]}
    return row | {"megapixels": shape.shrunk(peer.shrink).megapixels}
