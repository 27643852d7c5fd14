"""For gdb: prints every variable of every frame, at each call of stop_here.

A line is `@`, what is printed, a tab and its value. Two builds of one program print the same, but for `?` where a
value is absent. So an address is shown only if it is null, a function's, or in the heap of lua.c.
"""

from typing import Iterator

import gdb

HEAP = range(0x20000000, 0x24000000)
# So many elements of an array are shown, and so many pointers are followed.
ELEMENTS = 6
POINTERS = 1
GLOBALS = ["tail", "table", "first_own", "second_own", "shapes::Base::count", "types::LIMIT"]


def leaves(path: str, value: gdb.Value, pointers: int) -> Iterator[tuple[str, str]]:
    """The scalars that a value is made of."""
    kind = value.type.strip_typedefs()
    if kind.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF) and not value.is_optimized_out:
        yield from leaves(path, value.referenced_value(), pointers)
    elif kind.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        for index, field in enumerate(kind.fields()):
            # A union's other members may be addresses, and the discriminant of an enum may be a part of one.
            if not field.artificial and (index == 0 or kind.code == gdb.TYPE_CODE_STRUCT):
                yield from leaves(f"{path}.{field.name or index}", value[field], pointers)
    elif kind.code == gdb.TYPE_CODE_ARRAY:
        first, last = kind.range()
        for index in range(first, min(last + 1, first + ELEMENTS)):
            yield from leaves(f"{path}[{index}]", value[index], 0)
    elif value.is_optimized_out:
        yield path, "?"
    elif kind.code != gdb.TYPE_CODE_PTR:
        yield path, str(value)
    elif kind.target().strip_typedefs().code == gdb.TYPE_CODE_FUNC:
        yield path, str(value).partition(" ")[2] or "null"
    elif int(value) == 0 or int(value) in HEAP:
        yield path, hex(int(value))
    else:
        yield path, "elsewhere"
        if pointers and kind.target().strip_typedefs().code != gdb.TYPE_CODE_VOID:
            yield from leaves(f"{path}*", value.dereference(), pointers - 1)


def variables(frame: gdb.Frame) -> Iterator[gdb.Symbol]:
    """Those whose declarations have run."""
    block = frame.block()
    line = frame.find_sal().line
    while True:
        yield from (each for each in block if each.is_argument or each.is_variable and each.line < line)
        if block.function:
            return
        block = block.superblock


def show(path: str, value: gdb.Value, pointers: int) -> None:
    for leaf, text in leaves(path, value, pointers):
        print(f"@{leaf}\t{text}")


def show_frames(stop: int, seen: set[str], pointers: int) -> None:
    frames = []
    frame = gdb.newest_frame().older()
    while frame:
        frames += [frame] if frame.function() and frame.type() != gdb.TAILCALL_FRAME else []
        frame = None if frame.name() in ("main", "types::main") else frame.older()
    calls = ""
    for depth, frame in enumerate(reversed(frames)):
        calls += f"{frame.name()}:{frame.find_sal().line} "
        place = f"{stop}/{depth}"
        print(f"@{place}\t{frame.name()}:{frame.find_sal().line}")
        # Outer frames change little from one stop to the next.
        if calls in seen and depth + 3 < len(frames):
            continue
        seen.add(calls)
        # The length of an array is looked for in the selected frame.
        frame.select()
        for symbol in variables(frame):
            path = f"{place}/{frame.name()}/{symbol.name}:{symbol.line}"
            if pointers:
                print(f"@{path} has the type\t{symbol.type}")
            show(path, symbol.value(frame), pointers)


def session(start: str, is_thorough: bool) -> None:
    """`start` is the command that runs the program. Unless it `is_thorough`, it shows no types and follows nothing."""
    gdb.execute("break stop_here")
    gdb.execute(start)
    seen: set[str] = set()
    stop = 0
    while gdb.selected_inferior().pid:
        show_frames(stop, seen, POINTERS if is_thorough else 0)
        for name in GLOBALS if is_thorough else []:
            symbol = gdb.lookup_global_symbol(name) or gdb.lookup_static_symbol(name)
            # Without the library's help, a debugger cannot find the variables of a remote thread.
            if symbol and (start == "run" or "_own" not in name):
                show(f"{stop}/{name}", symbol.value(gdb.newest_frame()), 0)
        stop += 1
        gdb.execute("continue", to_string=True)
    print(f"@exit status\t{gdb.convenience_variable('_exitcode')}")
