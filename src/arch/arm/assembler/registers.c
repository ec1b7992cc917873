// Reads the names of registers, and lists and ranges of them.
#include "arch/arm/assembler/state.h"

int arm_small_number(String digits, unsigned limit) {
    if (!digits.length || digits.length > 2 || !is_decimal_digit(digits.data[0])) return -1;
    unsigned number = (unsigned)(digits.data[0] - '0');
    if (digits.length == 2 && (!number || !is_decimal_digit(digits.data[1]))) return -1;
    if (digits.length == 2) number = number * 10 + (unsigned)(digits.data[1] - '0');
    return number < limit ? (int)number : -1;
}

unsigned arm_find_standard_register(String name) {
    static const struct {
        char letter;
        uint8_t first, least, limit;
    } banks[] = {{'r', ARM_R0, 0, 16}, {'s', ARM_S0, 0, 32}, {'d', ARM_D0, 0, 32},
                 {'q', ARM_Q0, 0, 16}, {'a', ARM_R0, 1, 5},  {'v', ARM_R4, 1, 9}};
    static const char named[][3] = {"sb", "sl", "fp", "ip", "sp", "lr", "pc"};
    if (name.length < 2 || name.length > 3) return 0;
    if (!is_decimal_digit(name.data[1])) {
        for (unsigned index = 0; index < COUNT_OF(named); index++)
            if (is_word(name, named[index])) return ARM_R9 + index;
        return 0;
    }
    for (size_t index = 0; index < COUNT_OF(banks); index++) {
        if (banks[index].letter != to_lowercase(name.data[0])) continue;
        int number = arm_small_number(string_drop(name, 1), banks[index].limit);
        return number < banks[index].least ? 0 : (unsigned)(banks[index].first + number - banks[index].least);
    }
    return 0;
}

unsigned arm_find_register(const ArmAssembler *assembler, String name) {
    unsigned number = arm_find_standard_register(name);
    return number || !assembler->register_aliases.count ? number : string_map_get(&assembler->register_aliases, name);
}

unsigned arm_accept_register(ArmAssembler *assembler) {
    Scanner after = assembler->core.scanner;
    scan_accept(&after, '%');
    unsigned number = arm_find_register(assembler, scan_name(&after));
    if (number) assembler->core.scanner = after;
    return number;
}

static int32_t read_lane(ArmAssembler *assembler) {
    Scanner *scanner = &assembler->core.scanner;
    if (!scan_accept(scanner, '[')) return NO_LANE;
    scan_accept(scanner, '#');
    int32_t lane = scan_peek(scanner) == ']' ? ALL_LANES : (int32_t)asm_read_number(&assembler->core, 0, 7);
    scan_expect(scanner, ']');
    return lane;
}

// A register or a range of them. A quad stands for its two doubles.
static RegisterList read_list_item(ArmAssembler *assembler) {
    Scanner *scanner = &assembler->core.scanner;
    unsigned first = arm_accept_register(assembler);
    if (!first) scan_fail(scanner, "a register");
    int32_t lane = read_lane(assembler);
    unsigned last = scan_accept(scanner, '-') ? arm_accept_register(assembler) : first;
    if (last != first) lane = read_lane(assembler);
    ArmRegisterClass class = arm_class_of_register(first);
    if (last < first || arm_class_of_register(last) != class)
        fail_input("a range must go up, within one kind of register");
    unsigned scale = class == ARM_CLASS_QUAD ? 2 : 1;
    uint64_t mask = low_mask((last - first + 1) * scale) << (first - arm_first_register(class)) * scale;
    return (RegisterList){class == ARM_CLASS_QUAD ? ARM_CLASS_DOUBLE : class, (uint32_t)mask, lane};
}

// NEON lets a list of one register go without braces.
bool arm_accept_list_with_lane(ArmAssembler *assembler, RegisterList *list) {
    Scanner *scanner = &assembler->core.scanner;
    bool has_braces = scan_accept(scanner, '{');
    Scanner start = *scanner;
    if (arm_accept_register(assembler) < (has_braces ? ARM_R0 : ARM_D0)) return false;
    *scanner = start;
    *list = read_list_item(assembler);
    while (has_braces && scan_accept(scanner, ',')) {
        RegisterList item = read_list_item(assembler);
        if (item.class != list->class || item.lane != list->lane)
            fail_input("the registers of a list must be of one kind");
        list->mask |= item.mask;
    }
    if (has_braces) scan_expect(scanner, '}');
    return true;
}

bool arm_accept_register_list(ArmAssembler *assembler, ArmRegisterClass *class, uint32_t *mask) {
    RegisterList list;
    if (!arm_accept_list_with_lane(assembler, &list) || list.lane != NO_LANE) return false;
    *class = list.class;
    *mask = list.mask;
    return true;
}
