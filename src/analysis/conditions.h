// What is known at one point of a walk down the dominator tree: ranges of values and comparisons between them, from
// the branches taken to get there. It is a stack, so leaving a block forgets what the block taught.
#pragma once

#include "analysis/range.h"
#include "analysis/tree_walk.h"

typedef struct {
    Function *function;
    uint32_t value_count;
    uint32_t *latest; // by value: its newest fact, or 0
    VECTOR(struct Fact) facts;

    // If set, questions are about the end of this edge's target, as reached over the edge, and its phis stand for
    // their inputs. The target must not dominate the current point.
    Arrival entering;
} Conditions;

// Lives in the function's scratch arena. Values made later get no facts.
Conditions create_conditions(Function *function);

static inline uint32_t conditions_mark(const Conditions *conditions) {
    return conditions->facts.count;
}

void forget_conditions(Conditions *conditions, uint32_t mark);

// The bits in a range of such values: for integers of up to 64 bits and plain pointers. Otherwise 0.
static inline unsigned range_width(const Function *function, Type type) {
    unsigned width = SAME(type, TYPE_POINTER) ? function->module->layout.pointer_bits
                     : type_is_integer(type)  ? type_width(type)
                                              : 0;
    return width <= 64 ? width : 0;
}

void assume_range(Conditions *conditions, Value value, Range range);
void assume_condition(Conditions *conditions, Value condition, bool truth);

// Learns what a branch or switch says by going to `to`.
void assume_edge(Conditions *conditions, Block from, Block to);

// Learns that a plain access through `pointer` has run.
void assume_dereferenced(Conditions *conditions, Value pointer);

static inline bool has_facts(const Conditions *conditions, Value value) {
    return value.index < conditions->value_count && conditions->latest[value.index];
}

// Whether the value or one that it is soon computed from has facts. If not, it is the same here as anywhere.
bool involves_facts(const Conditions *conditions, Value value);

// The range that facts alone give a value that has some.
Range assumed_range(const Conditions *conditions, Value value);

// Also looks a few instructions deep. The value's range_width must not be 0. Poison is in every range.
Range known_range(const Conditions *conditions, Value value);

Truth decide_comparison(const Conditions *conditions, IntegerPredicate predicate, Value left, Value right);

// The position of the successor that the block's branch or switch surely takes, or NOT_FOUND.
uint32_t decide_successor(const Conditions *conditions, Block block);
