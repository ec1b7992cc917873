"""Copies bitcode from LLVM 22 to standard output, with a producer's name that says LLVM 92."""

import sys

ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"


def packed(text):
    return sum(ALPHABET.index(letter) << 6 * place for place, letter in enumerate(text))


data = sys.stdin.buffer.read()
bits = int.from_bytes(data, "little")
shift = next(shift for shift in range(512) if bits >> shift & (1 << 36) - 1 == packed("LLVM22"))
bits ^= (packed("LLVM22") ^ packed("LLVM92")) << shift
sys.stdout.buffer.write(bits.to_bytes(len(data), "little"))
