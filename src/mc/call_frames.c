// Writes .debug_frame: a common entry wherever the return register changes, and an entry for each function.
#include "mc/call_frames.h"

#include "obj/dwarf.h"
#include "obj/leb128.h"

// Registers and distances below this fit in an opcode's low bits.
enum { INLINE_OPERAND_LIMIT = 64 };

CallFrame *mc_start_call_frame(McObject *object, const McSymbol *start) {
    CallFrame *frame = NEW(object->arena, CallFrame);
    *frame = (CallFrame){start, .return_register = object->target->return_register};
    vector_push(object->arena, &object->call_frames, frame);
    return frame;
}

static void advance(Buffer *out, uint32_t distance) {
    unsigned size = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;
    if (distance >= INLINE_OPERAND_LIMIT) {
        buffer_append_byte(out, (char)(DW_CFA_advance_loc1 + size / 2));
        buffer_append_little_endian(out, distance, size);
    } else if (distance) {
        buffer_append_byte(out, (char)(DW_CFA_advance_loc | distance));
    }
}

static void append_for_register(Buffer *out, uint8_t opcode, const FrameRule *rule) {
    buffer_append_byte(out, (char)opcode);
    buffer_append_uleb128(out, rule->number);
}

static void write_saved(Buffer *out, const FrameRule *rule) {
    int32_t steps = rule->value / FRAME_DATA_ALIGNMENT;
    if (steps < 0 || rule->number >= INLINE_OPERAND_LIMIT) {
        append_for_register(out, DW_CFA_offset_extended_sf, rule);
        buffer_append_sleb128(out, steps);
    } else {
        buffer_append_byte(out, (char)(DW_CFA_offset | rule->number));
        buffer_append_uleb128(out, (uint32_t)steps);
    }
}

static void write_base(Buffer *out, const FrameRule *rule) {
    bool is_negative = rule->value < 0;
    if (rule->kind == FRAME_RULE_BASE)
        append_for_register(out, is_negative ? DW_CFA_def_cfa_sf : DW_CFA_def_cfa, rule);
    else
        buffer_append_byte(out, is_negative ? DW_CFA_def_cfa_offset_sf : DW_CFA_def_cfa_offset);
    if (is_negative)
        buffer_append_sleb128(out, rule->value / FRAME_DATA_ALIGNMENT);
    else
        buffer_append_uleb128(out, (uint32_t)rule->value);
}

static void write_rule(Buffer *out, const FrameRule *rule) {
    switch (rule->kind) {
    case FRAME_RULE_BASE:
    case FRAME_RULE_BASE_OFFSET: write_base(out, rule); break;
    case FRAME_RULE_BASE_REGISTER: append_for_register(out, DW_CFA_def_cfa_register, rule); break;
    case FRAME_RULE_SAVED: write_saved(out, rule); break;
    case FRAME_RULE_IN_REGISTER:
        append_for_register(out, DW_CFA_register, rule);
        buffer_append_uleb128(out, (uint32_t)rule->value);
        break;
    case FRAME_RULE_RESTORED:
        if (rule->number < INLINE_OPERAND_LIMIT)
            buffer_append_byte(out, (char)(DW_CFA_restore | rule->number));
        else
            append_for_register(out, DW_CFA_restore_extended, rule);
        break;
    case FRAME_RULE_UNDEFINED: append_for_register(out, DW_CFA_undefined, rule); break;
    case FRAME_RULE_UNCHANGED: append_for_register(out, DW_CFA_same_value, rule); break;
    case FRAME_RULE_REMEMBER: buffer_append_byte(out, DW_CFA_remember_state); break;
    case FRAME_RULE_RECALL: buffer_append_byte(out, DW_CFA_restore_state); break;
    default: buffer_append_byte(out, (char)rule->value);
    }
}

// Zero is the opcode that does nothing.
static void end_entry(McSection *section, uint32_t start) {
    mc_align(section, DWARF_ADDRESS_SIZE);
    dwarf_end_length(&section->contents.bytes, start);
}

static void write_common_entry(const McObject *object, McSection *section, uint16_t return_register) {
    enum { VERSION = 3, CODE_ALIGNMENT = 1 };
    Buffer *out = &section->contents.bytes;
    uint32_t start = dwarf_begin_length(out);
    buffer_append_little_endian(out, UINT32_MAX, 4);
    buffer_append(out, (char[]){VERSION, '\0', CODE_ALIGNMENT}, 3);
    buffer_append_sleb128(out, FRAME_DATA_ALIGNMENT);
    buffer_append_uleb128(out, return_register);
    write_rule(out, &(FrameRule){.kind = FRAME_RULE_BASE, .number = object->target->stack_register});
    end_entry(section, start);
}

static void write_frame(McSection *section, const CallFrame *frame, uint32_t common_entry) {
    Buffer *out = &section->contents.bytes;
    uint32_t start = dwarf_begin_length(out);
    uint32_t address = frame->start->value;
    mc_append_address(section, section->symbol, (int32_t)common_entry);
    mc_append_address(section, frame->start->section->symbol, (int32_t)address);
    buffer_append_little_endian(out, frame->end->value - address, DWARF_ADDRESS_SIZE);
    FOR_EACH(rule, &frame->rules) {
        advance(out, rule->label->value + rule->offset - address);
        address = rule->label->value + rule->offset;
        write_rule(out, rule);
    }
    end_entry(section, start);
}

void mc_write_call_frames(McObject *object) {
    if (!object->call_frames.count) return;
    McSection *section = mc_section(object, &(SectionDescription){STRING(".debug_frame"), ELF_SECTION_PROGBITS});
    uint32_t common_entry = 0;
    for (uint32_t index = 0; index < object->call_frames.count; index++) {
        const CallFrame *frame = object->call_frames.items[index];
        if (!index || frame->return_register != object->call_frames.items[index - 1]->return_register) {
            common_entry = mc_section_size(section);
            write_common_entry(object, section, frame->return_register);
        }
        write_frame(section, frame, common_entry);
    }
}
