"""Writes random IR of the kinds that C rarely gives: odd widths, vectors, irreducible loops, many live values, huge
frames, far branches and dense literals.

A program has no undefined behaviour, and prints a checksum. Variables live in allocas, so any control flow is valid,
and a counter of fuel ends every loop.
"""

import random
from typing import NamedTuple

from testbed.campaigns.ir_expressions import I8, I32, I64, MEMORY_SIZE, Expressions, Type

_USUAL = [I8, Type(16), I32, I32, I32, I64]
_ODD = [Type(bits) for bits in (1, 1, 2, 5, 13, 24, 31, 33, 37, 48, 63, 65, 96, 128, 200)]
_FLOATS = [Type(32, True), Type(64, True)]
_VECTORS = [Type(bits, False, lanes) for bits in (8, 16, 32) for lanes in (2, 3, 4, 8)]
_VECTORS += [Type(8, False, 16), Type(64, False, 2), Type(1, False, 4), Type(12, False, 2), Type(32, False, 1)]
_VECTORS += [Type(32, True, 2), Type(32, True, 3), Type(32, True, 4), Type(64, True, 2)]


class Signature(NamedTuple):
    name: str
    result: Type
    parameters: list[Type]
    convention: str


class Body(Expressions):
    """One function's statements and control flow."""

    def record(self, of: Type, value: str) -> None:
        """Mixes every bit of a value into the checksum."""
        whole = Type(of.total_bits)
        value = self.emit(f"bitcast {of} {value} to {whole}")
        for shift in range(0, whole.bits, 32):
            word = self.resize(self.emit(f"lshr {whole} {value}, {shift}"), whole, I32, "zext")
            self.lines.append(f"  call void @record(i32 {word})")

    def call(self, callee: Signature) -> str:
        arguments = ", ".join(f"{of} {self.operand(of, 1)}" for of in callee.parameters)
        return self.emit(f"call {callee.convention} {callee.result} @{callee.name}({arguments})")

    def change_memory(self) -> None:
        of = self.random.choice(self.palette)
        if of.bits % 8 == 0 and self.random.random() < 0.75:
            value = self.value(of, 2)
            pointer, alignment = self.address(of.total_bits // 8)
            self.lines.append(f"  store {of} {value}, ptr {pointer}, align {alignment}")
            return
        size = self.random.choice([1, 2, 3, 4, 7, 8, 12, 16, 24, 33, 64])
        target = "ptr align {1} {0}".format(*self.address(size))
        if self.random.random() < 0.5:
            self.lines.append(f"  call void @llvm.memset.p0.i32({target}, i8 {self.operand(I8, 0)}, i32 {size}, i1 0)")
        else:
            source = "ptr align {1} {0}".format(*self.address(size))
            self.lines.append(f"  call void @llvm.memmove.p0.p0.i32({target}, {source}, i32 {size}, i1 0)")

    def statement(self, callees: list[Signature]) -> None:
        of, variable = self.random.choice(self.variables)
        kind = self.random.random()
        if kind < 0.15:
            self.change_memory()
        elif kind < 0.25:
            self.record(of, self.value(of, 2))
        elif kind < 0.32 and callees:
            callee = callees.pop()
            self.lines.append(f"  store {of} {self.convert(self.call(callee), callee.result, of)}, ptr {variable}")
        else:
            self.lines.append(f"  store {of} {self.value(of, self.random.randint(1, 4))}, ptr {variable}")

    def terminator(self, block: int, block_count: int) -> None:
        def successor() -> str:
            if self.random.random() < 0.25:
                return f"label %again{self.random.randint(0, block)}"
            return f"label %block{min(block_count, block + self.random.choice([1, 1, 1, 2, 2, 3, 7]))}"

        kind = self.random.random()
        if kind < 0.2:
            self.lines.append(f"  br label %block{block + 1}")
        elif kind < 0.85:
            self.lines.append(f"  br i1 {self.condition(0, 1)}, {successor()}, {successor()}")
        else:
            of = self.random.choice([kind for kind in self.palette if not kind.lanes and not kind.is_float])
            first, stride = int(self.number(of)), self.random.choice([1, 1, 1, 4, 1000])
            keys = {
                (first + stride * self.random.randrange(16)) % (1 << of.bits) for _ in range(self.random.randint(1, 20))
            }
            small = self.emit(f"and {of} {self.value(of, 1)}, {self.splat(of, 15)}")
            value = self.emit(
                f"add {of} {self.emit(f'mul {of} {small}, {self.splat(of, stride)}')}, {self.splat(of, first)}"
            )
            cases = " ".join(f"{of} {key}, {successor()}" for key in sorted(keys))
            self.lines.append(f"  switch {of} {value}, {successor()} [{cases}]")

    def entry(self, signature: Signature) -> None:
        others = self.random.choices(self.palette, k=self.random.choice([2, 4, 8, 24]))
        self.variables = [(of, self.emit(f"alloca {of}")) for of in [*signature.parameters, *others, I32]]
        self.lines += ["  %fuel = alloca i32", f"  store i32 {self.random.randint(2, 9)}, ptr %fuel"]
        for index, (of, variable) in enumerate(self.variables):
            value = f"%argument{index}" if index < len(signature.parameters) else self.constant(of)
            self.lines.append(f"  store {of} {value}, ptr {variable}")
        for _ in range(self.random.choice([0, 0, 1, 2])):
            size = self.random.choice([128, 128, 1000, 4104, 70000])
            array = self.emit(f"alloca [{size} x i8], align {self.random.choice([8, 8, 8, 64])}")
            self.lines.append(f"  call void @llvm.memset.p0.i32(ptr {array}, i8 {size % 251}, i32 {size}, i1 0)")
            self.arrays.append((array, size))
        self.lines.append("  br label %block0")

    def define(self, signature: Signature, callees: list[Signature], has_long_block: bool) -> list[str]:
        self.entry(signature)
        block_count = self.random.choice([1, 3, 6, 12])
        for block in range(block_count):
            self.in_block = []
            self.lines.append(f"again{block}:")
            fuel = self.emit(f"sub i32 {self.emit('load i32, ptr %fuel')}, 1")
            self.lines.append(f"  store i32 {fuel}, ptr %fuel")
            self.lines.append(
                f"  br i1 {self.emit(f'icmp sgt i32 {fuel}, 0')}, label %block{block}, label %block{block_count}"
            )
            self.lines.append(f"block{block}:")
            is_long = has_long_block and block == block_count // 2
            for _ in range(150 if is_long else self.random.choice([0, 1, 1, 2, 3, 6])):
                self.statement(callees)
            self.terminator(block, block_count)
        self.in_block = []
        self.lines.append(f"block{block_count}:")
        for of, variable in self.variables[:: self.random.choice([1, 1, 3])]:
            self.record(of, self.emit(f"load {of}, ptr {variable}"))
        self.lines.append(f"  ret {signature.result} {self.value(signature.result, 2)}")
        return self.lines


_SUPPORT = r"""
@checksum = internal global i32 0
@format = private constant [6 x i8] c"%08x\0A\00"
declare i32 @printf(ptr, ...)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)

define internal void @record(i32 %word) #0 {
  %old = load i32, ptr @checksum
  %mixed = xor i32 %old, %word
  %spread = mul i32 %mixed, 16777619
  %high = lshr i32 %spread, 15
  %new = add i32 %spread, %high
  store i32 %new, ptr @checksum
  ret void
}
"""


def _main(body: Body, functions: list[Signature]) -> list[str]:
    for callee in functions * 2:
        body.record(callee.result, body.call(callee))
    for offset in range(0, MEMORY_SIZE, 8):
        body.record(I64, body.emit(f"load i64, ptr getelementptr (i8, ptr @memory, i32 {offset})"))
    body.emit(f"call i32 (ptr, ...) @printf(ptr @format, i32 {body.emit('load i32, ptr @checksum')})")
    return ["define i32 @main() #0 {", *body.lines, "  ret i32 0", "}"]


def program(seed: int) -> str:
    """The text has no triple, and its functions use the attribute group #0, which it does not define."""
    source = random.Random(seed)
    extras: list[Type] = source.choice([[], _ODD, _ODD, _FLOATS, _VECTORS, _ODD + _FLOATS * 3 + _VECTORS])
    palette = [I32, *source.choices(_USUAL, k=2), *source.choices(extras or _USUAL, k=3)]
    declarations: set[str] = set()
    contents = ", ".join(f"i8 {source.getrandbits(8)}" for _ in range(MEMORY_SIZE))
    lines = [_SUPPORT, f"@memory = global [{MEMORY_SIZE} x i8] [{contents}], align 8"]
    functions: list[Signature] = []
    for number in range(5):
        linkage, convention = source.choice([("", ""), ("internal", ""), ("internal", "fastcc")])
        signature = Signature(
            f"f{number}", source.choice(palette), source.choices(palette, k=source.randint(0, 7)), convention
        )
        parameters = ", ".join(f"{of} %argument{index}" for index, of in enumerate(signature.parameters))
        lines.append(f"define {linkage} {convention} {signature.result} @f{number}({parameters}) #0 {{")
        callees = source.choices(functions, k=2) if functions else []
        lines += [*Body(source, palette, declarations).define(signature, callees, source.random() < 0.04), "}"]
        functions.append(signature)
    lines += _main(Body(source, palette, declarations), functions)
    return "\n".join([*lines, *sorted(declarations), ""])
