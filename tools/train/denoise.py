"""Denoising, at half size, in the opponent channels of lib/ops/restore/denoise/noise.h.

The inputs are each 2x2 block of luma and of the two chromas, row by row, with mid-grey at zero;
then four maps of the noise, which `conditions` defines. The outputs are what to add to the first
twelve. Grey is shown as colour with no chroma and no noise in it.
"""

import random
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

import camera
import shots
from corpus import Corpus, as_bytes, luma, softened, with_soft_colour
from network import Kind, Layer, linear, residual
from shots import Shot
from task import Batch, Task, logarithm

OPPONENT = functional.normalize(torch.tensor([[1.0, 1, 1], [1, 0, -1], [1, -2, 1]]))
STEPS = 8  # of brightness
SIDE = 108  # of a patch


def conditions(shot: Shot) -> Tensor:
    """The RMS of the noise in fine luma, coarse luma, fine chroma and coarse chroma."""
    power = shot.sigmas.square()
    if len(shot.noisy) == 1:
        power = power * torch.tensor([3, 0, 0])[:, None]
    parts = power[:1, :1], power[1:3, :1], power[:2, 1:], power[2:3, 1:]
    return torch.stack([part.mean((0, 1)) for part in parts]).sqrt()


def as_blocks(picture: Tensor) -> Tensor:
    colour = picture.float().expand(3, -1, -1)
    return functional.pixel_unshuffle(torch.tensordot(OPPONENT, colour, 1), 2)


def paired(shot: Shot) -> tuple[Tensor, Tensor]:
    seen, sigmas = as_blocks(shot.noisy - 0.5), conditions(shot)
    brightness = (0.5 + seen[:4].mean(0) / 3**0.5).clamp(0, 0.9999) * STEPS
    step = brightness.long()
    maps = torch.lerp(sigmas[:, step], sigmas[:, step + 1], brightness - step)
    return torch.cat([seen, maps]), as_blocks(shot.clean - shot.noisy)[:, 1:-1, 1:-1]


def batch_of(examples: list[Shot]) -> Batch:
    given, wanted = zip(*map(paired, examples), strict=True)
    return Batch(torch.stack(given), torch.stack(wanted))


def with_white_noise(clean: Tensor, sigma: float, clipped: bool = True) -> Shot:
    noisy = clean + sigma / 255 * torch.randn_like(clean)
    sigmas = torch.full((3, 3, STEPS + 1), sigma / 255)
    return Shot(as_bytes(noisy) if clipped else noisy, clean, sigmas)


def example(corpus: Corpus) -> Shot:
    stock = shots.stock(corpus)
    if random.random() < 0.3:
        return shots.cut_from(random.choice(stock), SIDE)
    clean = softened(corpus.patch(SIDE), 0.12)
    if random.random() < 0.35:  # as demosaicing and compression leave it
        clean = with_soft_colour(clean, random.uniform(0.5, 1.6)).clamp(0, 1)
    sigmas = random.uniform(5, 56), random.uniform(7, 32), camera.log_uniform(2, 80)
    shot = with_white_noise(
        luma(clean) if random.random() < 0.1 else clean,
        random.choice(sigmas),
        clipped=random.random() < 0.85,
    )
    if random.random() < 0.05:  # told of far more noise than there is, as in a plain area
        return Shot(shot.clean.lerp(shot.noisy, random.random() ** 2), shot.clean, shot.sigmas)
    shot.sigmas.mul_(torch.exp(0.03 * torch.randn(1) + 0.02 * torch.randn(STEPS + 1)))
    return shot


def batch(corpus: Corpus) -> Batch:
    return batch_of([example(corpus) for _ in range(6)])


def trials(picture: Tensor) -> Iterator[tuple[str, Batch]]:
    yield "camera", batch_of([shots.shoot(picture)])
    for sigma in (10, 25, 50):
        yield f"sigma {sigma}", batch_of([with_white_noise(camera.inside_margin(picture), sigma)])


# A U-Net: the middle layers work at a quarter of the picture's size.
COARSE = [linear(48, Kind.SHRINK), Layer(96), *residual(96, 4), linear(48)]
LAYERS = [
    Layer(48),
    *residual(48, 1),
    *COARSE,
    Layer(48, Kind.ENLARGE, skip=len(COARSE) + 1),
    *residual(48, 1),
    linear(12),
]
TASK = Task(16, LAYERS, False, 84_000, 2e-3, batch, trials, logarithm)
