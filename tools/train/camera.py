"""The noise of a camera's JPEG: uneven, coloured, and spread over neighbouring pixels."""

import math
import random

import torch
from torch import Tensor
from torch.nn import functional

import demosaic
from corpus import blurred, luma, through_jpeg, with_soft_colour

GAMMA = 2.2
MARGIN = 2  # pixels that developing uses up


def log_uniform(low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def inside_margin(scene: Tensor) -> Tensor:
    return scene[:, MARGIN:-MARGIN, MARGIN:-MARGIN]


def exposed(scene: Tensor) -> Tensor:
    """A sensor's noisy view and its clean one, both demosaiced and in display colours."""
    mixing = random.uniform(0, 0.45)
    balance = torch.tensor([random.uniform(0.4, 0.8), 1, random.uniform(0.4, 0.8)])
    to_sensor = balance[:, None] * ((1 - mixing) * torch.eye(3) + mixing / 3)
    sensed = torch.tensordot(to_sensor, scene**GAMMA, 1)
    clean = demosaic.blocks_of(sensed)[demosaic.MEASURED]
    shot = log_uniform(4e-5, 6e-3)
    read = shot * log_uniform(0.5, 5)
    noisy = clean + torch.randn_like(clean) * (shot * clean + read**2).sqrt()
    balanced = torch.stack([noisy, clean]) / balance[[0, 1, 1, 2], None, None]
    views = functional.pixel_shuffle(demosaic.interpolated(balanced), 2)
    light = torch.einsum("oc,ncyx->noyx", to_sensor.inverse() * balance, views).clamp(0, 1)
    return torch.minimum(light ** (1 / GAMMA), 13 * light)


def calmed(views: Tensor) -> Tensor:
    """A camera's own noise reduction: it leaves blotches in plain areas, and noise at edges."""
    smooth = blurred(views, log_uniform(0.8, 2.5))
    noisy_detail, clean_detail = luma(views - smooth)
    noise = (noisy_detail - clean_detail).square().mean() + 1e-9
    activity = blurred(noisy_detail.square(), random.uniform(0.8, 2)) / noise
    kept = activity / (activity + log_uniform(1, 6))
    return smooth.lerp(views, kept ** random.uniform(1, 2))


def finished(views: Tensor) -> Tensor:
    """Most cameras smooth the colour, and then soften or sharpen."""
    if random.random() < 0.75:
        views = with_soft_colour(views, log_uniform(0.5, 4))
    if random.random() < 0.55:
        views = calmed(views)
    detail = views - blurred(views, random.uniform(0.6, 1.3))
    return (views + random.uniform(-1, 0.7) * detail).clamp(0, 1)


def magnified(scene: Tensor, factor: float) -> Tensor:
    side = scene.shape[-1]
    part = scene[None, :, : round(side / factor), : round(side / factor)]
    return functional.interpolate(part, side, mode="bicubic")[0].clamp(0, 1)


def photographed(scene: Tensor) -> tuple[Tensor, Tensor]:
    """A noisy shot, and what the mean of many would be.

    The scenes were reduced. At a sensor's full size things are larger, and less sharp.
    """
    if random.random() < 0.6:
        scene = magnified(scene, log_uniform(1.2, 3.5))
    if random.random() < 0.45:
        scene = blurred(scene, random.uniform(0.4, 1.3))
    noisy, clean = finished(exposed(scene))
    if random.random() < 0.75:
        subsampling = random.choice(["4:4:4", "4:2:2", "4:2:0", "4:2:0"])
        noisy = through_jpeg(noisy, round(100 - log_uniform(2, 45)), subsampling)
    return noisy, clean
