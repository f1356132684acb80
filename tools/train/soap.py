"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each weight's gradient statistics.

Networks this small are badly conditioned rather than short of data, and it trains them in a
fraction of Adam's time.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM, POWER_MEMORY, BASIS_MEMORY = 0.95, 0.99, 0.99
TRACKING_PERIOD, BASIS_PERIOD = 4, 100  # steps
WIDEST_BASIS = 300


def folded(tensor: Tensor) -> Tensor:
    """A view with one axis for each basis. A wide kernel's taps and inputs get one each."""
    if tensor.dim() == 1:
        return tensor
    return tensor.flatten(1) if tensor[0].numel() <= WIDEST_BASIS else tensor.flatten(1, 2)


def rotated(tensor: Tensor, bases: Iterable[Tensor]) -> Tensor:
    for basis in bases:
        tensor = torch.tensordot(tensor, basis, ([0], [0]))
    return tensor


class Soap:
    def __init__(self, parameters: Iterable[Tensor], decay: float) -> None:
        self.parameters = [each for each in parameters if each.requires_grad and each.numel()]
        self.decay = decay
        self.state = [self.fresh(folded(parameter)) for parameter in self.parameters]

    @staticmethod
    def fresh(weight: Tensor) -> dict[str, Any]:
        sides = weight.shape if weight.dim() > 1 else ()
        return {
            "mean": torch.zeros_like(weight),
            "power": torch.zeros_like(weight),
            "moments": [torch.zeros(side, side) for side in sides],
            "bases": [torch.eye(side) for side in sides],
        }

    @staticmethod
    def track(state: dict[str, Any], gradient: Tensor, step: int) -> None:
        """Eigenvectors stay in the order of their values, so `power` still fits the new ones."""
        if step > BASIS_PERIOD and step % TRACKING_PERIOD:
            return
        for axis, moment in enumerate(state["moments"]):
            rows = gradient.movedim(axis, 0).flatten(1)
            moment.addmm_(rows, rows.T, beta=BASIS_MEMORY, alpha=1 - BASIS_MEMORY)
            if step % BASIS_PERIOD == 0 or (step < BASIS_PERIOD and step.bit_count() == 1):
                state["bases"][axis] = torch.linalg.eigh(moment / (moment.trace() + 1e-30))[1]

    @torch.no_grad()
    def step(self, step: int, rate: float) -> None:
        """Uses up the gradients. Steps count from 1."""
        rate *= (1 - POWER_MEMORY**step) ** 0.5 / (1 - MOMENTUM**step)
        for parameter, state in zip(self.parameters, self.state, strict=True):
            assert parameter.grad is not None
            gradient, parameter.grad = folded(parameter.grad), None
            bases = state["bases"]
            state["mean"].lerp_(gradient, 1 - MOMENTUM)
            state["power"].lerp_(rotated(gradient, bases).square(), 1 - POWER_MEMORY)
            move = rotated(state["mean"], bases) / (state["power"].sqrt() + 1e-12)
            move = rotated(move.clamp_(-1, 1), [basis.T for basis in bases])
            folded(parameter).mul_(1 - rate * self.decay).sub_(move, alpha=rate)
            self.track(state, gradient, step)
