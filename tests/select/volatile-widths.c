// A device sees each volatile access at the width that the source gives it.
// DEFINE: %{parse} = clang -w -ffreestanding -c -emit-llvm -Xclang -disable-llvm-passes %s -o -
// DEFINE: %{check} = FileCheck %s --implicit-check-not=ldrb --implicit-check-not=strb --implicit-check-not=mem
// RUN: %{parse} -O2 --target=thumbv6m-none-eabi | thimble --verify -O2 -S - -o - | %{check}
// RUN: %{parse} -Oz --target=thumbv6m-none-eabi | thimble --verify -Oz -S - -o - | %{check}
// RUN: %{parse} -Oz --target=thumbv7m-none-eabi -mno-unaligned-access | thimble --verify -Oz -S - -o - \
// RUN:   | %{check} --check-prefixes=CHECK,PAIRS
// RUN: %{parse} -O2 --target=armv7r-none-eabi | thimble --verify -O2 -S - -o - | %{check} --check-prefixes=CHECK,PAIRS
// RUN: %{parse} -O0 --target=armv7r-none-eabi | thimble --verify -O0 -S - -o - | %{check} --check-prefixes=CHECK,PAIRS
// RUN: %{parse} -O2 --target=armv5te-none-eabi | thimble --verify -O2 -S - -o - | %{check} --check-prefixes=CHECK,PAIRS

typedef struct __attribute__((packed)) {
    unsigned control, data, rate;
} Port;

#define PORT ((volatile Port *)0x40004000)

// CHECK-LABEL: echo:
// CHECK: ldr
// CHECK: str
void echo(void) {
    PORT->data = PORT->control;
}

// CHECK-LABEL: mirror:
void mirror(void) {
    PORT[1] = PORT[0];
}

typedef struct {
    unsigned words[8];
} Channel;

// CHECK-LABEL: start:
void start(volatile Channel *channel, const Channel *settings) {
    *channel = *settings;
}

// CHECK-LABEL: advance:
// PAIRS: ldrd
// PAIRS: strd
void advance(volatile unsigned long long *timer, unsigned ticks) {
    timer[100] = timer[1] + ticks;
}
