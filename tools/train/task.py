"""What the training loop needs to know about a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from torch import Tensor

from corpus import Corpus
from network import Layer


@dataclass(frozen=True)
class Batch:
    """The network should turn `given`, which has a margin, into `wanted`."""

    given: Tensor
    wanted: Tensor
    first_output: int = 0  # where `wanted` starts among the network's outputs


def root(squared_errors: Tensor) -> Tensor:
    """The hardest patches do not drown the others. Errors under the floor are worth little."""
    return (squared_errors + 1e-3**2).sqrt()


def logarithm(squared_errors: Tensor) -> Tensor:
    """A decibel counts the same at any level of noise, down to the floor."""
    return (squared_errors + 8e-3**2).log()


@dataclass(frozen=True)
class Task:
    inputs: int
    layers: Sequence[Layer]
    relative: bool  # see Network
    steps: int
    rate: float
    batch: Callable[[Corpus], Batch]
    trials: Callable[[Tensor], Iterator[tuple[str, Batch]]]  # named tests on one picture
    loss: Callable[[Tensor], Tensor] = root  # of each patch
