// Reads the constraints of inline assembly, and says what each accepts.
#include "arch/arm/lower/assembly/constraints.h"

#include <ctype.h>
#include <strings.h>

#include "arch/arm/isa/immediates.h"

static bool is_named(String name, const char *spelling) {
    return name.length == strlen(spelling) && strncasecmp(name.data, spelling, name.length) == 0;
}

static unsigned find_register(String name) {
    static const struct {
        const char *name;
        uint8_t reg;
    } ALIASES[] = {{"sb", ARM_R9},  {"sl", ARM_R10}, {"fp", ARM_R11}, {"ip", ARM_R12},
                   {"r13", ARM_SP}, {"r14", ARM_LR}, {"r15", ARM_PC}};
    for (unsigned reg = ARM_R0; reg < ARM_REGISTER_COUNT; reg++)
        if (is_named(name, arm_register_names[reg])) return reg;
    for (size_t index = 0; index < COUNT_OF(ALIASES); index++)
        if (is_named(name, ALIASES[index].name)) return ALIASES[index].reg;
    return 0;
}

static bool skip(String *text, char wanted) {
    bool is_there = text->length && text->data[0] == wanted;
    *text = string_drop(*text, is_there);
    return is_there;
}

static _Noreturn void refuse(const Constraint *constraint) {
    fail_input("the inline assembly constraint '%.*s' is not valid here", STRING_ARGUMENTS(constraint->text));
}

static void match_output(ConstraintVector *earlier, Constraint *input, String digits) {
    size_t position = 0;
    for (; digits.length && isdigit((unsigned char)digits.data[0]) && position <= earlier->count;
         digits = string_drop(digits, 1))
        position = position * 10 + (size_t)(digits.data[0] - '0');
    if (input->kind != CONSTRAINT_INPUT || position >= earlier->count ||
        earlier->items[position].kind != CONSTRAINT_OUTPUT || earlier->items[position].is_matched)
        refuse(input);
    input->matched = (int)position;
    earlier->items[position].is_matched = !input->is_indirect;
}

// A clobber that names no register, such as "memory" or "cc", needs nothing: all assembly is taken to clobber those.
static Constraint parse_constraint(ConstraintVector *earlier, String text, unsigned alternative) {
    Constraint constraint = {.text = text, .matched = -1};
    constraint.kind = skip(&text, '=')   ? CONSTRAINT_OUTPUT
                      : skip(&text, '~') ? CONSTRAINT_CLOBBER
                      : skip(&text, '!') ? CONSTRAINT_LABEL
                                         : CONSTRAINT_INPUT;
    for (size_t length = 0; length != text.length;) {
        length = text.length;
        constraint.is_early |= skip(&text, '&');
        constraint.is_indirect |= skip(&text, '*');
        skip(&text, '%');
    }
    String rest = text;
    for (unsigned index = 0; index <= alternative && rest.length; index++) text = string_split(&rest, '|');
    constraint.has_more = rest.length;
    constraint.is_early |= skip(&text, '&');
    if (skip(&text, '{')) {
        constraint.reg = find_register(string_split(&text, '}'));
        if (!constraint.reg && constraint.kind != CONSTRAINT_CLOBBER) refuse(&constraint);
    } else if (text.length && isdigit((unsigned char)text.data[0])) {
        match_output(earlier, &constraint, text);
    } else {
        constraint.letters = text;
    }
    return constraint;
}

ConstraintVector parse_constraints(Arena *arena, String text, unsigned alternative) {
    ConstraintVector constraints = {0};
    while (text.length)
        vector_push(arena, &constraints, parse_constraint(&constraints, string_split(&text, ','), alternative));
    return constraints;
}

// A code of two letters follows '^', and stands for its first.
static bool has_letter(const Constraint *constraint, const char *wanted) {
    String letters = constraint->letters;
    for (size_t index = 0; index < letters.length; index++) {
        bool is_long = letters.data[index] == '^' && index + 1 < letters.length;
        if (letters.data[index + is_long] && strchr(wanted, letters.data[index + is_long])) return true;
        index += 2 * (size_t)is_long;
    }
    return false;
}

bool constraint_accepts_memory(const Constraint *constraint) {
    return has_letter(constraint, "moQUgX");
}

bool constraint_accepts_address(const Constraint *constraint) {
    return has_letter(constraint, "isgX");
}

static bool thumb1_accepts(const Constraint *constraint, int64_t number) {
    uint32_t word = (uint32_t)number;
    return (has_letter(constraint, "I") && word <= 255) ||
           (has_letter(constraint, "J") && number >= -255 && number < 0) ||
           (has_letter(constraint, "K") && word && word >> count_trailing_zeros(word) <= 255) ||
           (has_letter(constraint, "L") && number >= -7 && number <= 7) ||
           (has_letter(constraint, "M") && word <= 1020 && word % 4 == 0) ||
           (has_letter(constraint, "N") && word <= 31) ||
           (has_letter(constraint, "O") && number >= -508 && number <= 508 && number % 4 == 0);
}

bool constraint_accepts_number(const Constraint *constraint, const ArmSubtarget *subtarget, int64_t number) {
    uint32_t word = (uint32_t)number;
    if (has_letter(constraint, "ingX")) return true;
    if (number != word && number != (int32_t)word) return false;
    if (has_letter(constraint, "j") && word <= UINT16_MAX) return true;
    if (arm_is_thumb1(subtarget)) return thumb1_accepts(constraint, number);
    return (has_letter(constraint, "I") && arm_is_modified_immediate(subtarget, word)) ||
           (has_letter(constraint, "J") && number >= -4095 && number <= 4095) ||
           (has_letter(constraint, "K") && arm_is_modified_immediate(subtarget, ~word)) ||
           (has_letter(constraint, "L") && arm_is_modified_immediate(subtarget, -word)) ||
           (has_letter(constraint, "M") && (word <= 32 || is_power_of_two(word)));
}

ArmRegisterClass constraint_class(const Constraint *constraint, const ArmSubtarget *subtarget, unsigned word_count) {
    if (constraint->reg) return arm_class_of_register(constraint->reg);
    if (has_letter(constraint, "rgXpTh")) return arm_is_thumb1(subtarget) ? ARM_CLASS_LOW : ARM_CLASS_CORE;
    if (has_letter(constraint, "l")) return arm_is_thumb(subtarget) ? ARM_CLASS_LOW : ARM_CLASS_CORE;
    if (!has_letter(constraint, "wtx") || !arm_uses_vfp(subtarget)) return ARM_CLASS_NONE;
    if (word_count > 2) return ARM_CLASS_QUAD;
    if (word_count == 1) return ARM_CLASS_SINGLE;
    return has_letter(constraint, "w")   ? ARM_CLASS_DOUBLE
           : has_letter(constraint, "t") ? ARM_CLASS_DOUBLE_LOW16
                                         : ARM_CLASS_DOUBLE_LOW8;
}

uint64_t constraint_fixed_choices(const Constraint *constraint, const ArmSubtarget *subtarget, ArmRegisterClass whole,
                                  unsigned word_count) {
    enum { LOW = 0x00ff, HIGH = 0x5f00, EVEN = 0x5555, ODD = 0xaaaa, PAIR_STARTS = 0x0555 }; // never sp or pc
    enum { LOW8_QUADS = 0xff, LOW4_QUADS = 0xf, LOW16_SINGLES = 0xffff };
    if (whole == ARM_CLASS_QUAD)
        return has_letter(constraint, "w") ? 0 : has_letter(constraint, "t") ? LOW8_QUADS : LOW4_QUADS;
    if (whole > ARM_CLASS_LOW) return whole == ARM_CLASS_SINGLE && !has_letter(constraint, "wt") ? LOW16_SINGLES : 0;
    bool is_high = string_is(constraint->letters, "h");
    bool needs_low = arm_is_thumb1(subtarget) || (has_letter(constraint, "l") && arm_is_thumb(subtarget));
    uint64_t usable = is_high ? HIGH : needs_low ? LOW : LOW | HIGH;
    if (word_count > 1) return usable & PAIR_STARTS;
    if (string_is(constraint->letters, "^Te")) return usable & EVEN;
    if (string_is(constraint->letters, "^To")) return usable & ODD;
    return is_high ? HIGH : 0;
}
