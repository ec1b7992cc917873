// Turns the places of a variable into DWARF: one expression if it never moves, and otherwise a list with an item for
// each stretch in which any piece of it is known.
#include "codegen/debug/expressions.h"
#include "codegen/debug/unit.h"
#include "obj/dwarf.h"
#include "obj/leb128.h"

enum { MOST_PIECES = 32, SHORT_REGISTERS = 32, LONGEST_EXPRESSION = UINT16_MAX };

typedef struct {
    const DebugSubject *subject;
    Where where;
} Piece;

// The known pieces, by offset.
typedef struct {
    Piece items[MOST_PIECES];
    uint32_t count;
} Pieces;

static void set_piece(Pieces *pieces, const DebugSubject *subject, Where where) {
    for (uint32_t index = pieces->count; index--;)
        if (pieces->items[index].subject == subject) vector_remove(pieces, index);
    if (where.kind == WHERE_UNKNOWN || pieces->count == MOST_PIECES) return;
    uint32_t index = pieces->count++;
    for (; index && pieces->items[index - 1].subject->bit_offset > subject->bit_offset; index--)
        pieces->items[index] = pieces->items[index - 1];
    pieces->items[index] = (Piece){subject, where};
}

static void append_register(Buffer *out, uint8_t short_operation, uint8_t long_operation, uint32_t number) {
    buffer_append_byte(out, (char)(number < SHORT_REGISTERS ? short_operation + number : long_operation));
    if (number >= SHORT_REGISTERS) buffer_append_uleb128(out, number);
}

static void append_frame_address(Buffer *out, const FunctionNotes *notes, int64_t offset) {
    if (notes->is_realigned)
        append_register(out, DW_OP_breg0, DW_OP_bregx, notes->base);
    else
        buffer_append_byte(out, (char)DW_OP_fbreg);
    buffer_append_sleb128(out, notes->is_realigned ? offset : offset - notes->base_depth);
}

static void append_place(const DebugUnit *unit, const FunctionNotes *notes, Where where, Buffer *out) {
    bool is_itself = !where.is_indirect && !where.addend && !where.expression.index;
    if (where.kind == WHERE_REGISTER && is_itself) {
        append_register(out, DW_OP_reg0, DW_OP_regx, where.reg);
        return;
    }
    if (where.kind == WHERE_REGISTER) {
        append_register(out, DW_OP_breg0, DW_OP_bregx, where.reg);
        buffer_append_byte(out, 0);
    } else if (where.kind == WHERE_CONSTANT && is_itself && (uint64_t)where.number > UINT32_MAX) {
        buffer_append(out, (char[]){(char)DW_OP_implicit_value, sizeof where.number}, 2);
        buffer_append_little_endian(out, (uint64_t)where.number, sizeof where.number);
        return;
    } else if (where.kind == WHERE_CONSTANT) {
        buffer_append_byte(out, DW_OP_constu);
        buffer_append_uleb128(out, (uint64_t)where.number);
    } else {
        append_frame_address(out, notes, where.number);
        if (where.kind == WHERE_MEMORY && is_itself) return;
        if (where.kind == WHERE_MEMORY) buffer_append_byte(out, DW_OP_deref);
    }
    if (where.addend) {
        buffer_append_byte(out, DW_OP_consts);
        buffer_append_sleb128(out, where.addend);
        buffer_append_byte(out, DW_OP_plus);
    }
    append_operations(unit->module, where.expression, out);
    if (!where.is_indirect) buffer_append_byte(out, (char)DW_OP_stack_value);
}

static void append_piece_size(Buffer *out, uint32_t bits) {
    buffer_append_byte(out, (char)(bits % 8 ? DW_OP_bit_piece : DW_OP_piece));
    buffer_append_uleb128(out, bits % 8 ? bits : bits / 8);
    if (bits % 8) buffer_append_byte(out, 0);
}

static void compose(const DebugUnit *unit, const FunctionNotes *notes, const Pieces *pieces, Buffer *out) {
    out->count = 0;
    uint64_t covered = 0;
    for (const Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
        const DebugSubject *subject = piece->subject;
        if (subject->bit_offset < covered) continue;
        if (subject->bit_offset > covered) append_piece_size(out, (uint32_t)(subject->bit_offset - covered));
        append_place(unit, notes, piece->where, out);
        if (!subject->bit_size) return;
        append_piece_size(out, subject->bit_size);
        covered = (uint64_t)subject->bit_offset + subject->bit_size;
    }
}

static void append_item(DebugTables *tables, const FunctionNotes *notes, uint32_t first, uint32_t end,
                        const Buffer *expression) {
    Buffer *out = &tables->locations.bytes;
    if (!expression->count || expression->count > LONGEST_EXPRESSION) return;
    if (!append_list_range(tables, &tables->locations, notes->addresses[first], notes->addresses[end])) return;
    if (tables->writer->version >= 5)
        buffer_append_uleb128(out, expression->count);
    else
        buffer_append_little_endian(out, expression->count, 2);
    buffer_append_string(out, buffer_string(expression));
}

void describe_location(DebugUnit *unit, Entry *entry, const FunctionNotes *notes, const VariableHistory *history) {
    DebugTables *tables = unit->tables;
    const DebugSubject *subjects = notes->variables.subjects.items;
    Pieces pieces;
    pieces.count = 0;
    Buffer *current = &unit->expressions[0];
    Buffer *next = &unit->expressions[1];
    FOR_EACH(home, &history->homes) set_piece(&pieces, &subjects[(*home)->subject], (*home)->where);
    compose(unit, notes, &pieces, current);
    if (!history->changes.count) {
        if (current->count) add_expression(tables, entry, DW_AT_location, buffer_string(current), (StreamValue){0});
        return;
    }

    StreamValue list = next_in(&tables->locations);
    uint32_t first = 0;
    for (uint32_t index = 0; index < history->changes.count; index++) {
        const DebugChange *change = history->changes.items[index];
        set_piece(&pieces, &subjects[change->subject], change->where);
        if (index + 1 < history->changes.count && history->changes.items[index + 1]->position == change->position)
            continue;
        compose(unit, notes, &pieces, next);
        if (string_equals(buffer_string(next), buffer_string(current))) continue;
        append_item(tables, notes, first, change->position, current);
        first = change->position;
        SWAP(current, next);
    }
    append_item(tables, notes, first, notes->notes.count, current);
    if (next_in(&tables->locations).addend == list.addend) return;
    end_list(tables, &tables->locations);
    add_address(tables, entry, DW_AT_location, DW_FORM_sec_offset, list);
}
