// The steps of legalization that go before its walk, because they change every user of a value or the shape of the
// graph: pointers become words, switches get a word to look at, and i1 arguments and results get a test.
#include "analysis/value_facts.h"
#include "base/bitset.h"
#include "codegen/legalize/computed_gotos.h"
#include "codegen/legalize/legalizer.h"
#include "ir/edges.h"
#include "ir/effects.h"

static void check_type(Type type) {
    if (type_is_scalable(type)) fail_input("scalable vectors are not supported");
    if (type_kind(type) == KIND_BFLOAT) fail_input("bfloat is not supported");
    if (type_kind(type) == KIND_X86_FP80 || type_kind(type) == KIND_PPC_FP128)
        fail_input("the target has no type x86_fp80 or ppc_fp128");
    if (type_kind(type) == KIND_TOKEN) fail_input("token values, as coroutines use, are not supported");
    if (type_kind(type) == KIND_OPAQUE || type_kind(type) == KIND_LABEL)
        fail_input("a value has a type that the target lacks");
}

typedef struct {
    ValueVector booleans; // arguments and results of type i1
    BlockVector switches;
    ValueVector invokes;
    ValueVector address_vectors; // constants
    ValueVector freezes;
    ValueVector forced_tail_calls;
} Findings;

static void retype_pointer(Function *function, Value value) {
    Instruction *instruction = instruction_of(function, value);
    Instruction retyped = *instruction;
    retyped.type = without_pointers(function, instruction->type);
    if (retyped.opcode == OP_PTRADD) {
        retyped.opcode = OP_ADD;
        retyped.flags &= FLAG_NUW;
    }
    // These three may exist already with the new type.
    if (retyped.opcode == OP_CONSTANT || retyped.opcode == OP_UNDEF || retyped.opcode == OP_POISON)
        replace_value(function, value, unique_constant(function, retyped));
    else
        *instruction = retyped;
}

static void note_unusual_value(Function *function, Value value, Findings *findings) {
    Opcode opcode = opcode_of(function, value);
    Type type = type_of(function, value);
    if (opcode == OP_AGGREGATE && type_has_pointers(type) && use_count(function, value) &&
        vector_shape(function, type).count)
        vector_push(function->scratch, &findings->address_vectors, value);
    if ((type_kind(type) > KIND_POINTER || type_is_vector(type)) &&
        (use_count(function, value) || !is_constant(function, value)))
        check_type(type);
    if (SAME(type, TYPE_I1) && opcode == OP_CALLBR) fail_input("a callbr that gives an i1 is not supported");
    if (SAME(type, TYPE_I1) && (opcode == OP_ARGUMENT || opcode_has(opcode, TRAIT_CALL)) && use_count(function, value))
        vector_push(function->scratch, &findings->booleans, value);
    if (opcode == OP_SWITCH) vector_push(function->scratch, &findings->switches, block_of(function, value));
    if ((opcode == OP_INVOKE || opcode == OP_CALLBR) && use_count(function, value))
        vector_push(function->scratch, &findings->invokes, value);
    if (opcode == OP_FREEZE) vector_push(function->scratch, &findings->freezes, value);
    if (is_must_tail_call(function, value) && is_function_call(function, value))
        vector_push(function->scratch, &findings->forced_tail_calls, value);
}

static Findings retype_pointers(Function *function) {
    static const bool IS_NOTED[OPCODE_COUNT] = {[OP_ARGUMENT] = true, [OP_CALL] = true,   [OP_INVOKE] = true,
                                                [OP_CALLBR] = true,   [OP_SWITCH] = true, [OP_FREEZE] = true};
    Findings findings = {0};
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        Opcode opcode = opcode_of(function, value);
        Type type = type_of(function, value);
        if (opcode <= OP_FORWARD) continue;
        if (IS_NOTED[opcode] || type_kind(type) > KIND_POINTER || type_is_vector(type))
            note_unusual_value(function, value, &findings);
        if (type_has_pointers(type)) retype_pointer(function, value);
    }
    function->constant_count = function->constant_capacity = 0; // hashes have changed with the types
    return findings;
}

// A vector constant can hold only numbers, so the addresses in it are inserted at the function's start.
static void insert_addresses(Function *function, Value constant) {
    Type type = type_of(function, constant);
    Value start = block_at(function, function->entry)->first;
    Value *numbers = NEW_UNINITIALIZED(function->scratch, Value, type_lanes(type));
    FOR_EACH_OPERAND(lane, function, constant)
        numbers[lane_at.index] = names_symbol(function, lane) ? undef_constant(function, lane_type(type)) : lane;
    Value vector = aggregate_constant(function, type, numbers, type_lanes(type));
    FOR_EACH_OPERAND(lane, function, constant) {
        Value index = integer_constant(function, word_type(function), lane_at.index);
        if (names_symbol(function, lane))
            vector = insert_instruction(function, start, make_ternary(OP_INSERT_ELEMENT, type, vector, lane, index));
    }
    if (!SAME(vector, constant)) replace_value(function, constant, vector);
}

static void bound_shift_amount(Function *function, Value shift) {
    Value amount = operand(function, shift, 1);
    unsigned width = type_width(type_of(function, shift));
    if (width <= 64 && value_facts(function, amount).highest < width) return;
    Builder builder = builder_before(function, shift);
    set_operand(function, shift, 1,
                build_with_constant(&builder, is_power_of_two(width) ? OP_AND : OP_UMIN, amount, width - 1));
}

// The pure instructions, and if asked the phis, from which the given ones are computed, with themselves.
static ValueVector find_sources(const Function *function, const ValueVector *results, bool crosses_phis) {
    BitSet seen = bitset_create(function->scratch, function->value_count);
    ValueVector sources = {0};
    FOR_EACH(result, results) vector_push(function->scratch, &sources, *result);
    for (uint32_t next = 0; next < sources.count; next++) {
        Value user = sources.items[next];
        FOR_EACH_OPERAND(input, function, user) {
            Opcode opcode = opcode_of(function, input);
            bool is_followed = opcode == OP_PHI ? crosses_phis : opcode_has(opcode, TRAIT_PURE);
            if (is_followed && bitset_add(seen, input.index)) vector_push(function->scratch, &sources, input);
        }
    }
    return sources;
}

static void define_shuffled_lanes(Function *function, Value shuffle) {
    uint32_t count = type_lanes(type_of(function, shuffle));
    int32_t *lanes = arena_copy(function->scratch, extra_data(function, shuffle), count * sizeof *lanes);
    for (uint32_t lane = 0; lane < count; lane++) lanes[lane] = MAX(lanes[lane], 0);
    instruction_of(function, shuffle)->extra = intern(function->module, lanes, count * sizeof *lanes).index;
}

static void define_undefined_values(Function *function) {
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (is_undefined(function, value) && use_count(function, value))
            replace_value(function, value, zero_constant(function, type_of(function, value)));
}

// Whether an undefined operand or member may come out of `value` as it is, and so reach each user as a value of its
// own. A phi of scalars gives its users one register.
static bool may_pass_on_undefined(const Function *function, Value value) {
    FOR_EACH_OPERAND(input, function, value) {
        Type type = type_of(function, input);
        if (type_is_aggregate(type) || type_is_vector(type)) return true;
        if (is_undefined(function, input) && opcode_of(function, value) != OP_PHI) return true;
    }
    return false;
}

// Without its freeze, poison would reach users that rely on seeing one value. So what feeds a freeze must give none.
// Shifts beyond a phi are left as they are, since bounding them would slow whole loops.
static void remove_sources_of_poison(Function *function, const ValueVector *freezes) {
    ValueVector sources = find_sources(function, freezes, true);
    bool has_undefined = false;
    FOR_EACH(source, &sources) {
        has_undefined |= may_pass_on_undefined(function, *source);
        instruction_of(function, *source)->flags &= ~PROMISE_FLAGS;
        if (opcode_of(function, *source) == OP_SHUFFLE) define_shuffled_lanes(function, *source);
        FOR_EACH_OPERAND(input, function, *source)
            if (opcode_of(function, input) == OP_POISON)
                set_operand(function, *source, input_at.index, undef_constant(function, type_of(function, input)));
    }
    if (has_undefined) define_undefined_values(function);
    sources = find_sources(function, freezes, false);
    FOR_EACH(source, &sources)
        if (opcode_of(function, *source) >= OP_SHL && opcode_of(function, *source) <= OP_ASHR)
            bound_shift_amount(function, *source);
}

// The result of a musttail call goes straight to the caller, so no code may take it apart or extend it.
static void leave_result_to_callee(Function *function, Value call) {
    Value leaving = terminator_of(function, block_of(function, call));
    FOR_EACH_OPERAND(result, function, leaving) {
        Value returned = opcode_of(function, result) == OP_BITCAST ? operand(function, result, 0) : result;
        if (!SAME(returned, call) && !is_undefined(function, returned))
            fail_input("the result of a musttail call must be returned");
        set_operand(function, leaving, 0, undef_constant(function, type_of(function, result)));
    }
}

// The parts of a terminator's result need a block that only it leads to.
static void give_result_a_block(Function *function, Value invoke) {
    Block block = block_of(function, invoke);
    Block next = successor(function, block, 0);
    if (predecessor_count(function, next) > 1 || opcode_of(function, block_at(function, next)->first) == OP_PHI)
        split_edge(function, block, next);
}

static Value first_point_after(const Function *function, Value value) {
    Block block = block_of(function, value);
    if (!block.index) return block_at(function, function->entry)->first;
    Value next = next_instruction(function, value);
    return next.index ? next : block_at(function, successor(function, block, 0))->first;
}

// An i1 that crosses the ABI is the lowest bit of a word.
static void test_booleans(Function *function, const ValueVector *booleans) {
    uint32_t count = function->value_count;
    Value *tests = NEW_ARRAY(function->scratch, Value, count);
    Builder builder = {.function = function};
    Legalizer legalizer = {function, function->target, &builder, word_type(function), function->target->word_bits};
    FOR_EACH(value, booleans) {
        if (called_intrinsic(function, *value)) continue; // its lowering gives a true i1
        Value point = first_point_after(function, *value);
        builder_move_before(&builder, point);
        Value bit =
            insert_instruction(function, point,
                               make_binary(OP_AND, legalizer.word, abi_part(&legalizer, *value, 0, legalizer.word),
                                           word_constant(&legalizer, 1)));
        tests[value->index] = insert_instruction(
            function, point,
            (Instruction){OP_ICMP, ICMP_NE, .type = TYPE_I1, .operands = {bit, word_constant(&legalizer, 0)}});
    }
    for (Value user = {1}; user.index < count; user.index++)
        FOR_EACH_OPERAND(input, function, user)
            if (input.index < count && tests[input.index].index)
                set_operand(function, user, input_at.index, tests[input.index]);
}

// Ends `block` with a switch on `word` whose phi operands are those of `model`'s edges.
static void append_switch(Function *function, Block block, Value word, Block fallback, Block model) {
    add_edge(function, block, fallback, model);
    append_instruction(function, block, make_unary(OP_SWITCH, TYPE_VOID, word));
}

static void add_case(Function *function, Block block, SwitchCase item, Block model) {
    if (!has_edge(function, block, item.target)) add_edge(function, block, item.target, model);
    vector_push(function->arena, &block_at(function, block)->cases, item);
}

// Switches on the high word, and then for each value of it on the low word.
static void split_wide_switch(Function *function, Block block) {
    Type word = word_type(function);
    unsigned word_bits = type_width(word);
    Value terminator = terminator_of(function, block);
    Value value = operand(function, terminator, 0);
    Builder builder = builder_before(function, terminator);
    Value low = build_cast(&builder, OP_TRUNC, word, value);
    Value high = build_cast(&builder, OP_TRUNC, word, build_with_constant(&builder, OP_LSHR, value, word_bits));
    Block old = split_block_before(function, terminator);
    Block fallback = successor(function, old, 0);
    append_switch(function, block, high, fallback, old);
    Block group = NO_BLOCK;
    __typeof__(block_at(function, old)->cases) cases = block_at(function, old)->cases;
    FOR_EACH(item, &cases) {
        if (!group.index || item[-1].value >> word_bits != item->value >> word_bits) {
            group = create_block(function);
            add_case(function, block, (SwitchCase){item->value >> word_bits, group}, NO_BLOCK);
            append_switch(function, group, low, fallback, old);
        }
        add_case(function, group, (SwitchCase){item->value & low_mask(word_bits), item->target}, old);
    }
    erase_block(function, old);
}

// Returns whether it changed anything.
static bool give_switch_a_word(Function *function, Block block) {
    Value terminator = terminator_of(function, block);
    Value value = operand(function, terminator, 0);
    unsigned width = type_width(type_of(function, value));
    if (width > function->target->word_bits) split_wide_switch(function, block);
    if (width < function->target->word_bits)
        set_operand(function, terminator, 0,
                    insert_instruction(function, terminator, make_unary(OP_ZEXT, word_type(function), value)));
    return width != function->target->word_bits;
}

bool prepare_for_legalization(Function *function) {
    if (function->module->layout.pointer_bits != function->target->word_bits || function->module->layout.is_big_endian)
        fail_input("the data layout is not the target's: big-endian code and other pointer sizes are not supported");
    separate_computed_gotos(function);
    Findings findings = retype_pointers(function);
    FOR_EACH(constant, &findings.address_vectors) insert_addresses(function, *constant);
    FOR_EACH(call, &findings.forced_tail_calls) leave_result_to_callee(function, *call);
    FOR_EACH(invoke, &findings.invokes) give_result_a_block(function, *invoke);
    bool changed = findings.booleans.count;
    FOR_EACH(block, &findings.switches) changed |= give_switch_a_word(function, *block);
    function->is_legalized = true;
    if (findings.freezes.count) remove_sources_of_poison(function, &findings.freezes);
    if (findings.booleans.count) test_booleans(function, &findings.booleans);
    return changed;
}
