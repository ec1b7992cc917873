// A loop whose result is linear in its inputs' bits is a matrix. It fits a table if each input has one window of a few
// bits, the windows have the same columns, so that their exclusive or is the index, and the other bits of an input are
// only shifted or dropped. That holds of CRCs in both bit orders, however they are written.
#include "opt/loop/polynomials.h"

#include "ir/edges.h"
#include "opt/edit/constant_table.h"
#include "opt/loop/linear_bits.h"

enum { FEWEST_PASSES = 4, MOST_PASSES = 8 };

typedef struct {
    uint64_t columns[MOST_LINEAR_BITS]; // the result's bits that each input bit flips
    unsigned width;
    unsigned window;    // its lowest bit
    int distance;       // to the left, of the bits that are only shifted
    uint64_t kept_mask; // where those end up
} Input;

static Input input_columns(const LinearValue *result, unsigned index, unsigned width) {
    Input input = {.width = width};
    for (unsigned row = 0; row < MOST_LINEAR_BITS; row++)
        FOR_EACH_BIT(column, (uint32_t)(result->bits[row].inputs >> index * MOST_LINEAR_BITS))
            input.columns[column] |= UINT64_C(1) << row;
    return input;
}

static bool fits_window(Input *input, unsigned size) {
    input->kept_mask = 0;
    for (unsigned bit = 0; bit < input->width; bit++) {
        uint64_t column = input->columns[bit];
        if (bit - input->window < size || !column) continue;
        int distance = (int)count_trailing_zeros(column) - (int)bit;
        if (!is_power_of_two(column) || (input->kept_mask && distance != input->distance)) return false;
        input->distance = distance;
        input->kept_mask |= column;
    }
    return true;
}

// With a `model`, the window must have that one's columns.
static bool find_window(Input *input, unsigned size, const Input *model) {
    for (input->window = 0; input->window + size <= input->width; input->window++)
        if (fits_window(input, size) && (!model || !memcmp(input->columns + input->window,
                                                           model->columns + model->window, size * sizeof(uint64_t))))
            return true;
    return false;
}

static Value define_table(Function *function, Value result, const LinearValue *linear, const Input *input,
                          unsigned size) {
    uint64_t constant = 0;
    for (unsigned bit = 0; bit < MOST_LINEAR_BITS; bit++) constant |= (uint64_t)linear->bits[bit].is_inverted << bit;
    Type type = type_of(function, result);
    Value entries[1 << MOST_PASSES];
    for (unsigned index = 0; index < 1U << size; index++) {
        uint64_t entry = constant;
        FOR_EACH_BIT(bit, index) entry ^= input->columns[input->window + bit];
        entries[index] = integer_constant(function, type, entry);
    }
    String name = string_format(function->scratch, "polynomial.table.%u.%u", function->symbol->index, result.index);
    return define_constant_table(function, name, type, entries, 1U << size);
}

static Value build_look_up(const LinearRun *run, const Input *inputs, unsigned size, Value table, Type type) {
    Function *function = run->shape->function;
    Builder builder = preheader_builder(run->shape);
    Type word = offset_type(function->module, TYPE_POINTER);
    Value index = zero_constant(function, word);
    Value kept = zero_constant(function, word);
    for (unsigned position = 0; position < MOST_LINEAR_INPUTS && run->inputs[position].index; position++) {
        const Input *input = &inputs[position];
        // Poison in an address would be worse than the poison result that the loop gave.
        Value value = build_resize(&builder, OP_ZEXT, word, build_unary(&builder, OP_FREEZE, run->inputs[position]));
        index = build_binary(&builder, OP_XOR, index, build_with_constant(&builder, OP_LSHR, value, input->window));
        Value shifted = build_with_constant(&builder, input->distance < 0 ? OP_LSHR : OP_SHL, value,
                                            input->distance < 0 ? -input->distance : input->distance);
        kept = build_binary(&builder, OP_XOR, kept,
                            build_with_constant(&builder, OP_AND, shifted, (int64_t)input->kept_mask));
    }
    index = build_with_constant(&builder, OP_AND, index, (int64_t)low_mask(size));
    Value address = build_ptradd(
        &builder, table, build_with_constant(&builder, OP_MUL, index, (int64_t)type_size(function->module, type)),
        FLAG_INBOUNDS | FLAG_NSW);
    Value entry = build(&builder, make_load(type, address, type_alignment(function->module, type)));
    return build_binary(&builder, OP_XOR, entry, build_resize(&builder, OP_ZEXT, type, kept));
}

// The one value that is used after the loop, if the loop is small and has no other effect.
static Value sole_result(const LoopShape *shape) {
    const Function *function = shape->function;
    Value values[MOST_LINEAR_VALUES];
    uint32_t outside_uses[MOST_LINEAR_VALUES];
    uint32_t count = 0;
    FOR_EACH_INSTRUCTION(value, function, shape->latch) {
        if (count == MOST_LINEAR_VALUES || opcode_has(opcode_of(function, value), TRAIT_READS | TRAIT_WRITES))
            return NO_VALUE;
        outside_uses[count] = use_count(function, value);
        values[count++] = value;
    }
    for (uint32_t user = 0; user < count; user++)
        FOR_EACH_OPERAND(input, function, values[user])
            for (uint32_t index = 0; index < count; index++) outside_uses[index] -= SAME(values[index], input);
    Value result = NO_VALUE;
    for (uint32_t index = 0; index < count; index++) {
        if (outside_uses[index] && result.index) return NO_VALUE;
        if (outside_uses[index]) result = values[index];
    }
    return result;
}

bool replace_polynomial_loop(LoopShape *shape) {
    Function *function = shape->function;
    bool may_add_table = function->goal == GOAL_SPEED && !function->symbol->section.length &&
                         function->module->layout.pointer_bits >= MOST_LINEAR_BITS;
    Value result = may_add_table ? sole_result(shape) : NO_VALUE;
    const Expression *count = result.index ? trip_count(shape)->exact : NULL;
    if (!is_constant_expression(count) || count->number < FEWEST_PASSES - 1 || count->number >= MOST_PASSES)
        return false;
    unsigned size = (unsigned)count->number + 1;
    LinearRun *run = NEW(function->scratch, LinearRun);
    run->shape = shape;
    const LinearValue *linear = run_linear_loop(run, size, result);
    if (!linear || !run->inputs[0].index) return false;
    Input inputs[MOST_LINEAR_INPUTS];
    for (unsigned index = 0; index < MOST_LINEAR_INPUTS && run->inputs[index].index; index++) {
        inputs[index] = input_columns(linear, index, type_width(type_of(function, run->inputs[index])));
        if (!find_window(&inputs[index], size, index ? inputs : NULL)) return false;
    }
    Value table = define_table(function, result, linear, inputs, size);
    Value replacement = build_look_up(run, inputs, size, table, type_of(function, result));
    // The loop's own uses go too, which changes only what nothing reads.
    replace_value(function, result, replacement);
    set_condition(function, shape->latch, boolean_constant(function, !staying_condition(shape, shape->latch)));
    return true;
}
