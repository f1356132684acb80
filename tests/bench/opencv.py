"""Usage: opencv.py WORK OUTPUT INPUT...

Does one of the benchmark's jobs with OpenCV, from files to a file, and prints the seconds that it
took, which leave out starting Python and loading the module.
"""

import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

TIMES = np.float32([1 / 4, 1, 4])


def size(picture):
    return picture.shape[1], picture.shape[0]


def oval(picture, *shares):
    x, y, across, down = (
        round(share * side) for share, side in zip(shares, size(picture) * 2, strict=True)
    )
    blank = np.zeros(picture.shape[:2], np.uint8)
    return cv2.ellipse(blank, (x, y), (across, down), 0, 0, 360, 255, -1)


def region(picture):
    return oval(picture, 0.5, 0.5, 0.24, 0.24)


def saturate(photo):
    table = np.repeat(np.arange(256.0), 3).reshape(256, 1, 3) * (1, 1.3, 1)
    hsv = cv2.LUT(cv2.cvtColor(photo, cv2.COLOR_BGR2HSV), np.uint8(table.clip(0, 255)))
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)


def align(*frames):
    frames = list(frames)
    cv2.createAlignMTB().process(frames, frames)
    return frames


def calibrate(*views):
    corners = []
    until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 0.01)
    for view in views:
        found, points = cv2.findChessboardCorners(view, (9, 6))
        if found:
            corners.append(cv2.cornerSubPix(view, points, (11, 11), (-1, -1), until))
    board = np.float32([(x, y, 0) for y in range(6) for x in range(9)])
    return cv2.calibrateCamera([board] * len(corners), corners, size(views[0]), None, None)[0]


def wiener(photo):
    def response(count):
        return np.exp(-2 * (np.pi * 2 * np.fft.fftfreq(count)) ** 2).astype(np.float32)

    blur = np.outer(*map(response, photo.shape[:2]))
    gain = cv2.merge([blur / (blur * blur + 0.01)] * 2)
    spectra = (cv2.dft(np.float32(c), flags=cv2.DFT_COMPLEX_OUTPUT) for c in cv2.split(photo))
    back = cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE
    return cv2.merge([cv2.convertScaleAbs(cv2.idft(s * gain, flags=back)) for s in spectra])


def noise(photo):
    grain = cv2.randn(np.empty(photo.shape, np.int16), (0,) * 3, (20,) * 3)
    return cv2.add(photo, grain, dtype=cv2.CV_8U)


def disc(photo):
    kernel = cv2.circle(np.zeros((9, 9), np.float32), (4, 4), 4, 1, -1)
    return cv2.filter2D(photo, -1, kernel / kernel.sum())


def total_variation(photo):
    planes = cv2.split(photo)
    for plane in planes:
        cv2.denoise_TVL1([plane.copy()], plane)
    return cv2.merge(planes)


def fuse(*frames):
    return cv2.convertScaleAbs(cv2.createMergeMertens(1, 1, 1).process(frames), alpha=255)


def hybrid(far, near):
    coarse = cv2.GaussianBlur(near, (0, 0), 12)
    blurred = cv2.GaussianBlur(far, (0, 0), 24)
    return cv2.add(blurred, cv2.subtract(near, coarse, dtype=cv2.CV_16S), dtype=cv2.CV_8U)


def grow(mask):
    outside = cv2.compare(mask, 128, cv2.CMP_LT)
    distance = cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return cv2.compare(distance, 25, cv2.CMP_LE)


def merge(calibration, merger, *frames):
    frames = align(*frames)
    return merger().process(frames, TIMES, calibration().process(frames, TIMES))


def clone(mode, target, source):
    middle = (target.shape[1] // 2 + 37, target.shape[0] // 2 + 21)
    return cv2.seamlessClone(source, target, region(source), middle, mode)


def tonemap(operator, radiance):
    return cv2.convertScaleAbs(operator(2.2).process(radiance), alpha=255)


def scale(factor, interpolation, photo):
    return cv2.resize(photo, None, fx=factor, fy=factor, interpolation=interpolation)


def undistort(photo):
    width, height = size(photo)
    focal = np.hypot(width, height) / 2
    camera = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    bend = np.array([-0.1, 0, 0, 0])
    maps = cv2.initUndistortRectifyMap(camera, bend, None, camera, size(photo), cv2.CV_16SC2)
    return cv2.remap(photo, *maps, cv2.INTER_CUBIC)


def turn(interpolation, photo):
    matrix = cv2.getRotationMatrix2D((photo.shape[1] / 2, photo.shape[0] / 2), -7, 1)
    return cv2.warpAffine(photo, matrix, size(photo), flags=interpolation)


WORK = {
    "align": align,
    "align_and_fuse": lambda *frames: fuse(*align(*frames)),
    "area": partial(scale, 0.4, cv2.INTER_AREA),
    "bilateral": lambda photo: cv2.bilateralFilter(photo, 9, 60, 2),
    "bilinear": partial(cv2.cvtColor, code=cv2.COLOR_BayerBG2BGR),
    "calibrate": calibrate,
    "clone": partial(clone, cv2.NORMAL_CLONE),
    "clone_mixed": partial(clone, cv2.MIXED_CLONE),
    "clone_monochrome": partial(clone, cv2.MONOCHROME_TRANSFER),
    "copy": lambda picture: picture,
    "curve": lambda photo: cv2.LUT(photo, np.uint8(255 * np.linspace(0, 1, 256) ** (1 / 1.4))),
    "debevec": partial(merge, cv2.createCalibrateDebevec, cv2.createMergeDebevec),
    "decolor": lambda photo: cv2.decolor(photo)[0],
    "disc": disc,
    "double_cubic": partial(scale, 2, cv2.INTER_CUBIC),
    "double_lanczos": partial(scale, 2, cv2.INTER_LANCZOS4),
    "drago": partial(tonemap, cv2.createTonemapDrago),
    "edge_aware": partial(cv2.cvtColor, code=cv2.COLOR_BayerBG2BGR_EA),
    "ellipse": lambda photo: cv2.GaussianBlur(oval(photo, 0.5, 0.55, 0.25, 0.35), (0, 0), 20),
    "flatten": lambda photo: cv2.textureFlattening(photo, region(photo)),
    "fuse": fuse,
    "gaussian": lambda photo: cv2.GaussianBlur(photo, (0, 0), 1.5),
    "grow": grow,
    "guided": lambda photo: cv2.ximgproc.guidedFilter(photo, photo, 2, 1600),
    "hybrid": hybrid,
    "illumination": lambda photo: cv2.illuminationChange(photo, region(photo), None, 0.2, 0.2),
    "luma": partial(cv2.cvtColor, code=cv2.COLOR_BGR2GRAY),
    "mantiuk": partial(tonemap, cv2.createTonemapMantiuk),
    "matte": lambda photo, trimap: cv2.alphamat.infoFlow(photo, trimap),
    "median": lambda photo: cv2.medianBlur(photo, 3),
    "nearest": partial(scale, 0.4, cv2.INTER_NEAREST),
    "nl_means": lambda photo: cv2.fastNlMeansDenoisingColored(photo, None, 10, 10),
    "noise": noise,
    "psnr": cv2.PSNR,
    "quarter_turn": lambda photo: cv2.rotate(photo, cv2.ROTATE_90_CLOCKWISE),
    "recolour": lambda photo: cv2.colorChange(photo, region(photo), None, 1.5, 0.5, 0.5),
    "reinhard": partial(tonemap, cv2.createTonemapReinhard),
    "robertson": partial(merge, cv2.createCalibrateRobertson, cv2.createMergeRobertson),
    "saturate": saturate,
    "sharpen": lambda photo: cv2.addWeighted(photo, 2, cv2.GaussianBlur(photo, (0, 0), 1), -1, 0),
    "total_variation": total_variation,
    "turn_cubic": partial(turn, cv2.INTER_CUBIC),
    "turn_lanczos": partial(turn, cv2.INTER_LANCZOS4),
    "turn_linear": partial(turn, cv2.INTER_LINEAR),
    "turn_nearest": partial(turn, cv2.INTER_NEAREST),
    "undistort": undistort,
    "vng": partial(cv2.cvtColor, code=cv2.COLOR_BayerBG2BGR_VNG),
    "wiener": wiener,
}


def save(result, path):
    if isinstance(result, list):
        for i, frame in enumerate(result):
            save(frame, path.with_stem(f"{path.stem}-{i}"))
    elif path.suffix == ".txt":
        path.write_text(f"{result}\n")
    elif not cv2.imwrite(str(path), result, [cv2.IMWRITE_JPEG_QUALITY, 92]):
        sys.exit(f"{path} was not written")


def main(work, output, *inputs):
    started = time.perf_counter()
    save(WORK[work](*(cv2.imread(path, cv2.IMREAD_UNCHANGED) for path in inputs)), Path(output))
    print(f"\n{time.perf_counter() - started}")


if __name__ == "__main__":
    main(*sys.argv[1:])
