"""Random IR expressions of any type, whose results are defined and are the same on any little-endian machine.

Shift amounts and divisors are made safe. Floats are kept away from zero, infinity and NaN, where machines differ.
"""

import random
import struct
from collections.abc import Callable
from typing import NamedTuple

MEMORY_SIZE = 256


class Type(NamedTuple):
    bits: int
    is_float: bool = False
    lanes: int = 0

    def __str__(self) -> str:
        name = f"i{self.bits}" if not self.is_float else "float" if self.bits == 32 else "double"
        return f"<{self.lanes} x {name}>" if self.lanes else name

    @property
    def scalar(self) -> "Type":
        return self._replace(lanes=0)

    @property
    def suffix(self) -> str:
        return (f"v{self.lanes}" if self.lanes else "") + f"{'f' if self.is_float else 'i'}{self.bits}"

    @property
    def total_bits(self) -> int:
        return self.bits * (self.lanes or 1)

    def integers(self, bits: int) -> "Type":
        return Type(bits, False, self.lanes)


I1, I8, I32, I64 = Type(1), Type(8), Type(32), Type(64)


class Expressions:
    """Appends instructions to `lines`. Each method returns the operand that holds its result."""

    def __init__(self, source: random.Random, palette: list[Type], declarations: set[str]) -> None:
        self.random = source
        self.palette = palette
        self.declarations = declarations
        self.lines: list[str] = []
        self.variables: list[tuple[Type, str]] = []
        self.in_block: list[tuple[Type, str]] = []
        self.arrays = [("@memory", MEMORY_SIZE)]

    def emit(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def intrinsic(self, name: str, result: Type | str, *arguments: tuple[Type | str, str]) -> str:
        self.declarations.add(f"declare {result} @llvm.{name}({', '.join(str(of) for of, _ in arguments)})")
        return self.emit(f"call {result} @llvm.{name}({', '.join(f'{of} {value}' for of, value in arguments)})")

    def literal(self, of: Type, choose: Callable[[], float]) -> str:
        def lane() -> str:
            if not of.is_float:
                return str(int(choose()) % (1 << of.bits))
            rounded = struct.unpack("f", struct.pack("f", choose()))[0]
            return "0x" + struct.pack(">d", rounded).hex()

        return "<" + ", ".join(f"{of.scalar} {lane()}" for _ in range(of.lanes)) + ">" if of.lanes else lane()

    def splat(self, of: Type, value: float) -> str:
        return self.literal(of, lambda: value)

    def number(self, of: Type) -> float:
        if of.is_float:
            return self.random.choice([1, -1, 2, 0.5, 16, self.random.uniform(1, 900), self.random.uniform(-9, -0.1)])
        bit, other = 1 << self.random.randrange(of.bits), 1 << self.random.randrange(of.bits)
        choices = [self.random.randint(-2, 9), self.random.randint(-300, 300), bit, bit - 1, -bit, bit - other]
        return self.random.choice([*choices, 1 << of.bits - 1, self.random.getrandbits(of.bits)])

    def constant(self, of: Type) -> str:
        return (
            self.splat(of, self.number(of)) if self.random.random() < 0.6 else self.literal(of, lambda: self.number(of))
        )

    def select(self, condition: str, of: Type, chosen: str, otherwise: str) -> str:
        return self.emit(f"select {of.integers(1)} {condition}, {of} {chosen}, {of} {otherwise}")

    def tame(self, of: Type, value: str) -> str:
        size = self.intrinsic(f"fabs.{of.suffix}", of, (of, value))
        above = self.emit(f"fcmp ogt {of} {size}, {self.splat(of, 1e-9)}")
        below = self.emit(f"fcmp olt {of} {size}, {self.splat(of, 1e15)}")
        return self.select(self.emit(f"and {of.integers(1)} {above}, {below}"), of, value, self.constant(of))

    def resize(self, value: str, source: Type, to: Type, extension: str = "") -> str:
        if source.bits == to.bits:
            return value
        if to.is_float:
            return self.emit(f"{'fptrunc' if to.bits < source.bits else 'fpext'} {source} {value} to {to}")
        opcode = "trunc" if to.bits < source.bits else extension or self.random.choice(["zext", "sext"])
        return self.emit(f"{opcode} {source} {value} to {to}")

    def convert(self, value: str, source: Type, to: Type) -> str:
        if source.lanes != to.lanes:
            return self.change_lanes(value, source, to)
        if source.is_float == to.is_float:
            return self.resize(value, source, to)
        sign = self.random.choice("su")
        if source.is_float:
            middle = to.integers(min(to.bits, 64))
            result = self.intrinsic(f"fpto{sign}i.sat.{middle.suffix}.{source.suffix}", middle, (source, value))
            return self.resize(result, middle, to)
        middle = source.integers(min(source.bits, 64))
        return self.tame(to, self.emit(f"{sign}itofp {middle} {self.resize(value, source, middle)} to {to}"))

    def change_lanes(self, value: str, source: Type, to: Type) -> str:
        # LLVM, the reference, casts a constant wrongly if neither lane width divides the other.
        is_misfolded = not value.startswith("%") and source.bits % to.bits and to.bits % source.bits
        if not to.is_float and source.total_bits == to.total_bits and not is_misfolded:
            return self.emit(f"bitcast {source} {value} to {to}")
        if not source.lanes:
            lane, index = self.convert(value, source, to.scalar), self.index(to.lanes)
            return self.emit(f"insertelement {to} {self.leaf(to)}, {to.scalar} {lane}, i32 {index}")
        if to.lanes:
            return self.convert(self.shuffle(source, value, to.lanes), source._replace(lanes=to.lanes), to)
        if source.is_float or self.random.random() < 0.5:
            lane = self.emit(f"extractelement {source} {value}, i32 {self.index(source.lanes)}")
        else:
            operation = self.random.choice("add mul and or xor smin smax umin umax".split())
            lane = self.intrinsic(f"vector.reduce.{operation}.{source.suffix}", source.scalar, (source, value))
        return self.convert(lane, source.scalar, to)

    def shuffle(self, of: Type, value: str, lanes: int) -> str:
        start, stride = self.random.randrange(of.lanes), self.random.choice([0, 1, 1, 2, -1, None])
        picks = [self.random.randrange(99) if stride is None else start + lane * stride for lane in range(lanes)]
        mask = ", ".join(f"i32 {pick % (2 * of.lanes)}" for pick in picks)
        return self.emit(f"shufflevector {of} {value}, {of} {self.leaf(of)}, <{lanes} x i32> <{mask}>")

    def index(self, limit: int) -> str:
        if self.random.random() < 0.7:
            return str(self.random.randrange(limit))
        return self.emit(f"urem i32 {self.leaf(I32)}, {limit}")

    def address(self, size: int) -> tuple[str, int]:
        """Returns a pointer to `size` bytes, and its alignment."""
        array, length = self.random.choice(self.arrays)
        alignment = self.random.choice([1, min(size & -size, 8), min(size & -size, 8)])
        # A few places at both ends, so that accesses often overlap.
        start = self.random.choice([0, length - MEMORY_SIZE // 2])
        base = self.emit(f"getelementptr inbounds i8, ptr {array}, i32 {start}")
        index = self.index(max(1, min(8, (MEMORY_SIZE // 2 - size) // alignment)))
        return self.emit(f"getelementptr inbounds [{alignment} x i8], ptr {base}, i32 {index}"), alignment

    def leaf(self, of: Type) -> str:
        recent = [name for kind, name in self.in_block[-12:] if kind == of]
        if recent and self.random.random() < 0.4:
            return self.random.choice(recent)
        if alike := [name for kind, name in self.variables if kind == of]:
            return self.emit(f"load {of}, ptr {self.random.choice(alike)}")
        return self.constant(of)

    def operand(self, of: Type, depth: int) -> str:
        return self.constant(of) if self.random.random() < 0.4 else self.value(of, depth)

    def value(self, of: Type, depth: int) -> str:
        if depth <= 0:
            return self.leaf(of)
        makers = {self.conversion: 4, self.choice: 2, self.from_memory: 1}
        if of.is_float:
            makers[self.float_operation] = 8
        else:
            makers |= {self.arithmetic: 8, self.shift: 3, self.division: 1, self.bit_intrinsic: 3, self.comparison: 1}
        make = self.random.choices(list(makers), list(makers.values()))[0]
        result = make(of, depth - self.random.randint(1, 2))
        self.in_block.append((of, result))
        return result

    def conversion(self, of: Type, depth: int) -> str:
        source = self.random.choice(self.palette)
        if of.lanes and self.random.random() < 0.3:
            return self.shuffle(of, self.value(of, depth), of.lanes)
        return self.convert(self.value(source, depth), source, of)

    def condition(self, lanes: int, depth: int) -> str:
        of = self.random.choice([kind for kind in self.palette if kind.lanes == lanes] or [Type(32, False, lanes)])
        test = "icmp " + self.random.choice("eq ne ult ule ugt uge slt sle sgt sge".split())
        if of.is_float:
            test = "fcmp " + self.random.choice("ou") + self.random.choice("eq ne lt le gt ge".split())
        result = self.emit(f"{test} {of} {self.value(of, depth)}, {self.operand(of, depth)}")
        if self.random.random() < 0.2:
            opcode = self.random.choice(["and", "or", "xor"])
            return self.emit(f"{opcode} {of.integers(1)} {result}, {self.condition(lanes, 0)}")
        return result

    def comparison(self, of: Type, depth: int) -> str:
        return self.resize(self.condition(of.lanes, depth), of.integers(1), of)

    def choice(self, of: Type, depth: int) -> str:
        lanes = self.random.choice([0, of.lanes])
        condition, chosen, otherwise = self.condition(lanes, depth), self.operand(of, depth), self.operand(of, depth)
        return self.emit(f"select {Type(1, False, lanes)} {condition}, {of} {chosen}, {of} {otherwise}")

    def from_memory(self, of: Type, depth: int) -> str:
        if of.bits % 8 or of.is_float:
            return self.leaf(of)
        pointer, alignment = self.address(of.total_bits // 8)
        return self.emit(f"load {self.random.choice(['', '', 'volatile '])}{of}, ptr {pointer}, align {alignment}")

    def arithmetic(self, of: Type, depth: int) -> str:
        opcode = self.random.choice("add add sub sub mul and and or xor".split())
        operands = [self.value(of, depth), self.operand(of, depth)]
        self.random.shuffle(operands)
        if opcode in ("add", "sub", "mul") and of.bits >= 8 and self.random.random() < 0.2:
            half = of.integers((of.bits - 1) // 2)
            operands = [self.resize(self.resize(value, of, half), half, of) for value in operands]
            opcode += " nsw"
        return self.emit(f"{opcode} {of} {operands[0]}, {operands[1]}")

    def shift(self, of: Type, depth: int) -> str:
        amount = self.splat(of, self.random.randrange(of.bits))
        if of.bits > 1 and self.random.random() < 0.4:
            amount = self.emit(f"urem {of} {self.value(of, depth)}, {self.splat(of, of.bits)}")
        return self.emit(f"{self.random.choice(['shl', 'lshr', 'ashr'])} {of} {self.value(of, depth)}, {amount}")

    def division(self, of: Type, depth: int) -> str:
        if of.bits < 3:
            return self.leaf(of)
        divisor = self.operand(of, depth)
        is_safe = self.emit(
            f"icmp ugt {of} {self.emit(f'add {of} {divisor}, {self.splat(of, 1)}')}, {self.splat(of, 1)}"
        )
        divisor = self.select(is_safe, of, divisor, self.splat(of, 3))
        return self.emit(
            f"{self.random.choice(['udiv', 'sdiv', 'urem', 'srem'])} {of} {self.value(of, depth)}, {divisor}"
        )

    def bit_intrinsic(self, of: Type, depth: int) -> str:
        shapes = dict.fromkeys(["ctpop", "bitreverse", *["bswap"] * (of.bits % 16 == 0)], "")
        shapes |= dict.fromkeys(["ctlz", "cttz", "abs"], "flag") | dict.fromkeys(["fshl", "fshr"], "two")
        shapes |= dict.fromkeys("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split(), "one")
        shapes |= {f"{sign}{operation}.with.overflow": "one" for sign in "su" for operation in ("add", "sub", "mul")}
        name = self.random.choice(list(shapes))
        arguments = [(of, self.value(of, depth))]
        arguments += [(of, self.operand(of, depth)) for _ in range({"one": 1, "two": 2}.get(shapes[name], 0))]
        arguments += [(I1, "false")] * (shapes[name] == "flag")
        if not name.endswith("overflow"):
            return self.intrinsic(f"{name}.{of.suffix}", of, *arguments)
        pair = f"{{{of}, {of.integers(1)}}}"
        both = self.intrinsic(f"{name}.{of.suffix}", pair, *arguments)
        result, overflowed = (self.emit(f"extractvalue {pair} {both}, {field}") for field in (0, 1))
        return self.select(overflowed, of, self.emit(f"xor {of} {result}, {self.constant(of)}"), result)

    def float_operation(self, of: Type, depth: int) -> str:
        name = self.random.choice("fadd fadd fsub fmul fmul fdiv fneg copysign minnum maxnum floor sqrt".split())
        left = self.value(of, depth)
        if name == "fneg":
            return self.emit(f"fneg {of} {left}")
        if name in ("floor", "sqrt"):
            return self.tame(of, self.intrinsic(f"{name}.{of.suffix}", of, (of, left)))
        right = self.operand(of, depth)
        if name.startswith("f"):
            return self.tame(of, self.emit(f"{name} {of} {left}, {right}"))
        return self.intrinsic(f"{name}.{of.suffix}", of, (of, left), (of, right))
