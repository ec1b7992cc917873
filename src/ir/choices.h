// The choices that trial compilation settles (driver/trials.c). A pass makes each by an estimate, and asks here whether
// this trial is to go the other way. Asking also tells the driver that such a trial is worth its time, so a pass should
// ask only where the answer changes the code.
#pragma once

#include "ir/function.h"

// In the order that they are tried.
typedef enum {
    CHOICE_INDUCTION_VARIABLES, // whether loops get new ones
    CHOICE_ROTATION,            // of loops, which repeats their tests
    CHOICE_COUNT
} Choice;

typedef struct Choices {
    uint32_t reversed, met; // a bit for each Choice
} Choices;

static inline bool is_reversed(const Function *function, Choice choice) {
    if (!function->choices) return false;
    function->choices->met |= 1U << choice;
    return function->choices->reversed >> choice & 1;
}
