"""What the pages of the manual hold: blocks of code, commands, links and pictures."""

import re
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

BLOCK = re.compile(
    r"^```(?P<label>.*)\n(?P<fenced>(?:.*\n)*?)```$"
    r"|(?<=\n\n)(?P<indented>(?: {4}.*\n(?:\n(?= {4}))?)+)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Block:
    """An indented block is in the shell's language. A fence may name a file after its language."""

    text: str
    language: str = "sh"
    file: str = ""


def all_pages() -> list[Path]:
    return [ROOT / "README.md", ROOT / "samples/README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page: str) -> list[Block]:
    return [
        Block(re.sub(r"(?m)^ {4}", "", found["indented"]))
        if found["indented"]
        else Block(found["fenced"], *(found["label"].split() or ["text"])[:2])
        for found in BLOCK.finditer(page)
    ]


def prose(page: str) -> str:
    return BLOCK.sub("", page)


def links(page: str) -> list[str]:
    """Where its links lead, and where its pictures lie."""
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))


def pictures(page: str) -> list[str]:
    return re.findall(r"!\[[^]]*\]\(([^)\s]+)\)", prose(page))


def is_whole(command: str) -> bool:
    if command.endswith(("\\", "|", "&&")):
        return False
    if not re.search(r"""['"(]|<<|^(for|while|until|if|case) """, command):
        return True
    parsed = subprocess.run(["bash", "-n"], input=command + "\n", capture_output=True, text=True)
    return not parsed.stderr


def commands(block: Block) -> list[str]:
    """Where a block shows prompts, its other lines are what the commands printed."""
    if block.language not in ("sh", "bash", "console") or block.file:
        return []
    prompted = block.text.startswith("$ ")
    found, pending = [], ""
    for line in textwrap.dedent(block.text).splitlines():
        if pending:
            pending += "\n" + line
        elif line.startswith("$ ") if prompted else line.strip() and not line.startswith("#"):
            pending = line.removeprefix("$ ")
        if pending and is_whole(pending):
            found.append(pending)
            pending = ""
    return found + [pending] * bool(pending)


def shell(script: str) -> None:
    subprocess.run(["bash", "-e", "-o", "pipefail", "-c", script], check=True)
