// What differs between cores and their options: barriers, wide atomics, alignment and a reserved r9.
// DEFINE: %{parse} = clang -O2 -w -ffreestanding -c -emit-llvm -Xclang -disable-llvm-passes %s -o -
// DEFINE: %{check} = thimble --verify -S - -o - | FileCheck %s
// RUN: %{parse} --target=armv5te-none-eabi -mcpu=arm926ej-s | %{check} --check-prefixes=ALL,V5,STRICT
// RUN: %{parse} --target=armv6-none-eabi -mcpu=arm1176jzf-s | %{check} --check-prefixes=ALL,V6
// RUN: %{parse} --target=armv7r-none-eabi -mcpu=cortex-r5 | %{check} --check-prefixes=ALL,V7
// RUN: %{parse} --target=armv8a-none-eabi -mcpu=cortex-a53 | %{check} --check-prefixes=ALL,V7
// RUN: %{parse} --target=thumbv8.1m.main-none-eabi -mcpu=cortex-m55 | %{check} --check-prefixes=ALL,M
// RUN: %{parse} --target=thumbv7em-none-eabi -mcpu=cortex-m7 -mno-unaligned-access -ffixed-r9 \
// RUN:   | %{check} --check-prefixes=ALL,M,STRICT --implicit-check-not=r9 --implicit-check-not=ldrexd

// ALL-LABEL: barrier:
// V5: __sync_synchronize
// V6: mcr p15, {{.*}}c7, c10, {{#?}}5
// V7: dmb ish
// M: dmb sy
void barrier(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

// ALL-LABEL: count:
// V5: bl __{{atomic|sync}}_fetch_{{.*}}add_8
// V6: ldrexd
// V7: ldrexd
// M: bl __atomic_fetch_add_8
long long count(long long *counter) {
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED) + 1;
}

// ALL-LABEL: from_bytes:
// STRICT-COUNT-4: ldrb
unsigned from_bytes(const unsigned char *bytes) {
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (unsigned)bytes[3] << 24;
}

struct __attribute__((packed)) Pair {
    int first, second;
};

// ALL-LABEL: packed_sum:
// ALL-NOT: {{ldrd|ldm}}
// ALL: bx lr
int packed_sum(const struct Pair *pair) {
    return pair->first - pair->second;
}

// ALL-LABEL: crowded:
void crowded(volatile int *port) {
    int a = *port, b = *port, c = *port, d = *port, e = *port, f = *port, g = *port;
    int h = *port, i = *port, j = *port, k = *port, l = *port, m = *port, n = *port;
    *port = a, *port = b, *port = c, *port = d, *port = e, *port = f, *port = g;
    *port = h, *port = i, *port = j, *port = k, *port = l, *port = m, *port = n;
}

// ALL: .section .rodata.signature,"aR"
__attribute__((used, retain)) const int signature = 42;
