"""Usage: embed.py PAGE OUTPUT.c

Puts the page's style sheets and scripts into it, and writes it as two C strings: the parts before
and after the place of the data.
"""

import re
import sys
from pathlib import Path

DATA_MARK = "<!-- data -->\n"


def inlined(page: Path) -> str:
    def element(tag: str, match: re.Match) -> str:
        return f"<{tag}>\n{(page.parent / match[1]).read_text('utf-8')}</{tag}>"

    text = page.read_text("utf-8")
    text = re.sub(r'<link rel="stylesheet" href="(.+?)">', lambda m: element("style", m), text)
    return re.sub(r'<script src="(.+?)"></script>', lambda m: element("script", m), text)


def c_string(name: str, text: str) -> str:
    lines = (
        "".join(f"\\{byte:o}" for byte in line) for line in text.encode().splitlines(keepends=True)
    )
    return f"const char {name}[] =\n" + "\n".join(f'    "{line}"' for line in lines) + ";\n"


def main(page: str, output: str) -> None:
    opening, closing = inlined(Path(page)).split(DATA_MARK)
    Path(output).write_text(c_string("report_opening", opening) + c_string("report_closing", closing))


if __name__ == "__main__":
    main(*sys.argv[1:])
