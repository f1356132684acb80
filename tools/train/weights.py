"""Writes a network in the form that lib/math/network/load.c reads."""

import struct

import torch
from torch import Tensor

from network import OUTPUT_GAIN, Kind, Layer, Network, linear


def header(layer: Layer, step: float = 0) -> bytes:
    assert layer.kind != Kind.SHRINK or layer == linear(layer.channels, Kind.SHRINK)
    skip = layer.skip if layer.kind == Kind.ENLARGE else 0
    return struct.pack("<3i2f", layer.kind, layer.channels, skip, layer.leak, step)


def convolution(layer: Layer, kernel: Tensor, bias: Tensor, balanced: bool) -> bytes:
    """A `balanced` kernel's taps sum to zero, and still do after rounding."""
    if layer.skip:
        assert layer.skip == 1
        kernel[:, 1, 1] += torch.eye(layer.channels)
    step = float(kernel.abs().max()) / 32760
    multiples = (kernel / step).round().permute(1, 2, 3, 0)
    if balanced:
        multiples[1, 1] -= multiples.sum((0, 1))
    arrays = bias.numpy().astype("<f4"), multiples.numpy().astype("<i2")
    return header(layer, step) + b"".join(array.tobytes() for array in arrays)


@torch.no_grad()
def exported(network: Network) -> bytes:
    layers = network.layers
    parts = [struct.pack("<i", 1 + len(layers)), header(linear(network.inputs, Kind.INPUT))]
    for index, layer in enumerate(layers):
        gain = OUTPUT_GAIN if index == len(layers) - 1 else 1
        kernel, bias = network.kernel(index) * gain, network.biases[index] * gain
        if layer.kind == Kind.CONVOLVE:
            parts.append(convolution(layer, kernel, bias, network.relative and index == 0))
        else:
            parts.append(header(layer))
    return b"".join(parts)
