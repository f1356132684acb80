"""Super-resolution of luma. One trunk serves 2x, 3x and 4x, each with outputs of its own.

The input is luma. The outputs are what each pixel's 4, 9 or 16 parts add to bicubic
enlargement.
"""

import random
from collections.abc import Iterator
from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional

from corpus import Corpus, as_bytes, luma, softened, through_jpeg
from network import Layer, linear, residual
from task import Batch, Task

FIRST_OUTPUT = {2: 0, 3: 4, 4: 13}
OUTPUTS = 29
MARGIN = 2  # in small pixels: the reach of the bicubic filter


def cubic(distance: Tensor) -> Tensor:
    """Keys's filter with a = -0.5."""
    x = distance.abs()
    near, far = (1.5 * x - 2.5) * x * x + 1, ((-0.5 * x + 2.5) * x - 4) * x + 2
    return torch.where(x < 1, near, far * (x < 2))


@cache
def bicubic(side: int, scale: int) -> Tensor:
    """The weight of each of `side` small pixels in each large one."""
    centres = (torch.arange(side * scale) + 0.5) / scale - 0.5
    return cubic(centres[:, None] - torch.arange(side))


def reduced(large: Tensor, scale: int) -> Tensor:
    """The papers' antialiased reduction."""
    weights = bicubic(large.shape[-1] // scale, scale)
    weights = weights / weights.sum(0)
    return weights.T @ large @ weights


def paired(small: Tensor, large: Tensor, scale: int) -> Batch:
    weights = bicubic(small.shape[-1], scale)
    missing = functional.pixel_unshuffle(large - weights @ small @ weights.T, scale)
    inner, outer = slice(MARGIN, -MARGIN), slice(MARGIN - 1, 1 - MARGIN)
    return Batch(small[..., outer, outer], missing[..., inner, inner], FIRST_OUTPUT[scale])


def batch(corpus: Corpus, count: int, side: int) -> Batch:
    """Some patches are compressed, so that the network learns to tell blocks from detail."""
    (scale,) = random.choices(list(FIRST_OUTPUT), [5, 2, 4])
    large = luma(corpus.patches(count, (side + 2 * MARGIN) * scale))
    large = torch.stack([softened(patch, 0.4) for patch in large])
    small = reduced(large, scale)
    for index in range(count):
        if random.random() < 0.08:
            shift = random.randrange(8)
            padded = functional.pad(small[index], (shift, 0, shift, 0), "replicate")
            small[index] = through_jpeg(padded, random.randint(30, 90))[:, shift:, shift:]
    rounding = (torch.rand_like(small) - 0.5) * (0.67 / 255)  # what luma keeps of RGB's
    return paired(small + rounding, large, scale)


def trials(picture: Tensor) -> Iterator[tuple[str, Batch]]:
    for scale in FIRST_OUTPUT:
        small = luma(as_bytes(reduced(picture[None], scale)))
        yield f"{scale}x", paired(small, luma(picture[None]), scale)


def task(depth: int, steps: int, rate: float) -> Task:
    layers = [Layer(32), *residual(32, depth), linear(OUTPUTS)]
    return Task(1, layers, True, steps, rate, partial(batch, count=8, side=38), trials)


SMALL = task(depth=4, steps=36_000, rate=3e-3)
LARGE = task(depth=12, steps=74_000, rate=4e-3)
