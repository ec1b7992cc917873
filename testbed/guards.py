"""Adds instructions to IR text, so that the undefined behaviour that a reducer most often causes shows when it runs.

A division by zero, a shift by the width or more, and `unreachable` stop the program. Stack slots start with a chosen
byte. The text must be as LLVM prints it.
"""

import re

_NAME = r'%(?:[-\w.$]+|"[^"]*")'
_SLOT = re.compile(rf"  ({_NAME}) = alloca (.+?)(?:, (i\d+ (?:{_NAME}|\d+)))?, align \d+")
_ARITHMETIC = re.compile(
    rf"  {_NAME} = (?P<operation>[su]div|[su]rem|shl|[al]shr) (?:nuw |nsw |exact )*"
    r"(?P<type>(?:<(?P<lanes>\d+) x )?i(?P<bits>\d+)>?) .*, "
    rf"(?P<right>{_NAME}|-?\d+|true|false|zeroinitializer|splat \(.*\)|<.*>)(?:, !.*)?$"
)
_STOP = """
define internal void @guard.stop_if(i1 %is_undefined) {
  br i1 %is_undefined, label %stop, label %go_on
stop:
  call void @llvm.trap()
  unreachable
go_on:
  ret void
}
"""


def _fill_slot(slot: re.Match[str], name: str, fill: int) -> list[str]:
    pointer, element, count = slot.groups("i32 1")
    return [
        f"  {name}.end = getelementptr {element}, ptr null, {count}",
        f"  {name}.size = ptrtoint ptr {name}.end to i32",
        f"  call void @llvm.memset.p0.i32(ptr {pointer}, i8 {fill}, i32 {name}.size, i1 false)",
    ]


def _check_operand(found: re.Match[str], name: str) -> list[str]:
    lanes, bits = found["lanes"], found["bits"]
    condition, bound = ("uge", bits) if "sh" in found["operation"] else ("eq", "0")
    compare = f"icmp {condition} {found['type']} {found['right']}"
    if lanes:
        lines = [
            f"  {name}.lanes = {compare}, splat (i{bits} {bound})",
            f"  {name} = call i1 @llvm.vector.reduce.or.v{lanes}i1(<{lanes} x i1> {name}.lanes)",
        ]
    else:
        lines = [f"  {name} = {compare}, {bound}"]
    return [*lines, f"  call void @guard.stop_if(i1 {name})"]


def guarded(text: str, fill: int) -> str:
    lines = []
    for number, line in enumerate(text.splitlines()):
        name = f"%guard.{number}"
        if slot := _SLOT.match(line):
            lines += [line, *_fill_slot(slot, name, fill)]
        elif arithmetic := _ARITHMETIC.match(line):
            lines += [*_check_operand(arithmetic, name), line]
        elif line.startswith("  unreachable"):
            lines += ["  call void @llvm.trap()", line]
        else:
            lines.append(line)
    return "\n".join([*lines, _STOP])
