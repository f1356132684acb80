"""The networks: a chain of 3x3 convolutions, as lib/math/network.h runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor, nn
from torch.nn import functional

LEAK = 1 / 16  # the rectifier's slope below zero
OUTPUT_GAIN = 1 / 32  # corrections are a small part of the range, and activations are near one
WHITENING_FLOOR = 0.025  # directions in which the input varies less are raised no further


class Kind(IntEnum):
    INPUT = 0
    CONVOLVE = 1
    SHRINK = 2  # the means of 2x2 blocks
    ENLARGE = 3  # repeats each pixel 2x2 times


@dataclass(frozen=True)
class Layer:
    """Does its work, adds the output from `skip` layers back, and rectifies."""

    channels: int
    kind: Kind = Kind.CONVOLVE
    skip: int = 0
    leak: float = LEAK


def linear(channels: int, kind: Kind = Kind.CONVOLVE) -> Layer:
    return Layer(channels, kind, leak=1)


def residual(channels: int, count: int) -> list[Layer]:
    """Convolutions that add their own input, which costs nothing once it is folded in."""
    return [Layer(channels, skip=1)] * count


class Network(nn.Module):
    """Takes an input with a margin of one pixel, which the first layer uses up.

    Neighbouring pixels are nearly equal, so the first layer is trained on whitened patches. That
    is folded into its weights on export.

    A `relative` network has no biases and cannot see its inputs' local means. Its output then
    scales exactly with the contrast, whatever the brightness, and is zero where the input is flat.
    """

    whitening: Tensor

    def __init__(self, inputs: int, layers: Sequence[Layer], relative: bool) -> None:
        super().__init__()
        self.inputs, self.layers, self.relative = inputs, layers, relative
        self.register_buffer("whitening", torch.eye(9 * inputs))
        self.weights, self.biases = nn.ParameterList(), nn.ParameterList()
        for index, layer in enumerate(layers):
            count = layer.channels if layer.kind == Kind.CONVOLVE else 0
            gain = 0.01 if index == len(layers) - 1 else 0.3 if layer.skip else 1.0
            self.weights.append(gain * (9 * inputs) ** -0.5 * torch.randn(count, 3, 3, inputs))
            self.biases.append(nn.Parameter(torch.zeros(count), not relative))
            inputs = layer.channels

    def whiten(self, sample: Tensor) -> None:
        patches = sample.unfold(2, 3, 1).unfold(3, 3, 1).permute(0, 2, 3, 4, 5, 1)
        means = torch.kron(torch.full((9, 9), 1 / 9), torch.eye(self.inputs))
        visible = (torch.eye(len(means)) - self.relative * means).double()
        rows = patches.flatten(3).flatten(0, 2).double() @ visible
        power, axes = torch.linalg.eigh(rows.T @ rows / len(rows))
        self.whitening.copy_(axes * (power + WHITENING_FLOOR**2).rsqrt() @ axes.T @ visible)

    def kernel(self, index: int) -> Tensor:
        """By output, row, column and input."""
        weight: Tensor = self.weights[index]
        return weight if index else (weight.flatten(1) @ self.whitening).view_as(weight)

    def convolve(self, index: int, x: Tensor) -> Tensor:
        kernel = self.kernel(index).to(x.dtype).permute(0, 3, 1, 2)
        bias = None if self.relative else self.biases[index].to(x.dtype)
        return functional.conv2d(x, kernel, bias, padding=min(index, 1))

    def forward(self, x: Tensor, precision: torch.dtype = torch.float32) -> Tensor:
        """The first layer takes small differences of large values, so it is always exact."""
        x = x.contiguous(memory_format=torch.channels_last)
        outputs: list[Tensor] = []
        for index, layer in enumerate(self.layers):
            if layer.kind == Kind.CONVOLVE:
                x = self.convolve(index, x).to(precision)
            elif layer.kind == Kind.SHRINK:
                x = functional.avg_pool2d(x, 2)
            else:
                x = functional.interpolate(x, scale_factor=2)
            if layer.skip:
                x = x.add_(outputs[-layer.skip])
            if layer.leak != 1:
                x = functional.leaky_relu_(x, layer.leak)
            outputs.append(x)
        return x.float() * OUTPUT_GAIN
