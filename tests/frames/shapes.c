// RUN: %frontend-m4 -Oz %s -o %t.bc && thimble --verify -Oz -S %t.bc -o - | FileCheck %s --check-prefix=SIZE
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify -O2 -S %t.bc -o - | FileCheck %s --check-prefix=SPEED

void take(void *);
int give(void);

// SIZE-LABEL: folded:
// SIZE:       push {r5, r6, r7, lr}
// SIZE-NOT:   sub
// SIZE:       pop {r1, r2, r3, pc}
void folded(void) {
    int pair[2];
    take(pair);
}

// SIZE-LABEL: shared:
// SIZE:       sub sp, #{{40[04]}}
void shared(int which) {
    if (which) {
        int first[100];
        take(first);
    } else {
        int second[90];
        take(second + 1);
    }
    give();
}

// SPEED-LABEL: early:
// SPEED-NOT:   push
// SPEED:       {{cbn?z|cmp}}
// SPEED:       push
int early(int *cache) {
    if (*cache) return *cache;
    return *cache = give() + 1;
}

// The stack pointer is written once, so that no saved register is ever below it.
// SPEED-LABEL: realigned:
// SPEED:       bl take
// SPEED-NOT:   {{(add|sub)[.w]*}} sp
// SPEED:       mov sp, r{{[47]}}
// SPEED-NEXT:  pop
void realigned(void) {
    _Alignas(32) char buffer[32];
    take(buffer);
}
