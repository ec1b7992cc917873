// Turns the places of a variable into DWARF: one expression if it never moves within its scope, and otherwise a list
// with an item for each stretch in which any piece of it is known.
#include "codegen/debug/expressions.h"
#include "codegen/debug/unit.h"
#include "obj/dwarf.h"
#include "obj/leb128.h"

enum { MOST_PIECES = 32, SHORT_REGISTERS = 32, LONGEST_EXPRESSION = UINT16_MAX };

// The latest changes of the known pieces, by offset.
typedef struct {
    const DebugChange *items[MOST_PIECES];
    uint32_t count;
} Pieces;

static void set_piece(Pieces *pieces, const DebugSubject *subjects, const DebugChange *change) {
    for (uint32_t index = pieces->count; index--;)
        if (pieces->items[index]->subject == change->subject) vector_remove(pieces, index);
    if (change->where.kind == WHERE_UNKNOWN || pieces->count == MOST_PIECES) return;
    uint32_t index = pieces->count++;
    for (; index && subjects[pieces->items[index - 1]->subject].bit_offset > subjects[change->subject].bit_offset;
         index--)
        pieces->items[index] = pieces->items[index - 1];
    pieces->items[index] = change;
}

static void append_register(Buffer *out, uint8_t short_operation, uint8_t long_operation, uint32_t number) {
    buffer_append_byte(out, (char)(number < SHORT_REGISTERS ? short_operation + number : long_operation));
    if (number >= SHORT_REGISTERS) buffer_append_uleb128(out, number);
}

static bool is_in_memory(Where where) {
    return where.kind == WHERE_FRAME || where.kind == WHERE_INCOMING;
}

static void append_stack_address(const FunctionNotes *notes, Where where, Buffer *out) {
    bool is_incoming = where.kind == WHERE_INCOMING || where.kind == WHERE_INCOMING_ADDRESS;
    if (notes->is_realigned && !is_incoming)
        append_register(out, DW_OP_breg0, DW_OP_bregx, notes->base);
    else
        buffer_append_byte(out, (char)DW_OP_fbreg);
    buffer_append_sleb128(out, notes->is_realigned || is_incoming ? where.number : where.number - notes->base_depth);
}

static void append_entry_value(const DebugUnit *unit, uint32_t number, Buffer *out) {
    buffer_append_byte(out, (char)(unit->tables->writer->version >= 5 ? DW_OP_entry_value : DW_OP_GNU_entry_value));
    uint32_t start = out->count;
    buffer_append_byte(out, 0);
    append_register(out, DW_OP_reg0, DW_OP_regx, number);
    out->items[start] = (char)(out->count - start - 1);
}

// The operations that leave the value on the debugger's stack.
static void append_value(const DebugUnit *unit, const FunctionNotes *notes, Where where, Buffer *out) {
    if (where.kind == WHERE_REGISTER) {
        append_register(out, DW_OP_breg0, DW_OP_bregx, (uint32_t)where.number);
        buffer_append_byte(out, 0);
    } else if (where.kind == WHERE_CONSTANT) {
        buffer_append_byte(out, DW_OP_constu);
        buffer_append_uleb128(out, (uint64_t)where.number);
    } else if (where.kind == WHERE_ENTRY_VALUE) {
        append_entry_value(unit, (uint32_t)where.number, out);
    } else {
        append_stack_address(notes, where, out);
        if (is_in_memory(where)) buffer_append_byte(out, DW_OP_deref);
    }
}

static void append_place(const DebugUnit *unit, const FunctionNotes *notes, Where where, Derivation derivation,
                         Buffer *out) {
    bool is_itself = !derivation.is_indirect && !derivation.addend && !derivation.expression.index;
    if (is_itself && where.kind == WHERE_REGISTER) {
        append_register(out, DW_OP_reg0, DW_OP_regx, (uint32_t)where.number);
    } else if (is_itself && is_in_memory(where)) {
        append_stack_address(notes, where, out);
    } else if (is_itself && where.kind == WHERE_CONSTANT && (uint64_t)where.number > UINT32_MAX) {
        buffer_append(out, (char[]){(char)DW_OP_implicit_value, sizeof where.number}, 2);
        buffer_append_little_endian(out, (uint64_t)where.number, sizeof where.number);
    } else {
        append_value(unit, notes, where, out);
        if (derivation.addend) {
            buffer_append_byte(out, DW_OP_consts);
            buffer_append_sleb128(out, derivation.addend);
            buffer_append_byte(out, DW_OP_plus);
        }
        append_operations(unit->module, derivation.expression, out);
        if (derivation.is_indirect) return;
        // A value that is loaded last is described by its address, since it may be wider than the debugger's stack.
        if (expression_shape(unit->module, derivation.expression).ends_in_load)
            out->count--;
        else
            buffer_append_byte(out, (char)DW_OP_stack_value);
    }
}

void add_place(DebugUnit *unit, Entry *entry, unsigned name, const FunctionNotes *notes, Where where) {
    unit->expressions[0].count = 0;
    append_place(unit, notes, where, (Derivation){0}, unit->expressions);
    add_expression(unit->tables, entry, name, buffer_string(unit->expressions), (StreamValue){0});
}

void add_value(DebugUnit *unit, Entry *entry, unsigned name, const FunctionNotes *notes, Where where) {
    unit->expressions[0].count = 0;
    append_value(unit, notes, where, unit->expressions);
    add_expression(unit->tables, entry, name, buffer_string(unit->expressions), (StreamValue){0});
}

static void append_piece_size(Buffer *out, uint32_t bits) {
    buffer_append_byte(out, (char)(bits % 8 ? DW_OP_bit_piece : DW_OP_piece));
    buffer_append_uleb128(out, bits % 8 ? bits : bits / 8);
    if (bits % 8) buffer_append_byte(out, 0);
}

// 0 if it is not known.
static uint64_t bits_of_variable(const Module *module, Metadata variable) {
    Metadata type = debug_node(module, variable, DI_LOCAL_VARIABLE, DI_LOCAL_VARIABLE_TYPE);
    for (unsigned depth = 0; type.index && depth < DEEPEST_SCOPE; depth++) {
        uint64_t bits = debug_number(module, type, DI_BASIC_TYPE, DI_BASIC_TYPE_SIZE) |
                        debug_number(module, type, DI_DERIVED_TYPE, DI_DERIVED_TYPE_SIZE) |
                        debug_number(module, type, DI_COMPOSITE_TYPE, DI_COMPOSITE_TYPE_SIZE);
        if (bits) return bits;
        type = debug_node(module, type, DI_DERIVED_TYPE, DI_DERIVED_TYPE_BASE_TYPE);
    }
    return 0;
}

// Unknown pieces are named too, since gdb would read a missing last one as zeros.
static void compose(const DebugUnit *unit, const FunctionNotes *notes, const Pieces *pieces, Buffer *out) {
    out->count = 0;
    uint64_t covered = 0;
    for (uint32_t index = 0; index < pieces->count; index++) {
        const DebugChange *piece = pieces->items[index];
        const DebugSubject *subject = &notes->subjects.items[piece->subject];
        if (subject->bit_offset < covered) continue;
        if (subject->bit_offset > covered) append_piece_size(out, (uint32_t)(subject->bit_offset - covered));
        append_place(unit, notes, piece->where, piece->derivation, out);
        if (!subject->bit_size) return;
        append_piece_size(out, subject->bit_size);
        covered = (uint64_t)subject->bit_offset + subject->bit_size;
    }
    if (!covered) return;
    uint32_t variable = notes->subjects.items[pieces->items[0]->subject].variable;
    uint64_t bits = bits_of_variable(unit->module, notes->variables.items[variable].node);
    if (bits > covered) append_piece_size(out, (uint32_t)(bits - covered));
}

static StreamValue address_at(const FunctionNotes *notes, DebugMoment moment) {
    StreamValue address = notes->addresses[(moment + 1) / 2];
    address.addend -= moment % 2;
    return address;
}

static void append_item(DebugTables *tables, const FunctionNotes *notes, DebugMoment first, DebugMoment end,
                        const Buffer *expression) {
    Buffer *out = &tables->locations.bytes;
    if (!expression->count || expression->count > LONGEST_EXPRESSION) return;
    if (!append_list_range(tables, &tables->locations, address_at(notes, first), address_at(notes, end))) return;
    if (tables->writer->version >= 5)
        buffer_append_uleb128(out, expression->count);
    else
        buffer_append_little_endian(out, expression->count, 2);
    buffer_append_string(out, buffer_string(expression));
}

bool describe_location(DebugUnit *unit, Entry *entry, const FunctionNotes *notes, const DebugScope *scope,
                       const DebugHistory *history) {
    DebugTables *tables = unit->tables;
    // Position 0 has no instruction.
    const DebugMoment start = 2 * MAX(scope->spans.items[0].first, 1U);
    const DebugMoment end = 2 * vector_last(&scope->spans).end;
    Pieces pieces;
    pieces.count = 0;
    Buffer *current = &unit->expressions[0];
    Buffer *next = &unit->expressions[1];
    current->count = 0;
    StreamValue list = next_in(&tables->locations);
    DebugMoment first = start;
    for (uint32_t index = 0; index < history->count && history->items[index]->moment < end; index++) {
        set_piece(&pieces, notes->subjects.items, history->items[index]);
        DebugMoment moment = MAX(history->items[index]->moment, start);
        if (index + 1 < history->count && history->items[index + 1]->moment <= moment) continue;
        compose(unit, notes, &pieces, next);
        if (string_equals(buffer_string(next), buffer_string(current))) continue;
        append_item(tables, notes, first, moment, current);
        first = moment;
        SWAP(current, next);
    }
    if (first == start && current->count) {
        add_expression(tables, entry, DW_AT_location, buffer_string(current), (StreamValue){0});
        return true;
    }
    append_item(tables, notes, first, end, current);
    if (next_in(&tables->locations).addend == list.addend) return false;
    end_list(tables, &tables->locations);
    add_address(tables, entry, DW_AT_location, DW_FORM_sec_offset, list);
    return true;
}
