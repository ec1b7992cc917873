// Matches the operands of a statement against one form's syntax. Text that could never be right is an error at once;
// text that only does not fit this form is a mismatch, and the next form is tried.
#include "arch/arm/assembler/state.h"
#include "arch/arm/isa/fixups.h"
#include "arch/arm/isa/operand_names.h"

int arm_find_condition(String name) {
    if (name.length != 2) return -1;
    for (int condition = 0; condition < ARM_CONDITION_COUNT; condition++)
        if (is_word(name, arm_condition_names[condition])) return condition;
    return is_word(name, "cs") ? ARM_HS : is_word(name, "cc") ? ARM_LO : -1;
}

typedef struct {
    ArmAssembler *assembler;
    Scanner *scanner;
    WrittenInstruction *written;
    const OpcodeInfo *info;
    String element;
    const char *syntax; // what is left of it
    uint32_t given;     // the operands that have been read
} Matcher;

static bool match_list(Matcher *matcher, const OperandInfo *info, Operand *operand) {
    RegisterList list;
    if (!arm_accept_list_with_lane(matcher->assembler, &list) || list.class != info->register_class) return false;
    *operand = register_list_operand(list.mask);
    if (info->type != ARM_TYPE_LANE_LIST)
        return list.lane == (info->type == ARM_TYPE_ALL_LANES_LIST ? ALL_LANES : NO_LANE);
    operand[1].value = list.lane;
    return list.lane >= 0;
}

static bool match_register(Matcher *matcher, const OperandInfo *info, Operand *operand) {
    if (info->type == ARM_TYPE_INDEX && !scan_accept(matcher->scanner, '+') && scan_accept(matcher->scanner, '-'))
        operand[1].value = ARM_INDEX_SUBTRACT;
    unsigned opcode = matcher->written->instruction.opcode;
    bool names_flags = (opcode == ARM_MRC || opcode == ARM_MRC2) && scan_accept_word(matcher->scanner, "apsr_nzcv");
    unsigned number = names_flags ? ARM_PC : arm_accept_register(matcher->assembler);
    *operand = register_operand(number);
    return number && arm_first_register(arm_class_of_register(number)) == arm_first_register(info->register_class);
}

static bool accept_immediate_mark(Scanner *scanner) {
    return scan_accept(scanner, '#') || scan_accept(scanner, '$');
}

// An expression, with or without '#'. Null if a register or other punctuation is next.
static const Expression *accept_immediate(Matcher *matcher) {
    if (!accept_immediate_mark(matcher->scanner)) {
        Scanner after = *matcher->scanner;
        if (!asm_starts_expression(scan_peek(&after))) return NULL;
        if (!scan_accept(&after, '-')) scan_accept(&after, '+');
        if (arm_find_register(matcher->assembler, scan_name(&after))) return NULL;
    }
    return asm_read_expression(&matcher->assembler->core);
}

static bool accept_constant(Matcher *matcher, int64_t most, int32_t *value) {
    const Expression *expression = accept_immediate(matcher);
    if (!expression || expression->kind != EXPRESSION_NUMBER || expression->number < 0 || expression->number > most)
        return false;
    *value = (int32_t)expression->number;
    return true;
}

static bool set_symbolic(Matcher *matcher, Operand *operand, const Expression *expression) {
    WrittenInstruction *written = matcher->written;
    if (written->expression) fail_input("only one operand of an instruction may depend on what comes later");
    written->expression = expression;
    written->symbolic = (uint8_t)(operand - written->operands);
    operand->kind = OPERAND_EXPRESSION;
    return true;
}

// A NEON element may be given as a negative number.
static int64_t within_element(String element, int64_t number) {
    int width = is_word(element, "i8") ? 8 : is_word(element, "i16") ? 16 : 0;
    return width && number < 0 && number >= -(1 << (width - 1)) ? number + (1 << width) : number;
}

static bool match_immediate(Matcher *matcher, Operand *operand, bool has_minus_zero) {
    Scanner sign = *matcher->scanner;
    accept_immediate_mark(&sign);
    const Expression *expression = accept_immediate(matcher);
    if (!expression) return false;
    if (expression->kind == EXPRESSION_SPECIFIED && expression->left->kind == EXPRESSION_NUMBER &&
        arm_specifier_is_prefix(expression->specifier)) {
        operand->value = (int32_t)arm_specifier_select(expression->specifier, (uint32_t)expression->left->number);
        return true;
    }
    if (expression->kind != EXPRESSION_NUMBER) return set_symbolic(matcher, operand, expression);
    int64_t number = within_element(matcher->element, expression->number);
    if (number > UINT32_MAX || number < -(int64_t)UINT32_MAX - 1) return false;
    operand->value = (int32_t)number;
    if (has_minus_zero && operand->value == ARM_MINUS_ZERO) return false;
    if (has_minus_zero && !number && scan_peek(&sign) == '-') operand->value = ARM_MINUS_ZERO;
    return true;
}

// A label, or after '#' a distance. A label may be named like a register, unless the instruction could take one.
static bool match_label(Matcher *matcher, Operand *operand) {
    if (scan_peek(matcher->scanner) == '#') {
        Scanner start = *matcher->scanner;
        if (!match_immediate(matcher, operand, true)) return false;
        if (operand->kind != OPERAND_EXPRESSION) return true;
        matcher->written->expression = NULL;
        *matcher->scanner = (Scanner){start.at + 1, start.end};
    }
    Scanner after = *matcher->scanner;
    unsigned opcode = matcher->written->instruction.opcode;
    bool takes_register =
        opcode == ARM_BLX_IMMEDIATE || (opcode == ARM_ADR && arm_strings[matcher->written->form->syntax + 2] != 'r');
    if (!asm_starts_expression(scan_peek(&after)) ||
        (takes_register && arm_find_register(matcher->assembler, scan_name(&after))))
        return false;
    return set_symbolic(matcher, operand, asm_read_expression(&matcher->assembler->core));
}

static bool match_literal(Matcher *matcher, Operand *operand) {
    Scanner *scanner = matcher->scanner;
    if (scan_accept(scanner, '=')) {
        accept_immediate_mark(scanner);
        matcher->written->wants_literal = true;
        unsigned opcode = matcher->written->instruction.opcode;
        return (opcode == ARM_LDR_LITERAL || opcode == ARM_VLDR_LITERAL_F32) &&
               set_symbolic(matcher, operand, asm_read_expression(&matcher->assembler->core));
    }
    if (!scan_accept(scanner, '[')) return match_label(matcher, operand);
    if (arm_accept_register(matcher->assembler) != ARM_PC) return false;
    if (scan_accept(scanner, ',') && !match_immediate(matcher, operand, true)) return false;
    matcher->written->is_distance = true;
    return scan_accept(scanner, ']');
}

// A whole number stands for its value, and in hexadecimal for its bits.
static bool match_float(Matcher *matcher, Operand *operand) {
    accept_immediate_mark(matcher->scanner);
    if (scan_peek(matcher->scanner) == '0' && to_lowercase(scan_ahead(matcher->scanner, 1)) == 'x')
        return match_immediate(matcher, operand, false);
    double value;
    if (!scan_float(matcher->scanner, is_word(matcher->element, "f32"), &value)) return false;
    float single = (float)value;
    memcpy(&operand->value, &single, sizeof single);
    return single == value;
}

static bool match_byte_mask(Matcher *matcher, Operand *operand) {
    const Expression *expression = accept_immediate(matcher);
    if (!expression || expression->kind != EXPRESSION_NUMBER) return false;
    for (unsigned byte = 0; byte < 8; byte++) {
        uint8_t bits = (uint8_t)(expression->number >> 8 * byte);
        if (bits && bits != UINT8_MAX) return false;
        operand->value |= (bits & 1) << byte;
    }
    return true;
}

static int find_shift(String name) {
    for (int kind = 0; kind <= ARM_SHIFT_RRX; kind++)
        if (is_word(name, arm_shift_names[kind])) return kind;
    return is_word(name, "asl") ? ARM_SHIFT_LSL : -1;
}

static bool match_shift(Matcher *matcher, Operand *operand, bool has_amount) {
    int kind = find_shift(scan_name(matcher->scanner));
    int32_t amount = 0;
    if (kind < 0 || (has_amount && kind != ARM_SHIFT_RRX && !accept_constant(matcher, 32, &amount))) return false;
    if (amount || !has_amount || kind == ARM_SHIFT_RRX) operand->value |= ARM_SHIFT(kind, amount);
    return true;
}

// A set of letters, each at most once.
static bool match_letters(String word, const char *letters, int32_t *mask) {
    for (size_t index = 0; index < word.length; index++) {
        const char *found = strchr(letters, to_lowercase(word.data[index]));
        if (!found || *mask & 1 << (found - letters)) return false;
        *mask |= 1 << (found - letters);
    }
    return word.length != 0;
}

static bool match_status_fields(String word, int32_t *value) {
    String name = string_split(&word, '_');
    *value = is_word(name, "spsr") ? ARM_STATUS_WRITE_SAVED : 0;
    return (*value || is_word(name, "cpsr")) && match_letters(word, ARM_STATUS_LETTERS, value);
}

// Such as p15, c7 or cr7.
static bool match_numbered(String word, char letter, int32_t *value) {
    if (!word.length || to_lowercase(word.data[0]) != letter) return false;
    *value = arm_small_number(
        string_drop(word, word.length > 1 && letter == 'c' && to_lowercase(word.data[1]) == 'r' ? 2 : 1), 16);
    return *value >= 0;
}

static bool match_word(Matcher *matcher, ArmOperandType type, int32_t *value) {
    String word = scan_name(matcher->scanner);
    if (!word.length && (type == ARM_TYPE_BARRIER || type == ARM_TYPE_COPROCESSOR))
        return accept_constant(matcher, 15, value);
    switch (type) {
    case ARM_TYPE_INTERRUPTS: return is_word(word, "none") || match_letters(word, ARM_INTERRUPT_LETTERS, value);
    case ARM_TYPE_COPROCESSOR: return match_numbered(word, 'p', value);
    case ARM_TYPE_COPROCESSOR_REGISTER: return match_numbered(word, 'c', value);
    default:
        *value = arm_named_operand(type, word);
        return *value >= 0 || (type == ARM_TYPE_STATUS_WRITE && match_status_fields(word, value));
    }
}

static bool match_operand(Matcher *matcher, unsigned index) {
    const OperandInfo *info = &matcher->info->operands[index];
    Operand *operand = &matcher->written->operands[index];
    matcher->given |= 1u << index;
    if (info->type < ARM_TYPE_LIST) return match_register(matcher, info, operand);
    if (info->register_class) return match_list(matcher, info, operand);
    switch (info->type) {
    case ARM_TYPE_IMMEDIATE:
    case ARM_TYPE_NUMBER: return match_immediate(matcher, operand, false);
    case ARM_TYPE_OFFSET: return match_immediate(matcher, operand, true);
    case ARM_TYPE_FLOAT: return match_float(matcher, operand);
    case ARM_TYPE_BYTE_MASK: return match_byte_mask(matcher, operand);
    case ARM_TYPE_SHIFT: return match_shift(matcher, operand, true);
    case ARM_TYPE_SHIFT_KIND: return match_shift(matcher, operand, false);
    case ARM_TYPE_TARGET: return match_label(matcher, operand);
    case ARM_TYPE_LITERAL: return match_literal(matcher, operand);
    default: return match_word(matcher, info->type, &operand->value);
    }
}

// A word that the syntax spells out: a register, a shift or a keyword.
static bool match_spelled(Matcher *matcher, String expected) {
    unsigned number = arm_find_standard_register(expected);
    if (number) return arm_accept_register(matcher->assembler) == number;
    String word = scan_name(matcher->scanner);
    if (find_shift(expected) >= 0) return find_shift(word) == find_shift(expected);
    if (string_is(expected, "APSR_nzcv"))
        return is_word(word, "apsr_nzcv") || arm_find_standard_register(word) == ARM_PC;
    return is_word(word, "fpscr");
}

static bool match_spelled_number(Matcher *matcher, int32_t expected) {
    Scanner start = *matcher->scanner;
    double real;
    accept_immediate_mark(matcher->scanner);
    if (scan_float(matcher->scanner, false, &real)) return real == expected;
    *matcher->scanner = start;
    int32_t value;
    return accept_constant(matcher, expected, &value) && value == expected;
}

// Matches the next element of the syntax.
static bool match_element(Matcher *matcher) {
    char first = *matcher->syntax++;
    switch (first) {
    case ' ': return true;
    case '$': return match_operand(matcher, (unsigned)(*matcher->syntax++ - '0'));
    case '#': return match_spelled_number(matcher, *matcher->syntax++ - '0');
    case ':': scan_accept(matcher->scanner, ','); return scan_accept(matcher->scanner, ':');
    default:
        if (!is_name_start(first)) return scan_accept(matcher->scanner, first);
        String word = {matcher->syntax - 1, strcspn(matcher->syntax - 1, " ,]!")};
        matcher->syntax = word.data + word.length;
        return match_spelled(matcher, word);
    }
}

// Matches the part in parentheses if it can, and otherwise leaves its operand out.
static void match_optional(Matcher *matcher) {
    const char *end = strchr(++matcher->syntax, ')');
    unsigned index = (unsigned)(strchr(matcher->syntax, '$')[1] - '0');
    Scanner start = *matcher->scanner;
    Operand before = matcher->written->operands[index];
    while (matcher->syntax != end) {
        if (match_element(matcher)) continue;
        *matcher->scanner = start;
        matcher->written->operands[index] = before;
        matcher->given &= ~(1u << index);
        break;
    }
    matcher->syntax = end + 1;
}

// Fills in what the syntax leaves out: the form's preset, the twin of a tied register, the second of a pair.
static void complete_operands(const Matcher *matcher) {
    const ArmForm *form = matcher->written->form;
    Operand *operands = matcher->written->operands;
    for (unsigned index = 0; index < matcher->info->operand_count; index++) {
        const OperandInfo *info = &matcher->info->operands[index];
        if (matcher->given & 1u << index) continue;
        if (index == form->preset && form->preset_source != NOT_TIED)
            operands[index] = operands[form->preset_source];
        else if (index == form->preset)
            operands[index] =
                (Operand){info->register_class ? OPERAND_REGISTER : OPERAND_IMMEDIATE, .value = form->preset_value};
        else if (info->tied != NOT_TIED)
            operands[index] = operands[info->tied];
        else if (info->register_class)
            operands[index] = register_operand((uint32_t)operands[index - 1].value + 1);
    }
}

bool arm_match_operands(ArmAssembler *assembler, const char *syntax, bool repeats_first, String element,
                        WrittenInstruction *written) {
    Matcher matcher = {
        assembler, &assembler->core.scanner, written, &arm_opcode_info[written->instruction.opcode], element, syntax};
    for (unsigned index = 0; index < MAX_FIXED_OPERANDS; index++) written->operands[index] = immediate_operand(0);
    if (repeats_first) {
        Scanner start = *matcher.scanner;
        if (!match_operand(&matcher, 0)) return false;
        *matcher.scanner = start;
        matcher.syntax += strlen(" $0,");
    }
    while (*matcher.syntax) {
        if (*matcher.syntax == '(')
            match_optional(&matcher);
        else if (!match_element(&matcher))
            return false;
    }
    if (scan_peek(matcher.scanner)) return false;
    complete_operands(&matcher);
    return true;
}
