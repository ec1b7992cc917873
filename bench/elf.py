"""Reads the sizes and the function symbols of a 32-bit little-endian ELF file."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_SYMBOL_TABLE, _NO_BITS = 2, 8
_ALLOCATED, _EXECUTABLE = 2, 4
_FUNCTION = 2


class Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


class Function(NamedTuple):
    address: int
    size: int
    name: str


class Elf:
    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        table, entry_size, count, names = struct.unpack_from("<I10xHHH", self.data, 32)
        self.sections = [Section(*struct.unpack_from("<7I", self.data, table + i * entry_size)) for i in range(count)]
        self.section_names = self.sections[names]

    def _string(self, table: Section, offset: int) -> str:
        start = table.offset + offset
        return self.data[start : self.data.index(0, start)].decode()

    def _flash_sections(self) -> Iterator[Section]:
        for section in self.sections:
            is_unwind_table = self._string(self.section_names, section.name).startswith((".ARM.exidx", ".ARM.extab"))
            if section.flags & _ALLOCATED and section.kind != _NO_BITS and not is_unwind_table:
                yield section

    def total_bytes(self) -> int:
        return sum(section.size for section in self._flash_sections())

    def data_bytes(self) -> int:
        return sum(section.size for section in self._flash_sections() if not section.flags & _EXECUTABLE)

    def functions(self) -> list[Function]:
        """In the order of their addresses."""
        table = next(section for section in self.sections if section.kind == _SYMBOL_TABLE)
        symbols = struct.iter_unpack("<IIIBxH", self.data[table.offset : table.offset + table.size])
        return sorted(
            Function(value & ~1, size, self._string(self.sections[table.link], name))
            for name, value, size, kind, section in symbols
            if kind & 15 == _FUNCTION and section
        )
