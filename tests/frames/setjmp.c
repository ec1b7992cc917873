// A value that setjmp's caller has not changed is there after longjmp, though its register and slot could be reused.
// RUN: bash %S/Inputs/run-levels.sh %s %t m0 %frontend-m0
// RUN: bash %S/Inputs/run-levels.sh %s %t m4 %frontend-m4
// RUN: bash %S/Inputs/run-levels.sh %s %t a9 %frontend-a9

#include <setjmp.h>

static jmp_buf buffer;
static volatile unsigned source = 3;

__attribute__((noinline)) static void leave_if(unsigned condition) {
    if (condition) longjmp(buffer, 1);
}

#define TWELVE(action)                                                                                                 \
    action(0) action(1) action(2) action(3) action(4) action(5) action(6) action(7) action(8) action(9) action(10)     \
        action(11)
#define LOAD_OLD(n) unsigned old##n = source + n;
#define LOAD_NEW(n) unsigned new##n = source * 100 + n;
#define ADD_OLD(n) +old##n
#define ADD_NEW(n) +new##n

#define CROWD() __asm__ volatile("" ::: "r4", "r5", "r6", "r8", "r9", "r10", "r11", "lr")

// The variable must not follow the counter that it was made from.
__attribute__((noinline)) static unsigned resume_earlier_pass(unsigned count) {
    unsigned saved = 0;
    for (unsigned pass = 0; pass < count; pass++) {
        CROWD();
        if (pass + source == 3) {
            saved = pass;
            if (setjmp(buffer)) return saved;
        }
        CROWD();
        leave_if(pass == source);
    }
    return 9;
}

// With no two values in one place, these moves go from slot to slot, just after a call.
__attribute__((noinline)) static unsigned rotate_slots(unsigned rotates) {
    setjmp(buffer);
    TWELVE(LOAD_OLD)
    unsigned first = source, last = source;
    if (rotates) {
        unsigned kept = first;
        first = old0, old0 = old1, old1 = old2, old2 = old3, old3 = old4, old4 = old5, old5 = old6;
        old6 = old7, old7 = old8, old8 = old9, old9 = old10, old10 = old11, old11 = last, last = kept;
        leave_if(source - 3);
    }
    return (first ^ last) * 2 TWELVE(ADD_OLD) + old11;
}

#define DECLARE(n) unsigned saved##n;
#define SHOW(n) seen = pass * (2 * n + 101);
#define SAVE(n) saved##n = pass * (2 * n + 101);
#define ADD_SAVED(n) +saved##n
#define REPLACE(n) seen = saved##n = source;

static volatile unsigned seen;

// Each variable is read only in a block that has assigned it.
__attribute__((noinline)) static unsigned resume_within_block(unsigned count) {
    TWELVE(DECLARE)
    for (unsigned pass = 0; pass < count; pass++) {
        TWELVE(SHOW)
        if (__builtin_expect(pass + source == 4, 1)) {
            TWELVE(SAVE)
            int is_resumed = setjmp(buffer);
            seen = 0 TWELVE(ADD_SAVED);
            if (is_resumed) return seen;
        }
        leave_if(pass == source);
        if (source == 77) {
            TWELVE(REPLACE)
        }
    }
    return 0;
}

unsigned __attribute__((vector_size(16))) totals;

// The inner loop keeps the totals in registers all the same.
__attribute__((noinline)) static void add_between_calls(unsigned count) {
    for (unsigned pass = 0; pass < count; pass++) {
        unsigned round = 0;
        do totals += source;
        while (++round < count);
        if (setjmp(buffer)) return;
    }
}

int main(void) {
    add_between_calls(source);
    if (totals[3] != 27 || resume_within_block(source + 4) != 1344) return 1;
    if (rotate_slots(source) != 105) return 1;
    if (resume_earlier_pass(source + 4)) return 1;
    TWELVE(LOAD_OLD)
    if (setjmp(buffer)) return 0 TWELVE(ADD_OLD) != 102;
    TWELVE(LOAD_NEW)
    leave_if(source);
    return 0 TWELVE(ADD_NEW);
}
