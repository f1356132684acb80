"""A stock of noisy photographs, each with its truth and with what `calo denoise` measures in it.

Trained on those figures rather than the true ones, the network learns the estimate's habits.
"""

import random
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

import camera
from corpus import Corpus, as_bytes, as_picture, blurred, luma, through_jpeg

COUNT = 1800
SIDE = 340


@dataclass(frozen=True)
class Shot:
    noisy: Tensor
    clean: Tensor
    sigmas: Tensor  # by level, opponent channel and step of brightness


def estimated(noisy: Tensor) -> Tensor:
    with tempfile.TemporaryDirectory() as folder:
        given, made = Path(folder, "given.pnm"), Path(folder, "made.pnm")
        as_picture(noisy).save(given)
        command = ["calo", "denoise", str(given), "--method=gaussian", "-j1", "-v", f"-o{made}"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    bands, curve = (
        torch.tensor([float(figure) for figure in figures.split(",")])
        for figures in re.findall(r"--noise\S* (\S+)", report)
    )
    return bands.view(-1, 3, 1) * curve / 255


def uneven(clean: Tensor) -> Tensor:
    """White noise that follows the brightness, at times compressed."""
    slope = random.uniform(-0.9, 4)
    spread = camera.log_uniform(2, 30) / 255 * ((1 + slope * clean) / (1 + slope / 2)).sqrt()
    noisy = clean + spread * torch.randn_like(clean)
    return through_jpeg(noisy, random.randint(70, 97)) if random.random() < 0.5 else noisy


def shoot(scene: Tensor) -> Shot:
    """A few have no noise, as fine texture can be taken for some."""
    kind, clean = random.random(), camera.inside_margin(scene)
    if kind < 0.8:
        noisy, clean = camera.photographed(scene)
    else:
        noisy = uneven(clean) if kind < 0.93 else clean
    if random.random() < 0.08:
        noisy, clean = luma(noisy), luma(clean)
    noisy = as_bytes(noisy)
    # Noise shifts broad tones, through clipping and the curve. That is no denoiser's to guess.
    clean = clean + blurred(noisy - clean, 12)
    return Shot(noisy.half(), clean.half(), estimated(noisy))


@cache
def stock(corpus: Corpus) -> list[Shot]:
    return [shoot(corpus.patch(SIDE)) for _ in range(COUNT)]


def cut_from(shot: Shot, side: int) -> Shot:
    """Its figures are spoilt a little, as `--strength` or another size of picture would."""
    top, left = (random.randint(0, extent - side) for extent in shot.clean.shape[1:])
    if random.random() < 0.8:
        top, left = top & ~1, left & ~1  # as a JPEG's blocks usually lie
    noisy, clean = (
        view[:, top : top + side, left : left + side].float() for view in (shot.noisy, shot.clean)
    )
    wobble = 0.06 * torch.randn(len(shot.sigmas), 3, 1) + 0.08 * torch.randn(1)
    return Shot(noisy, clean, shot.sigmas * wobble.exp())
