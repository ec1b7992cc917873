// A total that is kept in memory is stored only after the vector loop, so nothing up to there may read it.
// RUN: %frontend-a9 -O2 %s -o %t.bc
// RUN: thimble --verify -S %t.bc -o - | FileCheck %s
// RUN: thimble --verify -c %t.bc -o %t.o && %run-a9 %t.o

// CHECK-LABEL: add_up:
// CHECK: vadd.i32 q
__attribute__((noinline)) void add_up(int *total, const int *items, int count) {
    for (int index = 0; index < count; index++) *total += items[index];
}

int main(void) {
    for (int place = 0; place <= 20; place++) {
        static volatile int count = 18;
        int items[21];
        for (int index = 0; index <= 20; index++) items[index] = 1;
        add_up(items + place, items, count);
        if (items[place] != (place < 18 ? 19 + place : 19)) return 1;
    }
    return 0;
}
