"""Usage: test_manual.py TOOLS RENDER-PROPS COMPILER...

Runs the commands of the README, of docs/ and of each tool's help, compiles their C, and follows
their links. samples/README.md says how a page is read. Prints TAP.
"""

import functools
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "samples/manual"))

import pages
from inputs import make_inputs

# A block that matches one of these is not run, for the reason given.
NOT_RUN = {
    r"\./(demo|check|bootstrap)\b|\.ci/run|illustrate|make-deb|\b(meson|ninja) ": "it builds",
    r"\b(sudo|apt|apt-get|dpkg|micromamba|git) ": "it installs or downloads",
    r"\b(sbatch|parallel|ssh)\b": "it needs a cluster",
    r"\bpkg-config\b": "it needs an installation, which tests/install tries",
    r"\btrain\.py\b": "it trains a network",
    r"\bbench\.py\b": "it takes timings",
}
# A page's commands find only the tools and these, so one that needs more fails until it is listed.
PROGRAMS = ["bash", "cat", "cmp", "find", "head", "ls", "mkdir", "rm", "sed", "seq", "xargs"]
# A block that needs one of these is run where it is installed.
PEERS = ["convert", "ffmpeg", "jq", "pfsgamma", "pfsin", "pfstmo_drago03", "vips"]

SYSTEM_PATH = os.environ["PATH"]

OUTPUT = re.compile(r"""\s(?:-o|--report|>) ['"]?(\w[\w./-]*)(\{?)""")


class SkipError(Exception):
    pass


def run(command: list, **settings) -> str:
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        **{"stdout": subprocess.PIPE, **settings},
    )
    assert done.returncode == 0, f"status {done.returncode}\n{done.stderr}"
    return done.stdout


@functools.cache
def help_of(tool: str) -> str:
    return run(["calo", "help", tool])


def all_tools() -> list[str]:
    return re.findall(r"(?m)^  ([a-z]\w+)", run(["calo", "help"]))


def clearing(command: str) -> str:
    """Examples share their outputs' names, so each starts by removing its own."""
    if re.search(r"\s(-f|--force)\s", command) and "ffmpeg" not in command:
        return ""
    names = [
        name.rpartition("/")[0] if is_pattern else name
        for name, is_pattern in OUTPUT.findall(command)
        if ".." not in name
    ]
    return f"rm -rf -- {' '.join(names)}\n"


def check_options(text: str) -> None:
    """For commands that are not run."""
    for tool, rest in re.findall(r"\bcalo ([a-z]\w+)([^|`'\";\n]*)", text):
        for option in re.findall(r" (--[\w-]+)", rest) if tool != "help" else []:
            assert re.search(rf"{option}\s", help_of(tool)), f"calo {tool} has no {option}"


def check_commands(commands: list[str], folder: Path) -> None:
    text = "\n".join(commands)
    for pattern, reason in NOT_RUN.items():
        if re.search(pattern, text):
            check_options(text)
            raise SkipError(reason)
    for peer in PEERS:
        if re.search(rf"(?m)(^|\|)\s*{peer} ", text) and not shutil.which(peer):
            check_options(text)
            raise SkipError(f"{peer} is not installed")
    script = "trap 'echo \"in: $BASH_COMMAND\" >&2' ERR\n"
    script += "".join(f"{clearing(command)}{command}\n" for command in commands)
    run(
        ["bash", "-eu", "-o", "pipefail", "-c", script],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"HOME": str(folder)},
    )


def check_c(source: str, folder: Path) -> None:
    """Blocks may stand for several files, so headers that only they define are left out."""

    def is_known(header: str) -> bool:
        return any((pages.ROOT / top / header).exists() for top in ("lib", "lib/include"))

    own_header = r'(?m)^#include [<"](calotype/.*|(?<=").*)[>"]$'
    source = re.sub(own_header, lambda found: found[0] * is_known(found[1]), source)
    (folder / "source.c").write_text(source)
    flags = ["-fsyntax-only", "-Wall", "-Werror", "-Wno-missing-braces"]
    run([*sys.argv[3:], *flags, folder / "source.c"], env=os.environ | {"PATH": SYSTEM_PATH})


def anchors(page: Path) -> list[str]:
    titles = re.findall(r"(?m)^#+ (.*)", pages.prose(page.read_text()))
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def check_links(page: Path) -> None:
    text = page.read_text()
    for link in pages.links(text):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), f"{link} is missing"
            assert not anchor or anchor in anchors(target), f"{link} names no heading"
    for header in re.findall(r"`<?(calotype/\w+\.h)", text):
        assert (pages.ROOT / "lib/include" / header).exists(), f"{header} is missing"
    check_options(pages.prose(text))


def check_nothing_is_orphaned() -> None:
    linked = {
        (page.parent / link.partition("#")[0]).resolve()
        for page in pages.all_pages()
        for link in pages.links(page.read_text())
    }
    orphans = [f for f in (pages.ROOT / "docs").rglob("*.*") if f not in linked]
    assert not orphans, f"nothing links to {orphans}"
    readme = (pages.ROOT / "README.md").read_text()
    unnamed = [tool for tool in all_tools() if not re.search(rf"\b{tool}\b", readme)]
    assert not unnamed, f"the README does not name {unnamed}"


def inline_commands(page: str) -> list[str]:
    """Those in tables and sentences that name a file or a folder, and so are whole."""
    spans = re.findall(r"`(calo [^`]*)`", pages.prose(page))
    return [
        span.replace(r"\|", "|") for span in spans if re.search(r" \w[\w/*-]*(\.[a-z]|/ )", span)
    ]


def cases_of(page: str, folder: Path):
    """Each is a title and a function."""
    parts = ""
    for block in pages.blocks(page):
        if block.file:
            (folder / block.file).unlink(missing_ok=True)
            (folder / block.file).write_text(block.text)
        if commands := pages.commands(block):
            yield commands[0], functools.partial(check_commands, commands, folder)
        elif block.language == "c" and "main(" in block.text:
            yield "a C program", functools.partial(check_c, block.text, folder)
        elif block.language == "c" and block.text.startswith("#include"):
            parts += block.text
    if parts:
        yield "its C files", functools.partial(check_c, parts, folder)
    for command in inline_commands(page):
        yield command, functools.partial(check_commands, [command], folder)


def all_cases(inputs: Path):
    yield "every page, picture and tool can be reached", check_nothing_is_orphaned
    texts = {}
    for page in pages.all_pages():
        name = page.relative_to(pages.ROOT)
        texts[name] = page.read_text()
        yield f"{name}: links", functools.partial(check_links, page)
    for tool in all_tools():
        texts[f"calo help {tool}"] = f"```sh{help_of(tool).partition('Examples:')[2]}```\n"
    for name, text in texts.items():
        with tempfile.TemporaryDirectory(dir=inputs.parent) as folder:
            shutil.copytree(inputs, folder, copy_function=os.link, dirs_exist_ok=True)
            for title, check in cases_of(text, Path(folder)):
                yield f"{name}: {title}", check


def prepare(root: Path) -> Path:
    tools, renderer = (Path(argument).resolve() for argument in sys.argv[1:3])
    os.environ["PATH"] = f"{tools}:{SYSTEM_PATH}"
    (root / "renders").mkdir()
    run([renderer, "264"], cwd=root / "renders")  # TMQI needs 176 rows
    make_inputs(root / "renders", root / "inputs")
    run([Path(__file__).resolve().with_name("stand_ins.sh")], cwd=root / "inputs")
    (root / "bin").mkdir()
    for program in PROGRAMS:
        (root / "bin" / program).symlink_to(shutil.which(program))
    (root / "bin/calo-samples").symlink_to(renderer.with_name("calo-samples"))
    for program in filter(None, map(shutil.which, PEERS)):
        wrapper = root / "bin" / Path(program).name  # since pfsin, for one, needs the whole PATH
        wrapper.write_text(f'#!/bin/sh\nPATH={shlex.quote(SYSTEM_PATH)} exec {program} "$@"\n')
        wrapper.chmod(0o755)
    os.environ["PATH"] = f"{tools}:{root / 'bin'}"
    return root / "inputs"


def main() -> None:
    count = 0
    with tempfile.TemporaryDirectory() as root:
        for count, (title, check) in enumerate(all_cases(prepare(Path(root))), 1):
            title = f"{count} {title.splitlines()[0].partition('#')[0].strip()}"
            try:
                check()
                print("ok", title, flush=True)
            except SkipError as reason:
                print("ok", title, "# SKIP", reason)
            except AssertionError as failure:
                print(f"not ok {title}", *str(failure).splitlines(), sep="\n# ")
    print(f"1..{count}")


if __name__ == "__main__":
    main()
