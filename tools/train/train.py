"""Trains one of Calotype's networks and writes its weights. See docs/models.md."""

import argparse
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

import demosaic
import denoise
import superres
from corpus import Corpus
from network import Network
from soap import Soap
from task import Batch, Task
from weights import exported

TASKS = {
    "demosaic": demosaic.TASK,
    "denoise": denoise.TASK,
    "superres_small": superres.SMALL,
    "superres_large": superres.LARGE,
}
WARMING_STEPS = 200
COOLING_SHARE = 0.75  # of the steps, over which the rate falls to nothing
WEIGHT_DECAY = 0.01
SAVING_PERIOD = 2000  # steps


def squared_errors(network: Network, batch: Batch, precision: torch.dtype) -> Tensor:
    """The mean for each patch."""
    outputs: Tensor = network(batch.given, precision)
    made = outputs.narrow(1, batch.first_output, batch.wanted.shape[1])
    return (made - batch.wanted).square().mean((1, 2, 3))


@torch.no_grad()
def scores(network: Network, task: Task, corpus: Corpus) -> str:
    """PSNR on the pictures that are held out."""
    reseed(0, 0)
    results = defaultdict(list)
    for picture in corpus.held_out:
        for name, batch in task.trials(picture):
            results[name].append(-10 * squared_errors(network, batch, torch.float32).log10().item())
    return ", ".join(f"{name} {fmean(values):.3f} dB" for name, values in results.items())


def reseed(seed: int, step: int) -> None:
    """Each step has its own seed, so that a resumed run is the same as an unbroken one."""
    random.seed(seed << 32 | step)
    torch.manual_seed(random.getrandbits(32))


def write_whole(path: Path, state: object) -> None:
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def train(task: Task, corpus: Corpus, options: argparse.Namespace) -> None:
    steps: int = options.steps or task.steps
    reseed(options.seed, 0)
    network = Network(task.inputs, task.layers, task.relative)
    network.whiten(torch.cat([task.batch(corpus).given for _ in range(16)]))
    optimiser, done = Soap(network.parameters(), WEIGHT_DECAY), 0
    checkpoint = options.folder / f"{options.model}.checkpoint"
    if checkpoint.exists():
        weights, optimiser.state, done = torch.load(checkpoint)
        network.load_state_dict(weights)

    for step in range(done + 1, steps + 1):
        reseed(options.seed, step)
        errors = squared_errors(network, task.batch(corpus), getattr(torch, options.precision))
        torch.autograd.backward(task.loss(errors).mean())
        pace = min(1, step / WARMING_STEPS, (1 - step / steps) / COOLING_SHARE)
        optimiser.step(step, task.rate * pace)
        if step % SAVING_PERIOD == 0 or step == steps:
            write_whole(checkpoint, (network.state_dict(), optimiser.state, step))
            spent = f"{time.process_time() / 60:.1f} CPU-minutes"
            print(f"step {step} of {steps}, {spent}: {scores(network, task, corpus)}", flush=True)
    (options.folder / f"{options.model}.weights").write_bytes(exported(network))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=TASKS)
    parser.add_argument("photographs", type=Path, help="a folder of lossless photographs")
    parser.add_argument("folder", type=Path, help="for the weights, and a checkpoint to resume")
    parser.add_argument("--steps", type=int, help="by default, those of the built-in weights")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--precision",
        choices=["bfloat16", "float32"],
        default="bfloat16",
        help="bfloat16 is twice as fast on a processor that has it, and very slow on others",
    )
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    options.folder.mkdir(parents=True, exist_ok=True)
    train(TASKS[options.model], Corpus(options.photographs), options)


if __name__ == "__main__":
    main()
