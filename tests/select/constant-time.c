// A choice that the source makes with a mask has no branch, though Thumb-1 has no conditional move.
// RUN: %frontend-m0 -O2 %s -o - | thimble --verify -S - -o - | \
// RUN:   FileCheck %s --implicit-check-not='{{b(eq|ne|l[ostle]|h[si]|g[te]|mi|pl)[[:space:]]}}'
// RUN: %frontend-m0 -Oz %s -o - | thimble --verify -S - -o - | \
// RUN:   FileCheck %s --implicit-check-not='{{b(eq|ne|l[ostle]|h[si]|g[te]|mi|pl)[[:space:]]}}'

// CHECK: by_difference:
unsigned by_difference(unsigned secret, unsigned a, unsigned b) {
    unsigned mask = -(unsigned)(secret == 0);
    return b ^ ((a ^ b) & mask);
}

// CHECK: by_halves:
unsigned by_halves(unsigned secret, unsigned limit, unsigned a, unsigned b) {
    unsigned mask = -(unsigned)(secret < limit);
    return (a & mask) | (b & ~mask);
}

// CHECK: reduce:
unsigned reduce(unsigned value, unsigned modulus) {
    return value - (modulus & -(unsigned)(value >= modulus));
}

// CHECK: saturate:
unsigned saturate(unsigned value, int secret) {
    return value | -(unsigned)(secret > 5);
}
