"""Usage: embed.py SYMBOL FILE OUTPUT

Writes a C file that defines SYMBOL as the bytes of FILE, followed by a zero.
"""

import sys
from pathlib import Path

LINE = 2048  # bytes


def main(symbol: str, source: str, target: str) -> None:
    data = Path(source).read_bytes()
    pieces = (data[at : at + LINE].hex(" ").split() for at in range(0, len(data), LINE))
    lines = "".join('\n"\\x' + "\\x".join(piece) + '"' for piece in pieces)
    Path(target).write_text(f'const unsigned char {symbol}[] = ""{lines};\n')


if __name__ == "__main__":
    main(*sys.argv[1:])
