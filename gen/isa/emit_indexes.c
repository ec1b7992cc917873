// Writes the two indexes into the rows: by bits for the decoder, and by mnemonic for the assembler.
#include <stdlib.h>

#include "base/bits.h"
#include "table.h"

// These agree with arm_decoder_bucket and the assembler's find_mnemonic.
enum { BUCKET_BITS = 8, T32_BUCKET_SHIFT = 20, T16_BUCKET_SHIFT = 8, MNEMONIC_SLOTS = 2048 };

typedef struct {
    const Row *row;
    uint32_t number;
} NumberedRow;

// The row with more fixed bits is a special case of the other, and is tried first.
static int compare_specificity(const void *left, const void *right) {
    const NumberedRow *a = left;
    const NumberedRow *b = right;
    int order = (int)count_ones(b->row->mask) - (int)count_ones(a->row->mask);
    return order ? order : (int)a->number - (int)b->number;
}

void emit_decoder_index(const Table *table, Buffer *out) {
    VECTOR(NumberedRow) rows = {0};
    FOR_EACH(opcode, &table->opcodes)
        FOR_EACH(row, &opcode->rows) vector_push(table->arena, &rows, (NumberedRow){row, rows.count});
    qsort(rows.items, rows.count, sizeof *rows.items, compare_specificity);

    Buffer starts = {.arena = table->arena};
    uint32_t count = 0;
    buffer_append_text(out, "const uint16_t arm_decoder_rows[] = {\n");
    for (uint32_t bucket = 0; bucket < (SET_A32 + 1) << BUCKET_BITS; bucket++) {
        InstructionSet set = bucket >> BUCKET_BITS;
        unsigned shift = set == SET_T16 ? T16_BUCKET_SHIFT : T32_BUCKET_SHIFT;
        buffer_format(&starts, "%u, ", count);
        FOR_EACH(entry, &rows) {
            const Row *row = entry->row;
            if (row->set != set || ((row->bits >> shift ^ bucket) & row->mask >> shift & low_mask(BUCKET_BITS)))
                continue;
            buffer_format(out, "%u, ", entry->number);
            count++;
        }
        buffer_append_byte(out, '\n');
    }
    buffer_format(out, "};\n\nconst uint16_t arm_decoder_starts[] = {%.*s%u};\n\n",
                  STRING_ARGUMENTS(buffer_string(&starts)), count);
}

// One way to write an opcode.
typedef struct {
    String mnemonic, syntax;
    const Opcode *opcode;
    const Alias *alias; // null if it is the syntax of the opcode or of a row
    uint32_t order;
} Form;

typedef VECTOR(Form) Forms;

static String mnemonic_of(String syntax) {
    size_t length = 0;
    while (length < syntax.length && !strchr(" .$", syntax.data[length])) length++;
    return (String){syntax.data, length};
}

static void add_form(Arena *arena, Forms *forms, const Opcode *opcode, String syntax, const Alias *alias) {
    for (uint32_t index = forms->count; index-- && forms->items[index].opcode == opcode;)
        if (string_equals(forms->items[index].syntax, syntax)) return;
    vector_push(arena, forms, (Form){mnemonic_of(syntax), syntax, opcode, alias, forms->count});
}

static int compare_forms(const void *left, const void *right) {
    const Form *a = left;
    const Form *b = right;
    int order = string_compare(a->mnemonic, b->mnemonic);
    return order ? order : (int)a->order - (int)b->order;
}

// The rows, from `first` to `end`, that are written this way.
static uint32_t own_rows(const Form *form, uint32_t first, uint32_t end) {
    uint32_t mask = 0;
    for (uint32_t index = first; index < end; index++)
        mask |= (uint32_t)string_equals(form->opcode->rows.items[index].syntax, form->syntax) << (index - first);
    return mask;
}

// Emits the operand that the syntax leaves out, if a row or alias with that syntax gives it.
static void emit_preset(const Form *form, Buffer *out) {
    const Opcode *opcode = form->opcode;
    const Field *fields = form->alias ? form->alias->fields : NULL;
    FOR_EACH(row, &opcode->rows)
        if (!fields && string_equals(row->syntax, form->syntax)) fields = row->fields;
    for (uint32_t index = 0; fields && index < opcode->operand_count; index++) {
        const Field *field = &fields[index];
        if (string_contains(form->syntax, string_format(out->arena, "$%u", index))) continue;
        if (field->same_as != NOT_TIED && field->same_as != opcode->operands[index].tied) {
            buffer_format(out, "%u, %u, 0", index, field->same_as);
            return;
        }
        if (field->constant.length) {
            buffer_format(out, "%u, NOT_TIED, %.*s", index, STRING_ARGUMENTS(field->constant));
            return;
        }
    }
    buffer_append_text(out, "NOT_TIED, NOT_TIED, 0");
}

static void emit_form(const Form *form, StringPool *pool, Buffer *out) {
    const Opcode *opcode = form->opcode;
    bool is_exclusive = !form->alias && !string_equals(form->mnemonic, mnemonic_of(opcode->syntax));
    buffer_format(out, "    {%u, ARM_%.*s, {%#x, %#x}, %zu, %zu, %u, %u, ", pool_string(pool, form->syntax),
                  STRING_ARGUMENTS(opcode->name), own_rows(form, opcode->thumb_row_count, opcode->rows.count),
                  own_rows(form, 0, opcode->thumb_row_count), form->mnemonic.length,
                  string_split(&(String){form->syntax.data, form->syntax.length}, ' ').length, is_exclusive,
                  form->alias && form->alias->is_wide);
    emit_preset(form, out);
    buffer_append_text(out, "},\n");
}

void emit_assembler_index(const Table *table, StringPool *pool, Buffer *out) {
    Forms forms = {0};
    FOR_EACH(opcode, &table->opcodes) {
        if (opcode->rows.count) add_form(table->arena, &forms, opcode, opcode->syntax, NULL);
        FOR_EACH(row, &opcode->rows) add_form(table->arena, &forms, opcode, row->syntax, NULL);
        FOR_EACH(alias, &opcode->aliases) add_form(table->arena, &forms, opcode, alias->syntax, alias);
    }
    qsort(forms.items, forms.count, sizeof *forms.items, compare_forms);
    buffer_append_text(out, "const ArmForm arm_forms[] = {\n");
    FOR_EACH(form, &forms) emit_form(form, pool, out);

    bool *is_taken = NEW_ARRAY(table->arena, bool, MNEMONIC_SLOTS);
    buffer_append_text(out, "};\n\nconst ArmMnemonic arm_mnemonics[ARM_MNEMONIC_SLOTS] = {\n");
    for (uint32_t first = 0, end = 0; first < forms.count; first = end) {
        String mnemonic = forms.items[first].mnemonic;
        while (end < forms.count && string_equals(forms.items[end].mnemonic, mnemonic)) end++;
        uint32_t slot = string_hash(mnemonic) % MNEMONIC_SLOTS;
        while (is_taken[slot]) slot = (slot + 1) % MNEMONIC_SLOTS;
        is_taken[slot] = true;
        buffer_format(out, "    [%u] = {%u, %u, %u},\n", slot, pool_string(pool, mnemonic), first, end - first);
    }
    buffer_format(out, "};\n_Static_assert(ARM_MNEMONIC_SLOTS == %u, \"the generator hashes alike\");\n\n",
                  MNEMONIC_SLOTS);
}
