// Parses data layout strings.
#include "ir/layout.h"

#include "base/bits.h"
#include "base/failure.h"

static const char DEFAULT_RULES[] = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-a:0:64";

static _Noreturn void reject(String item) {
    fail_input("malformed data layout item '%.*s'", STRING_ARGUMENTS(item));
}

// Takes the next number of an item, or `absent` if that field is empty.
static uint32_t take_number(String item, String *fields, uint32_t absent) {
    String digits = string_split(fields, ':');
    if (!digits.length) return absent;
    uint32_t number = 0;
    for (size_t index = 0; index < digits.length; index++) {
        if (digits.data[index] < '0' || digits.data[index] > '9' || number >> 24) reject(item);
        number = number * 10 + (uint32_t)(digits.data[index] - '0');
    }
    return number;
}

static uint32_t take_alignment(String item, String *fields, uint32_t absent) {
    uint32_t bits = take_number(item, fields, absent * 8);
    uint32_t bytes = MAX(bits / 8, 1U);
    if (!is_power_of_two(bytes)) reject(item);
    return bytes;
}

static void add_rule(Arena *arena, DataLayout *layout, String item) {
    String fields = string_drop(item, 1);
    while (fields.length && (*fields.data == 'u' || *fields.data == 'e')) fields = string_drop(fields, 1);
    LayoutRule rule = {.kind = item.data[0], .key = take_number(item, &fields, 0)};
    if (rule.kind == 'p') rule.bits = take_number(item, &fields, 0);
    rule.alignment = take_alignment(item, &fields, 1);
    rule.preferred_alignment = take_alignment(item, &fields, rule.alignment);
    rule.index_bits = take_number(item, &fields, rule.bits);
    if (rule.kind == 'p' && (!rule.index_bits || rule.index_bits > rule.bits || rule.bits > 1024)) reject(item);
    FOR_EACH(old, &layout->rules) {
        if (old->kind != rule.kind || old->key != rule.key) continue;
        *old = rule;
        return;
    }
    vector_push(arena, &layout->rules, rule);
}

static void add_native_integers(DataLayout *layout, String item) {
    for (String fields = string_drop(item, 1); fields.length;) {
        uint32_t width = take_number(item, &fields, 0);
        layout->widest_native_integer = MAX(layout->widest_native_integer, width);
    }
}

static void add_item(Arena *arena, DataLayout *layout, String item) {
    if (!item.length) reject(item);
    String fields = string_drop(item, 1);
    switch (item.data[0]) {
    case 'e':
    case 'E': layout->is_big_endian = item.data[0] == 'E'; break;
    case 'S': layout->stack_alignment = take_alignment(item, &fields, 1); break;
    case 'a':
    case 'f':
    case 'i':
    case 'p':
    case 'v': add_rule(arena, layout, item); break;
    case 'n':
        if (!string_starts_with(item, STRING("ni"))) add_native_integers(layout, item);
        break;
    default:
        // Mangling, function pointer alignment and default address spaces change no size.
        if (!item.data[0] || !strchr("mFPAGs", item.data[0])) reject(item);
    }
}

DataLayout parse_data_layout(Arena *arena, String text) {
    DataLayout layout = {.text = text};
    for (String rest = string_from(DEFAULT_RULES); rest.length;) add_item(arena, &layout, string_split(&rest, '-'));
    for (String rest = text; rest.length;) add_item(arena, &layout, string_split(&rest, '-'));
    layout.pointer_bits = layout_rule(&layout, 'p', 0)->bits;
    return layout;
}

// An integer takes the rule of the next width up, or else that of the widest.
static bool fits_integer_better(const LayoutRule *rule, const LayoutRule *best, uint32_t width) {
    if (!best) return true;
    return best->key < width ? rule->key > best->key : rule->key > width && rule->key < best->key;
}

const LayoutRule *layout_rule(const DataLayout *layout, char kind, uint32_t key) {
    const LayoutRule *best = NULL;
    FOR_EACH(rule, &layout->rules) {
        if (rule->kind != kind) continue;
        if (rule->key == key) return rule;
        if (kind == 'p' ? rule->key == 0 : kind == 'i' && fits_integer_better(rule, best, key)) best = rule;
    }
    return best;
}
