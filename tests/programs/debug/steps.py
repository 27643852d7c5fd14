"""For gdb: steps through a program of xtask's `random::assignments`, and holds each variable of each frame against
its witness. It prints a line that starts with `!` for each that differs, and ends with `@`, and the numbers of
variables that it has looked at and of those that had a value."""

import gdb

MAX_STEPS = 20000


def witness(symbol: gdb.Symbol, line: int, source: list[str]) -> gdb.Value | None:
    """What a variable must be at a line, if that is settled."""
    found = gdb.lookup_global_symbol(f"was_{symbol.name}")
    is_declared = symbol.is_argument or symbol.line < line
    return found.value() if found and is_declared and f"SET({symbol.name}," not in source[line - 1] else None


def scalars(value: gdb.Value) -> list[gdb.Value]:
    kind = value.type.strip_typedefs()
    return [value[field] for field in kind.fields()] if kind.code == gdb.TYPE_CODE_STRUCT else [value]


def check(frame: gdb.Frame, source: list[str]) -> list[bool]:
    """Says of each scalar whether it has a value."""
    present = []
    line = frame.find_sal().line
    block = frame.block()
    while line:
        for symbol in block:
            truth = witness(symbol, line, source)
            pairs = [] if truth is None else zip(scalars(symbol.value(frame)), scalars(truth))
            for shown, expected in pairs:
                present.append(not shown.is_optimized_out)
                if present[-1] and shown != expected:
                    print(f"!{frame.name()}, line {line}, {frame.pc():#x}: {symbol.name} has {shown}, not {expected}")
        if block.function:
            break
        block = block.superblock
    return present


def session(start: str, path: str) -> None:
    """`start` is the command that runs the program, and `path` that of its source."""
    with open(path) as file:
        source = file.readlines()
    gdb.execute("break *outer")
    gdb.execute(start)
    gdb.execute("delete")
    present = []
    for _ in range(MAX_STEPS):
        frame = gdb.newest_frame()
        if frame.name() == "main":
            print(f"@{len(present)} {sum(present)}")
            break
        if not (frame.function() and frame.function().symtab.filename.endswith("assignments.c")):
            # It is a helper of the compiler's.
            gdb.execute("stepi", to_string=True)
            continue
        while frame and frame.function() and frame.name() != "main":
            present += check(frame, source)
            frame = frame.older()
        gdb.execute("stepi", to_string=True)
    gdb.execute("kill")
