// Runs the functions of a program of the `jumps` campaign, and prints a checksum for each.
#include "jumps.h"

#include <stdio.h>

enum { ROUNDS = 24, CALLS_IN_ROUND = 3 };

unsigned globals[8];
int calls_left;
static unsigned checksum;

// Also spoils registers, so that one that is not restored shows.
void mix(unsigned value) noexcept {
    checksum = (checksum ^ value ^ checksum >> 15) * 16777619 + 1;
    asm volatile(".irp name, r0, r1, r2, r3, r4, r5, r6, r8, r9, r10, r12\n mov \\name, sp\n .endr" ::
                     : "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r8", "r9", "r10", "r12");
}

static unsigned draw() {
    mix(0);
    return checksum;
}

void fill_ends(unsigned *array, unsigned length) noexcept {
    for (unsigned index = 0; index < 2; index++) array[index] = draw(), array[length - 1 - index] = draw();
}

#ifdef __linux__
void throw_value(unsigned value) {
    if (value & 16) throw value;
    throw Wide{value};
}
#endif

unsigned may_throw(unsigned first, unsigned second, unsigned third, unsigned fourth) {
    mix(first), mix(second), mix(third), mix(fourth);
    if (draw() % 5 == 0) throw_value(checksum);
    return checksum;
}

Wide may_throw(Wide first, Wide second, Wide third) {
    mix(first >> 32), mix(second >> 32);
    return first + may_throw(first, second, third, third >> 32);
}

double may_throw(double first, double second) {
    return may_throw(__builtin_bit_cast(Wide, first), __builtin_bit_cast(Wide, second), 0) & 255;
}

void may_jump(JumpBuffer &buffer, unsigned first, unsigned second, unsigned third) {
    mix(first), mix(second), mix(third);
    if (draw() & 256) longjmp(buffer.state, 1);
}

static void run_round(Function *function) {
    calls_left = CALLS_IN_ROUND;
    for (unsigned &global : globals) global = draw();
    try {
        mix(function(globals[0], globals[1], globals[2], globals[3], globals[4], globals[5]));
    } catch (...) {
        mix(1);
    }
    for (unsigned global : globals) mix(global);
}

int main() {
    for (unsigned number = 0; functions[number]; number++) {
        checksum = number;
        for (unsigned round = 0; round < ROUNDS; round++) run_round(functions[number]);
        printf("function%u %x\n", number, checksum);
    }
}
