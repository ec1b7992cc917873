// Prints what scalar evolution finds. Values are named by their indices, as in dumps.
#include "analysis/evolution/evolution.h"
#include "ir/constant.h"

static void print_block_name(const Function *function, Block block, Buffer *output) {
    String name = interned_string(function->module, block_at(function, block)->name);
    buffer_append_byte(output, '%');
    buffer_append_string(output, name);
    if (!name.length) buffer_format(output, "b%u", block.index);
}

static void print_opaque(const Function *function, Value value, Buffer *output) {
    if (opcode_of(function, value) == OP_GLOBAL)
        buffer_format(output, "@%s", global_symbol(function, value)->name.data);
    else
        buffer_format(output, "%%v%u", value.index);
}

static void print_expression(const Evolution *evolution, const Expression *expression, Buffer *output) {
    static const char *const SEPARATORS[] = {
        [EXPRESSION_SUM] = " + ",       [EXPRESSION_PRODUCT] = " * ",
        [EXPRESSION_QUOTIENT] = " /u ", [EXPRESSION_UMAX] = " umax ",
        [EXPRESSION_SMAX] = " smax ",   [EXPRESSION_UMIN] = " umin ",
        [EXPRESSION_SMIN] = " smin ",   [EXPRESSION_SEQUENTIAL_UMIN] = " umin_seq ",
        [EXPRESSION_RECURRENCE] = ",+,"};
    if (expression->kind == EXPRESSION_CONSTANT) buffer_append_signed(output, signed_number(expression));
    if (expression->kind == EXPRESSION_OPAQUE)
        print_opaque(evolution->function, (Value){(uint32_t)expression->number}, output);
    if (!expression->count) return;
    bool is_recurrence = expression->kind == EXPRESSION_RECURRENCE;
    buffer_append_byte(output, is_recurrence ? '{' : '(');
    if (expression->count == 1)
        buffer_format(output, "%s i%u ", opcode_name(expression_opcode(expression)), expression->operands[0]->width);
    for (uint32_t index = 0; index < expression->count; index++) {
        if (index) buffer_append_text(output, SEPARATORS[expression->kind]);
        print_expression(evolution, expression->operands[index], output);
    }
    if (expression->count == 1) buffer_format(output, " to i%u", expression->width);
    buffer_append_byte(output, is_recurrence ? '}' : ')');
    if (!is_recurrence) return;
    buffer_format(output, "%s%s<", expression->no_wrap & NO_UNSIGNED_WRAP ? "<nuw>" : "",
                  expression->no_wrap & NO_SIGNED_WRAP ? "<nsw>" : "");
    print_block_name(evolution->function, recurrence_loop(evolution, expression)->header, output);
    buffer_append_byte(output, '>');
}

static void print_value(Evolution *evolution, Value value, Buffer *output) {
    const Expression *expression = evolution_of(evolution, value);
    if (!expression || expression->width == 1) return;
    buffer_format(output, "  %%v%u = %s\n  -->  ", value.index, opcode_name(opcode_of(evolution->function, value)));
    print_expression(evolution, expression, output);
    const Loop *loop = loop_of(evolution->loops, block_of(evolution->function, value));
    const Expression *last =
        loop ? value_after(evolution, expression, loop, trip_count_of(evolution, loop)->exact) : NULL;
    if (last) {
        buffer_append_text(output, "  Exits: ");
        print_expression(evolution, last, output);
    }
    buffer_append_byte(output, '\n');
}

static void start_loop_line(const Function *function, const Loop *loop, Buffer *output) {
    buffer_append_text(output, "Loop ");
    print_block_name(function, loop->header, output);
    buffer_append_text(output, ": ");
}

static void print_counts(Evolution *evolution, const Loop *loop, Buffer *output) {
    const TripCount *count = trip_count_of(evolution, loop);
    start_loop_line(evolution->function, loop, output);
    if (count->exiting_blocks != 1) buffer_append_text(output, "<multiple exits> ");
    buffer_append_text(output, count->exact ? "backedge-taken count is " : "Unpredictable backedge-taken count.");
    if (is_constant_expression(count->exact)) buffer_format(output, "i%u ", count->exact->width);
    if (count->exact) print_expression(evolution, count->exact, output);
    buffer_append_byte(output, '\n');
    start_loop_line(evolution->function, loop, output);
    bool is_bounded = count->exact || count->maximum != UNBOUNDED;
    buffer_append_text(output, is_bounded ? "constant max backedge-taken count is "
                                          : "Unpredictable constant max backedge-taken count.");
    if (is_bounded) buffer_append_unsigned(output, count->maximum);
    buffer_append_byte(output, '\n');
}

void print_evolution(Function *function, Buffer *output) {
    Evolution evolution = start_evolution(function, loops_of(function), NULL);
    buffer_format(output, "Classifying expressions for: @%s\n", function->symbol->name.data);
    FOR_EACH(block, &evolution.loops->order)
        FOR_EACH_INSTRUCTION(value, function, *block) print_value(&evolution, value, output);
    buffer_format(output, "Determining loop execution counts for: @%s\n", function->symbol->name.data);
    FOR_EACH(loop, &evolution.loops->all) print_counts(&evolution, loop, output);
}
