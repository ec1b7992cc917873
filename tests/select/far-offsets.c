// Execute-only code builds an address in instructions, whose relocations hold only small offsets.
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m3 %frontend-m3 -mexecute-only
// RUN: bash %S/../frames/Inputs/run-levels.sh %s %t m23 %frontend-m23 -mexecute-only
// RUN: %frontend-m0 -O2 -mexecute-only %s -o - | thimble --verify - -o %t.o && ld.lld -e main %t.o -o %t
char bytes[100000];
char *volatile start = bytes;

__attribute__((noinline)) char *choose(int which) {
    return which == 0 ? bytes + 300 : which == 1 ? bytes + 40000 : bytes + 99999;
}

int main(void) {
    __asm__(".set last, %c0" : : "i"(bytes + 99999));
    start[300] = 1;
    start[70000] = 2;
    return choose(0) != start + 300 || choose(1) != start + 40000 || choose(2) != start + 99999 || bytes[300] != 1 ||
           bytes[70000] != 2;
}
