// Chooses the narrowest lanes for each integer. A value needs only the low bits that its users demand, and only as many
// as its range takes, since extending gives the rest. One backward sweep does it, because users come later.
#include "analysis/value_facts.h"
#include "opt/vector/loop_plan.h"

typedef struct {
    unsigned as_unsigned, as_signed; // the bits that hold all of a value's numbers
} Fit;

static unsigned lane_width(unsigned bits) {
    return 1U << bit_length(MAX(bits, 8U) - 1);
}

static Fit fit_of(Function *function, FactCache *cache, Value value) {
    unsigned width = type_width(type_of(function, value));
    Facts facts = cached_facts(function, cache, value);
    return (Fit){lane_width(bit_length(facts.highest)), lane_width(width - count_sign_bits(facts, width) + 1)};
}

static void demand(LoopPlan *plan, Value value, unsigned bits) {
    LoopValue *source = loop_value(plan, value);
    if (source) source->demanded = MAX(source->demanded, MIN(bits, type_width(type_of(plan->shape.function, value))));
}

// The low bits of the result depend on those of the operands alone.
static bool is_modular(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return (opcode >= OP_ADD && opcode <= OP_MUL) || (opcode >= OP_AND && opcode <= OP_XOR) || opcode == OP_SELECT ||
           opcode == OP_PHI || (opcode >= OP_TRUNC && opcode <= OP_SEXT);
}

static void hold_in(LoopValue *value, unsigned bits, Fit fit) {
    value->width = MIN(lane_width(bits), MIN(fit.as_unsigned, fit.as_signed));
    value->extension = fit.as_unsigned <= value->width ? OP_ZEXT : OP_SEXT;
}

// A shift by a constant. Its lanes must be wider than that.
static void narrow_shift(LoopPlan *plan, FactCache *cache, LoopValue *shift, unsigned amount) {
    Function *function = plan->shape.function;
    Opcode opcode = opcode_of(function, shift->value);
    unsigned full = shift->width;
    Fit fit = fit_of(function, cache, opcode == OP_SHL ? shift->value : operand(function, shift->value, 0));
    if (opcode == OP_LSHR) fit.as_signed = full;
    hold_in(shift, MIN(full, opcode == OP_SHL ? shift->demanded : shift->demanded + amount), fit);
    if (shift->width <= amount) hold_in(shift, full, (Fit){full, full});
}

// Comparisons, minima and maxima work on operands that all fit alike.
static void narrow_ordering(LoopPlan *plan, FactCache *cache, LoopValue *value) {
    Function *function = plan->shape.function;
    Fit both = {0};
    FOR_EACH_OPERAND(input, function, value->value) {
        Fit fit = fit_of(function, cache, input);
        both = (Fit){MAX(both.as_unsigned, fit.as_unsigned), MAX(both.as_signed, fit.as_signed)};
    }
    unsigned full = type_width(type_of(function, operand(function, value->value, 0)));
    bool is_absolute = opcode_of(function, value->value) == OP_ABS;
    hold_in(value, full, is_absolute ? (Fit){full, both.as_signed} : both);
    if (is_absolute) value->extension = OP_ZEXT;
}

static void narrow(LoopPlan *plan, FactCache *cache, LoopValue *value) {
    Function *function = plan->shape.function;
    Opcode opcode = opcode_of(function, value->value);
    unsigned full = value->width;
    Value last = operand(function, value->value, operand_count(function, value->value) - 1);
    if (!type_is_integer(type_of(function, last)) || type_width(type_of(function, last)) == 1) {
        if (opcode == OP_ZEXT || opcode == OP_SEXT)
            hold_in(value, value->demanded, fit_of(function, cache, value->value));
    } else if (opcode == OP_ICMP || (opcode >= OP_SMIN && opcode <= OP_ABS)) {
        narrow_ordering(plan, cache, value);
    } else if (opcode >= OP_SHL && opcode <= OP_ASHR && is_integer_constant(function, last)) {
        narrow_shift(plan, cache, value, (unsigned)MIN(constant_bits(function, last), 64U));
    } else if (is_modular(function, value->value) && value->width > 1) {
        hold_in(value, value->demanded, fit_of(function, cache, value->value));
    }
    if (value->width == full) value->extension = OP_SEXT; // so the instruction keeps its signedness
}

unsigned operand_width(const LoopPlan *plan, const LoopValue *user, Value input) {
    const Function *function = plan->shape.function;
    Opcode opcode = opcode_of(function, user->value);
    unsigned own = type_width(type_of(function, input));
    if (!type_is_integer(type_of(function, input)) || own == 1 || opcode == OP_STORE) return own;
    if (opcode >= OP_TRUNC && opcode <= OP_SEXT) return user->width == 1 ? own : MIN(own, user->width);
    return opcode == OP_ICMP || SAME(type_of(function, input), type_of(function, user->value)) ? user->width : own;
}

void choose_widths(LoopPlan *plan) {
    Function *function = plan->shape.function;
    FactCache cache = {0};
    FOR_EACH(value, &plan->values) // operands first, so that no search runs out of depth
        if (value->is_needed && type_is_integer(type_of(function, value->value)))
            cached_facts(function, &cache, value->value);
    FOR_EACH(phi, &plan->values)
        if (phi->role == ROLE_REDUCTION || phi->role == ROLE_PREVIOUS)
            demand(plan, next_value_of(plan, phi->value), UINT32_MAX);
    for (LoopValue *value = plan->values.items + plan->values.count; value-- > plan->values.items;) {
        Opcode opcode = opcode_of(function, value->value);
        if (!value->is_needed) continue;
        value->width =
            type_width(type_of(function, opcode == OP_ICMP ? operand(function, value->value, 0) : value->value));
        value->extension = OP_SEXT;
        if (opcode == OP_LOAD || value->role != ROLE_PLAIN) continue;
        if (!value->is_partial && !type_is_void(type_of(function, value->value))) narrow(plan, &cache, value);
        FOR_EACH_OPERAND(input, function, value->value) demand(plan, input, operand_width(plan, value, input));
    }
}
