// Simplifies the phis of one block, in time linear in their operands.
#include "opt/edit/phis.h"

#include "analysis/phi_inputs.h"
#include "analysis/users.h"
#include "analysis/value_facts.h"
#include "ir/constant.h"
#include "opt/edit/equality.h"

enum { TABLE_SIZE = 32, LARGEST_WEB = 8 };

// Undef may become any value but poison.
static bool may_replace_undefined(const Function *function, const Dominators *dominators, Value undefined, Value value,
                                  Block block) {
    if (opcode_of(function, undefined) == OP_UNDEF && !is_never_poison(function, value)) return false;
    Block home = block_of(function, value);
    if (!home.index) return true;
    return dominators && !SAME(home, block) && dominates(dominators, home, block) &&
           opcode_of(function, value) != OP_INVOKE && opcode_of(function, value) != OP_CALLBR;
}

Value only_phi_input(const Function *function, const Dominators *dominators, Value phi) {
    PhiInputs inputs = distinct_phi_inputs(function, phi);
    if (!inputs.defined.index) return inputs.undefined;
    if (!inputs.undefined.index) return inputs.defined;
    return may_replace_undefined(function, dominators, inputs.undefined, inputs.defined, block_of(function, phi))
               ? inputs.defined
               : NO_VALUE;
}

// The one value that enters a small web of phis, such as nested loops make of a variable that they never change.
static Value only_web_input(const Function *function, Value phi) {
    Value web[LARGEST_WEB] = {phi};
    uint32_t count = 1;
    Value found = NO_VALUE;
    for (uint32_t next = 0; next < count; next++) {
        FOR_EACH_OPERAND(input, function, web[next]) {
            if (opcode_of(function, input) != OP_PHI) {
                if (found.index && !SAME(found, input)) return NO_VALUE;
                found = input;
            } else if (!holds_value(web, count, input)) {
                if (count == LARGEST_WEB) return NO_VALUE;
                web[count++] = input;
            }
        }
    }
    return found;
}

// A collision in the small table only loses a merge.
static Value equal_phi(Function *function, Value *table, Value phi) {
    uint64_t hash = 0;
    FOR_EACH_OPERAND(input, function, phi) hash = hash_mix(hash, input.index);
    Value *slot = &table[hash % TABLE_SIZE];
    if (opcode_of(function, *slot) == OP_PHI && have_same_operands(function, phi, *slot)) {
        instruction_of(function, *slot)->flags &= instruction_of(function, phi)->flags;
        return *slot;
    }
    *slot = phi;
    return NO_VALUE;
}

bool simplify_phis(Function *function, const Dominators *dominators, Block block) {
    if (opcode_of(function, block_at(function, block)->first) != OP_PHI) return false;
    Value table[TABLE_SIZE];
    if (dominators) memset(table, 0, sizeof table);
    bool changed = false;
    FOR_EACH_PHI(phi, function, block) {
        Value replacement = only_phi_input(function, dominators, phi);
        if (!replacement.index && dominators) replacement = only_web_input(function, phi);
        if (!replacement.index && dominators) replacement = equal_phi(function, table, phi);
        if (!replacement.index) continue;
        replace_value(function, phi, replacement);
        changed = true;
    }
    return changed;
}
