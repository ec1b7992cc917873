// Writes the code that fits operands into rows: for each opcode and instruction set, a function that tries the rows
// in order with the codecs inlined. The fixed bits and features stay in the table, so most opcodes share a function.
#include "base/bits.h"
#include "table.h"

// Emits the bits of `variable` from `*used` up, moved to the places of `mask`.
static void emit_deposit(const char *variable, uint32_t mask, unsigned *used, Buffer *out) {
    while (mask) {
        unsigned start = count_trailing_zeros(mask);
        unsigned length = count_trailing_zeros(~(uint64_t)(mask >> start));
        buffer_format(out, " | (%s >> %u & %#xu) << %u", variable, *used, (uint32_t)low_mask(length), start);
        *used += length;
        mask &= ~(uint32_t)low_mask(start + length);
    }
}

static void emit_field_bits(const char *variable, const Field *field, Buffer *out) {
    unsigned used = 0;
    emit_deposit(variable, field->low, &used, out);
    emit_deposit(variable, field->high, &used, out);
    used = 0;
    emit_deposit(variable, field->copy_low, &used, out);
    emit_deposit(variable, field->copy_high, &used, out);
}

static unsigned width_of(const Field *field) {
    return count_ones(field->high | field->low);
}

static void emit_state(const Opcode *opcode, const Row *row, uint32_t position, Buffer *out) {
    buffer_format(out, "ARM_STATE_ROW(%u)", position);
    buffer_append_text(out, row->set == SET_T16 ? " | ARM_STATE_NARROW" : " | ARM_STATE_WIDE");
    if (row->is_outside_it) buffer_append_text(out, " | ARM_STATE_OUTSIDE_IT");
    if (!row->condition_field)
        buffer_append_text(out, " | ARM_STATE_NO_OWN_CONDITION");
    else if (row->set != SET_A32)
        buffer_append_text(out, " | ARM_STATE_OWN_CONDITION");
    if (!opcode->flags_settable) return;
    static const char *const needs[] = {" | ARM_STATE_MAY_PRESERVE", " | ARM_STATE_MAY_SET",
                                        " | ARM_STATE_MAY_SET_AS_NARROW", ""};
    buffer_append_text(out, needs[row->flag_form]);
}

static void emit_operand_test(const Opcode *opcode, const Row *row, uint32_t index, Buffer *out) {
    const Field *field = &row->fields[index];
    bool may_be_symbolic = row->fixup.length && index + 1 == opcode->operand_count;
    buffer_append_text(out, "\n        && (");
    if (may_be_symbolic) buffer_format(out, "(field%u = 0, arm_is_symbolic(operands[%u])) || (", index, index);
    if (opcode->operands[index].type->kind == OPERAND_IMMEDIATE)
        buffer_format(out, "operands[%u].kind == OPERAND_IMMEDIATE && ", index);
    if (field->constant.length)
        buffer_format(out, "operands[%u].value == %.*s", index, STRING_ARGUMENTS(field->constant));
    else if (field->same_as != NOT_TIED)
        buffer_format(out, "operands[%u].value == operands[%u].value", index, field->same_as);
    else
        buffer_format(out, "(field%u = pack_%.*s((Value){operands[%u].value, %u, &operands[%u]})) >> %u == 0", index,
                      STRING_ARGUMENTS(field->codec), index, width_of(field), index, width_of(field));
    buffer_append_text(out, may_be_symbolic ? "))" : ")");
}

static void emit_row(const Opcode *opcode, const Row *row, uint32_t position, Buffer *out) {
    buffer_format(out, "    if (arm_row_is_open(&rows[%u], missing, state, ", position);
    emit_state(opcode, row, position, out);
    buffer_append_byte(out, ')');
    for (uint32_t index = 0; index < opcode->operand_count; index++) emit_operand_test(opcode, row, index, out);
    buffer_append_text(out, ")\n        return (ArmPacked){0");
    for (uint32_t index = 0; index < opcode->operand_count; index++)
        emit_field_bits(string_format(out->arena, "field%u", index).data, &row->fields[index], out);
    buffer_format(out, ", %u};\n", position);
}

// What all rows need: registers where registers belong, d16-d31 only where they exist, and distinct operands.
static void emit_common_tests(const Opcode *opcode, Buffer *out) {
    for (uint32_t index = 0; index < opcode->operand_count; index++) {
        const OperandType *type = opcode->operands[index].type;
        buffer_format(out, "    uint32_t field%u __attribute__((unused));\n", index);
        if (type->kind == OPERAND_IMMEDIATE) continue;
        buffer_format(out, "    if (operands[%u].kind != %u) return ARM_NOT_PACKED;\n", index, type->kind);
        if (strcmp(type->register_class, "DOUBLE") == 0)
            buffer_format(out, "    if (missing & ARM_FEATURE(D32) && %s(operands[%u].value)) return ARM_NOT_PACKED;\n",
                          type->kind == OPERAND_REGISTER ? "is_upper_double" : "has_upper_double", index);
    }
    FOR_EACH(pair, &opcode->distinct)
        buffer_format(out, "    if (operands[%u].value == operands[%u].value) return ARM_NOT_PACKED;\n", pair->first,
                      pair->second);
}

typedef struct {
    StringMap numbers;
    uint32_t count;
} Packers;

// The code for these is compiled for size.
static bool is_rare(const Opcode *opcode) {
    return opcode->properties & PROPERTY_SIDE_EFFECTS || string_starts_with(opcode->name, STRING("V"));
}

// Returns the number of the function for `count` rows from `first` on, and emits it if it is new. 0 fits nothing.
static uint32_t emit_packer(Packers *packers, const Opcode *opcode, uint32_t first, uint32_t count, Buffer *out) {
    Buffer body = {.arena = out->arena};
    if (count) emit_common_tests(opcode, &body);
    for (uint32_t index = 0; index < count; index++) emit_row(opcode, &opcode->rows.items[first + index], index, &body);
    uint32_t *number = string_map_slot(out->arena, &packers->numbers, buffer_string(&body));
    if (!*number) {
        *number = ++packers->count;
        buffer_format(out, "// %.*s\n%sstatic ARM_PACKER(packer%u) {\n%.*s    return ARM_NOT_PACKED;\n}\n\n",
                      STRING_ARGUMENTS(opcode->name), is_rare(opcode) ? "__attribute__((cold)) " : "", *number - 1,
                      STRING_ARGUMENTS(buffer_string(&body)));
    }
    return *number - 1;
}

static void emit_packers(const Table *table, Buffer *out) {
    Packers packers = {0};
    Buffer ranges = {.arena = table->arena};
    emit_packer(&packers, &(Opcode){.name = STRING("No rows")}, 0, 0, out);
    FOR_EACH(opcode, &table->opcodes) {
        uint32_t thumb_count = opcode->thumb_row_count;
        uint32_t a32_count = opcode->rows.count - thumb_count;
        uint32_t thumb = emit_packer(&packers, opcode, 0, thumb_count, out);
        uint32_t a32 = emit_packer(&packers, opcode, thumb_count, a32_count, out);
        buffer_format(&ranges, "    [ARM_%.*s] = {{%u, %u, %u}, {%u, %u, %u}},\n", STRING_ARGUMENTS(opcode->name),
                      opcode->first_row + thumb_count, a32_count, a32, opcode->first_row, thumb_count, thumb);
    }
    buffer_format(out, "const ArmRowRange arm_row_ranges[ARM_OPCODE_COUNT][2] = {\n%.*s};\n\n",
                  STRING_ARGUMENTS(buffer_string(&ranges)));
    buffer_append_text(out, "ArmPacker *const arm_packers[] = {\n");
    for (uint32_t number = 0; number < packers.count; number++) buffer_format(out, "    packer%u,\n", number);
    buffer_append_text(out, "};\n\n");
}

// The first row that names a fixup says how to fill it.
static void emit_fixup_packer(const Table *table, Buffer *out) {
    Words seen = {0};
    buffer_append_text(out, "uint32_t arm_pack_fixup(unsigned kind, int32_t value) {\n"
                            "    uint32_t field;\n    switch (kind) {\n");
    FOR_EACH(opcode, &table->opcodes) {
        FOR_EACH(row, &opcode->rows) {
            uint32_t known = seen.count;
            if (!row->fixup.length || intern_word(table->arena, &seen, row->fixup) < known) continue;
            const Field *field = &row->fields[opcode->operand_count - 1];
            buffer_format(out, "    case ARM_FIXUP_%.*s:\n        field = pack_%.*s((Value){value, %u});\n",
                          STRING_ARGUMENTS(row->fixup), STRING_ARGUMENTS(field->codec), width_of(field));
            buffer_format(out, "        return field >> %u ? ARM_NO_FIT : 0", width_of(field));
            emit_field_bits("field", field, out);
            buffer_append_text(out, ";\n");
        }
    }
    buffer_append_text(out, "    default: return ARM_NO_FIT;\n    }\n}\n\n");
}

static void emit_unpacker(const Table *table, Buffer *out) {
    buffer_append_text(out, "int32_t arm_unpack(unsigned codec, uint32_t bits, unsigned width, int32_t previous) {\n"
                            "    Bits field = {bits, width, previous};\n    switch (codec) {\n");
    for (uint32_t index = 0; index < table->codecs.count; index++)
        buffer_format(out, "    case %u: return unpack_%.*s(field);\n", index,
                      STRING_ARGUMENTS(table->codecs.items[index]));
    buffer_append_text(out, "    default: return 0;\n    }\n}\n");
}

void emit_encoder(const Table *table, Buffer *out) {
    buffer_append_text(out, "#include \"arch/arm/isa/codecs.h\"\n#include \"arch/arm/isa/fixups.h\"\n"
                            "#include \"arch/arm/isa/table.h\"\n\n");
    emit_packers(table, out);
    emit_fixup_packer(table, out);
    emit_unpacker(table, out);
}
