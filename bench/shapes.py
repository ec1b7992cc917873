"""Modules that grow in one respect at a time. Each generator gives about `size` instructions."""

from collections.abc import Callable, Iterator

Lines = Iterator[str]

_DECLARATIONS = "declare i32 @get(i32)\ndeclare void @put(i32)\ndeclare void @escape(ptr)\n"

# Constants start here, so that they need literal pools at every size. From 0, only a large input would have any.
_WIDE = 0x12345


def _function(body: Callable[[int], Lines]) -> Callable[[int], Lines]:
    def whole(size: int) -> Lines:
        yield "define i32 @f(i32 %v0, ptr %p) #0 {\nentry:"
        yield from body(size)
        yield "}"

    return whole


@_function
def block_length(size: int) -> Lines:
    count = size // 5
    for i in range(count):
        yield f"%a{i} = getelementptr i32, ptr %p, i32 {i * 7 % 1009}\n%l{i} = load i32, ptr %a{i}"
        yield f"%m{i} = mul i32 %l{i}, %v{i}\n%v{i + 1} = xor i32 %m{i}, {i * 40503 + 0x1234567}"
        yield f"store i32 %v{i + 1}, ptr %a{i}"
    yield f"ret i32 %v{count}"


@_function
def branches(size: int) -> Lines:
    count = size // 7
    yield "br label %test0"
    for i in range(count):
        yield f"test{i}:\n%x{i} = call i32 @get(i32 %v{i})\n%c{i} = icmp ult i32 %x{i}, {_WIDE + i}"
        yield f"br i1 %c{i}, label %then{i}, label %join{i}"
        yield f"then{i}:\n%t{i} = call i32 @get(i32 %x{i})\nbr label %join{i}"
        yield f"join{i}:\n%v{i + 1} = phi i32 [%t{i}, %then{i}], [%v{i}, %test{i}]\nbr label %test{i + 1}"
    yield f"test{count}:\nret i32 %v{count}"


@_function
def early_exits(size: int) -> Lines:
    count = size // 4
    yield "br label %test0"
    for i in range(count):
        yield f"test{i}:\n%v{i + 1} = call i32 @get(i32 %v{i})\n%c{i} = icmp eq i32 %v{i + 1}, {_WIDE + i}"
        yield f"br i1 %c{i}, label %test{count}, label %{f'test{i + 1}' if i + 1 < count else 'last'}"
    incoming = "".join(f"[%v{i}, %test{i}], " for i in range(count))
    yield f"last:\nbr label %test{count}\ntest{count}:\n%result = phi i32 {incoming}[0, %last]\nret i32 %result"


@_function
def ladder(size: int) -> Lines:
    """A chain that runs both ways and is entered at both ends, so every cycle has several entries."""
    count = size // 3
    yield f"%c = icmp eq i32 %v0, 0\nbr i1 %c, label %rung1, label %rung{count}"
    for i in range(1, count + 1):
        yield f"rung{i}:\n%x{i} = call i32 @get(i32 {_WIDE + i})\n%c{i} = icmp eq i32 %x{i}, 0"
        yield f"br i1 %c{i}, label %rung{i + 1}, label %rung{i - 1}"
    yield f"rung0:\nret i32 0\nrung{count + 1}:\nret i32 1"


@_function
def switch_cases(size: int) -> Lines:
    cases = range(size // 4)
    yield "switch i32 %v0, label %end [" + " ".join(f"i32 {i + i // 50 * 1000}, label %case{i}" for i in cases) + "]"
    for i in cases:
        yield f"case{i}:\n%r{i} = call i32 @get(i32 {_WIDE + i * 37})"
        yield f"%s{i} = add i32 %r{i}, {_WIDE + i}\nbr label %end"
    yield "end:\n%result = phi i32 [0, %entry]" + "".join(f", [%s{i}, %case{i}]" for i in cases) + "\nret i32 %result"


@_function
def sparse_cases(size: int) -> Lines:
    """No table can hold these, so each has comparisons of its own."""
    cases = range(size // 2)
    yield "switch i32 %v0, label %end [" + " ".join(f"i32 {i * 1013 + i * i % 7}, label %case{i}" for i in cases) + "]"
    yield from (f"case{i}:\n%r{i} = call i32 @get(i32 {_WIDE + i})\nbr label %end" for i in cases)
    yield "end:\n%result = phi i32 [0, %entry]" + "".join(f", [%r{i}, %case{i}]" for i in cases) + "\nret i32 %result"


@_function
def live_values(size: int) -> Lines:
    values = range(size // 2)
    yield from (f"%x{i} = call i32 @get(i32 {_WIDE + i})" for i in values)
    yield from (f"call void @put(i32 %x{i})" for i in values)
    yield "ret i32 0"


def _loop_head(i: int, before: str) -> str:
    return f"br label %head{i}\nhead{i}:\n%i{i} = phi i32 [0, %{before}], [%n{i}, %latch{i}]\ncall void @put(i32 %i{i})"


def _loop_latch(i: int) -> str:
    step = f"br label %latch{i}\nlatch{i}:\n%n{i} = add nsw i32 %i{i}, 1\n%c{i} = icmp slt i32 %n{i}, %v0"
    return f"{step}\nbr i1 %c{i}, label %head{i}, label %exit{i}\nexit{i}:"


@_function
def loop_depth(size: int) -> Lines:
    loops = range(size // 7)
    yield from (_loop_head(i, f"head{i - 1}" if i else "entry") for i in loops)
    yield from (_loop_latch(i) for i in reversed(loops))
    yield "ret i32 0"


@_function
def loop_count(size: int) -> Lines:
    for i in range(size // 7):
        yield from (_loop_head(i, f"exit{i - 1}" if i else "entry"), _loop_latch(i))
    yield "ret i32 0"


@_function
def allocas(size: int) -> Lines:
    count = size // 5
    yield from (f"%s{i} = alloca i32" for i in range(count))
    for i in range(count):
        yield f"store i32 %v{i}, ptr %s{i}\ncall void @escape(ptr {f'%s{i}' if i % 2 else '%p'})"
        yield f"%l{i} = load i32, ptr %s{i // 2}\n%v{i + 1} = add i32 %l{i}, %v{i}"
    yield f"ret i32 %v{count}"


def call_chain(size: int) -> Lines:
    count = size // 3
    for i in range(count):
        callee = f"f{i + 1}" if i + 1 < count else "get"
        yield f"define {'internal' if i else ''} i32 @f{i}(i32 %x) #0 {{\n%y = call i32 @get(i32 %x)"
        yield f"%z = call i32 @{callee}(i32 %y)\nret i32 %z\n}}"


def global_count(size: int) -> Lines:
    for i in range(size // 4):
        yield f"@g{i} = internal global i32 {i}\ndefine i32 @f{i}(i32 %x) #0 {{\n%old = load i32, ptr @g{i // 2}"
        yield f"store i32 %x, ptr @g{i}\nret i32 %old\n}}"


SHAPES = {
    "block_length": block_length,
    "branches": branches,
    "early_exits": early_exits,
    "ladder": ladder,
    "switch_cases": switch_cases,
    "sparse_cases": sparse_cases,
    "live_values": live_values,
    "loop_depth": loop_depth,
    "loop_count": loop_count,
    "allocas": allocas,
    "call_chain": call_chain,
    "global_count": global_count,
}


def module_text(shape: str, size: int) -> str:
    """The text has no triple, and does not define its attribute group #0."""
    return "\n".join([_DECLARATIONS, *SHAPES[shape](size), ""])
