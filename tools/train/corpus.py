"""The training pictures, and random patches of them."""

import io
import random
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

import scenes

HELD_OUT_EVERY = 21  # photographs; these measure progress and are never trained on
HELD_OUT_SIDE = 504
SCENE_COUNT = 18
LUMA = torch.tensor([0.299, 0.587, 0.114])


def as_tensor(picture: Image.Image) -> Tensor:
    """Bytes, by row, column and channel."""
    return torch.from_numpy(np.atleast_3d(np.array(picture)))


def as_bytes(values: Tensor) -> Tensor:
    """Rounds and clips as an 8-bit file would."""
    return values.clamp(0, 1).mul_(255).round_().div_(255)


def as_picture(values: Tensor) -> Image.Image:
    samples = values.clamp(0, 1).mul(255).round().byte().permute(1, 2, 0).squeeze(2)
    return Image.fromarray(samples.numpy())


def through_jpeg(values: Tensor, quality: int, subsampling: str = "4:2:0") -> Tensor:
    file = io.BytesIO()
    as_picture(values).save(file, "JPEG", quality=quality, subsampling=subsampling)
    return as_tensor(Image.open(file)).permute(2, 0, 1) / 255


def luma(pictures: Tensor) -> Tensor:
    return (pictures * LUMA[:, None, None]).sum(-3, keepdim=True)


def blurred(pictures: Tensor, sigma: float) -> Tensor:
    side = pictures.shape[-1]
    weights = torch.exp(-0.5 * ((torch.arange(side) - torch.arange(side)[:, None]) / sigma) ** 2)
    weights = weights.masked_fill(weights < 1e-6, 0) / weights.sum(0)
    return weights.T @ pictures @ weights


def with_soft_colour(pictures: Tensor, sigma: float) -> Tensor:
    grey = luma(pictures)
    return grey + blurred(pictures - grey, sigma)


def softened(patch: Tensor, chance: float) -> Tensor:
    """The photographs were reduced, and are sharper at each pixel than a lens makes them."""
    return blurred(patch, random.uniform(0.3, 0.9)) if random.random() < chance else patch


class Corpus:
    def __init__(self, folder: Path) -> None:
        paths = sorted(
            path for path in folder.rglob("*") if path.suffix.lower() in (".png", ".webp")
        )
        if len(paths) < 2:
            raise SystemExit(f"{folder}: too few PNG or WebP photographs")
        self.pictures: list[Tensor] = []
        self.held_out: list[Tensor] = []
        for index, path in enumerate(paths):
            photo = Image.open(path).convert("RGB")
            if index % HELD_OUT_EVERY == 0 and min(photo.size) >= HELD_OUT_SIDE:
                crop = as_tensor(photo)[:HELD_OUT_SIDE, :HELD_OUT_SIDE]
                self.held_out.append(crop.permute(2, 0, 1) / 255)
                continue
            reduced = photo.resize(
                (photo.width * 2 // 3, photo.height * 2 // 3), Image.Resampling.LANCZOS
            )
            self.pictures += [as_tensor(photo), as_tensor(reduced)]
        self.pictures += [as_tensor(scenes.render(index)) for index in range(SCENE_COUNT)]
        self.areas = [picture.numel() for picture in self.pictures]

    def crop(self, side: int) -> Tensor:
        """Mostly of something: a featureless crop teaches little, and is usually drawn again."""
        while True:
            (picture,) = random.choices(self.pictures, self.areas)
            if min(picture.shape[:2]) < side:
                continue
            y, x = (random.randint(0, extent - side) for extent in picture.shape[:2])
            crop = picture[y : y + side, x : x + side]
            green = crop[::4, :, 1].float()
            if green.diff().abs().mean() > random.uniform(-0.5, 3):
                return crop

    def patch(self, side: int) -> Tensor:
        """A crop, turned and recoloured at random, by channel, row and column."""
        crop = self.crop(side).permute(2, 0, 1)
        crop = crop.flip([axis for axis in (1, 2) if random.random() < 0.5])
        crop = crop.mT if random.random() < 0.5 else crop
        patch = crop.contiguous() / 255
        if random.random() < 0.5:
            return patch
        if random.random() < 0.4:
            patch = patch[random.sample(range(3), 3)]
        grey = patch.mean(0)
        patch = grey + random.uniform(0.5, 1.7) * (patch - grey)
        return patch.mul_(random.uniform(0.7, 1.15)).clamp_(0, 1)

    def patches(self, count: int, side: int) -> Tensor:
        return torch.stack([self.patch(side) for _ in range(count)])
