// Makes random expressions over three small arguments, and runs them. Their values must lie within their facts, and the
// combiner must keep them. This covers what is written in C, and so is not proved.
#include "unit.h"

#include "opt/combine/combine.h"
#include "opt/combine/sweep.h"
#include "target/target.h"

enum { ARGUMENTS = 3, MOST_VALUES = 14, FUNCTIONS = 6000, RUNS = 24 };

typedef struct {
    Function *function;
    uint64_t seed;
    Value numbers[MOST_VALUES + ARGUMENTS], truths[MOST_VALUES];
    unsigned number_count, truth_count;
} Maker;

static unsigned below(Maker *maker, unsigned bound) {
    maker->seed = hash_mix(maker->seed, 1);
    return (unsigned)(maker->seed >> 16) % bound;
}

static Value any_constant(Maker *maker) {
    static const uint16_t COMMON[] = {0,  1,    2,      3,      4,      7,      8,      12,
                                      15, 0xff, 0xff00, 0x0f0f, 0xf0f0, 0x7fff, 0x8000, 0xffff};
    return integer_constant(maker->function, TYPE_I16,
                            below(maker, 8) ? COMMON[below(maker, COUNT_OF(COMMON))] : below(maker, 1 << 16));
}

// Later values are likelier, which makes deep trees.
static Value any_of(Maker *maker, const Value *values, unsigned count) {
    unsigned first = below(maker, count);
    unsigned second = below(maker, count);
    return values[MAX(first, second)];
}

static Value any_number(Maker *maker) {
    return any_of(maker, maker->numbers, maker->number_count);
}

static Value any_truth(Maker *maker) {
    return below(maker, 6) ? any_of(maker, maker->truths, maker->truth_count)
                           : boolean_constant(maker->function, below(maker, 2));
}

static Instruction any_instruction(Maker *maker) {
    static const Opcode BINARY[] = {OP_AND, OP_OR, OP_XOR, OP_ADD, OP_SUB, OP_MUL, OP_UMIN, OP_SMAX, OP_UREM, OP_SDIV};
    static const IntegerPredicate PREDICATES[] = {ICMP_EQ, ICMP_NE, ICMP_ULT, ICMP_UGE, ICMP_SLT, ICMP_SGT, ICMP_SLE};
    Value left = any_number(maker);
    Value right = below(maker, 2) ? any_number(maker) : any_constant(maker);
    unsigned kind = below(maker, maker->truth_count ? 16 : 11);
    Instruction made = make_binary(BINARY[below(maker, kind < 4 ? 3 : COUNT_OF(BINARY))], TYPE_I16, left, right);
    if (kind < 6) return made;
    if (kind < 8) {
        made = make_binary(OP_SHL + below(maker, 3), TYPE_I16, left,
                           integer_constant(maker->function, TYPE_I16, below(maker, 4) * 4));
        made.flags = made.opcode == OP_SHL && !below(maker, 4) ? FLAG_NSW : 0;
        return made;
    }
    if (kind < 11)
        return (Instruction){OP_ICMP, PREDICATES[below(maker, COUNT_OF(PREDICATES))], .type = TYPE_I1,
                             .operands = {left, right}};
    Value first = any_of(maker, maker->truths, maker->truth_count);
    Value second = any_truth(maker);
    if (kind < 13) return make_binary(BINARY[below(maker, 3)], TYPE_I1, first, second);
    if (kind == 13) return make_ternary(OP_SELECT, TYPE_I1, first, second, any_truth(maker));
    return kind == 14 ? make_ternary(OP_SELECT, TYPE_I16, first, left, right)
                      : make_unary(OP_ZEXT + below(maker, 2), TYPE_I16, first);
}

static void fill(Maker *maker) {
    Function *function = maker->function;
    function->entry = create_block(function);
    for (unsigned position = 0; position < ARGUMENTS; position++)
        maker->numbers[maker->number_count++] = argument_value(position);
    Value last = NO_VALUE;
    for (unsigned count = 2 + below(maker, MOST_VALUES - 1); count--;) {
        last = append_instruction(function, function->entry, any_instruction(maker));
        *(SAME(type_of(function, last), TYPE_I1) ? &maker->truths[maker->truth_count++]
                                                 : &maker->numbers[maker->number_count++]) = last;
    }
    append_instruction(function, function->entry, make_list(function, OP_RETURN, TYPE_VOID, &last, 1));
}

// Folding ignores flags, so this adds the poison that they and the overflow of a division give.
static bool breaks_promise(Function *function, Instruction instruction) {
    Value left = instruction.operands[0];
    Value right = instruction.operands[1];
    if (!is_integer_constant(function, left) || !is_integer_constant(function, right)) return false;
    int64_t number = constant_signed(function, left);
    if (instruction.opcode == OP_SDIV) return number == INT16_MIN && constant_signed(function, right) == -1;
    if (instruction.opcode != OP_SHL || !(instruction.flags & FLAG_NSW)) return false;
    int64_t shifted = number * (1 << (constant_bits(function, right) & 15));
    return shifted != (int16_t)shifted;
}

static Value run(Function *function, Value value, const Value *arguments) {
    if (is_constant(function, value)) return value;
    if (opcode_of(function, value) == OP_ARGUMENT) return arguments[instruction_of(function, value)->extra];
    Instruction instruction = resolved_instruction(function, value);
    FOR_EACH_OPERAND(input, function, value) instruction.operands[input_at.index] = run(function, input, arguments);
    Value condition = instruction.operands[0];
    if (breaks_promise(function, instruction) || is_undefined(function, condition))
        return poison_constant(function, instruction.type);
    return fold_constants(function, instruction);
}

static void assert_within(const Function *function, Value number, Facts facts) {
    uint64_t bits = constant_bits(function, number);
    int64_t signed_number = constant_signed(function, number);
    assert_false((bits & facts.zeros) | (~bits & facts.ones));
    assert_true(facts.lowest <= bits && bits <= facts.highest);
    assert_true(facts.signed_lowest <= signed_number && signed_number <= facts.signed_highest);
}

static Value returned(const Function *function) {
    return operand(function, terminator_of(function, function->entry), 0);
}

static void check_function(Function *function, uint64_t seed) {
    Maker maker = {function, seed};
    fill(&maker);
    Facts facts = cached_facts(function, &(FactCache){0}, returned(function));
    Value arguments[RUNS][ARGUMENTS];
    Value results[RUNS];
    for (unsigned turn = 0; turn < RUNS; turn++) {
        for (unsigned position = 0; position < ARGUMENTS; position++) arguments[turn][position] = any_constant(&maker);
        results[turn] = run(function, returned(function), arguments[turn]);
        if (!is_undefined(function, results[turn])) assert_within(function, results[turn], facts);
    }
    for (unsigned sweeps = 0; combine(function); sweeps++)
        if (sweeps == 8) fail_msg("rewriting does not end for seed %u", (unsigned)seed);
    for (unsigned turn = 0; turn < RUNS; turn++)
        if (!is_undefined(function, results[turn]) &&
            !SAME(run(function, returned(function), arguments[turn]), results[turn]))
            fail_msg("the result changes for seed %u", (unsigned)seed);
}

TEST(facts_hold_and_results_stay) {
    Module module = {0};
    module_initialize(&module);
    Interned signature =
        simple_signature(&module, TYPE_I16, (Type[]){TYPE_I16, TYPE_I16, TYPE_I16}, ARGUMENTS, (FunctionAttributes){0});
    Symbol *symbol = declare_function(&module, STRING("f"), signature);
    Arena arena = {0};
    for (uint64_t seed = 1; seed <= FUNCTIONS; seed++) {
        Function *function = function_create(&module, symbol, &arena, &arena);
        function->target = generic_target(&module);
        check_function(function, seed);
        arena_reset(&arena);
    }
    arena_destroy(&arena);
    module_destroy(&module);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(facts_hold_and_results_stay)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
