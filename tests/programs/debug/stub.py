"""Does what steps.py does, in the innermost function, for a processor that gdb does not know.

Arguments: the executable, qemu's socket, the byte order, and the number of the program counter among
qemu's registers. Addresses have 32 bits, and the other registers have their DWARF numbers. llvm-dwarfdump reads the
debug data.
"""

import bisect
import operator
import re
import socket
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Callable, Literal

MAX_STEPS = 50000
WORD = 4
MASK = (1 << 8 * WORD) - 1
# A scheduler moves instructions past the store to a witness, so a value may be that of so many steps before or after.
SLACK = 24

executable, socket_path = sys.argv[1:3]
order: Literal["big", "little"] = "big" if sys.argv[3] == "big" else "little"
counter = int(sys.argv[4])


def output(*command: str) -> str:
    return subprocess.run([*command, executable], check=True, capture_output=True, text=True).stdout


@dataclass
class Entry:
    offset: int
    depth: int
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)

    def ranges(self) -> list[range]:
        if "high_pc" in self.attributes:
            return [range(int(self.attributes["low_pc"], 16), int(self.attributes["high_pc"], 16))]
        found = re.findall(r"\[(0x\w+), (0x\w+)\)", self.attributes.get("ranges", ""))
        return [range(int(start, 16), int(end, 16)) for start, end in found]

    def locations(self) -> list[tuple[range, str]]:
        text = self.attributes.get("location", "")
        found = re.findall(r"\[(0x\w+), (0x\w+)\): (.*)", text)
        listed = [(range(int(start, 16), int(end, 16)), expression) for start, end, expression in found]
        return listed or ([(range(MASK), text)] if text else [])


def read_entries() -> list[Entry]:
    entries = []
    for text in output("llvm-dwarfdump-22", "--debug-info").split("\n\n"):
        if head := re.match(r"(0x\w+):( +)DW_TAG_(\w+)", text):
            found = re.findall(r"DW_AT_(\w+)\t\((.*?)\)(?=\n +DW_AT|\n?\Z)", text, re.S)
            entries.append(Entry(int(head[1], 16), len(head[2]), head[3], dict(found)))
    return entries


class Stub:
    def __init__(self) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(socket_path)

    def ask(self, request: str) -> str:
        self.socket.sendall(f"+${request}#{sum(request.encode()) % 256:02x}".encode())
        answer = b""
        while not (found := re.search(rb"\$(.*)#..", answer)):
            answer += self.socket.recv(1 << 16) or sys.exit("the program has ended")
        return found[1].decode()

    def registers(self) -> list[int]:
        data = bytes.fromhex(self.ask("g"))
        return [int.from_bytes(data[start : start + WORD], order) for start in range(0, len(data), WORD)]

    def memory(self, address: int, size: int) -> bytes:
        return bytes.fromhex(self.ask(f"m{address & MASK:x},{size:x}"))


def signed(number: int) -> int:
    return (number ^ 1 << 8 * WORD - 1) - (1 << 8 * WORD - 1)


BINARY: dict[str, Callable[[int, int], int]] = {
    "plus": operator.add, "minus": operator.sub, "mul": operator.mul, "and": operator.and_, "or": operator.or_,
    "xor": operator.xor, "shl": lambda a, b: a << min(b, 64), "shr": operator.rshift, "eq": operator.eq,
    "ne": operator.ne, "shra": lambda a, b: signed(a) >> b,
}


def evaluate(expression: str, size: int, registers: list[int], base: int, stub: Stub) -> list[int | None]:
    """The bytes of a variable, with `None` for those that are absent."""
    result: list[int | None] = []
    stack: list[int] = []
    value: int | bytes | None = None
    for text in [*expression.split(", "), "DW_OP_end"]:
        found = re.match(r"DW_OP_([a-z_]+)(\d*)(.*)", text)
        assert found, text
        name, short = found[1], int(found[2] or 0)
        numbers = [int(number, 0) for number in re.findall(r"(?:[+-]|(?<= ))(?:0x[0-9a-f]+|\d+)", found[3])]
        if name in ("piece", "end"):
            count = numbers[0] if numbers else size - len(result)
            if isinstance(value, int):
                value = (value & (1 << 8 * count) - 1).to_bytes(count, order)
            result += value or (stub.memory(stack[-1], count) if stack else [None] * count)
            stack, value = [], None
        elif name in ("reg", "stack_value", "implicit_value"):
            value = registers[short] if name == "reg" else stack[-1] if name == "stack_value" else bytes(numbers[1:])
        elif name in ("breg", "fbreg", "plus_uconst"):
            start = registers[short] if name == "breg" else base if name == "fbreg" else stack.pop()
            stack.append(start + numbers[0] & MASK)
        elif name in ("lit", "constu", "consts", "addr"):
            stack.append((numbers[0] if numbers else short) & MASK)
        elif name in ("deref", "deref_size"):
            stack.append(int.from_bytes(stub.memory(stack.pop(), numbers[0] if numbers else WORD), order))
        elif name == "swap":
            stack[-2:] = stack[-1], stack[-2]
        else:
            stack[-2:] = [BINARY[name](*stack[-2:]) & MASK]
    return result


@dataclass
class Variable:
    name: str
    declared: int
    scope: list[range]
    locations: list[tuple[range, str]]

    def at(self, address: int) -> list[str]:
        """Its location, unless that is for the caller to tell."""
        return [text for where, text in self.locations if address in where and "entry_value" not in text]


def read_variables() -> list[Variable]:
    entries = read_entries()
    by_offset = {entry.offset: entry for entry in entries}
    variables = []
    path: list[Entry] = []
    for entry in entries:
        path = [outer for outer in path if outer.depth < entry.depth]
        if entry.tag in ("variable", "formal_parameter") and len(path) > 1:
            origin = by_offset.get(int(entry.attributes.get("abstract_origin", "0").split()[0], 16), entry).attributes
            declared = int(origin.get("decl_line", 0)) if entry.tag == "variable" else 0
            name = origin.get("name", "").strip('"')
            variables.append(Variable(name, declared, path[-1].ranges(), entry.locations()))
        path.append(entry)
    return variables


def main() -> None:
    listing = [line.split() for line in output("llvm-nm-22", "--print-size").splitlines()]
    sized = [(words[3], int(words[0], 16), int(words[1], 16)) for words in listing if words[3:]]
    symbols = {name: range(start, start + size) for name, start, size in sized}
    witnesses = {name[4:]: place for name, place in symbols.items() if name.startswith("was_")}
    first = min(place.start for place in witnesses.values())
    extent = max(place.stop for place in witnesses.values()) - first
    variables = [variable for variable in read_variables() if variable.name in witnesses]
    rows = re.findall(r"^0x(\w{16}) +(\d+) ((?!.*end_sequence))", output("llvm-dwarfdump-22", "--debug-line"), re.M)
    lines = sorted((int(address, 16), int(line)) for address, line, _ in rows)
    bases = re.findall(r"^ +0x(\w+): CFA=(?:reg|R)(\d+)([+-]\d+)?", output("llvm-dwarfdump-22", "--debug-frame"), re.M)
    frames = sorted((int(address, 16), int(register), int(offset or 0)) for address, register, offset in bases)
    stub = Stub()
    truths: list[bytes] = []
    shown: list[tuple[int, int, str, list[int | None]]] = []
    for _ in range(MAX_STEPS):
        registers = stub.registers()
        here = registers[counter]
        if truths and here in symbols["main"]:
            break
        if truths or here in symbols["outer"]:
            truths.append(stub.memory(first, extent))
            line = lines[bisect.bisect(lines, (here, MASK)) - 1][1]
            _, register, offset = frames[bisect.bisect(frames, (here, MASK, 0)) - 1]
            base = registers[register] + offset
            for each in variables:
                if each.declared < line and any(here in part for part in each.scope):
                    size = len(witnesses[each.name])
                    found = [evaluate(text, size, registers, base, stub) for text in each.at(here)]
                    shown.append((len(truths) - 1, here, each.name, found[0] if found else [None] * size))
        stub.ask("s")
    else:
        sys.exit("the program does not end")
    for step, here, name, value in shown:
        place = slice(witnesses[name].start - first, witnesses[name].stop - first)
        near = [truth[place] for truth in truths[max(step - SLACK, 0) : step + SLACK]]
        if not all(byte is None or any(truth[index] == byte for truth in near) for index, byte in enumerate(value)):
            print(f"!step {step}, {here:#x}: {name} has {value}, not {list(truths[step][place])}")
    print(f"@{len(shown)} {sum(any(byte is not None for byte in each[3]) for each in shown)}")


main()
