// Finds the objects that pointers are derived from, in bounded walks, and in one walk over the function which of the
// local objects escape.
#include "analysis/objects.h"

#include "analysis/users.h"
#include "ir/effects.h"

enum { MOST_OFFSETS = 32, MOST_MERGES = 24, MOST_MERGE_INPUTS = 32 };

static bool is_merge(Opcode opcode) {
    return opcode == OP_PHI || opcode == OP_SELECT;
}

static Value strip_offsets(Function *function, Value pointer) {
    for (unsigned step = 0; opcode_of(function, pointer) == OP_PTRADD && step < MOST_OFFSETS; step++)
        pointer = operand(function, pointer, 0);
    if (opcode_of(function, pointer) != OP_GLOBAL || !global_offset(function, pointer)) return pointer;
    return global_constant(function, global_symbol(function, pointer), 0);
}

// Phis and selects that a pointer may have come through.
typedef struct {
    Value merges[MOST_MERGES];
    uint32_t count;
} Web;

// Fails if the web would grow too large, or if `merge` is known to have no one object, for then the web has none.
static bool add_merge(const Aliasing *aliasing, Web *web, Value merge) {
    if (holds_value(web->merges, web->count, merge)) return true;
    if (web->count == MOST_MERGES || integer_map_get(&aliasing->objects, merge.index) == merge.index) return false;
    web->merges[web->count++] = merge;
    return true;
}

// Grows the web to all that its merges choose from. Returns the one object behind it, or none.
static Value find_web_object(const Aliasing *aliasing, Web *web) {
    Function *function = aliasing->function;
    Value object = NO_VALUE;
    for (uint32_t next = 0; next < web->count; next++) {
        Value merge = web->merges[next];
        uint32_t input_count = operand_count(function, merge);
        if (input_count > MOST_MERGE_INPUTS) return NO_VALUE;
        for (uint32_t position = opcode_of(function, merge) == OP_SELECT; position < input_count; position++) {
            Value input = strip_offsets(function, operand(function, merge, position));
            if (!is_merge(opcode_of(function, input))) {
                if (object.index && !SAME(object, input)) return NO_VALUE;
                object = input;
            } else if (!add_merge(aliasing, web, input)) {
                return NO_VALUE;
            }
        }
    }
    return object;
}

// The one object behind a phi or a select, or else `merge`. An object that is found serves the whole web.
static Value merged_object(Aliasing *aliasing, Value merge) {
    Web web = {{merge}, 1};
    Value object = find_web_object(aliasing, &web);
    if (!object.index) object = merge, web.count = 1;
    for (uint32_t index = 0; index < web.count; index++) {
        uint32_t *slot = integer_map_slot(aliasing->function->scratch, &aliasing->objects, web.merges[index].index);
        if (!*slot) *slot = object.index;
    }
    return object;
}

Value underlying_object(Aliasing *aliasing, Value pointer) {
    Function *function = aliasing->function;
    pointer = strip_offsets(function, pointer);
    if (!is_merge(opcode_of(function, pointer))) return pointer;
    Value known = {integer_map_get(&aliasing->objects, pointer.index)};
    return known.index ? resolve(function, known) : merged_object(aliasing, pointer);
}

ObjectKind object_kind(const Function *function, Value object) {
    switch (opcode_of(function, object)) {
    case OP_ALLOCA: return OBJECT_LOCAL;
    case OP_ARGUMENT:
        return parameter_of(function, object)->flags & (PARAMETER_NOALIAS | PARAMETER_BYVAL) ? OBJECT_LOCAL
                                                                                             : OBJECT_ARGUMENT;
    case OP_CALL:
    case OP_INVOKE: return call_result_flags(function, object) & PARAMETER_NOALIAS ? OBJECT_LOCAL : OBJECT_FOREIGN;
    case OP_GLOBAL: return global_symbol(function, object)->kind == SYMBOL_VARIABLE ? OBJECT_GLOBAL : OBJECT_ARGUMENT;
    case OP_CONSTANT:
    case OP_LOAD:
    case OP_INTTOPTR:
    case OP_EXTRACT_VALUE: return OBJECT_FOREIGN;
    default: return OBJECT_UNKNOWN;
    }
}

// Whether the use lets a pointer to `object` go where underlying_object cannot follow it.
static bool use_escapes(Aliasing *aliasing, Value user, uint32_t position, Value object) {
    const Function *function = aliasing->function;
    switch (opcode_of(function, user)) {
    case OP_PTRADD:
    case OP_PHI:
    case OP_SELECT:
        return !type_is_pointer(type_of(function, user)) || !SAME(underlying_object(aliasing, user), object);
    case OP_ICMP:
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return false;
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
    case OP_LOAD: return instruction_of(function, user)->flags & FLAG_VOLATILE;
    case OP_STORE: return position != 0 || (instruction_of(function, user)->flags & FLAG_VOLATILE);
    case OP_CALL:
    case OP_INVOKE:
        return !position ||
               !(call_argument_flags(function, user, position - 1) & (PARAMETER_NOCAPTURE | PARAMETER_BYVAL));
    default: return true;
    }
}

// A quick test that passes over most instructions.
static bool may_let_escape(const Function *function, Value user) {
    const Instruction *instruction = instruction_of(function, user);
    if (instruction->opcode < OP_PTRADD) return false; // it is arithmetic, a constant or gone
    if (instruction->opcode == OP_LOAD) return instruction->flags & FLAG_VOLATILE;
    if (instruction->opcode == OP_STORE)
        return instruction->flags & FLAG_VOLATILE || type_is_pointer(type_of(function, operand(function, user, 1)));
    if (instruction->opcode == OP_PHI) return type_is_pointer(instruction->type);
    if (instruction->opcode == OP_PTRADD)
        return !type_is_pointer(instruction->type) || opcode_of(function, operand(function, user, 0)) == OP_PTRADD;
    return instruction->opcode != OP_JUMP && instruction->opcode != OP_BRANCH;
}

// Most pointers are loaded, or are arguments that others may hold too.
static inline bool may_be_local(const Function *function, Value pointer) {
    if (opcode_of(function, pointer) == OP_PTRADD) pointer = operand(function, pointer, 0);
    Opcode opcode = opcode_of(function, pointer);
    if (opcode == OP_ARGUMENT) return object_kind(function, pointer) == OBJECT_LOCAL;
    return opcode == OP_ALLOCA || opcode == OP_PTRADD || is_merge(opcode) || opcode_has(opcode, TRAIT_CALL);
}

static void find_escapes(Aliasing *aliasing) {
    Function *function = aliasing->function;
    uint32_t count = aliasing->escape_count = function->value_count;
    aliasing->escapes = NEW_ARRAY(function->scratch, uint8_t, count);
    for (Value user = {1}; user.index < count; user.index++) {
        if (!may_let_escape(function, user) || !block_of(function, user).index) continue;
        if (returns_twice(function, user)) {
            // Any later call may jump back here, and so in effect read all that this function can.
            memset(aliasing->escapes, true, count);
            return;
        }
        OperandSlots inputs = operand_slots(function, instruction_of(function, user));
        for (uint32_t position = 0; position < inputs.count; position++) {
            Value input = resolve(function, inputs.slots[position]);
            if (!type_is_pointer(type_of(function, input)) || !may_be_local(function, input)) continue;
            Value object = underlying_object(aliasing, input);
            if (object.index < count && !aliasing->escapes[object.index])
                aliasing->escapes[object.index] =
                    object_kind(function, object) != OBJECT_LOCAL || use_escapes(aliasing, user, position, object);
            inputs = operand_slots(function, instruction_of(function, user)); // a new constant may have moved them
        }
    }
}

bool is_private_object(Aliasing *aliasing, Value object) {
    const Function *function = aliasing->function;
    if (object_kind(function, object) != OBJECT_LOCAL) return false;
    // Restoring the stack frees a dynamic alloca without naming it.
    if (opcode_of(function, object) == OP_ALLOCA && !is_static_alloca(function, object)) return false;
    if (!aliasing->escapes) find_escapes(aliasing);
    return object.index < aliasing->escape_count && !aliasing->escapes[object.index];
}
