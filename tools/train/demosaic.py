"""Demosaicing, at half size on an RGGB mosaic.

The inputs are each 2x2 block's samples, row by row. The outputs are what its eight
missing values add to Malvar's interpolation: red, green and then blue, each row by row.
"""

import random
from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from corpus import Corpus
from network import Layer, linear, residual
from task import Batch, Task

MEASURED = [0, 5, 6, 11]  # among a block's twelve values
MISSING = [index for index in range(12) if index not in MEASURED]


def malvar_filters() -> Tensor:
    """Malvar, He and Cutler's 5x5 filters, as one 3x3 convolution of the blocks."""

    def mirrored(corner: list[list[float]]) -> Tensor:
        reflect = [0, 1, 2, 1, 0]
        return torch.tensor(corner)[reflect][:, reflect] / 8

    same = mirrored([[0, 0, 0], [0, 0, 0], [0, 0, 8.0]])
    green = mirrored([[0, 0, -1], [0, 0, 2], [-1, 2, 4.0]])
    beside = mirrored([[0, 0, 0.5], [0, -1, 0], [-1, 4, 5]])
    opposite = mirrored([[0, 0, -1.5], [0, 2, 0], [-1.5, 0, 6]])
    red = [same, beside, beside.T, opposite]
    filters = [*red, green, same, same, green, *red[::-1]]
    placed = [
        functional.pad(taps, (site % 2, 1 - site % 2, site // 2, 1 - site // 2))
        for site, taps in zip([0, 1, 2, 3] * 3, filters, strict=True)
    ]
    return functional.pixel_unshuffle(torch.stack(placed)[:, None], 2)


MALVAR = malvar_filters()


def blocks_of(pictures: Tensor) -> Tensor:
    return functional.pixel_unshuffle(pictures, 2)


def interpolated(samples: Tensor) -> Tensor:
    """All twelve values of each block but the outermost."""
    return functional.conv2d(samples, MALVAR)


def paired(samples: Tensor, blocks: Tensor) -> Batch:
    return Batch(samples, (blocks[..., 1:-1, 1:-1] - interpolated(samples))[:, MISSING])


def batch(corpus: Corpus, count: int = 16, side: int = 30) -> Batch:
    """A share of the mosaics are noisy, so that noise is not woven into mazes."""
    blocks = blocks_of(corpus.patches(count, 2 * (side + 2)))
    samples = blocks[:, MEASURED]
    for mosaic in samples:
        if random.random() < 0.12:
            mosaic += torch.randn_like(mosaic) * random.uniform(1, 10) / 255
    return paired(samples, blocks)


def trials(picture: Tensor) -> Iterator[tuple[str, Batch]]:
    blocks = blocks_of(picture[None])
    yield "missing values", paired(blocks[:, MEASURED], blocks)


LAYERS = [Layer(32), *residual(32, 5), linear(len(MISSING))]
TASK = Task(len(MEASURED), LAYERS, True, 40_000, 3e-3, batch, trials)
