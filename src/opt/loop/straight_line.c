// Straight-line strength reduction. Of two products (x + j) * s and (x + k) * s, the later one becomes the earlier plus
// (k - j) * s, if that takes one addition with a shift. One sweep, with a table of the latest product for each x and s.
#include "ir/effects.h"
#include "opt/combine/builder.h"
#include "opt/loop/loop.h"

typedef struct {
    Value base, stride;
    int64_t offset;
} Product;

static bool is_variable_product(const Function *function, Value value) {
    return opcode_of(function, value) == OP_MUL && !is_constant(function, operand(function, value, 1));
}

static Product split_product(const Function *function, Value product, unsigned position) {
    Value sum = operand(function, product, position);
    Product split = {sum, operand(function, product, !position)};
    if (opcode_of(function, sum) != OP_ADD || !is_integer_constant(function, operand(function, sum, 1))) return split;
    return (Product){operand(function, sum, 0), split.stride, constant_signed(function, operand(function, sum, 1))};
}

typedef struct {
    Value value;
    int64_t offset;
} Basis;

typedef struct {
    Function *function;
    IntegerMap positions; // from a base and a stride to a place in `bases`, from 1
    VECTOR(Basis) bases;
} Sweep;

// The basis may have promised not to overflow where the product now built on it did not.
static Value build_from_basis(Function *function, Value product, Product split, Basis basis) {
    uint64_t difference = (uint64_t)split.offset - (uint64_t)basis.offset;
    bool subtracts = (int64_t)difference < 0;
    uint64_t magnitude = subtracts ? -difference : difference;
    if (!is_power_of_two(magnitude) || count_trailing_zeros(magnitude) >= type_width(type_of(function, product)))
        return NO_VALUE;
    instruction_of(function, basis.value)->flags = 0;
    FOR_EACH_OPERAND(input, function, basis.value)
        if (opcode_of(function, input) == OP_ADD) instruction_of(function, input)->flags = 0;
    Builder builder = builder_before(function, product);
    Value step = build_with_constant(&builder, OP_SHL, split.stride, count_trailing_zeros(magnitude));
    return insert_instruction(function, product,
                              make_binary(subtracts ? OP_SUB : OP_ADD, type_of(function, product), basis.value, step));
}

static bool reduce_product(Sweep *sweep, Value product, unsigned position) {
    Function *function = sweep->function;
    Product split = split_product(function, product, position);
    uint32_t *slot =
        integer_map_slot(function->scratch, &sweep->positions, pair_key(split.base.index, split.stride.index));
    Basis basis = *slot ? sweep->bases.items[*slot - 1] : (Basis){0};
    // Only a near basis is used, and only to free a sum, so that no register is held for long.
    bool pays = SAME(block_of(function, basis.value), block_of(function, product)) &&
                use_count(function, operand(function, product, position)) == 1;
    Value reduced = pays && split.offset ? build_from_basis(function, product, split, basis) : NO_VALUE;
    if (reduced.index) replace_value(function, product, reduced);
    vector_push(function->scratch, &sweep->bases, (Basis){resolve(function, product), split.offset});
    *slot = sweep->bases.count;
    return reduced.index;
}

// A quick test that most functions fail.
static bool has_offset_product(const Function *function) {
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (is_variable_product(function, value) &&
            (split_product(function, value, 0).offset || split_product(function, value, 1).offset))
            return true;
    return false;
}

bool reduce_straight_line(Function *function) {
    if (!has_offset_product(function)) return false;
    Sweep sweep = {function};
    bool changed = false;
    FOR_EACH_BLOCK(block, function) {
        FOR_EACH_INSTRUCTION(value, function, block) {
            if (!is_variable_product(function, value)) continue;
            Value sums[] = {operand(function, value, 0), operand(function, value, 1)};
            if (!reduce_product(&sweep, value, 0) && !reduce_product(&sweep, value, 1)) continue;
            changed = true;
            for (unsigned position = 0; position < 2; position++) erase_if_dead(function, sums[position]);
        }
    }
    return changed;
}
