// The backward walk for memory dependence. Nothing is cached, so no change to the function invalidates anything; the
// budget bounds the cost.
#include "analysis/memory_dependence.h"

#include "ir/effects.h"

static bool accesses_one_location(Opcode opcode) {
    return opcode == OP_LOAD || opcode == OP_STORE || opcode_is_transfer(opcode);
}

static Dependence depend_on_access(Aliasing *aliasing, const Location *location, Value access) {
    Function *function = aliasing->function;
    bool is_load = opcode_of(function, access) == OP_LOAD;
    Location transferred;
    const Location *accessed = &transferred;
    if (opcode_is_transfer(opcode_of(function, access)))
        transferred = accessed_location(aliasing, access);
    else
        accessed = known_location(aliasing, access);
    if (have_same_base(&accessed->address, &location->address) && location_covers(function, accessed, location))
        return (Dependence){DEPENDENCE_COVERS, access,
                            (uint64_t)address_distance(function, &accessed->address, &location->address)};
    bool clobbers =
        !is_load && !is_constant_object(function, location->object) && may_alias(aliasing, accessed, location);
    return (Dependence){clobbers ? DEPENDENCE_UNKNOWN : DEPENDENCE_NONE, access};
}

Dependence find_dependence(Aliasing *aliasing, const Location *location, Value last, uint32_t *budget) {
    const Function *function = aliasing->function;
    for (Value value = last; value.index; value = previous_instruction(function, value)) {
        Opcode opcode = opcode_of(function, value);
        if (opcode == OP_PHI) break;
        if (!*budget) return (Dependence){DEPENDENCE_UNKNOWN, value};
        --*budget;
        if (SAME(value, location->address.root) || SAME(value, location->address.index))
            return (Dependence){opcode == OP_ALLOCA ? DEPENDENCE_FRESH : DEPENDENCE_UNKNOWN, value};
        if (!touches_memory(opcode)) continue;
        if (accesses_one_location(opcode) && access_is_plain(instruction_of(function, value))) {
            Dependence dependence = depend_on_access(aliasing, location, value);
            if (dependence.kind != DEPENDENCE_NONE) return dependence;
        } else if (opcode == OP_LIFETIME_START && SAME(operand(function, value, 0), location->address.root)) {
            return (Dependence){DEPENDENCE_FRESH, value};
        } else if (may_write_location(aliasing, value, location)) {
            return (Dependence){DEPENDENCE_UNKNOWN, value};
        }
    }
    return (Dependence){DEPENDENCE_NONE};
}
