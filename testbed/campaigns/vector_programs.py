"""Writes IR that applies each vector operation, and the combinations that have an instruction of their own, to many
types and lane counts. The program prints a hash of each function's results. All of them are defined."""

import random
from collections.abc import Callable
from dataclasses import dataclass

_WIDTHS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "float": 32, "double": 64}
_SUFFIXES = {"float": "f32", "double": "f64"}
_INTEGERS = ["i8", "i16", "i32", "i64"]
_BUFFER = 1024


@dataclass(frozen=True)
class Value:
    lane: str
    count: int
    name: str

    @property
    def type(self) -> str:
        return f"<{self.count} x {self.lane}>" if self.count else self.lane

    @property
    def width(self) -> int:
        return _WIDTHS[self.lane]

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


class Writer:
    """Writes one function, on vectors of `count` lanes."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.helpers: list[str] = []
        self.lane = rng.choice(_INTEGERS[: rng.choice([3, 4])])
        fitting = [bits // _WIDTHS[self.lane] for bits in (64, 128)]
        self.count = rng.choice(fitting * 4 + [1, 2, 3, 4, 5, 8, 12, 16, 32])

    def emit(self, lane: str, count: int, text: str) -> Value:
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return Value(lane, count, f"%v{len(self.lines) - 1}")

    def load(self, lane: str = "", count: int = -1) -> Value:
        lane, count = lane or self.lane, self.count if count < 0 else count
        if lane == "i1":
            return self.compare(self.load(self.rng.choice(_INTEGERS), count))
        alignment = self.rng.choice([1, 4, 8] if lane[0] == "i" else [8])
        base = "%integers" if lane[0] == "i" else f"%{lane}s"
        address = self.emit("ptr", 0, f"getelementptr i8, ptr {base}, i32 {self.rng.randrange(24) * alignment}")
        return self.emit(lane, count, f"load {Value(lane, count, '').type}, {address}, align {alignment}")

    def like(self, model: Value) -> Value:
        return self.load(model.lane, model.count)

    def splat(self, model: Value, number: object) -> Value:
        return Value(model.lane, model.count, f"splat ({model.lane} {number})")

    def constant(self, model: Value) -> Value:
        def number() -> int:
            placed = self.rng.randrange(256) << self.rng.randrange(0, model.width, 8)
            bits = self.rng.choice([placed, ~placed, placed << 8 | 255, self.rng.getrandbits(64), 0])
            return bits % (1 << model.width)

        if self.rng.random() < 0.7:
            return self.splat(model, number())
        return Value(model.lane, model.count, f"<{', '.join(f'{model.lane} {number()}' for _ in range(model.count))}>")

    def operand(self, model: Value) -> Value:
        choice = self.rng.random()
        if choice < 0.25 and model.lane in _INTEGERS:
            return self.constant(model)
        if choice < 0.35:
            return self.shuffle(self.like(model), [self.rng.randrange(model.count)] * model.count)
        if choice < 0.45:
            return self.shuffle(self.insert(Value(model.lane, model.count, "poison"), 0), [0] * model.count)
        return self.like(model)

    def binary(self, operation: str, left: Value, right: Value | int) -> Value:
        right = self.splat(left, right) if isinstance(right, int) else right
        return self.emit(left.lane, left.count, f"{operation} {left}, {right.name}")

    def call(self, name: str, *arguments: Value | str, lane: str = "", count: int = -1) -> Value:
        first = arguments[0]
        assert isinstance(first, Value)
        result = Value(lane or first.lane, first.count if count < 0 else count, "")
        suffixes = "".join(
            f".v{value.count}{_SUFFIXES.get(value.lane, value.lane)}" for value in ([result] if lane else []) + [first]
        )
        return self.emit(
            result.lane, result.count, f"call {result.type} @llvm.{name}{suffixes}({', '.join(map(str, arguments))})"
        )

    def cast(self, operation: str, value: Value, lane: str) -> Value:
        return self.emit(lane, value.count, f"{operation} {value} to {Value(lane, value.count, '').type}")

    def compare(self, left: Value) -> Value:
        if left.lane[0] == "i":
            kind = "icmp " + self.rng.choice("eq ne ugt uge ult ule sgt sge slt sle".split())
        else:
            kind = "fcmp " + self.rng.choice("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split())
        right = Value(left.lane, left.count, "zeroinitializer") if self.rng.random() < 0.2 else self.operand(left)
        return self.emit("i1", left.count, f"{kind} {left}, {right.name}")

    def select(self, condition: Value, chosen: Value, other: Value) -> Value:
        return self.emit(chosen.lane, chosen.count, f"select {condition}, {chosen}, {other}")

    def shuffle(self, first: Value, lanes: list[int], second: Value | None = None) -> Value:
        mask = f"<{len(lanes)} x i32> <{', '.join(f'i32 {lane}' for lane in lanes)}>"
        return self.emit(first.lane, len(lanes), f"shufflevector {first}, {second or first.type + ' poison'}, {mask}")

    def index(self, count: int) -> str:
        return (
            f"i32 {self.rng.randrange(count)}"
            if self.rng.random() < 0.8
            else str(self.emit("i32", 0, f"urem {self.load('i32', 0)}, {count}"))
        )

    def insert(self, vector: Value, lane: int | None = None) -> Value:
        scalar = (
            self.extract(self.like(vector))
            if vector.lane == "i1" or self.rng.random() < 0.3
            else self.load(vector.lane, 0)
        )
        index = self.index(vector.count) if lane is None else f"i32 {lane}"
        return self.emit(vector.lane, vector.count, f"insertelement {vector}, {scalar}, {index}")

    def extract(self, vector: Value) -> Value:
        return self.emit(vector.lane, 0, f"extractelement {vector}, {self.index(vector.count)}")

    def any(self) -> Value:
        return self.load(self.rng.choice([self.lane] * 6 + ["float", "float", "double", "i1"]))

    def floats(self) -> Value:
        return self.load(self.rng.choice(["float"] * 4 + ["double"]), self.rng.choice([2, 4, self.count]))

    def with_nans(self, value: Value) -> Value:
        return self.select(self.load("i1", value.count), self.splat(value, "0x7FF8000000000000"), value)

    def pair(self) -> tuple[Value, Value]:
        """Two values that are extended alike."""
        narrow = self.rng.choice(_INTEGERS[:3])
        wide = self.rng.choice([_INTEGERS[_INTEGERS.index(narrow) + 1]] * 3 + ["i64"])
        kind, first = self.rng.choice(["zext", "sext"]), self.load(narrow)
        return self.cast(kind, first, wide), self.cast(kind, self.operand(first), wide)


def _arithmetic(writer: Writer) -> Value:
    a = writer.load(writer.rng.choice([writer.lane] * 8 + ["i1"]))
    return writer.binary(writer.rng.choice("add sub mul and or xor".split()), a, writer.operand(a))


def _logic(writer: Writer) -> Value:
    a, b, mask = writer.load(), writer.load(), writer.load()
    amount = writer.rng.randrange(1, a.width)
    choice = writer.rng.randrange(4)
    if choice == 0:
        return writer.binary(writer.rng.choice(["and", "or"]), a, writer.binary("xor", b, -1))
    if choice == 1:
        return writer.binary(
            "or", writer.binary("and", a, mask), writer.binary("and", b, writer.binary("xor", mask, -1))
        )
    if choice == 2:
        return writer.binary("or", writer.binary("and", a, (1 << amount) - 1), writer.binary("shl", b, amount))
    return writer.binary("or", writer.binary("and", a, -1 << a.width - amount), writer.binary("lshr", b, amount))


def _shift(writer: Writer) -> Value:
    a = writer.pair()[0] if writer.rng.random() < 0.3 else writer.load()
    amount = (
        writer.splat(a, writer.rng.randrange(a.width))
        if writer.rng.random() < 0.6
        else writer.binary("and", writer.operand(a), a.width - 1)
    )
    kind = writer.rng.choice("shl shl lshr lshr ashr ashr sshl.sat ushl.sat".split())
    shifted = writer.call(kind, a, amount) if "." in kind else writer.binary(kind, a, amount)
    return writer.binary("add", writer.like(a), shifted) if writer.rng.random() < 0.3 else shifted


def _division(writer: Writer) -> Value:
    a = writer.load()
    divisor: Value | int = writer.rng.choice([1, 2, 3, 7, 16, 100, 127, -2, -5, -128])
    if writer.rng.random() < 0.2:
        divisor = writer.binary("or", writer.binary("lshr", writer.load(), 2), 1)
    return writer.binary(writer.rng.choice("udiv sdiv urem srem".split()), a, divisor)


def _intrinsic(writer: Writer) -> Value:
    a = writer.load()
    name = writer.rng.choice(
        "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat abs ctlz cttz ctpop bswap bitreverse fshl fshr scmp "
        "ucmp smul.fix umul.fix.sat".split()
    )
    if name in ("abs", "ctlz", "cttz"):
        return writer.call(name, a, "i1 false")
    if name in ("ctpop", "bswap", "bitreverse"):
        return writer.call("ctpop" if name == "bswap" and a.width == 8 else name, a)
    if name[1:] == "cmp":
        return writer.call(name, a, writer.operand(a), lane=writer.rng.choice(_INTEGERS))
    last: list[Value | str] = [writer.operand(a)] if name[0] == "f" else ["i32 0"] if "fix" in name else []
    return writer.call(name, a, writer.operand(a), *last)


def _overflow(writer: Writer) -> Value:
    a, name = writer.load(), writer.rng.choice("sadd uadd ssub usub smul umul".split())
    pair = f"{{ {a.type}, <{a.count} x i1> }}"
    both = writer.emit(pair, 0, f"call {pair} @llvm.{name}.with.overflow.v{a.count}{a.lane}({a}, {writer.operand(a)})")
    return writer.emit("i1", a.count, f"extractvalue {both}, 1")


def _widening(writer: Writer) -> Value:
    a, b = writer.pair()
    kind = writer.rng.choice(["add", "sub", "mul", "mul", "distance", "wide"])
    if kind == "wide":
        return writer.binary(writer.rng.choice(["add", "sub"]), writer.like(a), b)
    result = (
        writer.call("abs", writer.binary("sub", a, b), "i1 false") if kind == "distance" else writer.binary(kind, a, b)
    )
    return (
        writer.binary(writer.rng.choice(["add", "sub"]), writer.like(a), result)
        if writer.rng.random() < 0.6
        else result
    )


def _narrowing(writer: Writer) -> Value:
    a, b = writer.pair()
    narrow = f"i{a.width // 2}"
    half, kind = a.width // 2, writer.rng.randrange(6)
    amount = writer.rng.choice([1, half, writer.rng.randrange(1, a.width)])
    if kind == 0:
        total = writer.binary("add", a, b)
        wide = writer.binary("lshr", writer.binary("add", total, 1) if writer.rng.random() < 0.5 else total, 1)
    elif kind == 1:
        wide = writer.binary(
            writer.rng.choice(["lshr", "ashr"]), writer.binary("add", writer.like(a), 1 << amount - 1), amount
        )
    elif kind == 2:
        wide = writer.binary(
            "lshr", writer.binary(writer.rng.choice(["add", "sub", "xor"]), writer.like(a), writer.like(a)), amount
        )
    elif kind == 3:
        wide = writer.call("umin", writer.binary("add", a, b), writer.splat(a, (1 << half) - 1))
    else:
        low = 0 if kind == 4 else -(1 << half - 1)
        steps = [("smax", low), ("smin", low + (1 << half) - 1)]
        wide = writer.binary("sub", writer.binary("add", a, a), b)
        for name, bound in writer.rng.sample(steps, 2):
            wide = writer.call(name, wide, writer.splat(a, bound))
    return writer.cast("trunc", wide, narrow)


def _resize(writer: Writer) -> Value:
    narrow, wide = sorted(writer.rng.sample(["i1", *_INTEGERS], 2), key=_WIDTHS.__getitem__)
    kind = writer.rng.choice(["zext", "sext", "trunc"])
    return (
        writer.cast(kind, writer.load(wide), narrow)
        if kind == "trunc"
        else writer.cast(kind, writer.load(narrow), wide)
    )


def _bitcast(writer: Writer) -> Value:
    a = writer.any()
    bits = a.width * a.count
    # LLVM's x86-64 build of a cast from i24 to <24 x i1> disagrees with its ARM build.
    lanes = ["i1", *_INTEGERS] if bits.bit_count() == 1 else _INTEGERS
    lane = writer.rng.choice(
        [lane for lane in lanes if bits % _WIDTHS[lane] == 0 and bits <= 64 * _WIDTHS[lane]] or [a.lane]
    )
    if writer.rng.random() < 0.4 and bits <= 256 and lane in lanes:
        whole = writer.emit(f"i{bits}", 0, f"bitcast {a} to i{bits}")
        a = writer.emit(f"i{bits}", 0, f"add {whole}, 1")
    return writer.emit(lane, bits // _WIDTHS[lane], f"bitcast {a} to <{bits // _WIDTHS[lane]} x {lane}>")


def _float(writer: Writer) -> Value:
    a = writer.floats()
    b = writer.operand(a)
    name = writer.rng.choice(
        "fadd fsub fmul fdiv fneg fabs copysign minnum maxnum minimum maximum fmuladd fma floor sum".split()
    )
    if name == "sum":
        return writer.binary(writer.rng.choice(["fadd", "fsub"]), writer.like(a), writer.binary("fmul", a, b))
    if name in ("fadd", "fsub", "fmul", "fdiv"):
        return writer.binary(name, a, b)
    if name == "fneg":
        return writer.emit(a.lane, a.count, f"fneg {a}")
    if name in ("fabs", "floor"):
        return writer.call(name, writer.binary("fsub", a, b))
    if name.endswith("num"):
        return writer.call(name, *writer.rng.sample([writer.with_nans(a), b], 2))
    return writer.call(name, a, b, *[writer.like(a)] * name.startswith("fm"))


def _conversion(writer: Writer) -> Value:
    a, sign = writer.floats(), writer.rng.choice("su")
    scale = writer.splat(a, writer.rng.choice(["1.0", "2.0", "0.25"]))
    choice = writer.rng.randrange(4)
    if choice == 0:
        return writer.binary(
            "fmul",
            writer.cast(f"{sign}itofp", writer.load(writer.rng.choice(["i1", *_INTEGERS]), a.count), a.lane),
            scale,
        )
    if choice == 1:
        return writer.cast(
            f"fpto{sign}i", writer.binary("fmul", writer.call("fabs", a) if sign == "u" else a, scale), writer.lane
        )
    if choice == 2:
        return writer.call(
            f"fpto{sign}i.sat", writer.with_nans(writer.binary("fmul", a, writer.splat(a, "2048.0"))), lane=writer.lane
        )
    return writer.cast("fpext", a, "double") if a.lane == "float" else writer.cast("fptrunc", a, "float")


def _choice(writer: Writer) -> Value:
    a = writer.any()
    compared = writer.any()
    condition = writer.compare(compared if compared.lane[0] == "i" else writer.with_nans(compared))
    return writer.select(writer.extract(condition) if writer.rng.random() < 0.2 else condition, a, writer.operand(a))


def _shuffle(writer: Writer) -> Value:
    a = writer.any()
    n = a.count
    size, offset, which = (
        writer.rng.choice([n, n, n, 2 * n, max(n // 2, 1)]),
        writer.rng.randrange(n),
        writer.rng.randrange(2),
    )
    flip = writer.rng.choice([1, 3, 7])
    pattern: Callable[[int], int] = writer.rng.choice(
        [
            lambda lane: lane + offset,
            lambda lane: lane ^ flip,
            lambda lane: n - 1 - lane % n,
            lambda lane: 2 * lane + which,
            lambda lane: lane % 2 * n + lane // 2 + which * (n // 2),
            lambda lane: lane % 2 * n + lane // 2 * 2 + which,
            lambda lane: lane + which * (n // 2),
            lambda lane: 3 * lane + which,
            lambda lane: writer.rng.randrange(2 * n),
        ]
    )
    b, reach = writer.like(a), writer.rng.choice([n, 2 * n, 2 * n])
    first = writer.shuffle(a, [pattern(lane) % reach for lane in range(size)], b)
    if a.lane not in _INTEGERS or writer.rng.random() < 0.5:
        return first
    which = 1 - which
    second = writer.shuffle(a, [pattern(lane) % reach for lane in range(size)], b)
    if a.width < 64 and writer.rng.random() < 0.5:
        first, second = (writer.cast("zext", half, f"i{2 * a.width}") for half in (first, second))
    return writer.binary(writer.rng.choice(["add", "sub"]), first, second)


def _interleaving(writer: Writer) -> Value:
    factor = writer.rng.choice([2, 3, 4])
    lane = writer.rng.choice([*_INTEGERS[:3], "float"])
    count = writer.rng.choice([64, 128, 128]) // _WIDTHS[lane]
    wide = writer.load(lane, factor * count)
    members = [writer.shuffle(wide, list(range(member, factor * count, factor))) for member in range(factor)]
    members = [
        writer.binary("add" if lane[0] == "i" else "fadd", member, writer.like(member)) for member in members[::-1]
    ]
    members += members[: 4 - factor]
    low, high = (writer.shuffle(members[first], list(range(2 * count)), members[first + 1]) for first in (0, 2))
    return writer.shuffle(low, [place % factor * count + place // factor for place in range(factor * count)], high)


def _lanes(writer: Writer) -> Value:
    a = writer.any()
    for _ in range(writer.rng.choice([0, 1, 2, a.count])):
        a = writer.insert(a)
    return writer.extract(a) if writer.rng.random() < 0.3 else a


def _reduction(writer: Writer) -> Value:
    a = writer.any()
    names = "add add mul and or xor smin smax umin umax" if a.lane[0] == "i" else "fmin fmax"
    return writer.call(f"vector.reduce.{writer.rng.choice(names.split())}", a, count=0)


def _loop(writer: Writer) -> Value:
    start = writer.any()
    writer.lines += ["  br label %before", "before:", "  br label %loop", "loop:"]
    writer.lines.append("  %turn = phi i32 [ 0, %before ], [ %next_turn, %loop ]")
    carried = writer.emit(start.lane, start.count, f"phi {start.type} [ {start.name}, %before ], [ %next, %loop ]")
    operation = "add" if start.lane[0] == "i" else "fadd"
    writer.lines.append(f"  %next = {operation} {carried}, {writer.like(start).name}")
    writer.lines += ["  %next_turn = add i32 %turn, 1", "  %again = icmp ult i32 %turn, %turns"]
    writer.lines += ["  br i1 %again, label %loop, label %after", "after:"]
    return Value(start.lane, start.count, "%next")


def _call(writer: Writer) -> Value:
    arguments = [
        writer.load(writer.rng.choice(list(_WIDTHS)[1:]), writer.rng.choice([0, 2, 4, writer.count]))
        for _ in range(writer.rng.randint(1, 7))
    ]
    kept, position = writer.any(), writer.rng.randrange(len(arguments))
    result, name = arguments[position], f"@helper{writer.rng.getrandbits(40)}"
    parameters = ", ".join(f"{argument.type} %p{index}" for index, argument in enumerate(arguments))
    parameters += writer.rng.choice(["", ", ..."])
    writer.helpers.append(
        f"define {result.type} {name}({parameters}) noinline #0 {{\n  ret {result.type} %p{position}\n}}"
    )
    types = ", ".join(part.split(" %")[0] for part in parameters.split(", "))
    returned = writer.emit(
        result.lane, result.count, f"call {result.type} ({types}) {name}({', '.join(map(str, arguments))})"
    )
    return returned if writer.rng.random() < 0.8 else kept


_KINDS = [_arithmetic, _logic, _shift, _division, _intrinsic, _intrinsic, _overflow, _widening, _narrowing, _resize]
_KINDS += [_bitcast, _float, _conversion, _choice, _shuffle, _shuffle, _interleaving, _lanes, _reduction, _loop, _call]

_REPORT = """
@format = constant [7 x i8] c"%d %x\\0A\\00"
declare i32 @printf(ptr, ...)

define void @report(i32 %number, ptr %function) noinline #0 {
entry:
  call void @llvm.memset.p0.i32(ptr @output, i8 0, i32 4096, i1 false)
  br label %run
run:
  %turn = phi i32 [ 0, %entry ], [ %next_turn, %run ]
  %offset = mul i32 %turn, 56
  %integers = getelementptr i8, ptr @integers, i32 %offset
  %floats = getelementptr i8, ptr @floats, i32 %offset
  %doubles = getelementptr i8, ptr @doubles, i32 %offset
  %output = getelementptr [512 x i8], ptr @output, i32 %turn
  call void %function(ptr %integers, ptr %floats, ptr %doubles, ptr %output, i32 %turn)
  %next_turn = add i32 %turn, 1
  %runs_again = icmp ult i32 %next_turn, 8
  br i1 %runs_again, label %run, label %hash
hash:
  %index = phi i32 [ 0, %run ], [ %next_index, %hash ]
  %sum = phi i32 [ 0, %run ], [ %next_sum, %hash ]
  %place = getelementptr i8, ptr @output, i32 %index
  %byte = load i8, ptr %place
  %word = zext i8 %byte to i32
  %scaled = mul i32 %sum, 16777619
  %next_sum = add i32 %scaled, %word
  %next_index = add i32 %index, 1
  %hashes_again = icmp ult i32 %next_index, 4096
  br i1 %hashes_again, label %hash, label %done
done:
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i32 %next_sum)
  ret void
}
"""


def _data(rng: random.Random) -> list[str]:
    """Integers with many equal and extreme lanes, and floats whose sums and products are exact."""
    data: list[int] = []
    while len(data) < _BUFFER:
        data += [rng.choice([0, 255, 128, 127, 1, rng.randrange(256), rng.randrange(256)])] * rng.choice(
            [1, 1, 1, 2, 4, 8]
        )
    lines = [f"@integers = global [{_BUFFER} x i8] [{', '.join(f'i8 {byte}' for byte in data[:_BUFFER])}], align 8"]
    for lane in "float", "double":
        numbers = ", ".join(
            f"{lane} {rng.choice([-1, 1]) * rng.choice([4, 8, rng.randint(1, 200)]) / 4}" for _ in range(256)
        )
        lines.append(f"@{lane}s = global [256 x {lane}] [{numbers}], align 8")
    return [*lines, "@output = global [4096 x i8] zeroinitializer, align 8"]


def program(seed: int) -> str:
    rng = random.Random(seed)
    lines, calls = _data(rng), []
    for number, kind in enumerate(_KINDS * 5):
        writer = Writer(rng)
        result = kind(writer)
        if result.lane == "i1":
            result = writer.cast(rng.choice(["zext", "sext"]), result, rng.choice(_INTEGERS))
        parameters = "ptr %integers, ptr %floats, ptr %doubles, ptr %output, i32 %turns"
        lines += [*writer.helpers, f"define void @{kind.__name__[1:]}{number}({parameters}) #0 {{", *writer.lines]
        lines += [f"  store {result}, ptr %output, align {rng.choice([1, 8])}", "  ret void", "}"]
        calls.append(f"  call void @report(i32 {number}, ptr @{kind.__name__[1:]}{number})")
    return "\n".join([*lines, _REPORT, "define i32 @main() #0 {", *calls, "  ret i32 0", "}", ""])
