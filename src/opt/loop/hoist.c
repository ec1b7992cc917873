// Loop-invariant code motion, inner loops first. An instruction moves to the preheader if its operands are invariant,
// it is safe there, and it runs in every pass or as often as the preheader. Comparisons and constant offsets cost more
// in a register than in the loop, so they move only with a user. A block is surveyed for the nearest few loops around
// it.
#include "analysis/frequencies.h"
#include "ir/effects.h"
#include "opt/edit/duplicate.h"
#include "opt/edit/equality.h"
#include "opt/edit/moved_records.h"
#include "opt/loop/canonicalize.h"
#include "opt/loop/effort.h"
#include "opt/loop/loop.h"
#include "opt/loop/loop_memory.h"
#include "opt/scalar/scalar.h"

enum { TALLEST_LOOP = 8, LONGEST_CHAIN = 3 };

typedef struct {
    Function *function;
    const Dominators *dominators;
    LoopMemory memory;
    Frequencies frequencies; // estimated on first need
    bool changed;
} Hoister;

static bool moves_only_with_user(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return opcode == OP_ICMP || (opcode_has(opcode, TRAIT_PURE) && !instruction_size(function, value));
}

static bool is_outside(const Hoister *hoister, Value value) {
    return !loop_contains(hoister->memory.loops, hoister->memory.loop, block_of(hoister->function, value));
}

static bool has_invariant_operands(const Hoister *hoister, Value value, unsigned depth) {
    FOR_EACH_OPERAND(input, hoister->function, value) {
        if (is_outside(hoister, input)) continue;
        if (!depth || !moves_only_with_user(hoister->function, input) ||
            !has_invariant_operands(hoister, input, depth - 1))
            return false;
    }
    return true;
}

static void hoist(Hoister *hoister, Value value) {
    Function *function = hoister->function;
    FOR_EACH_OPERAND(input, function, value)
        if (!is_outside(hoister, input)) hoist(hoister, input);
    place_before(function, value, terminator_of(function, hoister->memory.preheader));
    hoister->changed = true;
}

static bool is_invariant_work(const Hoister *hoister, Value value) {
    Opcode opcode = opcode_of(hoister->function, value);
    return (opcode_has(opcode, TRAIT_PURE) || opcode == OP_LOAD || opcode == OP_CALL) &&
           has_invariant_operands(hoister, value, LONGEST_CHAIN) && !moves_only_with_user(hoister->function, value);
}

static bool is_as_frequent_as_preheader(Hoister *hoister, Block block) {
    Frequencies *frequencies = &hoister->frequencies;
    if (!frequencies->blocks) *frequencies = estimate_frequencies(hoister->function, hoister->function->scratch);
    return block_frequency(frequencies, block) >= block_frequency(frequencies, hoister->memory.preheader);
}

static bool may_hoist(Hoister *hoister, Value value, bool is_sure) {
    Function *function = hoister->function;
    Opcode opcode = opcode_of(function, value);
    if (is_speculatable(function, value)) return true;
    if (has_side_effects(function, value)) return false;
    if (opcode == OP_CALL)
        return is_sure && can_duplicate(function, value) &&
               (!may_read_memory(function, value) || !hoister->memory.writes.count);
    if (opcode != OP_LOAD) return is_sure;
    if (accesses_slot(&hoister->memory, value)) return false;
    if (!is_sure && !is_speculatable_load(function, value)) return false;
    Location location = accessed_location(hoister->memory.aliasing, value);
    return !loop_may_write(&hoister->memory, &location);
}

// Whether control reaches the block before it takes any back edge. Only then do the blocks that run first all come
// first.
static bool precedes_latches(const Hoister *hoister, Block block) {
    const LoopMemory *memory = &hoister->memory;
    for (const Loop *loop = loop_of(memory->loops, block); loop != memory->loop->parent; loop = loop->parent) {
        Block latch = loop_latch(hoister->function, memory->loops, loop);
        if (!latch.index || !dominates(hoister->dominators, block, latch)) return false;
    }
    return true;
}

// `may_have_left` says whether the first pass may have left the loop before this block, and is kept up to date.
static void hoist_from_block(Hoister *hoister, Block block, bool *may_have_left) {
    Function *function = hoister->function;
    LoopMemory *memory = &hoister->memory;
    bool is_own = loop_of(memory->loops, block) == memory->loop;
    if (*may_have_left && !is_own) return;
    bool is_on_every_path = precedes_latches(hoister, block);
    FOR_EACH_INSTRUCTION(value, function, block) {
        bool is_sure = is_on_every_path && !*may_have_left;
        if (is_own && is_invariant_work(hoister, value) && may_hoist(hoister, value, is_sure) &&
            (is_on_every_path || is_as_frequent_as_preheader(hoister, block))) {
            if (!is_sure) prepare_to_speculate(function, value);
            hoist(hoister, value);
        } else if (!*may_have_left && touches_memory(opcode_of(function, value))) {
            if (is_sure && opcode_of(function, value) == OP_STORE)
                vector_push(function->scratch, &memory->sure_stores, value);
            // A nested loop that polls may wait for ever.
            bool polls = !is_own && opcode_of(function, value) == OP_LOAD && has_side_effects(function, value);
            *may_have_left = polls || !always_continues(function, value);
        }
    }
    *may_have_left = *may_have_left || exits_loop(function, memory->loops, memory->loop, block);
}

bool hoist_invariants(Function *function) {
    const Loops *loops = canonical_loops_of(function);
    if (!loops->all.count) return false;
    Aliasing aliasing = {function};
    Hoister hoister = {function, dominators_of(function), {function, &aliasing, loops, function->value_count}};
    LoopMemory *memory = &hoister.memory;
    Placement *pinned = function->debug_records.count ? pin_records(function) : NULL;
    bool has_slots = false;
    FOR_EACH(loop, &loops->all) {
        if (loop->height > TALLEST_LOOP || !is_tuned_loop(function, loop)) continue;
        memory->loop = loop;
        memory->preheader = loop_preheader(function, loops, loop);
        if (!memory->preheader.index || !loop_latch(function, loops, loop).index) continue;
        survey_loop_memory(memory);
        memory->sure_stores.count = 0;
        bool may_have_left = loops->is_irreducible && loop->blocks.count > 1;
        FOR_EACH(block, &loop->blocks) hoist_from_block(&hoister, *block, &may_have_left);
        if (!loop->height || deserves_full_effort(function)) has_slots |= promote_loop_memory(memory);
    }
    if (pinned) restore_records(function, pinned);
    if (has_slots) promote_with_slots(function, memory->old_value_count);
    return hoister.changed || has_slots;
}
