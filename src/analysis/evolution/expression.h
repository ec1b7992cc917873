// The expressions of scalar evolution, and their algebra.
//
// Expressions are uniqued and kept in one canonical form, so equal ones are the same pointer. They describe integers
// and pointers of up to 64 bits, with wrapping arithmetic. Any operation may give null, for "not known", when an
// operand is null or the result would be too large; that bounds every recursion over an expression.
#pragma once

#include "analysis/loops.h"
#include "analysis/range.h"

// Operands are sorted by kind in this order.
typedef enum {
    EXPRESSION_CONSTANT,
    EXPRESSION_TRUNCATE,
    EXPRESSION_ZERO_EXTEND,
    EXPRESSION_SIGN_EXTEND,
    EXPRESSION_SUM,
    EXPRESSION_PRODUCT,
    EXPRESSION_QUOTIENT, // unsigned
    EXPRESSION_UMAX,
    EXPRESSION_SMAX,
    EXPRESSION_UMIN,
    EXPRESSION_SMIN,
    EXPRESSION_SEQUENTIAL_UMIN, // an operand of 0 hides poison in those after it
    EXPRESSION_OPAQUE,          // a value that is not looked into
    EXPRESSION_RECURRENCE,      // starts as its first operand, and each pass adds to each operand the next one
} ExpressionKind;

// A recurrence with such a flag describes a value that is poison once its steps, read as signed, have carried it
// over that boundary. So the flags are part of its identity, and never spread to a value that did not promise them.
enum { NO_UNSIGNED_WRAP = 1, NO_SIGNED_WRAP = 2 };

typedef struct Expression Expression;

struct Expression {
    // These, and the operands, are its identity.
    uint8_t kind;
    uint8_t width;
    uint8_t no_wrap;
    bool is_pointer; // it has the provenance of exactly one opaque pointer
    uint32_t count;
    uint64_t number; // a constant's bits, an opaque value's index, or a recurrence's loop's index
    const Expression *const *operands;

    uint32_t serial; // the order of creation
    uint32_t size;   // of the tree
    uint32_t latest; // 1 + the position in the loops' order of the last block that it depends on; 0 for none
    uint32_t hash;
    Value value; // an instruction that computes it, or none
    // Remembered once they have been asked for.
    const Expression *integer;
    Range range; // of width 0 until then
};

enum { RECENT_CONSTANTS = 13 };

// Lives in the function's arena, and lasts while the graph and the values that it has seen stay as they are.
typedef struct {
    Function *function;
    const Loops *loops;
    const Loop *focus; // if set, only this loop's phis become recurrences
    VECTOR(Expression *) expressions;
    Expression **table; // a hash set of `expressions`
    uint32_t table_size;
    const Expression *recent_constants[RECENT_CONSTANTS]; // half of all requests are for a few numbers
    IntegerMap by_value;                                  // to a position in `expressions`, from 1
    ValueVector questions;          // where the searches for those began, in order; none stands for the focus's count
    const struct Guards *guards;    // of the loop last asked about
    struct TripCount **trip_counts; // by loop, or just the focus's; null until one is asked for
    unsigned depth;                 // of the search for a value
    unsigned nesting;               // of trip counts asked for while another is being found
} Evolution;

static inline bool is_constant_expression(const Expression *expression) {
    return expression && expression->kind == EXPRESSION_CONSTANT;
}

static inline bool is_number(const Expression *expression, int64_t number) {
    return is_constant_expression(expression) && expression->number == ((uint64_t)number & low_mask(expression->width));
}

static inline int64_t signed_number(const Expression *constant) {
    return sign_extend(constant->number, constant->width);
}

// Whether it can be computed before the loop is entered.
static inline bool is_invariant(const Expression *expression, const Loop *loop) {
    return expression && expression->latest <= loop->start;
}

static inline bool is_recurrence_of(const Expression *expression, const Loop *loop) {
    return expression && expression->kind == EXPRESSION_RECURRENCE && expression->number == loop->index;
}

// Whether it changes by the same amount, its second operand, in each pass.
static inline bool is_affine(const Expression *expression, const Loop *loop) {
    return is_recurrence_of(expression, loop) && expression->count == 2;
}

static inline const Loop *recurrence_loop(const Evolution *evolution, const Expression *recurrence) {
    return &evolution->loops->all.items[recurrence->number];
}

// The node behind a result, for what it remembers.
static inline Expression *node_of(const Evolution *evolution, const Expression *expression) {
    return evolution->expressions.items[expression->serial - 1];
}

const Expression *constant_expression(Evolution *evolution, unsigned width, uint64_t bits);
const Expression *opaque_expression(Evolution *evolution, Value value, unsigned width, bool is_pointer);

// The operands have one width, and are invariant in the loop.
const Expression *recurrence_of(Evolution *evolution, const Loop *loop, const Expression *const *operands,
                                uint32_t count, unsigned no_wrap);

const Expression *sum_of_all(Evolution *evolution, const Expression *const *terms, uint32_t count);
const Expression *product_of_all(Evolution *evolution, const Expression *const *factors, uint32_t count);

static inline const Expression *sum_of(Evolution *evolution, const Expression *a, const Expression *b) {
    return sum_of_all(evolution, (const Expression *[]){a, b}, 2);
}

static inline const Expression *product_of(Evolution *evolution, const Expression *a, const Expression *b) {
    return product_of_all(evolution, (const Expression *[]){a, b}, 2);
}

const Expression *plus_number(Evolution *evolution, const Expression *a, int64_t number);
const Expression *times_number(Evolution *evolution, const Expression *a, int64_t number);

// Whether any number, and any multiple of `scaled` unless that is null, can be added to `sum` without making it too
// large.
bool has_room_for_terms(const Expression *sum, const Expression *scaled);

// The same number, with no provenance.
const Expression *as_integer(Evolution *evolution, const Expression *expression);

// Always an integer.
static inline const Expression *difference_of(Evolution *evolution, const Expression *a, const Expression *b) {
    return sum_of(evolution, as_integer(evolution, a), times_number(evolution, b, -1));
}

const Expression *quotient_of(Evolution *evolution, const Expression *dividend, const Expression *divisor);

// `kind` is one of the minima and maxima.
const Expression *extreme_of(Evolution *evolution, ExpressionKind kind, const Expression *a, const Expression *b);

// Truncates, or else extends as `extension` says.
const Expression *resized(Evolution *evolution, ExpressionKind extension, const Expression *expression, unsigned width);

// The value of a recurrence after `passes` passes, which above the second degree must be a constant. An invariant stays
// as it is.
const Expression *value_after(Evolution *evolution, const Expression *expression, const Loop *loop,
                              const Expression *passes);

// Whether `a` is `b` plus a constant, which is then in `*distance`. It makes no new expression.
bool differ_by_constant(const Expression *a, const Expression *b, uint64_t *distance);

// The constant term of a sum, and the rest.
int64_t constant_term(const Expression *expression);

static inline const Expression *without_constant_term(Evolution *evolution, const Expression *expression) {
    return plus_number(evolution, expression, (int64_t) - (uint64_t)constant_term(expression));
}

// The instruction that does what a node with operands does. Not for a recurrence.
Opcode expression_opcode(const Expression *expression);

// All the values that it may have, but for poison.
Range expression_range(Evolution *evolution, const Expression *expression);

// How many of its lowest bits are surely zero.
unsigned expression_trailing_zeros(Evolution *evolution, const Expression *expression);

// For the algebra's own use: the unique node that equals `model`, which must be canonical.
const Expression *unique_expression(Evolution *evolution, Expression model);
