// The simplifying builder, through which passes make instructions. It folds constants, applies the rules that cannot
// add instructions, and reuses an equal pure instruction that is already there.
//
// It reads only the definitions of operands, never through a phi, and it erases nothing but what `simplify` is given.
// So the graph may be half built, and a caller may hold values that have no use yet. A result may be any value: a
// constant, an operand or an earlier instruction. Pass flags in the Instruction, and never set them on a result.
#pragma once

#include "ir/constant.h"
#include "ir/dominators.h"

typedef struct Builder Builder;

struct Builder {
    Function *function;
    Block block;
    Value before;      // none for the end of `block`
    Interned location; // for new instructions

    // If set, no rule applies whose result holds an instruction that this refuses. The operands that it sees have the
    // right types, but may be stand-ins. It is not asked about what the caller builds.
    bool (*may_create)(const Builder *builder, const Instruction *instruction);
    bool (*may_apply)(const Builder *builder, const char *rule); // if set, has the last word on each rule
    void *context;                                               // for those two

    struct ValueTable *table; // see builder_start_sweep
    struct FactCache *facts;  // set by a pass during which the graph is whole; see analysis/value_facts.h
    bool is_combining;        // use counts are true, so every rule may run
    uint8_t depth;            // of rules within rules
    uint16_t steps;           // rules applied for the outermost instruction
};

// New instructions go before `value`, and take its source location.
static inline void builder_move_before(Builder *builder, Value value) {
    builder->block = block_of(builder->function, value);
    builder->before = value;
    builder->location = origin_of(builder->function, value)->location;
}

// New instructions go last in `block`, which has no terminator yet. The source location stays.
static inline void builder_move_to_end(Builder *builder, Block block) {
    builder->block = block;
    builder->before = NO_VALUE;
}

static inline Builder builder_before(Function *function, Value value) {
    Builder builder = {.function = function};
    builder_move_before(&builder, value);
    return builder;
}

static inline Builder builder_at_end(Function *function, Block block) {
    return (Builder){.function = function, .block = block};
}

// By default equal instructions are sought among the last few before the insertion point. After this call they are
// sought in a table, in the function's scratch arena, of all that `build` and `simplify` have seen. The insertion
// point must then only move forward within a block. With `dominators`, which must stay true, matches come from
// dominating blocks too; visit blocks in reverse postorder or down the tree.
void builder_start_sweep(Builder *builder, const Dominators *dominators);

// The value of `instruction`. One that is not pure is placed as it is, so the caller may annotate the result.
Value build(Builder *builder, Instruction instruction);

// Moves the insertion point to the instruction `value` and treats it as `build` would. Returns `value` if it stays,
// and otherwise what has replaced it. Operands that lose their last use are left for the caller or a later pass.
Value simplify(Builder *builder, Value value);

// The constant that a pure instruction gives if its operands are constants, or none.
Value fold_constants(Function *function, Instruction instruction);

static inline Value build_flagged(Builder *builder, Opcode opcode, unsigned flags, Value left, Value right) {
    Type type = type_of(builder->function, left);
    return build(builder,
                 (Instruction){(uint8_t)opcode, .flags = (uint16_t)flags, .type = type, .operands = {left, right}});
}

// For these three, the result has the type of the first operand.
static inline Value build_unary(Builder *builder, Opcode opcode, Value value) {
    return build(builder, make_unary(opcode, type_of(builder->function, value), value));
}

static inline Value build_binary(Builder *builder, Opcode opcode, Value left, Value right) {
    return build_flagged(builder, opcode, 0, left, right);
}

static inline Value build_with_constant(Builder *builder, Opcode opcode, Value left, int64_t right) {
    Function *function = builder->function;
    return build_binary(builder, opcode, left, signed_constant(function, type_of(function, left), right));
}

static inline Value build_not(Builder *builder, Value value) {
    return build_with_constant(builder, OP_XOR, value, -1);
}

static inline Value build_negate(Builder *builder, Value value) {
    return build_binary(builder, OP_SUB, zero_constant(builder->function, type_of(builder->function, value)), value);
}

// An icmp, or for floats an fcmp.
static inline Value build_compare(Builder *builder, unsigned predicate, Value left, Value right) {
    Type type = type_of(builder->function, left);
    return build(builder, (Instruction){type_has_floats(type) ? OP_FCMP : OP_ICMP, (uint8_t)predicate,
                                        .type = type_with_lane(type, TYPE_I1), .operands = {left, right}});
}

static inline Value build_select(Builder *builder, Value condition, Value if_true, Value if_false) {
    return build(builder, make_ternary(OP_SELECT, type_of(builder->function, if_true), condition, if_true, if_false));
}

// Gives `value` itself if it has the type already.
static inline Value build_cast(Builder *builder, Opcode opcode, Type type, Value value) {
    return SAME(type, type_of(builder->function, value)) ? value : build(builder, make_unary(opcode, type, value));
}

// Truncates an integer, or widens it with `extension`: OP_ZEXT or OP_SEXT.
static inline Value build_resize(Builder *builder, Opcode extension, Type type, Value value) {
    bool narrows = type_width(type) < type_width(type_of(builder->function, value));
    return build_cast(builder, narrows ? OP_TRUNC : extension, type, value);
}

static inline Value build_ptradd(Builder *builder, Value pointer, Value offset, unsigned flags) {
    return build_flagged(builder, OP_PTRADD, flags, pointer, offset);
}

// `pointer` plus a constant number of bytes.
static inline Value build_offset(Builder *builder, Value pointer, int64_t offset, unsigned flags) {
    Function *function = builder->function;
    Type type = offset_type(function->module, type_of(function, pointer));
    return offset ? build_ptradd(builder, pointer, signed_constant(function, type, offset), flags) : pointer;
}
