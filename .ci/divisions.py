"""Lists the divisions and square roots that ran, from callgrind's record and the disassembly.

Memcheck does not report those, and their time can depend on their operands. Each one must be in
KNOWN, with the reason why its operands are public.
"""

import re
import subprocess
import sys
from pathlib import Path

# Pieces of source lines, and the public numbers that they divide.
KNOWN: dict[str, str] = {
    "rows.chunks(2 * width)": "a length",
    "words.chunks_exact(vector.len())": "a length",
    "first..first + entries.len()": "a length",
    "items.size_hint()": "a length",
    "self.blocks.chunks_exact_mut(self.width)": "a length",
    "self.blocks.len() / self.width": "a length",
    "bytes.chunks(row_bytes(level))": "a length",
    "words.chunks(row_words(level))": "a length",
    "words.chunks_exact(row_words(level))": "a length",
    "words.len() / row_words(level)": "a length",
    "self.rows.chunks_exact_mut(width)": "a length",
    "self.blocks.chunks_exact_mut(2 * self.width)": "a length",
    "tile.chunks_exact_mut(2 * size)": "a length",
    "strips.chunks_exact_mut(height)": "a length",
    "u64::MAX / ((1 << size) + 1)": "a constant",
    "(len / 60 * 60..len).step_by(self.width)": "a length",
    "r / 243u32.pow(i)": "the hash of a public message",
}

SLOW = re.compile(
    r"^\s*([0-9a-f]+):\s+(i?div[bwlq]?|v?(?:div|sqrt)[ps][sd])\s", re.MULTILINE
)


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
    """The innermost line of ours that an instruction was compiled from."""
    for source in output("addr2line", "-ie", str(program), hex(address)).splitlines():
        if ours := re.match(
            r".*/((?:crates|tools)/[\w-]+/src/[\w/]+\.rs):([1-9]\d*)", source
        ):
            return Path(ours[1]).read_text().splitlines()[int(ours[2]) - 1].strip()
    return f"another crate's code, at {address:#x}"


def main(program: Path, record: Path) -> int:
    ran = executed(record, program)
    if not ran:
        print("callgrind recorded nothing")
        return 2
    listing = output("objdump", "-d", "--no-show-raw-insn", str(program))
    slow = {int(address, 16) for address, _ in SLOW.findall(listing)}
    places = sorted({place(program, address) for address in slow & ran})
    reasons = [
        next((why for code, why in KNOWN.items() if code in line), None)
        for line in places
    ]
    for line, reason in zip(places, reasons, strict=True):
        print(f"{reason or 'UNEXPLAINED'}: {line}")
    return 0 if all(reasons) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
