// A store gives allocated memory its type, so two stores of different types keep their order.
// RUN: %frontend-a9 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-a9 %t.o
// RUN: %frontend-m4 -O2 %s -o %t.bc && thimble --verify %t.bc -o %t.o && %run-m4 %t.o

#define KEPT __attribute__((noinline))

KEPT void both_in_place(int *number, float *real, int count) {
    for (int i = 0; i < count; i++) {
        *number = i;
        *real = (float)i;
    }
}

KEPT void one_in_place(int *number, float *reals, int count) {
    for (int i = 0; i < count; i++) {
        *number = i;
        reals[i] = 2.5F;
    }
}

KEPT void between_lanes(int *numbers, float *real) {
    numbers[0] = 1, numbers[1] = 2, numbers[2] = 3;
    *real = 2.5F;
    numbers[3] = 4;
}

volatile int count = 40;

int main(void) {
    void *volatile memory = __builtin_alloca(160);
    both_in_place(memory, memory, count);
    if (*(float *)memory != 39) return 1;
    one_in_place((int *)memory + 39, memory, count);
    if (((float *)memory)[39] != 2.5F) return 2;
    between_lanes(memory, memory);
    return *(float *)memory == 2.5F ? 0 : 3;
}
