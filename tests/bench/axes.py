"""The conditions that a job is timed under. Each differs from the base in one respect."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Shape:
    """The size and the form of a job's pictures."""

    width: int = 4000
    height: int = 3000
    form: str = "plain"  # 8-bit RGB in PPM, or what the operation naturally takes

    @property
    def megapixels(self):
        return self.width * self.height / 1e6

    def shrunk(self, factor):
        return replace(self, width=self.width // factor, height=self.height // factor)


@dataclass(frozen=True)
class Axis:
    heading: str
    shape: Shape = Shape()
    route: str = "file"  # or "pipe", "batch" or "api"
    options: str = ""


BATCH_SIZE = 4

AXES = {
    "base": Axis("base"),
    "small": Axis("0.3 Mpx", Shape(640, 480)),
    "large": Axis("120 Mpx", Shape(12648, 9488)),
    "deep": Axis("16-bit RGBA", Shape(form="deep")),
    "float": Axis("float", Shape(form="float")),
    "grey": Axis("grey", Shape(form="grey")),
    "jpeg": Axis("JPEG", Shape(form="jpeg")),
    "prime": Axis("prime sides", Shape(4001, 2999)),
    "power": Axis("4096 wide", Shape(4096, 2930)),
    "panorama": Axis("panorama", Shape(24000, 500)),
    "pipe": Axis("pipe", route="pipe"),
    "batch": Axis("batch", Shape(2000, 1500), route="batch"),
    "api": Axis("C API", route="api"),
    "serial": Axis("one thread", route="api", options="--serial"),
}
