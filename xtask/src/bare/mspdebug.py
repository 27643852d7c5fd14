#!/usr/bin/python3 -IS
"""mspdebug.py PROGRAM [ARGUMENT...] runs an executable for MSP430 in mspdebug's simulator, as qemu runs others.

That has no system. So this lays out Linux's initial stack, stops at each call of the host, and answers it.
"""
import os
import sys

# mov r11, &0x01f0
HOST_CALL = bytes.fromhex("824bf001")
NUMBER, FIRST_ARGUMENT = 11, 12
WRITE, EXIT, EXIT_GROUP, BRK, MPROTECT = 64, 93, 94, 214, 226
NO_SUCH_CALL = -38
# The vectors lie above the stack, and the heap leaves it so much room.
STACK_TOP, STACK_ROOM = 0xFFE0, 0x800
SIGILL, SIGKILL, PT_LOAD, PF_X = 4, 9, 1, 1

path = sys.argv[1]
image = open(path, "rb").read()
# mspdebug would skip the sections of constructors, so it gets each segment through this file.
segment = os.memfd_create("segment", 0)
(theirs_in, requests), (replies, theirs_out) = os.pipe(), os.pipe()
streams = [(os.POSIX_SPAWN_DUP2, pipe, stream) for stream, pipe in enumerate([theirs_in, theirs_out, theirs_out])]
# It ends with this process, even in an endless loop. Its `--embedded` mode sometimes loses a command.
words = ["setpriv", "--pdeathsig", "KILL", "mspdebug", "-n", "sim"]
child = os.posix_spawnp(words[0], words, {"PATH": os.environ["PATH"], "TERM": "dumb"}, file_actions=streams)
os.close(theirs_out)


def reply():
    """The lines that mspdebug prints before its next prompt."""
    text = b""
    while not text.endswith(b"(mspdebug) "):
        more = os.read(replies, 65536)
        if not more:
            # It has run out of time, or is missing.
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            os.kill(os.getpid(), -status) if status < 0 else sys.exit(text.decode())
        text += more
    return text.decode().split("\n")[:-1]


def ask(command):
    os.write(requests, f"{command}\n".encode())
    return reply()


def leave(status):
    os.kill(child, SIGKILL)
    os.waitpid(child, 0)
    os._exit(status) if status >= 0 else os.kill(os.getpid(), -status)


def stop(lines):
    os.write(2, ("mspdebug has stopped:\n" + "\n".join(lines[-20:]) + "\n").encode())
    leave(-SIGILL)


def read(address, size):
    rows = [line.split(":")[1].split("|")[0] for line in ask(f"md {address} {size}") if "|" in line]
    return bytes.fromhex("".join(rows))


def number(offset, size=4):
    return int.from_bytes(image[offset : offset + size], "little")


def load():
    """Gives the end of the program's memory, and the addresses of its calls of the host."""
    end, calls = 0, set()
    for header in range(number(28), number(28) + 32 * number(44, 2), 32):
        kind, offset, address, _, given, size, flags = (number(header + 4 * field) for field in range(7))
        if kind != PT_LOAD or size == 0:
            continue
        end = max(end, address + size)
        os.ftruncate(segment, 0)
        os.pwrite(segment, image[offset : offset + given].ljust(size, b"\0"), 0)
        lines = ask(f"load_raw /dev/fd/{segment} {address}")
        if not lines[-1].startswith("Done"):
            stop(lines)
        code = image[offset : offset + given] if flags & PF_X else b""
        at = -1
        while (at := code.find(HOST_CALL, at + 1)) >= 0:
            calls.add(address + at)
    return end, {address for address in calls if address % 2 == 0}


def lay_out_stack():
    texts = [os.fsencode(word) + b"\0" for word in [os.path.basename(path), *sys.argv[2:]]]
    start = STACK_TOP - sum(map(len, texts)) & -2
    addresses = [start + sum(map(len, texts[:index])) for index in range(len(texts))]
    # The arguments, no environment, and an empty auxiliary vector.
    table = b"".join(word.to_bytes(2, "little") for word in [len(texts), *addresses, 0, 0, 0, 0])
    ask(f"mw {start - len(table)} {(table + b''.join(texts)).hex(' ')}")
    ask(f"set 1 {start - len(table)}")


def run():
    """Runs to the next stop, and gives the registers."""
    lines = ask("run")
    rows = "".join(line for line in lines if line.startswith("    ("))
    cells = [cell.split(")")[0].split(":") for cell in rows.split("(")[1:]]
    found = {name.strip(): int(value, 16) for name, value in cells}
    if found.get("PC") not in calls:
        stop(lines)
    return [found["PC"], found["SP"], 0, 0] + [found[f"R{index}"] for index in range(4, 16)]


reply()
heap_start, calls = load()
heap_end = heap_start
for address in calls:
    ask(f"setbreak {address}")
lay_out_stack()
ask(f"set 0 {number(24)}")
while True:
    registers = run()
    call = registers[NUMBER]
    first, second, third = registers[FIRST_ARGUMENT : FIRST_ARGUMENT + 3]
    result = NO_SUCH_CALL
    if call in (EXIT, EXIT_GROUP):
        leave(first & 0xFF)
    elif call == WRITE and first in (1, 2):
        result = os.write(first, read(second, third)) if third else 0
    elif call == BRK:
        result = heap_end = first if heap_start <= first <= STACK_TOP - STACK_ROOM else heap_end
    elif call == MPROTECT:
        result = 0
    ask(f"set {FIRST_ARGUMENT} {result & 0xFFFF}")
    ask(f"set 0 {registers[0] + len(HOST_CALL)}")
