// A function this large has its instructions moved in memory. Its code and its unwind table stay the same.
// RUN: %frontend-m4 -O2 -funwind-tables %s -o %t.bc
// RUN: thimble --verify %t.bc -o %t.o && thimble --disable=pack %t.bc -o %t.unpacked.o && cmp %t.o %t.unpacked.o

#define TEN_TIMES(code) code code code code code code code code code code

int next(int, int *);

int chain(int value) {
    int state[20];
    TEN_TIMES(TEN_TIMES(TEN_TIMES(TEN_TIMES(if (value > 7) value = next(value, state);))))
    return value;
}
