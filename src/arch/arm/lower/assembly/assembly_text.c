// The references to operands in the text of inline assembly: `$0`, `${0}` and `${0:modifier}`. Selection settles which
// operand each means, and emission fills in the registers.
#include <ctype.h>

#include "arch/arm/isa/registers.h"
#include "arch/arm/lower/assembly/inline_assembly.h"

typedef struct {
    bool has_number;
    uint32_t number;
    String modifier;
} Reference;

static _Noreturn void refuse_reference(String text) {
    fail_input("inline assembly has a bad operand reference at '$%.*s'", (int)MIN(text.length, 12), text.data);
}

// `text` starts after the dollar sign.
static Reference read_reference(String *text) {
    String start = *text;
    Reference reference = {0};
    bool is_braced = string_starts_with(*text, STRING("{"));
    *text = string_drop(*text, is_braced);
    for (; text->length && isdigit((unsigned char)text->data[0]) && reference.number < UINT16_MAX;
         *text = string_drop(*text, 1)) {
        reference.number = reference.number * 10 + (uint32_t)(text->data[0] - '0');
        reference.has_number = true;
    }
    if (is_braced) {
        if (!string_contains(*text, STRING("}"))) refuse_reference(start);
        String rest = string_split(text, '}');
        if (rest.length && rest.data[0] != ':') refuse_reference(start);
        reference.modifier = string_drop(rest, rest.length != 0);
    }
    if (!reference.has_number && !reference.modifier.length) refuse_reference(start);
    return reference;
}

// Copies the text up to the next dollar sign, and drops the sign. False at the end.
static bool copy_plain_text(Buffer *out, String *text) {
    size_t length = text->length;
    String plain = string_split(text, '$');
    buffer_append_string(out, plain);
    return plain.length < length;
}

static bool append_special(Buffer *out, const Function *function, Value call, String name) {
    // Cantor's pairing gives each statement of the module a number of its own.
    uint64_t sum = (uint64_t)function->symbol->index + call.index;
    if (string_is(name, "uid"))
        buffer_append_unsigned(out, sum * (sum + 1) / 2 + call.index);
    else if (string_is(name, "comment") || string_is(name, "private"))
        buffer_append_text(out, name.data[0] == 'c' ? "@" : ".L");
    else
        return false;
    return true;
}

static bool print_number(Buffer *out, int64_t number, char modifier) {
    if (modifier && !strchr("acnBLPq", modifier)) return false;
    if (!modifier || strchr("Pq", modifier)) buffer_append_byte(out, '#');
    buffer_append_signed(out, modifier == 'n'   ? (int64_t)(0 - (uint64_t)number)
                              : modifier == 'B' ? ~number
                              : modifier == 'L' ? number & 0xffff
                                                : number);
    return true;
}

static bool append_resolved(Buffer *out, AssemblyArgument argument, String modifier) {
    char letter = modifier.length ? modifier.data[0] : 0;
    uint32_t position = argument.position;
    if (modifier.length > 1) return false;
    if (argument.is_number) return print_number(out, argument.number, letter);
    if (argument.is_memory) {
        if (letter && !strchr("mAPq", letter)) return false;
        buffer_format(out, letter == 'm' ? "${%u}" : "[${%u}]", position);
    } else if (letter == 'M') {
        buffer_format(out, argument.is_pair ? "{${%u}, ${%u}}" : "{${%u}}", position, position + 1);
    } else if (letter == 'Q' || letter == 'R' || letter == 'H') {
        buffer_format(out, "${%u}", position + (letter != 'Q'));
        return argument.is_pair;
    } else {
        buffer_format(out, "${%u:%.*s}", position, STRING_ARGUMENTS(modifier));
    }
    return true;
}

// Of variants for several dialects, written $(first$|second$), the first is ARM's.
String resolve_assembly_text(const Function *function, Value call, String text, const AssemblyArgument *arguments,
                             uint32_t count) {
    Buffer out = {.arena = function->scratch};
    uint32_t variant_end = UINT32_MAX;
    while (copy_plain_text(&out, &text)) {
        char next = text.length ? text.data[0] : 0;
        if (next && strchr("$(|)", next)) {
            if (next == '$') buffer_append_text(&out, "$$");
            if (next == '|') variant_end = MIN(variant_end, out.count);
            if (next == ')') out.count = MIN(variant_end, out.count), variant_end = UINT32_MAX;
            text = string_drop(text, 1);
            continue;
        }
        String start = text;
        Reference reference = read_reference(&text);
        bool is_valid =
            reference.has_number
                ? reference.number < count && append_resolved(&out, arguments[reference.number], reference.modifier)
                : append_special(&out, function, call, reference.modifier);
        if (!is_valid) refuse_reference(start);
    }
    return buffer_string(&out);
}

static bool print_register(Buffer *out, uint32_t reg, char modifier) {
    uint32_t single = reg - ARM_S0;
    if (modifier == 'y' && arm_class_of_register(reg) == ARM_CLASS_SINGLE)
        buffer_format(out, "d%u[%u]", single / 2, single % 2);
    else if ((modifier == 'e' || modifier == 'f') && arm_class_of_register(reg) == ARM_CLASS_QUAD)
        buffer_format(out, "d%u", 2 * (reg - ARM_Q0) + (modifier == 'f'));
    else if (!modifier || strchr("aPq", modifier))
        buffer_format(out, modifier == 'a' ? "[%s]" : "%s", arm_register_names[reg]);
    else
        return false;
    return true;
}

void arm_expand_inline_assembly(const MachineFunction *function, const MachineInstruction *assembly,
                                const OperandPrinter *owner, Buffer *out) {
    const InlineAssembly *source = interned_data(function->module, assembly->call->assembly);
    String text = interned_string(function->module, source->text);
    while (copy_plain_text(out, &text)) {
        if (text.data[0] == '$') {
            buffer_append_byte(out, '$');
            text = string_drop(text, 1);
            continue;
        }
        Reference reference = read_reference(&text);
        Operand operand = assembly->mc.operands[reference.number];
        char modifier = reference.modifier.length ? reference.modifier.data[0] : 0;
        bool is_register = operand.kind == OPERAND_REGISTER;
        if (!is_register) owner->print(owner->context, out, operand);
        if (is_register ? !print_register(out, (uint32_t)operand.value, modifier)
                        : modifier && !strchr("aclPq", modifier))
            fail_input("the inline assembly modifier '%c' does not apply to its operand", modifier);
    }
}
