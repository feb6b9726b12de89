"""Lists the divisions and square roots that ran, from callgrind's record and the disassembly.

Memcheck does not report those, and their time can depend on their operands. Each one must be in
KNOWN, with the reason why its operands are public.
"""

import re
import subprocess
import sys
from pathlib import Path

# The innermost function of ours that a division is compiled into, and what it divides.
KNOWN: dict[str, str] = {}

SLOW = re.compile(r"^\s*([0-9a-f]+):\s+(i?div[bwlq]?|v?(?:div|sqrt)[ps][sd])\s", re.MULTILINE)


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def executed(record: Path, program: Path) -> set[int]:
    addresses, is_ours = set(), False
    for line in record.read_text().splitlines():
        if line.startswith("ob="):
            is_ours = Path(line[3:]).name == program.name
        elif is_ours and line.startswith("0x"):
            addresses.add(int(line.split()[0], 16))
    return addresses


def place(program: Path, address: int) -> str:
    lines = output("addr2line", "-ifCe", str(program), hex(address)).splitlines()
    for function, source in zip(lines[::2], lines[1::2], strict=True):
        if ours := re.search(r"/crates/([\w-]+/src/[\w/]+\.rs)", source):
            return f"{ours[1]} {re.sub(r'<.*', '', function).split('::')[-1]}"
    return lines[0]


def main(program: Path, record: Path) -> int:
    ran = executed(record, program)
    if not ran:
        print("callgrind recorded nothing")
        return 2
    listing = output("objdump", "-d", "--no-show-raw-insn", str(program))
    slow = {int(address, 16) for address, _ in SLOW.findall(listing)}
    places = sorted({place(program, address) for address in slow & ran})
    for name in places:
        print(f"{name}: {KNOWN.get(name, 'UNEXPLAINED DIVISION')}")
    return 0 if KNOWN.keys() >= set(places) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
