// What the programs of the `jumps` campaign call. It is compiled apart, so that the compiler under test cannot see in.
#pragma once
#include <setjmp.h>

typedef unsigned long long Wide;
typedef unsigned Function(unsigned, unsigned, unsigned, unsigned, unsigned, unsigned);

struct JumpBuffer {
    jmp_buf state;
    Wide overflow[8]; // for bare_setjmp.cpp
};

extern Function *const functions[]; // the program's own, ending with a null
extern unsigned globals[8];
extern int calls_left;

void mix(unsigned value) noexcept;
void fill_ends(unsigned *array, unsigned length) noexcept;
[[noreturn]] void throw_value(unsigned value);
unsigned may_throw(unsigned first, unsigned second, unsigned third, unsigned fourth);
Wide may_throw(Wide first, Wide second, Wide third);
double may_throw(double first, double second);
void may_jump(JumpBuffer &buffer, unsigned first, unsigned second, unsigned third);

// The caller may know which registers this one leaves alone.
__attribute__((noinline)) static unsigned may_throw_nearby(unsigned value) {
    if (value % 8 == 3) throw_value(value);
    return value * 5 + 1;
}

template <class Action> struct AtExit {
    Action action;
    __attribute__((always_inline)) ~AtExit() { action(); }
};

// Only a call reaches far enough in Thumb-1.
#if defined __thumb__ && !defined __thumb2__
#define FAR_BRANCH "bl"
#define BRANCH_CLOBBERS "cc", "lr"
#else
#define FAR_BRANCH "b"
#define BRANCH_CLOBBERS "cc"
#endif
