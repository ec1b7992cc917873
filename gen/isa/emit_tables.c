// Writes the opcode list, what is known about each opcode, and the rows with their fields.
#include "base/bits.h"
#include "table.h"

void emit_opcode_header(const Table *table, Buffer *out) {
    buffer_append_text(out, "#pragma once\n\n#include \"mc/instruction.h\"\n\ntypedef enum {\n");
    FOR_EACH(opcode, &table->opcodes)
        buffer_format(out, "    ARM_%.*s%s,\n", STRING_ARGUMENTS(opcode->name),
                      opcode == table->opcodes.items ? " = FIRST_TARGET_OPCODE" : "");
    buffer_append_text(out, "    ARM_OPCODE_COUNT,\n} ArmOpcode;\n");
}

uint32_t pool_string(StringPool *pool, String string) {
    uint32_t *offset = string_map_slot(pool->text.arena, &pool->offsets, string);
    if (!*offset) {
        *offset = pool->size;
        pool->size += (uint32_t)string.length + 1;
        buffer_format(&pool->text, "    \"%.*s\\0\"\n", STRING_ARGUMENTS(string));
    }
    return *offset;
}

static void emit_features(const Table *table, uint64_t features, Buffer *out) {
    buffer_append_byte(out, '0');
    FOR_EACH_BIT(position, features)
        buffer_format(out, " | ARM_FEATURE(%.*s)", STRING_ARGUMENTS(table->features.items[position]));
}

// The first T16 row, or null.
static const Row *usual_short_row(const Opcode *opcode) {
    return opcode->rows.count && opcode->rows.items[0].set == SET_T16 ? &opcode->rows.items[0] : NULL;
}

static bool is_low_in(const Row *row, uint32_t operand) {
    const Field *field = &row->fields[operand];
    if (field->same_as != NOT_TIED) field = &row->fields[field->same_as];
    return count_ones(field->high | field->low) == 3;
}

static uint32_t tied_in(const Opcode *opcode, const Row *row, uint32_t operand) {
    for (uint32_t other = 0; other < opcode->operand_count; other++)
        if (row->fields[other].same_as == operand) return other;
    return row->fields[operand].same_as;
}

static void emit_operand_info(const Table *table, const Opcode *opcode, uint32_t index, Buffer *out) {
    const OperandDeclaration *operand = &opcode->operands[index];
    const Row *short_row = usual_short_row(opcode);
    bool is_low = short_row && operand->type->kind == OPERAND_REGISTER && is_low_in(short_row, index);
    unsigned role = (operand->is_definition ? ROLE_DEFINITION : 0) |
                    (operand->is_early_clobber ? ROLE_EARLY_CLOBBER : 0) | (is_low ? ROLE_NARROW_LOW : 0);
    buffer_format(out, "{ARM_TYPE_%.*s, ARM_CLASS_%s, %u, %u, %u}, ",
                  STRING_ARGUMENTS(uppercase(table->arena, string_from(operand->type->name))),
                  operand->type->register_class ? operand->type->register_class : "NONE", role, operand->tied,
                  short_row ? tied_in(opcode, short_row, index) : operand->tied);
}

static String schedule_of(const Opcode *opcode) {
    if (opcode->schedule.length) return opcode->schedule;
    if (opcode->properties & (PROPERTY_BRANCH | PROPERTY_CALL | PROPERTY_RETURN)) return STRING("BRANCH");
    if (opcode->properties & PROPERTY_LOADS) return STRING("LOAD");
    if (opcode->properties & PROPERTY_STORES) return STRING("STORE");
    if (opcode->properties & PROPERTY_SIDE_EFFECTS) return STRING("SYSTEM");
    return opcode->name.data[0] == 'V' ? STRING("VECTOR") : STRING("ALU");
}

static void emit_opcode_info(const Table *table, const Opcode *opcode, Buffer *out) {
    uint64_t features = opcode->rows.count ? UINT64_MAX : opcode->features;
    FOR_EACH(row, &opcode->rows) features &= row->features;
    uint32_t properties = opcode->properties | (opcode->rows.count ? 0 : PROPERTY_PSEUDO);
    if (usual_short_row(opcode) && usual_short_row(opcode)->flag_form == FORM_SETS_OUTSIDE_IT)
        properties |= PROPERTY_NARROW_SETS_FLAGS;
    uint32_t definitions = 0;
    while (definitions < opcode->operand_count && opcode->operands[definitions].is_definition &&
           opcode->operands[definitions].type->kind == OPERAND_REGISTER)
        definitions++;

    buffer_format(out, "    [ARM_%.*s] = {", STRING_ARGUMENTS(opcode->name));
    emit_features(table, features, out);
    buffer_format(out, ", %#x, %#x, %#x, %u, %u, %u, %u, %u, %.*s, ARM_SCHEDULE_%.*s, {", properties,
                  opcode->implicit_reads, opcode->implicit_writes, opcode->operand_count, definitions,
                  opcode->flags_read, opcode->flags_written, opcode->flags_settable,
                  STRING_ARGUMENTS(opcode->access_size), STRING_ARGUMENTS(schedule_of(opcode)));
    for (uint32_t index = 0; index < opcode->operand_count; index++) emit_operand_info(table, opcode, index, out);
    buffer_append_text(out, opcode->operand_count ? "}},\n" : "{0}}},\n");
}

static void emit_opcode_name(String name, Buffer *out) {
    buffer_format(out, ", %s%.*s", name.length ? "ARM_" : "0", STRING_ARGUMENTS(name));
}

static void emit_opcode_text(const Opcode *opcode, StringPool *pool, Buffer *out) {
    buffer_format(out, "    [ARM_%.*s] = {%u, %u", STRING_ARGUMENTS(opcode->name), pool_string(pool, opcode->name),
                  opcode->syntax.length ? pool_string(pool, opcode->syntax) : 0);
    emit_opcode_name(opcode->negative, out);
    emit_opcode_name(opcode->inverse, out);
    buffer_append_text(out, "},\n");
}

// Rows that keep their operands alike share one list of fields.
typedef struct {
    Buffer text;
    StringMap starts;
    uint32_t count;
} FieldPool;

static uint32_t pool_fields(const Table *table, FieldPool *pool, const Opcode *opcode, const Row *row) {
    Buffer list = {.arena = table->arena};
    Words codecs = table->codecs;
    for (const Field *field = row->fields; field < row->fields + opcode->operand_count; field++) {
        if (field->constant.length)
            buffer_format(&list, "{0, %.*s, ARM_CODEC_CONSTANT}, ", STRING_ARGUMENTS(field->constant));
        else if (field->same_as != NOT_TIED)
            buffer_format(&list, "{0, %u, ARM_CODEC_SAME}, ", field->same_as);
        else
            buffer_format(&list, "{%#x, %#x, %u}, ", field->high, field->low,
                          intern_word(table->arena, &codecs, field->codec));
    }
    uint32_t *start = string_map_slot(table->arena, &pool->starts, buffer_string(&list));
    if (!*start) {
        *start = pool->count + 1;
        pool->count += opcode->operand_count;
        buffer_format(&pool->text, "    %.*s\n", STRING_ARGUMENTS(buffer_string(&list)));
    }
    return *start - 1;
}

// The text of a 32-bit Thumb row needs ".w" if a short row could be written the same way.
static bool needs_wide_suffix(const Opcode *opcode, const Row *row) {
    return row->set == SET_T32 && !row->has_no_suffix && usual_short_row(opcode) &&
           string_equals(row->syntax, opcode->syntax);
}

static void emit_rows(const Table *table, StringPool *pool, Buffer *out) {
    static const char *const flag_forms[] = {"PRESERVES", "SETS", "SETS_OUTSIDE_IT", "HAS_BIT"};
    FieldPool fields = {.text.arena = table->arena};
    buffer_append_text(out, "const ArmRow arm_rows[] = {\n");
    FOR_EACH(opcode, &table->opcodes) {
        FOR_EACH(row, &opcode->rows) {
            buffer_append_text(out, "    {");
            emit_features(table, row->features, out);
            buffer_format(
                out, ", %#x, %#x, %u, ARM_%.*s, %u, %u, ARM_FORM_%s, %u, %s%.*s, %u},\n", row->bits, row->mask,
                pool_string(pool, row->syntax), STRING_ARGUMENTS(opcode->name),
                pool_fields(table, &fields, opcode, row), row->set == SET_T16 ? 2 : 4, flag_forms[row->flag_form],
                row->condition_field ? count_trailing_zeros(row->condition_field) : 0,
                row->fixup.length ? "ARM_FIXUP_" : "0", STRING_ARGUMENTS(row->fixup), needs_wide_suffix(opcode, row));
        }
    }
    buffer_format(out, "};\n\nconst ArmField arm_fields[] = {\n%.*s};\n\n",
                  STRING_ARGUMENTS(buffer_string(&fields.text)));
}

void emit_tables(const Table *table, Buffer *out) {
    StringPool pool = {.text.arena = table->arena, .size = 1};
    buffer_append_text(out, "#include \"arch/arm/isa/fixups.h\"\n#include \"arch/arm/isa/table.h\"\n\n");
    buffer_append_text(out, "const OpcodeInfo arm_opcode_info[ARM_OPCODE_COUNT] = {\n");
    FOR_EACH(opcode, &table->opcodes) emit_opcode_info(table, opcode, out);
    buffer_append_text(out, "};\n\nconst ArmOpcodeText arm_opcode_texts[ARM_OPCODE_COUNT] = {\n");
    FOR_EACH(opcode, &table->opcodes) emit_opcode_text(opcode, &pool, out);
    buffer_append_text(out, "};\n\n");
    emit_rows(table, &pool, out);
    emit_decoder_index(table, out);
    emit_assembler_index(table, &pool, out);
    buffer_format(out, "const char arm_strings[] = \"\\0\"\n%.*s;\n", STRING_ARGUMENTS(buffer_string(&pool.text)));
}
