// The directives from .fnstart to .fnend, which make a function's entries in .ARM.exidx and .ARM.extab.
#include "arch/arm/assembler/state.h"
#include "arch/arm/isa/fixups.h"

enum { LARGEST_OFFSET = 1 << 30 };

// Inline assembly may describe its own effect in a function that has no unwind table. Such a directive does nothing.
static UnwindRegion *open_region(Assembler *core, bool describes_prologue) {
    UnwindRegion *region = &arm_assembler_of(core)->region;
    if (!region->start && !core->options.is_inline) fail_input("there is no .fnstart before this");
    if (!region->start) *region = (UnwindRegion){.unwind.reversed.arena = core->arena};
    if (describes_prologue && region->table_entry) fail_input("this must come before .handlerdata");
    return region;
}

static void start_function(Assembler *core, UNUSED int variant) {
    UnwindRegion *region = &arm_assembler_of(core)->region;
    if (region->start) fail_input("the last .fnstart has no .fnend");
    *region = (UnwindRegion){asm_label_here(core), .personality_index = ARM_PERSONALITY_SMALLEST,
                             .unwind.reversed.arena = core->arena, .position = current_activity()->position};
}

static void emit_offset(Assembler *core, McSymbol *symbol, ArmSpecifier specifier) {
    const Expression *reference = asm_specified_expression(core, asm_symbol_expression(core, symbol), specifier);
    if (specifier == ARM_SPECIFIER_DEPENDENCY)
        asm_emit_fixup(core, FIXUP_DATA32, reference);
    else
        asm_emit_value(core, reference, 4);
}

static void emit_word(Assembler *core, uint32_t word) {
    asm_emit_value(core, asm_number_expression(core, word), 4);
}

static void switch_to_table(Assembler *core, const UnwindRegion *region, bool is_index) {
    asm_switch_section(core, arm_unwind_section(core->object, region->start->section, is_index));
    asm_emit_alignment(core, 4, false);
}

static void emit_table_entry(Assembler *core, UnwindRegion *region, ArmUnwindEntry entry) {
    switch_to_table(core, region, false);
    region->table_entry = asm_label_here(core);
    if (region->personality) emit_offset(core, region->personality, ARM_SPECIFIER_PREL31);
    for (uint32_t index = 0; index < entry.count; index++) emit_word(core, entry.words[index]);
}

static ArmUnwindEntry finish_opcodes(UnwindRegion *region) {
    ArmUnwindEntry entry = arm_unwind_finish(&region->unwind, region->personality_index);
    region->personality_index = entry.personality;
    return entry;
}

static void start_handler_data(Assembler *core, UNUSED int variant) {
    UnwindRegion *region = open_region(core, true);
    if (!region->start || region->cannot_unwind) fail_input(".handlerdata needs a function that can be unwound");
    emit_table_entry(core, region, finish_opcodes(region));
}

static void end_function(Assembler *core, UNUSED int variant) {
    UnwindRegion *region = &arm_assembler_of(core)->region;
    if (!region->start) fail_input("there is no .fnstart before this");
    uint32_t word = ARM_CANNOT_UNWIND;
    if (!region->cannot_unwind && !region->table_entry) {
        ArmUnwindEntry entry = finish_opcodes(region);
        word = entry.words[0];
        if (entry.personality) emit_table_entry(core, region, entry);
        if (entry.personality && !region->personality) emit_word(core, 0); // an empty list of descriptors
    }
    switch_to_table(core, region, true);
    if (!region->cannot_unwind && !region->personality)
        emit_offset(core, arm_unwind_routine(core->object, region->personality_index), ARM_SPECIFIER_DEPENDENCY);
    emit_offset(core, region->start, ARM_SPECIFIER_PREL31);
    if (region->table_entry)
        emit_offset(core, region->table_entry, ARM_SPECIFIER_PREL31);
    else
        emit_word(core, word);
    asm_switch_section(core, region->start->section);
    region->start = NULL;
}

static void forbid_unwinding(Assembler *core, UNUSED int variant) {
    open_region(core, true)->cannot_unwind = true;
}

static void read_personality(Assembler *core, int is_index) {
    UnwindRegion *region = open_region(core, true);
    region->personality_index = is_index ? (unsigned)asm_read_number(core, 0, 2) : ARM_PERSONALITY_CUSTOM;
    region->personality = is_index ? NULL : asm_read_symbol(core);
}

// To GNU as, doubles after .save were stored by fstmx, which takes a word more.
static void read_save(Assembler *core, int takes_doubles) {
    ArmUnwind *unwind = &open_region(core, true)->unwind;
    ArmRegisterClass class;
    uint32_t list;
    if (!arm_accept_register_list(arm_assembler_of(core), &class, &list) || class == ARM_CLASS_SINGLE)
        fail_input("expected a list of core or double registers");
    if (class != ARM_CLASS_CORE && !takes_doubles) fail_input(".save takes core registers; write .vsave for a vpush");
    (class == ARM_CLASS_CORE ? arm_unwind_save : arm_unwind_save_doubles)(unwind, list);
}

static int32_t read_stack_offset(Assembler *core) {
    scan_accept(&core->scanner, '#');
    int32_t offset = (int32_t)asm_read_number(core, -LARGEST_OFFSET, LARGEST_OFFSET);
    if (offset % 4) fail_input("the stack moves by multiples of 4");
    return offset;
}

static unsigned read_core_register(Assembler *core) {
    unsigned number = arm_accept_register(arm_assembler_of(core));
    if (!arm_is_core_register(number)) fail_input("expected a core register");
    return number;
}

static void read_pad(Assembler *core, UNUSED int variant) {
    arm_unwind_pad(&open_region(core, true)->unwind, read_stack_offset(core));
}

static void read_frame_pointer(Assembler *core, UNUSED int variant) {
    UnwindRegion *region = open_region(core, true);
    unsigned pointer = read_core_register(core);
    scan_expect(&core->scanner, ',');
    unsigned base = read_core_register(core);
    if (region->start && base != ARM_SP && base != region->stack_copy)
        fail_input("expected sp, or the register of the last .setfp or .movsp");
    region->stack_copy = pointer;
    arm_unwind_set_pointer(&region->unwind, pointer, base,
                           scan_accept(&core->scanner, ',') ? read_stack_offset(core) : 0);
}

static void read_stack_copy(Assembler *core, UNUSED int variant) {
    UnwindRegion *region = open_region(core, true);
    unsigned copy = read_core_register(core);
    if (copy == ARM_SP || copy == ARM_PC) fail_input("no unwinding opcode restores the stack from sp or pc");
    region->stack_copy = copy;
    arm_unwind_move_stack(&region->unwind, copy, scan_accept(&core->scanner, ',') ? read_stack_offset(core) : 0);
}

static void read_raw_opcodes(Assembler *core, UNUSED int variant) {
    ArmUnwind *unwind = &open_region(core, true)->unwind;
    int32_t bytes = read_stack_offset(core);
    Buffer opcodes = {.arena = core->arena};
    while (scan_accept(&core->scanner, ',')) buffer_append_byte(&opcodes, (char)asm_read_number(core, 0, UINT8_MAX));
    arm_unwind_raw(unwind, bytes, buffer_string(&opcodes));
}

const Directive arm_unwind_directives[] = {
    {".fnstart", start_function},
    {".fnend", end_function},
    {".cantunwind", forbid_unwinding},
    {".personality", read_personality, false},
    {".personalityindex", read_personality, true},
    {".handlerdata", start_handler_data},
    {".save", read_save, false},
    {".vsave", read_save, true},
    {".pad", read_pad},
    {".setfp", read_frame_pointer},
    {".movsp", read_stack_copy},
    {".unwind_raw", read_raw_opcodes},
    {0},
};
