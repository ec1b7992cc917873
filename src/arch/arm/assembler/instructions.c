// Reads an instruction: splits the mnemonic into its name and suffixes, tries each form of that name in turn, keeps
// track of IT blocks, and explains why nothing fits.
#include "arch/arm/assembler/state.h"

enum { LONGEST_MNEMONIC = 31, MOST_REJECTED = 4 };

// One way to read a mnemonic.
typedef struct {
    const ArmMnemonic *entry;
    bool sets_flags;
    uint8_t condition;
} Reading;

typedef struct {
    ArmAssembler *assembler;
    String mnemonic; // as written
    String types;    // such as ".f32.s32", in lowercase
    uint8_t width;   // HINT_WIDE, HINT_NARROW or 0
    Scanner operands;
    bool is_known;

    // The forms that the operands fit, though they have no encoding for them.
    WrittenInstruction *rejected;
    unsigned rejected_count;
} Statement;

static const ArmMnemonic *find_mnemonic(String name) {
    for (uint32_t slot = string_hash(name) % ARM_MNEMONIC_SLOTS; arm_mnemonics[slot].name;
         slot = (slot + 1) % ARM_MNEMONIC_SLOTS)
        if (string_is(name, arm_strings + arm_mnemonics[slot].name)) return &arm_mnemonics[slot];
    return NULL;
}

// A type may be more specific than the form asks: "s32" serves for "i32", and any kind for a bare size.
static bool type_serves(String given, String wanted) {
    if (string_equals(given, wanted)) return true;
    if (given.length < 2 || !wanted.length) return false;
    if (is_decimal_digit(wanted.data[0]))
        return strchr("isufp", given.data[0]) && string_equals(string_drop(given, 1), wanted);
    return wanted.data[0] == 'i' && strchr("su", given.data[0]) &&
           string_equals(string_drop(given, 1), string_drop(wanted, 1));
}

// A vector instruction whose form has no type, such as vand or vldr, takes any. A bare ".32" may be left out.
static bool types_serve(String given, String wanted, bool is_vector) {
    if (!wanted.length) return !given.length || is_vector;
    if (!given.length) return string_is(wanted, ".32");
    given = string_drop(given, 1);
    for (wanted = string_drop(wanted, 1); wanted.length;)
        if (!type_serves(string_split(&given, '.'), string_split(&wanted, '.'))) return false;
    return !given.length;
}

static bool is_in_it_block(const ArmAssembler *assembler) {
    return assembler->it_length != 0;
}

void arm_advance_it_block(ArmAssembler *assembler) {
    if (is_in_it_block(assembler) && ++assembler->it_position == assembler->it_length) assembler->it_length = 0;
}

static void open_it_block(ArmAssembler *assembler, const uint8_t *conditions, unsigned count) {
    if (is_in_it_block(assembler)) fail_input("an IT block cannot start inside another");
    assembler->it_condition = conditions[0];
    assembler->it_mask = arm_it_mask(conditions, count);
    assembler->it_position = 0;
    assembler->it_length = count;
    if (!arm_is_thumb(&assembler->subtarget)) return;
    Operand operands[] = {immediate_operand(conditions[0]), immediate_operand(assembler->it_mask)};
    ArmEncoded encoded = arm_encode(&assembler->subtarget, &(McInstruction){ARM_IT, .operands = operands});
    if (!encoded.size) fail_input("this processor has no IT blocks, which came with Thumb-2");
    arm_store_instruction(asm_emit_bytes(&assembler->core, 2, CONTENT_THUMB), encoded.bits, 2, true);
}

static bool read_it(ArmAssembler *assembler, String name) {
    if (!string_starts_with(name, STRING("it")) || name.length > strlen("itttt")) return false;
    for (size_t index = 2; index < name.length; index++)
        if (name.data[index] != 't' && name.data[index] != 'e') return false;
    Scanner start = assembler->core.scanner;
    int first = arm_find_condition(scan_name(&assembler->core.scanner));
    if (first < 0) scan_fail(&start, "a condition");
    uint8_t conditions[4];
    for (size_t index = 1; index < name.length; index++) {
        if (name.data[index] == 'e' && first == ARM_ALWAYS) fail_input("the condition 'al' has no opposite");
        conditions[index - 1] = (uint8_t)(name.data[index] == 'e' ? (int)arm_invert_condition(first) : first);
    }
    open_it_block(assembler, conditions, (unsigned)name.length - 1);
    return true;
}

static bool writes_pc(const WrittenInstruction *written) {
    const OpcodeInfo *info = &arm_opcode_info[written->instruction.opcode];
    for (unsigned index = 0; index < info->operand_count && written->instruction.opcode != ARM_MRC; index++) {
        Operand operand = written->operands[index];
        if (!(info->operands[index].role & ROLE_DEFINITION) || info->operands[index].register_class != ARM_CLASS_CORE)
            continue;
        if (operand.kind == OPERAND_REGISTER ? operand.value == ARM_PC : (operand.value & ARM_CORE_BIT(ARM_PC)) != 0)
            return true;
    }
    return info->properties & (PROPERTY_BRANCH | PROPERTY_CALL);
}

// Checks an instruction that has an encoding against the IT block, or opens the block that it needs.
static void fit_it_block(ArmAssembler *assembler, const WrittenInstruction *written) {
    uint8_t condition = written->instruction.condition;
    if (is_in_it_block(assembler)) {
        ArmCondition expected = arm_it_condition(assembler->it_condition, assembler->it_mask, assembler->it_position);
        if (condition != expected && written->instruction.opcode != ARM_BKPT)
            fail_input("the IT block gives this instruction the condition '%s', which it must name",
                       arm_condition_names[expected]);
        if (arm_is_thumb(&assembler->subtarget) && assembler->it_position + 1 < assembler->it_length &&
            writes_pc(written))
            fail_input("a branch must be the last instruction of its IT block");
    } else if (condition && arm_is_thumb(&assembler->subtarget) && written->instruction.opcode != ARM_B) {
        if (!assembler->core.options.adds_it_blocks)
            fail_input(
                "in Thumb code a conditional instruction needs 'it %s' before it, or the option -mimplicit-it=always",
                arm_condition_names[condition]);
        open_it_block(assembler, &condition, 1);
    }
}

// In divided syntax, Thumb's short instructions set the flags without saying so, and its move between low registers
// is an addition of zero.
static bool make_divided(uint64_t features, WrittenInstruction *written) {
    WrittenInstruction setting = *written;
    McInstruction *instruction = &setting.instruction;
    if (!(features & ARM_FEATURE(THUMB_MODE)) || instruction->flag_mode ||
        instruction->hints & (HINT_WIDE | HINT_IN_IT_BLOCK))
        return false;
    instruction->flag_mode = FLAGS_SET;
    instruction->hints |= HINT_NARROW;
    if (instruction->opcode == ARM_MOV_REGISTER && arm_strings[setting.form->syntax] == 'm') {
        instruction->opcode = ARM_ADD_IMMEDIATE;
        setting.form = NULL;
    }
    if (arm_strings[written->form->syntax] == 'c' || !arm_has_encoding(features, &setting)) return false;
    *written = setting;
    return true;
}

// The fewest features that, added to the processor's, would give the instruction an encoding; 0 if none would.
static uint64_t find_missing_features(uint64_t features, const WrittenInstruction *written) {
    uint64_t missing = (ARM_FEATURE(THUMB_MODE) - 1) & ~features;
    if (!arm_has_encoding(features | missing, written)) return 0;
    FOR_EACH_BIT(feature, missing)
        if (arm_has_encoding(features | (missing & ~(UINT64_C(1) << feature)), written))
            missing &= ~(UINT64_C(1) << feature);
    return missing;
}

static bool try_written(Statement *statement, WrittenInstruction *written) {
    ArmAssembler *assembler = statement->assembler;
    uint64_t features = assembler->subtarget.features;
    if (written->wants_literal)
        arm_resolve_literal(assembler, written);
    else if (assembler->is_divided)
        make_divided(features, written);
    if (!arm_has_encoding(features, written)) {
        if (statement->rejected_count < MOST_REJECTED) statement->rejected[statement->rejected_count++] = *written;
        return false;
    }
    fit_it_block(assembler, written);
    arm_emit_written(assembler, written);
    arm_advance_it_block(assembler);
    return true;
}

// "add r0, r1" may stand for "add r0, r0, r1".
static bool has_shorthand(const OpcodeInfo *info, const char *operands) {
    if (strncmp(operands, " $0, $", strlen(" $0, $")) != 0 || !strchr(operands + strlen(" $0, $"), '$')) return false;
    const OperandInfo *second = &info->operands[operands[strlen(" $0, $")] - '0'];
    bool has_addend = info->operand_count == 4 && info->operands[3].type == ARM_TYPE_CORE;
    return info->definition_count == 1 && !info->access_size && !has_addend &&
           second->register_class == info->operands[0].register_class;
}

static bool try_form(Statement *statement, Reading reading, const ArmForm *form, bool repeats_first) {
    ArmAssembler *assembler = statement->assembler;
    const OpcodeInfo *info = &arm_opcode_info[form->opcode];
    const char *syntax = arm_strings + form->syntax;
    const char *operands = syntax + form->operands_start;
    String types = {syntax + form->types_start, (size_t)(form->operands_start - form->types_start)};
    // Old sources write "cmps" for what always sets the flags.
    if (reading.sets_flags && !info->flags_settable &&
        !(info->flags_written && info->schedule <= ARM_SCHEDULE_ALU_SHIFT && !info->definition_count))
        return false;
    statement->is_known = true;
    if ((repeats_first && !has_shorthand(info, operands)) || !types_serve(statement->types, types, syntax[0] == 'v'))
        return false;

    bool is_thumb = arm_is_thumb(&assembler->subtarget);
    bool is_predicated = is_thumb && is_in_it_block(assembler);
    uint8_t hints =
        (is_thumb ? statement->width : 0) | (form->is_wide ? HINT_WIDE : 0) | (is_predicated ? HINT_IN_IT_BLOCK : 0);
    WrittenInstruction written = {form,
                                  {form->opcode, reading.condition, reading.sets_flags, info->operand_count, hints}};
    assembler->core.scanner = statement->operands;
    return arm_match_operands(assembler, operands, repeats_first, types.length ? string_drop(types, 1) : types,
                              &written) &&
           try_written(statement, &written);
}

static bool try_name(Statement *statement, String name, bool sets_flags, int condition) {
    Reading reading = {condition < 0 ? NULL : find_mnemonic(name), sets_flags, (uint8_t)condition};
    if (!reading.entry) return false;
    const ArmForm *forms = &arm_forms[reading.entry->first_form];
    for (int repeats_first = 0; repeats_first < 2; repeats_first++)
        for (unsigned index = 0; index < reading.entry->form_count; index++)
            if (try_form(statement, reading, &forms[index], repeats_first)) return true;
    return false;
}

// Tries the name as it is, and then without a final 's'.
static bool try_flags(Statement *statement, String name, int condition) {
    if (try_name(statement, name, false, condition)) return true;
    return !statement->is_known && name.length > 1 && name.data[name.length - 1] == 's' &&
           try_name(statement, (String){name.data, name.length - 1}, true, condition);
}

// Unified syntax puts the condition last. Divided syntax puts it before suffixes, as in "ldreqb" and "addeqs".
static bool try_readings(Statement *statement, String name) {
    if (try_flags(statement, name, ARM_ALWAYS)) return true;
    for (size_t end = name.length; end >= 3 && end + 3 >= name.length && !statement->is_known; end--) {
        char rest[LONGEST_MNEMONIC];
        memcpy(rest, name.data, end - 2);
        memcpy(rest + end - 2, name.data + end, name.length - end);
        if (try_flags(statement, (String){rest, name.length - 2}, arm_find_condition((String){name.data + end - 2, 2})))
            return true;
    }
    return false;
}

static void explain_features(const Statement *statement, const WrittenInstruction *written) {
    uint64_t missing = find_missing_features(statement->assembler->subtarget.features, written);
    if (!missing) return;
    Buffer names = {.arena = statement->assembler->core.arena};
    FOR_EACH_BIT(feature, missing) buffer_format(&names, "%s%s", names.count ? " and " : "", arm_feature_name(feature));
    const ArmSubtarget *subtarget = &statement->assembler->subtarget;
    fail_input("this form of '%.*s' needs %.*s, which %s lacks", STRING_ARGUMENTS(statement->mnemonic),
               STRING_ARGUMENTS(buffer_string(&names)),
               subtarget->cpu ? subtarget->cpu : subtarget->architecture->name);
}

static _Noreturn void explain(Statement *statement) {
    ArmAssembler *assembler = statement->assembler;
    uint64_t features = assembler->subtarget.features;
    String mnemonic = statement->mnemonic;
    if (!statement->rejected_count) fail_input("'%.*s' does not take these operands", STRING_ARGUMENTS(mnemonic));
    for (unsigned index = 0; index < statement->rejected_count && !assembler->is_divided; index++) {
        assembler->has_needed_divided =
            arm_is_thumb1(&assembler->subtarget) && make_divided(features, &statement->rejected[index]);
        if (assembler->has_needed_divided)
            fail_input("Thumb-1 has only the form that sets the flags: write '%.*ss', or use '.syntax divided'",
                       STRING_ARGUMENTS(mnemonic));
    }
    for (unsigned index = 0; index < statement->rejected_count; index++)
        explain_features(statement, &statement->rejected[index]);
    bool is_thumb = arm_is_thumb(&assembler->subtarget);
    const McInstruction *first = &statement->rejected[0].instruction;
    const char *set = is_thumb ? "Thumb" : "ARM";
    if (!arm_row_ranges[first->opcode][is_thumb].count)
        fail_input("%s code has no such form of '%.*s'", set, STRING_ARGUMENTS(mnemonic));
    WrittenInstruction plain = statement->rejected[0];
    plain.instruction.condition = ARM_ALWAYS;
    plain.instruction.hints &= (uint8_t)~HINT_IN_IT_BLOCK;
    if (arm_has_encoding(features, &plain)) fail_input("this instruction cannot be conditional");
    fail_input("in %s code, '%.*s' cannot hold these registers or this constant", set, STRING_ARGUMENTS(mnemonic));
}

// Takes ".w" or ".n" from the front of the suffixes.
static uint8_t take_width(String *suffixes) {
    if (suffixes->length < 2 || (suffixes->length > 2 && suffixes->data[2] != '.') || !strchr("wn", suffixes->data[1]))
        return 0;
    uint8_t width = suffixes->data[1] == 'w' ? HINT_WIDE : HINT_NARROW;
    *suffixes = string_drop(*suffixes, 2);
    return width;
}

bool arm_read_instruction(Assembler *core, String mnemonic) {
    ArmAssembler *assembler = arm_assembler_of(core);
    if (scan_peek(&core->scanner) == '.' && arm_read_register_alias(assembler, mnemonic)) return true;
    if (mnemonic.length > LONGEST_MNEMONIC) return false;
    char lowered[LONGEST_MNEMONIC];
    size_t name_length = mnemonic.length;
    for (size_t index = mnemonic.length; index--;)
        if ((lowered[index] = (char)to_lowercase(mnemonic.data[index])) == '.') name_length = index;
    String name = {lowered, name_length};
    if (read_it(assembler, name)) return true;

    String types = {lowered + name_length, mnemonic.length - name_length};
    uint8_t width = take_width(&types);
    WrittenInstruction rejected[MOST_REJECTED];
    Statement statement = {assembler, mnemonic, types, width, core->scanner, .rejected = rejected};
    if (try_readings(&statement, name)) return true;
    if (statement.is_known) explain(&statement);
    return false;
}
