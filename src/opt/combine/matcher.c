// The decision trees made from the files in rules/, and the questions of cost that those rules ask.
#include "opt/combine/rewrite.h"

#include "ir/floats.h"
#include "target/target.h"

static bool is_variable(const Builder *builder, Value value) {
    return !is_constant(builder->function, value);
}

// Once the loop passes have run, what stands in another block may have been hoisted there on purpose.
static bool may_regroup(const Builder *builder, Value inner) {
    const Function *function = builder->function;
    return !function->is_legalized || optimizes_for_size(function) || SAME(block_of(function, inner), builder->block);
}

static bool has_other_uses(const Builder *builder, Value value) {
    return use_count(builder->function, value) > 1;
}

static bool optimizes_for_speed(const Builder *builder) {
    return !optimizes_for_size(builder->function);
}

static bool is_no_dearer(const Builder *builder, int64_t opcode, int64_t immediate, int64_t old) {
    const Target *target = builder->function->target;
    return target->immediate_size(target, (Opcode)opcode, immediate) <=
           target->immediate_size(target, (Opcode)opcode, old);
}

// Whether comparing with `bound`, or with the next number, needs no constant in a register.
static bool is_cheap_bound(const Builder *builder, Value value, int64_t bound) {
    const Target *target = builder->function->target;
    unsigned width = type_width(type_of(builder->function, value));
    if (width > target->word_bits) return !target->backend;
    return !target->immediate_size(target, OP_ICMP, sign_extend((uint64_t)bound, width)) ||
           !target->immediate_size(target, OP_ICMP, sign_extend((uint64_t)bound + 1, width));
}

// Whether an operation on doubles can be had for floats. A module that defines floorf may well do so by floor.
static bool has_float_form(const Builder *builder, int64_t operation) {
    const Function *function = builder->function;
    Opcode opcode = (Opcode)operation;
    if (function->target->backend && function->target->is_native(function->target, opcode, TYPE_FLOAT)) return true;
    const Symbol *routine =
        find_symbol(function->module, string_format(function->scratch, "%sf", math_function_name(opcode)));
    return !routine || !routine->is_definition;
}

#include "rules/combine.inc"

Value rewrite(Builder *builder, const Instruction *instruction) {
    return combine_by_rules(builder, instruction);
}

Value rewrite_demanded(Builder *builder, const Instruction *instruction, uint64_t demanded) {
    return trim_by_rules(builder, instruction, demanded);
}

bool find_demands(Builder *builder, const Instruction *instruction, uint64_t demanded, uint64_t *demands) {
    return demand_by_rules(builder, instruction, demanded, demands);
}
