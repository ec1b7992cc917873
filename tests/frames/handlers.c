// An A-profile handler saves all that it and its callees may change, VFP state included, and realigns the stack.
// RUN: %frontend-a9 -w -O2 %s -o %t.bc && thimble --verify -S %t.bc -o - | FileCheck %s
// RUN: %frontend-a9t -w -Oz %s -o %t.bc && thimble --verify -Oz -S %t.bc -o - | FileCheck %s --check-prefix=THUMB

// THUMB: subs pc, lr, #4

void work(void);
volatile int ticks;

// CHECK-LABEL: {{^}}calling:
// CHECK:       push {r0, r1, r2, r3, r4, r11, r12, lr}
// CHECK:       vmrs r4, fpscr
// CHECK:       vpush {d16,
// CHECK:       vpush {d0,
// CHECK:       bic r4, r4, #7
// CHECK:       bl work
// CHECK:       vmsr fpscr, r4
// CHECK:       pop {r0, r1, r2, r3, r4, r11, r12, lr}
// CHECK-NEXT:  subs pc, lr, #4
__attribute__((interrupt("IRQ"))) void calling(void) {
    work();
}

// CHECK-LABEL: {{^}}counting:
// CHECK:       push {r0, lr}
// CHECK-NOT:   vpush
// CHECK:       pop {r0, lr}
// CHECK-NEXT:  subs pc, lr, #0
__attribute__((interrupt("SWI"))) void counting(void) {
    ticks++;
}

// The offset is out of a halfword store's reach, and no register is free to hold the address.
// CHECK-LABEL: {{^}}far_slot:
// CHECK:       push {r0}
// CHECK:       strh {{.*}}, [r0,
// CHECK-NEXT:  pop {r0}
__attribute__((interrupt("IRQ"))) void far_slot(void) {
    volatile short samples[200];
    samples[199] = ticks;
    samples[0] = samples[1];
}
