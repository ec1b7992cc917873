// Finds facts by walking definitions to a bounded depth. The facts of sources (constants, loads, calls, arguments and
// phis) are here; those of operations come from rules/facts.rules, which are proved.
#include "analysis/value_facts.h"

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/extension.h"

enum { UNCACHED_DEPTH = 3, CACHED_DEPTH = 8, MOST_PHI_INPUTS = 16 };

typedef struct {
    Function *function;
    FactCache *cache;
    unsigned depth; // that is left
    Value given;    // a value whose facts are assumed
    const Facts *assumed;
    // Several rules ask about the same operands.
    unsigned asked_count;
    Value asked[3];
    Facts answers[3];
} FactQuery;

static Facts operand_facts(FactQuery *query, Value value);

#define RULE_FACTS(query, value) operand_facts(query, value)
#include "analysis/rule_functions.h"

static inline void learn_zeros(Facts *facts, uint64_t bits, unsigned width) {
    facts->zeros |= rule_wrap(bits, width);
}

static inline void learn_ones(Facts *facts, uint64_t bits, unsigned width) {
    facts->ones |= rule_wrap(bits, width);
}

static inline void learn_lowest(Facts *facts, uint64_t bound, unsigned width) {
    facts->lowest = MAX(facts->lowest, rule_wrap(bound, width));
}

static inline void learn_highest(Facts *facts, uint64_t bound, unsigned width) {
    facts->highest = MIN(facts->highest, rule_wrap(bound, width));
}

static inline void learn_signed_lowest(Facts *facts, uint64_t bound, unsigned width) {
    facts->signed_lowest = MAX(facts->signed_lowest, sign_extend(bound, width));
}

static inline void learn_signed_highest(Facts *facts, uint64_t bound, unsigned width) {
    facts->signed_highest = MIN(facts->signed_highest, sign_extend(bound, width));
}

#include "rules/analysis.inc"

static inline Facts no_facts(unsigned width) {
    uint64_t highest = rule_wrap(UINT64_MAX, width);
    return (Facts){0, 0, 0, highest, ~(int64_t)(highest >> 1), (int64_t)(highest >> 1)};
}

static inline Facts exact_facts(uint64_t bits, unsigned width) {
    return (Facts){rule_wrap(~bits, width), bits, bits, bits, sign_extend(bits, width), sign_extend(bits, width)};
}

static Facts either(Facts a, Facts b) {
    return (Facts){a.zeros & b.zeros,
                   a.ones & b.ones,
                   MIN(a.lowest, b.lowest),
                   MAX(a.highest, b.highest),
                   MIN(a.signed_lowest, b.signed_lowest),
                   MAX(a.signed_highest, b.signed_highest)};
}

Facts tighten_facts(Facts facts, unsigned width) {
    uint64_t sign = UINT64_C(1) << (width - 1);
    learn_lowest(&facts, facts.ones, width);
    learn_highest(&facts, ~facts.zeros, width);
    learn_signed_lowest(&facts, facts.ones | (sign & ~facts.zeros), width);
    learn_signed_highest(&facts, ~facts.zeros & ~(sign & ~facts.ones), width);
    // A range that lies on one side of the sign boundary is the same range in the other order.
    if ((facts.signed_lowest ^ facts.signed_highest) >= 0) {
        learn_lowest(&facts, (uint64_t)facts.signed_lowest, width);
        learn_highest(&facts, (uint64_t)facts.signed_highest, width);
    }
    if (!((facts.lowest ^ facts.highest) & sign)) {
        learn_signed_lowest(&facts, facts.lowest, width);
        learn_signed_highest(&facts, facts.highest, width);
    }
    uint64_t shared = ~low_mask(bit_length(facts.lowest ^ facts.highest));
    learn_zeros(&facts, ~facts.lowest & shared, width);
    learn_ones(&facts, facts.lowest & shared, width);
    bool is_empty =
        facts.zeros & facts.ones || facts.lowest > facts.highest || facts.signed_lowest > facts.signed_highest;
    return is_empty ? no_facts(width) : facts;
}

static void learn_range(Facts *facts, const Function *function, Interned record, unsigned width) {
    if (!record.index) return;
    const RangeFact *range = interned_data(function->module, record);
    uint64_t last = rule_wrap(range->upper - 1, width);
    if (range->lower <= last) {
        learn_lowest(facts, range->lower, width);
        learn_highest(facts, last, width);
    }
    if (sign_extend(range->lower, width) <= sign_extend(last, width)) {
        learn_signed_lowest(facts, range->lower, width);
        learn_signed_highest(facts, last, width);
    }
}

// Whether no object lies at address zero.
static bool null_is_invalid(const Function *function, Type pointer) {
    return type_has_pointers(pointer) && !type_address_space(pointer) &&
           !(function->symbol && function_has(function, FUNCTION_NULL_POINTER_IS_VALID));
}

// A value that breaks what is stated of it is poison, unless it is also noundef. The legalizer removes each freeze, so
// from then on such a value may be in use.
static bool can_trust_statement(const Function *function, bool is_noundef) {
    return is_noundef || !function->is_legalized;
}

static void learn_parameter(Facts *facts, const Function *function, const Parameter *parameter, unsigned width) {
    bool is_noundef =
        parameter->dereferenceable || parameter->flags & (PARAMETER_NOUNDEF | PARAMETER_BYVAL | PARAMETER_SRET);
    if (!can_trust_statement(function, is_noundef)) return;
    learn_range(facts, function, parameter->range, width);
    if (parameter->alignment) learn_zeros(facts, parameter->alignment - 1, width);
    bool is_object = parameter->dereferenceable || parameter->flags & PARAMETER_BYVAL;
    if (parameter->flags & PARAMETER_NONNULL || (is_object && null_is_invalid(function, parameter->type)))
        learn_lowest(facts, 1, width);
}

static void learn_annotations(Facts *facts, const Function *function, Value value, unsigned width) {
    if (!origin_of(function, value)->annotations.index) return;
    Annotations annotations = annotations_of(function, value);
    if (!can_trust_statement(function, annotations.flags & ANNOTATION_NOUNDEF)) return;
    learn_range(facts, function, annotations.range, width);
    if (annotations.alignment) learn_zeros(facts, annotations.alignment - 1, width);
    if (annotations.flags & ANNOTATION_NONNULL) learn_lowest(facts, 1, width);
}

bool global_is_never_null(const Function *function, Value address) {
    const Symbol *symbol = global_symbol(function, address);
    uint64_t offset = (uint64_t)global_offset(function, address);
    bool is_inside = !offset || (symbol->kind == SYMBOL_VARIABLE && type_kind(symbol->value_type) != KIND_OPAQUE &&
                                 offset <= type_size(function->module, symbol->value_type));
    return is_inside && symbol->linkage != LINKAGE_EXTERN_WEAK && null_is_invalid(function, type_of(function, address));
}

// A function's address has no known bits, because its lowest one may choose the instruction set.
static void learn_global(Facts *facts, const Function *function, Value value, unsigned width) {
    const Symbol *symbol = global_symbol(function, value);
    uint64_t offset = (uint64_t)global_offset(function, value);
    if (symbol->kind == SYMBOL_VARIABLE) {
        uint64_t low_bits = symbol_alignment(function->module, symbol) - 1;
        learn_zeros(facts, ~offset & low_bits, width);
        learn_ones(facts, offset & low_bits, width);
    }
    if (global_is_never_null(function, value)) learn_lowest(facts, 1, width);
}

static void learn_extension(Facts *facts, const Function *function, Value part, unsigned width) {
    Extension extension = instruction_of(function, part)->detail;
    Type whole = type_of(function, operand(function, part, 0));
    if (!type_is_integer(whole) || type_width(whole) >= width) return;
    uint64_t highest = low_mask(type_width(whole));
    if (extension == EXTENSION_ZERO) learn_highest(facts, highest, width);
    if (extension != EXTENSION_SIGN) return;
    learn_signed_lowest(facts, ~(highest >> 1), width);
    learn_signed_highest(facts, highest >> 1, width);
}

// What holds of `phi` on every turn of a loop, given that it holds of `start` and that `next` is the next turn's value.
static Facts induction_facts(FactQuery *query, Facts start, Value phi, Value next, unsigned width) {
    const Instruction update = *instruction_of(query->function, next);
    Value left = operand(query->function, next, 0);
    Facts step = operand_facts(query, SAME(left, phi) ? operand(query->function, next, 1) : left);
    Facts facts = no_facts(width);
    bool adds = update.opcode == OP_ADD || update.opcode == OP_PTRADD;
    if (adds || update.opcode == OP_SUB) facts.zeros = low_mask(count_trailing_zeros(~(start.zeros & step.zeros)));
    if (update.opcode == OP_SHL) facts.zeros = low_mask(count_trailing_zeros(~start.zeros));
    if (update.flags & FLAG_NUW && (adds || update.opcode == OP_SHL)) facts.lowest = start.lowest;
    if (update.opcode == OP_LSHR || update.opcode == OP_UDIV || update.opcode == OP_AND) facts.highest = start.highest;
    if (update.flags & FLAG_NSW && update.opcode == OP_ADD) {
        if (step.signed_lowest >= 0) facts.signed_lowest = start.signed_lowest;
        if (step.signed_highest <= 0) facts.signed_highest = start.signed_highest;
    }
    if (update.flags & FLAG_INBOUNDS && null_is_invalid(query->function, update.type)) facts.lowest = start.lowest != 0;
    return facts;
}

static bool updates(const Function *function, Value next, Value phi) {
    Opcode opcode = opcode_of(function, next);
    if (opcode < OP_ADD || opcode > OP_PTRADD || opcode == OP_ICMP) return false;
    return SAME(operand(function, next, 0), phi) ||
           (opcode_has(opcode, TRAIT_COMMUTATIVE) && SAME(operand(function, next, 1), phi));
}

static Facts phi_facts(FactQuery *query, Value phi, unsigned width) {
    Function *function = query->function;
    Facts facts = no_facts(width);
    if (!query->cache || operand_count(function, phi) > MOST_PHI_INPUTS) return facts;
    bool is_first = true;
    Value next = NO_VALUE;
    FOR_EACH_OPERAND(input, function, phi) {
        if (SAME(input, phi) || SAME(input, next) || opcode_of(function, input) == OP_POISON) continue;
        if (!next.index && updates(function, input, phi)) {
            next = input;
            continue;
        }
        facts = is_first ? operand_facts(query, input) : either(facts, operand_facts(query, input));
        is_first = false;
    }
    if (!next.index) return facts;
    Facts steady = induction_facts(query, facts, phi, next, width);
    // An update such as a mask bounds the value whatever it was before.
    Opcode opcode = opcode_of(function, next);
    if (opcode != OP_AND && opcode != OP_UREM) return steady;
    return either(facts, operand_facts(query, next));
}

static Facts derive(FactQuery *query, Value value, unsigned width) {
    Function *function = query->function;
    const Instruction *instruction = instruction_of(function, value);
    Facts facts = no_facts(width);
    switch (instruction->opcode) {
    case OP_ARGUMENT:
        learn_parameter(&facts, function, &function->symbol->signature->parameters[instruction->extra], width);
        break;
    case OP_GLOBAL: learn_global(&facts, function, value, width); break;
    case OP_ALLOCA:
        learn_zeros(&facts, access_alignment(instruction) - 1, width);
        learn_lowest(&facts, null_is_invalid(function, instruction->type), width);
        break;
    case OP_CALL:
    case OP_INVOKE: {
        Parameter result = call_signature(function, value)->result;
        result.flags = call_result_flags(function, value);
        learn_parameter(&facts, function, &result, width);
        learn_annotations(&facts, function, value, width);
        break;
    }
    case OP_LOAD: learn_annotations(&facts, function, value, width); break;
    case OP_PART: learn_extension(&facts, function, value, width); break;
    case OP_PHI: facts = phi_facts(query, value, width); break;
    case OP_PTRADD:
        if (instruction->flags & FLAG_INBOUNDS && null_is_invalid(function, instruction->type))
            learn_lowest(&facts, operand_facts(query, operand(function, value, 0)).lowest != 0, width);
        // fall through
    default: fact_by_rules(query, instruction, &facts);
    }
    return are_vacuous(facts, width) ? facts : tighten_facts(facts, width);
}

static inline const Facts *remembered_facts(const FactCache *cache, Value value) {
    bool is_known = value.index < cache->value_count && cache->positions[value.index] > cache->forgotten;
    return is_known ? &cache->items.items[cache->positions[value.index] - 1] : NULL;
}

// Until its own facts are found, a value has none, which ends the walk round a loop.
static uint32_t reserve_facts(Function *function, FactCache *cache, Value value, unsigned width) {
    if (value.index >= cache->value_count) {
        uint32_t *old = cache->positions;
        cache->positions = NEW_ARRAY(function->scratch, uint32_t, function->value_capacity);
        if (old) memcpy(cache->positions, old, cache->value_count * sizeof *old);
        cache->value_count = function->value_capacity;
    }
    vector_push(function->scratch, &cache->items, no_facts(width));
    return cache->positions[value.index] = cache->items.count;
}

static NEVER_INLINE Facts derive_and_remember(const FactQuery *asker, Value value, unsigned width) {
    FactCache *cache = asker->cache;
    uint32_t position = cache ? reserve_facts(asker->function, cache, value, width) : 0;
    FactQuery query;
    query.function = asker->function, query.cache = cache, query.depth = asker->depth - 1;
    query.given = asker->given, query.assumed = asker->assumed, query.asked_count = 0;
    Facts facts = derive(&query, value, width);
    if (cache) cache->items.items[position - 1] = facts;
    return facts;
}

static inline bool is_opaque(const Function *function, Value value) {
    if (opcode_of(function, value) != OP_LOAD) return false;
    Annotations annotations = annotations_of(function, value);
    return !annotations.range.index && !annotations.alignment && !(annotations.flags & ANNOTATION_NONNULL);
}

// Most questions end at a constant or a plain load, which are answered here.
static inline Facts find_facts(const FactQuery *asker, Value value) {
    const Function *function = asker->function;
    Type type = type_of(function, value);
    unsigned width = rule_width(function, type);
    if (width > 64 || !(type_has_integers(type) || type_has_pointers(type))) return no_facts(64);
    if (is_integer_constant(function, value)) return exact_facts(constant_bits(function, value), width);
    if (SAME(value, asker->given)) return *asker->assumed;
    return !asker->depth || is_opaque(function, value) ? no_facts(width) : derive_and_remember(asker, value, width);
}

static Facts operand_facts(FactQuery *query, Value value) {
    if (query->cache) {
        const Facts *known = remembered_facts(query->cache, value);
        return known ? *known : find_facts(query, value);
    }
    for (unsigned index = 0; index < query->asked_count; index++)
        if (SAME(query->asked[index], value)) return query->answers[index];
    Facts facts = find_facts(query, value);
    if (query->asked_count < COUNT_OF(query->asked)) {
        query->asked[query->asked_count] = value;
        query->answers[query->asked_count++] = facts;
    }
    return facts;
}

Facts value_facts(Function *function, Value value) {
    return facts_given(function, value, NO_VALUE, (Facts){0});
}

Facts facts_given(Function *function, Value value, Value given, Facts assumed) {
    return find_facts(&(FactQuery){function, NULL, UNCACHED_DEPTH, given, &assumed}, value);
}

Facts cached_facts(Function *function, FactCache *cache, Value value) {
    if (!cache) return value_facts(function, value);
    const Facts *known = remembered_facts(cache, value);
    if (known) return *known;
    FactQuery query;
    query.function = function, query.cache = cache, query.depth = CACHED_DEPTH, query.given = NO_VALUE,
    query.assumed = NULL;
    return find_facts(&query, value);
}

bool has_single_bit(const Function *function, Value value) {
    if (opcode_of(function, value) == OP_ZEXT) value = operand(function, value, 0);
    const Instruction *instruction = instruction_of(function, value);
    if (instruction->opcode == OP_CONSTANT) return is_power_of_two(constant_bits(function, value));
    if (instruction->opcode != OP_SHL && instruction->opcode != OP_LSHR && instruction->opcode != OP_SELECT)
        return false;
    Value first = operand(function, value, instruction->opcode == OP_SELECT);
    if (!is_integer_constant(function, first) || !has_single_bit(function, first)) return false;
    uint64_t bit = constant_bits(function, first);
    if (instruction->opcode == OP_SHL) return bit == 1 || instruction->flags & FLAG_NUW;
    if (instruction->opcode == OP_LSHR)
        return bit >> (type_width(instruction->type) - 1) || instruction->flags & FLAG_EXACT;
    Value second = operand(function, value, 2);
    return is_integer_constant(function, second) && has_single_bit(function, second);
}
