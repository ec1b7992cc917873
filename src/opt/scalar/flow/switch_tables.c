// Replaces a switch that only chooses constants for the phis of one block by a range check and, for each phi, a
// linear function, a shift of a word of packed entries, or a load from a table. Linear in the cases and phis.
#include "analysis/range.h"
#include "analysis/value_facts.h"
#include "opt/edit/constant_table.h"
#include "opt/scalar/flow/flow.h"
#include "opt/scalar/scalar.h"
#include "target/target.h"

enum { FEWEST_CASES = 3, FEWEST_CASES_FOR_MEMORY = 4, MOST_ENTRIES = 1 << 16, MOST_RESULTS = 4 };

typedef enum { FORM_SINGLE, FORM_LINEAR, FORM_PACKED, FORM_MEMORY } Form;

// The values of one phi, by index.
typedef struct {
    Value phi;
    Value *entries; // none where the value does not matter
    Form form;
    uint64_t start, step; // of a linear function
    unsigned entry_width; // for integers in a word or in memory
    bool is_signed;
    bool has_undef; // an entry that does not matter, as long as it is not poison
} Column;

typedef struct {
    Function *function;
    Block block, join;
    Range range; // of the cases
    uint32_t size;
    Column columns[MOST_RESULTS];
    uint32_t column_count;
} Table;

// The block from which the edge to `target` reaches the join with nothing done on the way, or none.
static Block arrival_from(const Table *table, Block target) {
    const Function *function = table->function;
    if (SAME(target, table->join)) return table->block;
    bool is_empty = opcode_of(function, block_at(function, target)->first) == OP_JUMP;
    return is_empty && SAME(successor(function, target, 0), table->join) ? target : NO_BLOCK;
}

static bool fits_in_table(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_GLOBAL) return !global_symbol(function, value)->thread_local_model;
    return !type_is_vector(type_of(function, value)) && (opcode == OP_CONSTANT || opcode == OP_FLOAT_CONSTANT);
}

// Sets the entries at `index` to what `target` gives. Returns false if that is more than a value for each phi.
static bool fill_row(Table *table, uint32_t index, Block target) {
    const Function *function = table->function;
    if (is_dead_end(function, target)) return true;
    Block from = arrival_from(table, target);
    if (!from.index) return false;
    for (uint32_t column = 0; column < table->column_count; column++) {
        Value value = phi_input(function, table->columns[column].phi, from);
        table->columns[column].entries[index] = is_undefined(function, value) ? NO_VALUE : value;
        table->columns[column].has_undef |= opcode_of(function, value) == OP_UNDEF;
    }
    return true;
}

static bool fill_table(Table *table) {
    Function *function = table->function;
    FOR_EACH_PHI(phi, function, table->join) {
        if (table->column_count == MOST_RESULTS) return false;
        table->columns[table->column_count++] = (Column){phi, NEW_ARRAY(function->scratch, Value, table->size)};
    }
    for (uint32_t index = 0; index < table->size; index++)
        if (!fill_row(table, index, switch_target(function, table->block, range_plus(table->range, index).low)))
            return false;
    return table->column_count != 0;
}

static bool is_linear(const Table *table, Column *column) {
    const Function *function = table->function;
    if (!column->entries[0].index || !column->entries[1].index) return false;
    column->start = constant_bits(function, column->entries[0]);
    column->step = constant_bits(function, column->entries[1]) - column->start;
    uint64_t mask = low_mask(type_width(type_of(function, column->phi)));
    for (uint32_t index = 2; index < table->size; index++)
        if (column->entries[index].index &&
            constant_bits(function, column->entries[index]) != ((column->start + column->step * index) & mask))
            return false;
    return true;
}

static void choose_integer_form(const Table *table, Column *column) {
    const Function *function = table->function;
    unsigned unsigned_bits = 1;
    unsigned signed_bits = 1;
    for (uint32_t index = 0; index < table->size; index++) {
        if (!column->entries[index].index) continue;
        int64_t number = constant_signed(function, column->entries[index]);
        unsigned_bits = MAX(unsigned_bits, bit_length(constant_bits(function, column->entries[index])));
        signed_bits = MAX(signed_bits, bit_length((uint64_t)(number < 0 ? ~number : number)) + 1);
    }
    column->is_signed = signed_bits < unsigned_bits;
    column->entry_width = 1U << bit_length(MIN(signed_bits, unsigned_bits) - 1);
    if (is_linear(table, column)) {
        column->form = FORM_LINEAR;
    } else if (column->entry_width * table->size <= function->target->word_bits) {
        column->form = FORM_PACKED;
    } else {
        column->entry_width = MAX(column->entry_width, 8U);
    }
}

static bool choose_form(const Table *table, Column *column) {
    const Function *function = table->function;
    Value any = NO_VALUE;
    bool are_constants = true;
    column->form = FORM_SINGLE;
    for (uint32_t index = 0; index < table->size; index++) {
        Value entry = column->entries[index];
        if (!entry.index) continue;
        if (any.index && !SAME(entry, any)) column->form = FORM_MEMORY;
        are_constants &= fits_in_table(function, entry);
        any = entry;
    }
    if (column->form == FORM_SINGLE) {
        column->entries[0] = any.index ? any : undef_constant(table->function, type_of(function, column->phi));
        return !column->has_undef || !any.index || is_never_poison(function, any);
    }
    if (!are_constants) return false;
    if (type_is_integer(type_of(function, column->phi))) choose_integer_form(table, column);
    // A function in a section of its own may run while other memory cannot be read.
    return column->form != FORM_MEMORY || (block_at(function, table->block)->cases.count >= FEWEST_CASES_FOR_MEMORY &&
                                           !function->symbol->section.length);
}

// An integer entry, cut or extended to the entries' width.
static uint64_t entry_bits(const Table *table, const Column *column, uint32_t index) {
    Value entry = column->entries[index];
    if (!entry.index) return 0;
    uint64_t bits =
        column->is_signed ? (uint64_t)constant_signed(table->function, entry) : constant_bits(table->function, entry);
    return bits & low_mask(column->entry_width);
}

static Value define_table(const Table *table, const Column *column, Type entry_type) {
    Function *function = table->function;
    Value *members = NEW_UNINITIALIZED(function->scratch, Value, table->size);
    for (uint32_t index = 0; index < table->size; index++) {
        Value entry = column->entries[index];
        if (type_is_integer(entry_type))
            entry = integer_constant(function, entry_type, entry_bits(table, column, index));
        members[index] = entry.index ? entry : zero_constant(function, entry_type);
    }
    String name = string_format(function->scratch, "switch.table.%u.%u.%u", function->symbol->index, table->block.index,
                                column->phi.index);
    return define_constant_table(function, name, entry_type, members, table->size);
}

static Value build_entry(Builder *builder, const Table *table, const Column *column, Value index) {
    Function *function = table->function;
    Type type = type_of(function, column->phi);
    Type entry_type = type_is_integer(type) ? integer_type(column->entry_width) : type;
    if (column->form == FORM_PACKED) {
        uint64_t word = 0;
        for (uint32_t position = 0; position < table->size; position++)
            word |= entry_bits(table, column, position) << position * column->entry_width;
        Type word_type = integer_type(function->target->word_bits);
        Value shift =
            build_with_constant(builder, OP_MUL, build_resize(builder, OP_ZEXT, word_type, index), column->entry_width);
        return build_cast(builder, OP_TRUNC, entry_type,
                          build_binary(builder, OP_LSHR, integer_constant(function, word_type, word), shift));
    }
    index = build_resize(builder, OP_ZEXT, offset_type(function->module, TYPE_POINTER), index);
    Value offset = build_with_constant(builder, OP_MUL, index, (int64_t)type_size(function->module, entry_type));
    Value address = build_ptradd(builder, define_table(table, column, entry_type), offset, FLAG_INBOUNDS | FLAG_NSW);
    return build(builder, make_load(entry_type, address, type_alignment(function->module, entry_type)));
}

static Value build_column(Builder *builder, const Table *table, const Column *column, Value index) {
    Type type = type_of(table->function, column->phi);
    if (column->form == FORM_SINGLE) return column->entries[0];
    if (column->form == FORM_LINEAR) {
        Value scaled =
            build_with_constant(builder, OP_MUL, build_resize(builder, OP_ZEXT, type, index), (int64_t)column->step);
        return build_with_constant(builder, OP_ADD, scaled, (int64_t)column->start);
    }
    Value entry = build_entry(builder, table, column, index);
    return type_is_integer(type) ? build_resize(builder, column->is_signed ? OP_SEXT : OP_ZEXT, type, entry) : entry;
}

static void replace_switch(const Table *table) {
    Function *function = table->function;
    Block block = table->block;
    Value terminator = terminator_of(function, block);
    Builder builder = builder_before(function, terminator);
    Value index = build_with_constant(&builder, OP_SUB, operand(function, terminator, 0), (int64_t)table->range.low);
    Value is_inside = build_compare(&builder, ICMP_ULE, index,
                                    integer_constant(function, type_of(function, index), table->range.span));
    Block lookup = create_block(function);
    builder_move_before(&builder, append_jump(function, lookup, table->join));
    for (const Column *column = table->columns; column < table->columns + table->column_count; column++)
        set_operand(function, column->phi, predecessor_count(function, table->join) - 1,
                    build_column(&builder, table, column, index));
    fold_to_jump(function, block, successor(function, block, 0));
    add_edge(function, block, lookup, NO_BLOCK);
    swap_successors(function, block);
    rewrite_instruction(function, terminator, make_unary(OP_BRANCH, TYPE_VOID, is_inside));
}

static bool convert_switch(Function *function, Block block) {
    const BasicBlock *source = block_at(function, block);
    if (source->cases.count < FEWEST_CASES) return false;
    Block first = source->cases.items[0].target;
    bool is_empty = opcode_of(function, block_at(function, first)->first) == OP_JUMP;
    Table table = {function, block, is_empty ? successor(function, first, 0) : first};
    unsigned width = type_width(type_of(function, operand(function, source->last, 0)));
    table.range = single_range(source->cases.items[0].value, width);
    FOR_EACH(item, &source->cases) table.range = range_union(table.range, single_range(item->value, width));
    uint64_t limit = MAX((uint64_t)source->cases.count * 5 / 2, function->target->word_bits);
    if (table.range.span >= MIN(limit, MOST_ENTRIES)) return false;
    table.size = (uint32_t)table.range.span + 1;
    if (!fill_table(&table)) return false;
    for (Column *column = table.columns; column < table.columns + table.column_count; column++) {
        if (!choose_form(&table, column)) return false;
        if (column->form == FORM_MEMORY && table.size > source->cases.count * 5 / 2) return false;
    }
    replace_switch(&table);
    return true;
}

bool switches_to_tables(Function *function) {
    bool changed = false;
    FOR_EACH_BLOCK(block, function) {
        if (opcode_of(function, terminator_of(function, block)) != OP_SWITCH) continue;
        if (string_is(
                string_attribute(function->module, &function->symbol->signature->attributes, STRING("no-jump-tables")),
                "true"))
            break;
        changed |= convert_switch(function, block);
    }
    if (changed) tidy_graph(function);
    return changed;
}
