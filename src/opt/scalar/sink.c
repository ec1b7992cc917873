// Moves each instruction down to the common dominator of its uses, or as near to it as no new loop is entered, so that
// paths that do not need a value do not compute it. One backward sweep, in which users are placed before operands.
#include "analysis/loops.h"
#include "ir/effects.h"
#include "opt/edit/moved_records.h"
#include "opt/scalar/scalar.h"

typedef struct {
    Function *function;
    const Dominators *dominators;
    const Loops *loops;
    Block *needed_in; // by value: the common dominator of the uses seen so far
} Sinker;

static void note_use(Sinker *sinker, Value value, Block block) {
    Block home = block_of(sinker->function, value);
    Block *needed = &sinker->needed_in[value.index];
    if (!home.index || SAME(*needed, home)) return;
    *needed = !needed->index || SAME(block, home) ? block : common_dominator(sinker->dominators, *needed, block);
}

// Moving an instruction frees its register on the way, but keeps its operands alive.
static bool lengthens_lives(const Sinker *sinker, Value value, Block target) {
    unsigned count = 0;
    FOR_EACH_OPERAND(input, sinker->function, value) {
        Block needed = sinker->needed_in[input.index];
        bool is_free = is_constant(sinker->function, input) || opcode_of(sinker->function, input) == OP_ALLOCA;
        count += !is_free && !(needed.index && dominates(sinker->dominators, target, needed));
    }
    return count > 1;
}

// The deepest block on the way down to `needed` that is in no loop that `home` is outside of.
static Block outside_new_loops(const Sinker *sinker, Block home, Block needed) {
    for (const Loop *loop; (loop = loop_of(sinker->loops, needed)) && !loop_contains(sinker->loops, loop, home);)
        needed = immediate_dominator(sinker->dominators, loop->header);
    return needed;
}

static Block choose_block(const Sinker *sinker, Value value, bool is_memory_unchanged) {
    const Function *function = sinker->function;
    Block home = block_of(function, value);
    Block target = sinker->needed_in[value.index];
    if (!target.index || SAME(target, home)) return home;
    bool is_load = opcode_of(function, value) == OP_LOAD;
    if (is_load ? !is_memory_unchanged || has_side_effects(function, value)
                : !opcode_has(opcode_of(function, value), TRAIT_PURE))
        return home;
    target = outside_new_loops(sinker, home, target);
    bool is_next = predecessor_count(function, target) == 1 && SAME(predecessor(function, target, 0), home);
    if (lengthens_lives(sinker, value, target)) return home;
    return is_next || !(is_load || sinker->loops->is_irreducible || optimizes_for_size(function)) ? target : home;
}

bool sink_instructions(Function *function) {
    const Dominators *dominators = dominators_of(function);
    if (dominators->order.count == 1) return false;
    Sinker sinker = {function, dominators, loops_of(function),
                     NEW_ARRAY(function->scratch, Block, function->value_count)};
    FOR_EACH(block, &dominators->order)
        FOR_EACH_PHI(phi, function, *block)
            FOR_EACH_OPERAND(input, function, phi)
                note_use(&sinker, input, predecessor(function, *block, input_at.index));
    Placement *pinned = function->debug_records.count ? pin_records(function) : NULL;
    bool changed = false;
    for (uint32_t position = dominators->order.count; position--;) {
        Block home = dominators->order.items[position];
        bool is_memory_unchanged = true;
        FOR_EACH_INSTRUCTION_REVERSE(value, function, home) {
            Opcode opcode = opcode_of(function, value);
            if (opcode == OP_PHI) break;
            Block block = choose_block(&sinker, value, is_memory_unchanged);
            if (!SAME(block, home)) place_before(function, value, first_insertion_point(function, block));
            changed |= !SAME(block, home);
            is_memory_unchanged =
                is_memory_unchanged && opcode != OP_LIFETIME_END && !may_write_memory(function, value);
            FOR_EACH_OPERAND(input, function, value) note_use(&sinker, input, block);
        }
    }
    if (pinned) restore_records(function, pinned);
    return changed;
}
