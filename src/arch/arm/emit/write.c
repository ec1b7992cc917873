// Turns laid-out items into bytes and fixups, or into the text that an assembler makes the same bytes of. Every
// distance is checked again as it is written.
#include "arch/arm/emit/write.h"

#include <stdlib.h>

#include "arch/arm/emit/branches.h"
#include "arch/arm/emit/unwind.h"
#include "arch/arm/isa/printer.h"
#include "arch/arm/lower/target.h"
#include "codegen/debug/writer.h"
#include "codegen/emit/constants.h"

static Buffer *text_of(const CodeWriter *writer) {
    return writer->emitter->stream.text;
}

static McSection *section_of_writer(const CodeWriter *writer) {
    return writer->emitter->stream.section;
}

static Place literal_place(const CodeWriter *writer, uint32_t literal) {
    const Layout *layout = writer->layout;
    return (Place){writer->first_label + layout->label_count + literal, layout->literals.items[literal].offset};
}

static void print_label(Buffer *text, uint32_t label) {
    buffer_append_text(text, ".L");
    buffer_append_unsigned(text, label);
}

void define_place(const CodeWriter *writer, Place place) {
    ASSERT(place.offset == writer->offset);
    if (!text_of(writer)) return;
    print_label(text_of(writer), place.label);
    buffer_append_text(text_of(writer), ":\n");
}

static void mark(const CodeWriter *writer, ContentKind kind) {
    if (!text_of(writer)) mc_mark_content(section_of_writer(writer), mc_section_size(section_of_writer(writer)), kind);
}

static void mark_code(const CodeWriter *writer) {
    mark(writer, arm_is_thumb(writer->layout->subtarget) ? CONTENT_THUMB : CONTENT_ARM);
}

static StreamValue constant_value(Emitter *emitter, uint32_t number) {
    const CodeConstant *constant = code_constant(emitter->module, number);
    StreamValue value = {0};
    if (constant->symbol)
        value = address_value(emitter, symbol_at(emitter->module, constant->symbol), constant->address_label);
    value.addend += constant->addend;
    value.specifier = (uint8_t)constant->specifier;
    return value;
}

static void print_constant(Emitter *emitter, Buffer *text, uint32_t number) {
    StreamValue value = constant_value(emitter, number);
    bool has_prefix = arm_specifier_is_prefix(value.specifier);
    if (has_prefix) buffer_format(text, ":%s:(", arm_specifier_name(value.specifier));
    if (has_prefix) value.specifier = ARM_SPECIFIER_NONE;
    print_stream_value(&emitter->stream, text, value);
    if (has_prefix) buffer_append_byte(text, ')');
}

// What the symbolic operand of an instruction stands for: a constant if that is not 0, or else a label.
typedef struct {
    Emitter *emitter;
    uint32_t constant, label;
} Referent;

static void print_referent(const void *context, Buffer *text, Operand operand) {
    (void)operand;
    const Referent *referent = context;
    if (referent->constant)
        print_constant(referent->emitter, text, referent->constant);
    else
        print_label(text, referent->label);
}

static void print_instruction(const CodeWriter *writer, const McInstruction *mc, Referent referent) {
    Buffer *text = text_of(writer);
    buffer_append_byte(text, '\t');
    arm_print_instruction(text, writer->layout->subtarget, mc, &(OperandPrinter){print_referent, &referent});
    buffer_append_byte(text, '\n');
}

static char *store(const CodeWriter *writer, uint32_t bits, unsigned size) {
    char *code = buffer_extend(&section_of_writer(writer)->contents.bytes, size);
    arm_store_instruction(code, bits, size, arm_is_thumb(writer->layout->subtarget));
    return code;
}

static void write_encoded(CodeWriter *writer, const Item *item) {
    writer->offset += item->size;
    if (text_of(writer)) return print_instruction(writer, item->instruction, (Referent){writer->emitter, item->target});
    if (item->fixup) {
        StreamValue value = constant_value(writer->emitter, item->target);
        mc_add_fixup(section_of_writer(writer),
                     (McFixup){mc_section_size(section_of_writer(writer)), item->fixup, value.specifier,
                               .addend = (int32_t)value.addend, value.symbol});
    }
    store(writer, item->bits, item->size);
}

// An instruction that is made here. If it has a symbolic operand, that stands for `target`.
static void write_made(CodeWriter *writer, McInstruction mc, Place target) {
    ArmEncoded encoded = arm_encode(writer->layout->subtarget, &mc);
    ASSERT(encoded.size);
    char unused[4] = {0};
    if (text_of(writer)) print_instruction(writer, &mc, (Referent){.label = target.label});
    char *code = text_of(writer) ? unused : store(writer, encoded.bits, encoded.size);
    if (encoded.fixup && !arm_fixup_apply(encoded.fixup, code, writer->offset, target.offset))
        fail_internal("a %s at offset %u does not reach offset %u", arm_opcode_name(mc.opcode), writer->offset,
                      target.offset);
    writer->offset += encoded.size;
}

#define MADE(opcode, ...)                                                                                              \
    ((McInstruction){opcode, .operand_count = COUNT_OF(((Operand[]){__VA_ARGS__})),                                    \
                     .operands = (Operand[]){__VA_ARGS__}})

static const Operand SYMBOLIC = {OPERAND_BLOCK};

static void write_plain(CodeWriter *writer, McInstruction mc, FlagMode flag_mode) {
    mc.flag_mode = (uint8_t)flag_mode;
    write_made(writer, mc, (Place){0});
}

static void write_sized(CodeWriter *writer, McInstruction mc, ArmCondition condition, unsigned size, Place target) {
    mc.condition = (uint8_t)condition;
    if (arm_is_thumb(writer->layout->subtarget)) mc.hints = size == 2 ? HINT_NARROW : HINT_WIDE;
    write_made(writer, mc, target);
}

static void align_data(CodeWriter *writer) {
    mark(writer, CONTENT_DATA);
    stream_align(&writer->emitter->stream, 4);
    writer->offset = (uint32_t)align_up(writer->offset, 4);
}

// Writes `(to - from + addend) >> shift`.
static void write_distance(CodeWriter *writer, Place from, Place to, int32_t addend, unsigned shift, unsigned size) {
    uint32_t distance = (to.offset - from.offset + (uint32_t)addend) >> shift;
    ASSERT(distance <= low_mask(size * 8));
    writer->offset += size;
    if (!text_of(writer)) return stream_integer(&writer->emitter->stream, distance, size);
    buffer_format(text_of(writer), "\t.%s\t(.L%u-.L%u",
                  size == 1   ? "byte"
                  : size == 2 ? "short"
                              : "long",
                  to.label, from.label);
    if (addend) buffer_format(text_of(writer), "%+d", addend);
    buffer_append_text(text_of(writer), shift ? ")/2\n" : ")\n");
}

// It changes no register and no flag, and keeps all that it stores above sp.
static void write_jump_through_stack(CodeWriter *writer, Place target, uint32_t end) {
    Operand r0 = register_operand(ARM_R0);
    Place word = new_place(writer, (uint32_t)align_up(writer->offset + 10, 4)),
          sum = new_place(writer, writer->offset + 4);
    write_plain(writer, MADE(ARM_PUSH, register_list_operand(ARM_CORE_BIT(ARM_R0) | ARM_CORE_BIT(ARM_R1))),
                FLAGS_PRESERVE);
    write_sized(writer, MADE(ARM_LDR_LITERAL, r0, SYMBOLIC), ARM_ALWAYS, 2, word);
    define_place(writer, sum);
    write_plain(writer, MADE(ARM_ADD_REGISTER, r0, r0, register_operand(ARM_PC)), FLAGS_PRESERVE);
    write_plain(writer, MADE(ARM_STR_IMMEDIATE, r0, register_operand(ARM_SP), immediate_operand(4)), FLAGS_PRESERVE);
    write_plain(writer, MADE(ARM_POP, register_list_operand(ARM_CORE_BIT(ARM_R0) | ARM_CORE_BIT(ARM_PC))),
                FLAGS_PRESERVE);
    align_data(writer);
    define_place(writer, word);
    write_distance(writer, sum, target, 1 - 4, 0, 4);
    stream_zeros(&writer->emitter->stream, end - writer->offset);
    writer->offset = end;
    mark_code(writer);
}

static void write_test_and_branch(CodeWriter *writer, const Item *branch, ArmCondition condition, Place target) {
    Operand tested = register_operand(branch->operation.reg);
    if (branch->operation.reg)
        write_made(writer, MADE(condition == ARM_EQ ? ARM_CBZ : ARM_CBNZ, tested, SYMBOLIC), target);
    else
        write_sized(writer, MADE(ARM_B, SYMBOLIC), condition, 2, target);
}

static void write_skip(CodeWriter *writer, const Item *skip) {
    writer->skip_end = new_place(writer, writer->offset + skip->size + skip->target);
    write_test_and_branch(writer, skip, skip->operation.condition, writer->skip_end);
}

static void write_branch(CodeWriter *writer, const Item *branch) {
    if (branch->form == FORM_UNUSED) return;
    if (branch->own_label) define_place(writer, label_place(writer, branch->own_label));
    BranchShape shape = arm_branch_shape(branch);
    Place target = label_place(writer, branch->target);
    ArmCondition condition = branch->operation.condition;
    if (branch->form == FORM_COMPARE_ZERO) return write_test_and_branch(writer, branch, condition, target);

    bool skips = shape.prefix_size && branch->form >= FORM_SHORT;
    Place after = skips ? new_place(writer, writer->offset + branch->size) : (Place){0, writer->offset + branch->size};
    if (skips)
        write_test_and_branch(writer, branch, arm_invert_condition(condition), after);
    else if (shape.prefix_size)
        write_plain(writer, MADE(ARM_CMP_IMMEDIATE, register_operand(branch->operation.reg), immediate_operand(0)),
                    FLAGS_PRESERVE);

    if (branch->form == FORM_THROUGH_STACK)
        write_jump_through_stack(writer, target, after.offset);
    else if (branch->form == FORM_CALL)
        write_made(writer, MADE(ARM_BL, SYMBOLIC), target);
    else
        write_sized(writer, MADE(ARM_B, SYMBOLIC), skips ? ARM_ALWAYS : condition, shape.jump_size, target);
    if (skips) define_place(writer, after);
}

// Thumb-1 loads the entry through the index register itself, so it needs no other.
static void write_table_jump(CodeWriter *writer, const Item *table) {
    Operand index = register_operand(table->operation.reg), pc = register_operand(ARM_PC), one = immediate_operand(1);
    bool has_bytes = table->form == 1;
    if (arm_is_thumb2(writer->layout->subtarget))
        return write_plain(writer, MADE(has_bytes ? ARM_TBB : ARM_TBH, pc, index), FLAGS_PRESERVE);
    if (!has_bytes) write_plain(writer, MADE(ARM_LSL_IMMEDIATE, index, index, one), FLAGS_SET);
    write_plain(writer, MADE(ARM_ADD_REGISTER, index, index, pc), FLAGS_PRESERVE);
    write_plain(writer, MADE(has_bytes ? ARM_LDRB_IMMEDIATE : ARM_LDRH_IMMEDIATE, index, index, immediate_operand(4)),
                FLAGS_PRESERVE);
    write_plain(writer, MADE(ARM_LSL_IMMEDIATE, index, index, one), FLAGS_SET);
    write_plain(writer, MADE(ARM_ADD_REGISTER, pc, pc, index), FLAGS_PRESERVE);
}

static void write_table(CodeWriter *writer, uint32_t index) {
    const Item *table = &writer->layout->items.items[index];
    write_table_jump(writer, table);
    Place start = new_place(writer, writer->offset);
    int32_t bias = (int32_t)(start.offset - arm_table_origin(writer->layout, index));
    mark(writer, CONTENT_DATA);
    define_place(writer, start);
    for (const Item *entry = table + 1; entry <= table + table->target; entry++)
        write_distance(writer, start, label_place(writer, entry->target), bias, 1, table->form);
    stream_zeros(&writer->emitter->stream, writer->offset % 2);
    writer->offset += writer->offset % 2;
    mark_code(writer);
}

// The instruction that a relative literal counts from takes the label after the literal's own.
static Place anchor_place(const CodeWriter *writer, uint32_t literal) {
    const Layout *layout = writer->layout;
    return (Place){literal_place(writer, literal).label + layout->literals.count,
                   layout->offsets[layout->literals.items[literal].relative_load]};
}

static void write_load(CodeWriter *writer, uint32_t index) {
    const Item *load = &writer->layout->items.items[index];
    uint32_t literal = writer->layout->loaded[index];
    write_sized(writer, MADE(load->operation.opcode, register_operand(load->operation.reg), SYMBOLIC),
                load->operation.condition, load->size, literal_place(writer, literal));
    if (load->traits & ITEM_IS_RELATIVE) define_place(writer, anchor_place(writer, literal));
}

// A relocation with a specifier is relative to the literal's place by its definition; a plain one is made so.
static void write_relative_literal(CodeWriter *writer, uint32_t literal, StreamValue value) {
    Place anchor = anchor_place(writer, literal), place = literal_place(writer, literal);
    uint32_t bias = arm_pc_bias(writer->layout->subtarget);
    Buffer *text = text_of(writer);
    if (text) {
        buffer_append_text(text, "\t.long\t");
        print_stream_value(&writer->emitter->stream, text, value);
        if (value.specifier)
            buffer_format(text, "-((.L%u+%u)-.L%u)\n", anchor.label, bias, place.label);
        else
            buffer_format(text, "-(.L%u+%u)\n", anchor.label, bias);
        return;
    }
    value.addend += (int32_t)(place.offset - anchor.offset - bias);
    stream_value(&writer->emitter->stream, value, 4);
    vector_last(&section_of_writer(writer)->fixups).is_relative = !value.specifier;
}

static void write_contents(const CodeWriter *writer, const Symbol *variable, uint32_t room) {
    emit_constant(writer->emitter, variable->initializer.pool, variable->initializer.value);
    stream_zeros(&writer->emitter->stream, room - type_size(writer->emitter->module, variable->value_type));
}

static void write_literal(CodeWriter *writer, uint32_t index) {
    const Literal *literal = &writer->layout->literals.items[index];
    const CodeConstant *constant = code_constant(writer->layout->module, literal->constant);
    if (constant->specifier == CONSTANT_IS_CONTENTS)
        write_contents(writer, symbol_at(writer->layout->module, constant->symbol), constant->size);
    else if (literal->relative_load)
        write_relative_literal(writer, index, constant_value(writer->emitter, literal->constant));
    else
        stream_value(&writer->emitter->stream, constant_value(writer->emitter, literal->constant), constant->size);
    writer->offset += constant->size;
}

static void write_pool(CodeWriter *writer, const Pool *pool) {
    const Layout *layout = writer->layout;
    Place after = pool->is_in_path ? new_place(writer, pool->end) : (Place){0};
    if (pool->is_in_path) write_sized(writer, MADE(ARM_B, SYMBOLIC), ARM_ALWAYS, 2, after);
    align_data(writer);
    for (uint32_t index = pool->first_literal; index < pool->first_literal + pool->literal_count; index++) {
        define_place(writer, literal_place(writer, index));
        write_literal(writer, index);
    }
    if (pool->is_in_path) define_place(writer, after);
    if (layout->items.items[pool->before].kind != ITEM_END) mark_code(writer);
}

// Has the assembler's errors count lines from the start of this statement's text, and name its function.
static void write_line_marker(const CodeWriter *writer) {
    String name = writer->function->function->symbol->name;
    buffer_append_text(text_of(writer), "# 1 ");
    print_quoted(text_of(writer), string_format(writer->layout->arena, "<assembly in %.*s>", STRING_ARGUMENTS(name)));
    buffer_append_byte(text_of(writer), '\n');
}

static void write_assembly(CodeWriter *writer, const Item *item) {
    Buffer *text = text_of(writer);
    bool is_thumb = arm_is_thumb(writer->layout->subtarget);
    if (writer->emitter->stream.is_assembled_here) write_line_marker(writer);
    buffer_append_byte(text, '\t');
    for (const char *next = item->text; *next; next++) {
        char character = *next, *end = NULL;
        if (character != TEXT_LABEL && character != TEXT_CONSTANT) {
            buffer_append_byte(text, character);
            continue;
        }
        uint32_t number = (uint32_t)strtoul(next + 1, &end, 10);
        if (character == TEXT_CONSTANT)
            print_constant(writer->emitter, text, number);
        else
            print_label(text, writer->first_label + writer->function->first_label + number);
        next = end;
    }
    // The text may have changed the syntax or the instruction set.
    buffer_format(text, "\n\t.syntax\tunified\n\t.%s\n", is_thumb ? "thumb" : "arm");
    writer->offset += item->size;
}

static void start_function(CodeWriter *writer, const LaidFunction *function) {
    writer->function = function;
    bool is_thumb = function->function->has_odd_address;
    current_activity()->function = function->function->symbol->name.data;
    McSymbol *symbol = declare_symbol(writer->emitter, function->function->symbol);
    symbol->is_thumb = is_thumb;
    if (text_of(writer) && is_thumb) buffer_append_text(text_of(writer), "\t.thumb_func\n");
    stream_label(&writer->emitter->stream, symbol);
    if (function->is_branched_to || function->function->code->has_assembly)
        define_place(writer, label_place(writer, function->entry_label));
    mark_code(writer);
    if (writer->has_unwind_index) arm_begin_unwind_entry(writer);
    if (writer->emitter->debug) begin_debug_function(writer->emitter->debug, function->function->code->notes);
}

static void end_function(CodeWriter *writer) {
    const MachineFunction *function = writer->function->function;
    // The literals of the assembly's own `ldr =` must be near it.
    if (function->code->has_assembly) buffer_append_text(text_of(writer), "\t.ltorg\n");
    if (writer->emitter->debug) end_debug_function(writer->emitter->debug);
    stream_end_symbol(&writer->emitter->stream, object_symbol(writer->emitter, function->symbol));
    if (writer->has_unwind_index) arm_end_unwind_entry(writer);
    if (text_of(writer)) buffer_append_byte(text_of(writer), '\n');
}

static void write_item(CodeWriter *writer, uint32_t index) {
    const Item *item = &writer->layout->items.items[index];
    if (item->note) reach_debug_note(writer->emitter->debug, item->note);
    switch ((ItemKind)item->kind) {
    case ITEM_INSTRUCTION:
        if (is_register_call(item))
            write_plain(writer, MADE(ARM_BLX_REGISTER, register_operand(ARM_R0 + item->form)), FLAGS_PRESERVE);
        else
            write_encoded(writer, item);
        break;
    case ITEM_TAIL_BRANCH: write_encoded(writer, item); break;
    case ITEM_LITERAL_LOAD: write_load(writer, index); break;
    case ITEM_BRANCH: write_branch(writer, item); break;
    case ITEM_SKIP: write_skip(writer, item); break;
    case ITEM_LABEL:
        if (!(item->traits & ITEM_IS_GLUED) || item[1].form != FORM_UNUSED)
            define_place(writer, label_place(writer, item->target));
        break;
    case ITEM_BLOCK_ADDRESS:
        define_block_label(writer->emitter, writer->function->function->symbol, item->target);
        break;
    case ITEM_TABLE: write_table(writer, index); break;
    case ITEM_ENTRY: break;
    case ITEM_ASSEMBLY: write_assembly(writer, item); break;
    case ITEM_START: start_function(writer, &writer->layout->functions[item->target]); break;
    case ITEM_END: end_function(writer); break;
    }
}

// Whether there is nothing to the item in an object but its bits, if it has any.
static bool is_plain(const Item *item) {
    return (item->kind == ITEM_INSTRUCTION || item->kind == ITEM_LABEL) && !(item->form | item->fixup | item->note);
}

// Writes the plain items from `index` on, up to `end` at most, and returns the index after them.
static uint32_t write_plain_items(CodeWriter *writer, uint32_t index, uint32_t end) {
    const Item *items = writer->layout->items.items;
    Buffer *bytes = &section_of_writer(writer)->contents.bytes;
    bool is_thumb = arm_is_thumb(writer->layout->subtarget);
    vector_reserve(bytes->arena, bytes, (size_t)bytes->count + (writer->layout->offsets[end] - writer->offset) + 4);
    char *start = bytes->items + bytes->count, *code = start;
    for (; index < end && is_plain(&items[index]); index++) {
        // A whole word needs no branch on the size, and what is too much is overwritten.
        uint32_t size = items[index].size;
        arm_store_instruction(code, items[index].bits << (size & 2) * 8, 4, is_thumb);
        code += size;
    }
    bytes->count += (uint32_t)(code - start);
    writer->offset += (uint32_t)(code - start);
    return index;
}

uint32_t arm_write_code(Emitter *emitter, const Layout *layout, uint32_t first_label, bool has_unwind_index) {
    CodeWriter writer = {emitter,          layout,
                         first_label,      first_label + layout->label_count + 2 * layout->literals.count,
                         has_unwind_index, .offset = layout->start};
    uint32_t next_pool = 0;
    for (uint32_t index = 0; index < layout->items.count; index++) {
        uint32_t pool_place = next_pool < layout->pools.count ? layout->pools.items[next_pool].before : UINT32_MAX;
        if (!text_of(&writer) && !writer.skip_end.offset)
            index = write_plain_items(&writer, index, MIN(pool_place, layout->items.count - 1));
        if (index == pool_place) write_pool(&writer, &layout->pools.items[next_pool++]);
        ASSERT(writer.offset == layout->offsets[index]);
        write_item(&writer, index);
        if (writer.skip_end.offset && writer.skip_end.offset == writer.offset) {
            define_place(&writer, writer.skip_end);
            writer.skip_end.offset = 0;
        }
    }
    return writer.next_label;
}
