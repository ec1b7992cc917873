// Works around memcpy. A copy, a load or a by-value argument that reads a fresh copy reads its source instead, which
// often leaves the first copy dead; a temporary that is filled only to be copied is replaced by the destination; and a
// local copy of a constant that is never written is replaced by the constant. Searches are short, with budgets.
#include "analysis/memory_dependence.h"
#include "analysis/users.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "opt/combine/builder.h"
#include "opt/scalar/scalar.h"

enum { SEARCH_BUDGET = 100, MOST_USES = 64 };

typedef struct {
    Function *function;
    Aliasing aliasing;
    Users users; // taken on first need
} Forwarder;

static bool is_plain_copy(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    return (opcode == OP_MEMCPY || opcode == OP_MEMMOVE) && access_is_plain(instruction_of(function, value));
}

// The instruction that surely ran just before `value`, or none.
static Value step_back(const Function *function, Value value) {
    Value previous = previous_instruction(function, value);
    Block block = block_of(function, value);
    if (previous.index || predecessor_count(function, block) != 1) return previous;
    return terminator_of(function, predecessor(function, block, 0));
}

// What last wrote `location` before `reader`, along single edges.
static Dependence find_writer(Forwarder *forwarder, const Location *location, Value reader) {
    const Function *function = forwarder->function;
    uint32_t budget = SEARCH_BUDGET;
    for (Value last = step_back(function, reader); last.index;) {
        Dependence dependence = find_dependence(&forwarder->aliasing, location, last, &budget);
        if (dependence.kind == DEPENDENCE_NONE)
            last = step_back(function, block_at(function, block_of(function, last))->first);
        else if (dependence.kind == DEPENDENCE_COVERS && opcode_of(function, dependence.instruction) == OP_LOAD)
            last = step_back(function, dependence.instruction);
        else
            return dependence;
    }
    return (Dependence){DEPENDENCE_UNKNOWN};
}

// Where `reader` can find the bytes that a copy wrote, with their alignment; none if they may have changed there.
static Value original_bytes(Forwarder *forwarder, Dependence writer, Value reader, uint64_t *alignment) {
    Function *function = forwarder->function;
    Value copy = writer.instruction;
    if (writer.kind != DEPENDENCE_COVERS || opcode_of(function, copy) != OP_MEMCPY) return NO_VALUE;
    uint64_t available = alignment_at_offset(source_alignment(instruction_of(function, copy)), writer.offset);
    if (available < *alignment) return NO_VALUE;
    *alignment = available;
    Location source = source_location(&forwarder->aliasing, copy);
    for (Value value = step_back(function, reader); !SAME(value, copy); value = step_back(function, value))
        if (may_write_location(&forwarder->aliasing, value, &source)) return NO_VALUE;
    Builder builder = builder_before(function, reader);
    return build_offset(&builder, operand(function, copy, 1), (int64_t)writer.offset, FLAG_INBOUNDS | FLAG_NSW);
}

// For a load or a by-value argument. Only a copy into an alloca is likely to die by this.
static bool read_original(Forwarder *forwarder, Value reader, uint32_t position, Type type, uint64_t alignment) {
    Function *function = forwarder->function;
    Value pointer = operand(function, reader, position);
    if (opcode_of(function, underlying_object(&forwarder->aliasing, pointer)) != OP_ALLOCA || type_is_scalable(type))
        return false;
    Location location = location_at(&forwarder->aliasing, pointer, type_store_size(function->module, type));
    Value original = original_bytes(forwarder, find_writer(forwarder, &location, reader), reader, &alignment);
    if (!SAME(type_of(function, original), type_of(function, pointer))) return false;
    set_operand(function, reader, position, original);
    origin_of(function, reader)->annotations = (Interned){0};
    return true;
}

static bool forward_into_copy(Forwarder *forwarder, Value copy) {
    Function *function = forwarder->function;
    Location source = source_location(&forwarder->aliasing, copy);
    Location destination = accessed_location(&forwarder->aliasing, copy);
    Dependence writer = find_writer(forwarder, &source, copy);
    if (writer.kind == DEPENDENCE_FRESH || location_covers(function, &destination, &source)) {
        erase_instruction(function, copy);
        return true;
    }
    Instruction instruction = *instruction_of(function, copy);
    uint64_t alignment = MIN(source_alignment(&instruction), 4);
    if (writer.kind == DEPENDENCE_COVERS && opcode_of(function, writer.instruction) == OP_MEMSET) {
        instruction.opcode = OP_MEMSET;
        instruction.operands[1] = operand(function, writer.instruction, 1);
        alignment = 1;
    } else {
        instruction.operands[1] = original_bytes(forwarder, writer, copy, &alignment);
        if (!instruction.operands[1].index) return false;
        source = location_at(&forwarder->aliasing, instruction.operands[1], source.size);
        if (may_alias(&forwarder->aliasing, &source, &destination)) return false;
    }
    instruction.detail = transfer_detail(destination_alignment(&instruction), alignment);
    rewrite_instruction(function, copy, instruction);
    return true;
}

static bool relax_move(Forwarder *forwarder, Value move) {
    Location source = source_location(&forwarder->aliasing, move);
    Location destination = accessed_location(&forwarder->aliasing, move);
    if (!is_constant_object(forwarder->function, source.object) &&
        may_alias(&forwarder->aliasing, &source, &destination))
        return false;
    instruction_of(forwarder->function, move)->opcode = OP_MEMCPY;
    return true;
}

// The instructions, other than offsets, that use an alloca; none if there are many.
static ValueVector accesses_of(Forwarder *forwarder, Value alloca) {
    Function *function = forwarder->function;
    if (!forwarder->users.value_count) forwarder->users = find_users(function);
    ValueVector accesses = {0};
    ValueVector pointers = {0};
    vector_push(function->scratch, &pointers, alloca);
    for (uint32_t next = 0; next < pointers.count; next++) {
        Value pointer = pointers.items[next];
        uint32_t uses = 0;
        FOR_EACH_USER(user, &forwarder->users, pointer) {
            if (!block_of(function, user).index) continue;
            vector_push(function->scratch, opcode_of(function, user) == OP_PTRADD ? &pointers : &accesses, user);
            uses++;
        }
        // An alloca that has gained users since the snapshot is left for the next run.
        if (uses != use_count(function, pointer) || accesses.count + pointers.count > MOST_USES)
            return (ValueVector){0};
    }
    return accesses;
}

static bool fills_whole_alloca(const Function *function, Value copy, uint32_t position) {
    Value alloca = operand(function, copy, position);
    return is_static_alloca(function, alloca) && is_integer_constant(function, operand(function, copy, 2)) &&
           constant_bits(function, operand(function, copy, 2)) == constant_bits(function, operand(function, alloca, 0));
}

static void replace_alloca(Forwarder *forwarder, Value copy, Value alloca, Value replacement,
                           const ValueVector *accesses) {
    Function *function = forwarder->function;
    FOR_EACH(access, accesses)
        if (opcode_has(opcode_of(function, *access), TRAIT_MARKER)) erase_instruction(function, *access);
    erase_instruction(function, copy);
    replace_value(function, alloca, replacement);
}

// The alloca may be read where the copy was not made, so the constant must be there on every path.
static bool share_constant(Forwarder *forwarder, Value copy) {
    Function *function = forwarder->function;
    Value alloca = operand(function, copy, 0);
    Value source = operand(function, copy, 1);
    if (!is_constant_object(function, source) || !fills_whole_alloca(function, copy, 0)) return false;
    Address address = decompose_address(function, source);
    if (!SAME(type_of(function, source), type_of(function, alloca)) ||
        global_symbol(function, source)->thread_local_model ||
        !is_dereferenceable(function, &address, constant_bits(function, operand(function, alloca, 0)),
                            access_alignment(instruction_of(function, alloca))))
        return false;
    ValueVector accesses = accesses_of(forwarder, alloca);
    if (!accesses.count || !is_private_object(&forwarder->aliasing, alloca)) return false;
    Location location = location_at(&forwarder->aliasing, alloca, UNKNOWN_SIZE);
    FOR_EACH(access, &accesses) {
        Opcode opcode = opcode_of(function, *access);
        if (SAME(*access, copy) || opcode_has(opcode, TRAIT_MARKER)) continue;
        if (!touches_memory(opcode) || may_write_location(&forwarder->aliasing, *access, &location)) return false;
    }
    replace_alloca(forwarder, copy, alloca, source, &accesses);
    return true;
}

static bool dies_on_unwinding(const Function *function, Value object) {
    if (opcode_of(function, object) != OP_ARGUMENT) return opcode_of(function, object) == OP_ALLOCA;
    return parameter_of(function, object)->flags & PARAMETER_DEAD_ON_UNWIND;
}

// The first of the temporary's accesses, if all lie shortly before `copy` in its block and the destination is not
// touched among them; or else none.
static Value start_of_filling(Forwarder *forwarder, Value copy, const ValueVector *accesses) {
    Function *function = forwarder->function;
    Location destination = accessed_location(&forwarder->aliasing, copy);
    bool is_local =
        dies_on_unwinding(function, destination.object) && is_private_object(&forwarder->aliasing, destination.object);
    uint32_t left = 0;
    FOR_EACH(access, accesses) left += !SAME(*access, copy) && !opcode_has(opcode_of(function, *access), TRAIT_MARKER);
    Value value = copy;
    for (unsigned step = 0; left && step < SEARCH_BUDGET; step++) {
        value = previous_instruction(function, value);
        if (!value.index || (!is_local && !always_continues(function, value))) return NO_VALUE;
        if (may_read_location(&forwarder->aliasing, value, &destination) ||
            may_write_location(&forwarder->aliasing, value, &destination))
            return NO_VALUE;
        FOR_EACH(access, accesses)
            left -= SAME(*access, value) && !opcode_has(opcode_of(function, value), TRAIT_MARKER);
    }
    return left ? NO_VALUE : value;
}

// The temporary's type tags do not hold of the destination. Those in a callee do no harm while they stay there.
static void forget_temporary(Function *function, Value access) {
    origin_of(function, access)->annotations = (Interned){0};
    if (!is_call(function, access)) return;
    const Signature *original = call_signature(function, access);
    Signature *signature = copy_signature(function->scratch, original);
    signature->attributes.flags = (signature->attributes.flags & ~FUNCTION_ALWAYSINLINE) | FUNCTION_NOINLINE;
    instruction_of(function, access)->extra = intern_signature(function->module, signature).index;
}

static bool build_in_place(Forwarder *forwarder, Value copy) {
    Function *function = forwarder->function;
    Value alloca = operand(function, copy, 1);
    Value destination = operand(function, copy, 0);
    if (!fills_whole_alloca(function, copy, 1) || !SAME(type_of(function, destination), type_of(function, alloca)))
        return false;
    // The destination must exist wherever the temporary's offsets are computed.
    if (opcode_of(function, destination) != OP_ARGUMENT && !is_static_alloca(function, destination) &&
        !is_constant(function, destination))
        return false;
    Address address = decompose_address(function, destination);
    uint64_t alignment =
        MAX(known_alignment(function, &address), destination_alignment(instruction_of(function, copy)));
    if (alignment < access_alignment(instruction_of(function, alloca))) return false;
    ValueVector accesses = accesses_of(forwarder, alloca);
    if (!accesses.count || !is_private_object(&forwarder->aliasing, alloca)) return false;
    FOR_EACH(access, &accesses)
        if (!touches_memory(opcode_of(function, *access))) return false;
    Value start = start_of_filling(forwarder, copy, &accesses);
    if (!start.index) return false;
    Location whole = location_at(&forwarder->aliasing, alloca, constant_bits(function, operand(function, alloca, 0)));
    if (find_writer(forwarder, &whole, start).kind != DEPENDENCE_FRESH) return false;
    if (opcode_of(function, destination) == OP_ALLOCA) place_at_start(function, destination, function->entry);
    FOR_EACH(access, &accesses) forget_temporary(function, *access);
    replace_alloca(forwarder, copy, alloca, destination, &accesses);
    return true;
}

static bool forward_into_call(Forwarder *forwarder, Value call) {
    const Signature *signature = call_signature(forwarder->function, call);
    bool changed = false;
    for (uint32_t position = 0; position < signature->count; position++) {
        const Parameter *parameter = &signature->parameters[position];
        if ((parameter->flags & PARAMETER_BYVAL) && parameter->alignment)
            changed |= read_original(forwarder, call, position + 1, parameter->pointee, parameter->alignment);
    }
    return changed;
}

static bool forward_into(Forwarder *forwarder, Value value) {
    Function *function = forwarder->function;
    const Instruction *instruction = instruction_of(function, value);
    if (instruction->opcode == OP_CALL) return forward_into_call(forwarder, value);
    if (instruction->opcode == OP_LOAD)
        return access_is_plain(instruction) &&
               read_original(forwarder, value, 0, instruction->type, access_alignment(instruction));
    if (!is_plain_copy(function, value)) return false;
    bool changed = instruction->opcode == OP_MEMMOVE && relax_move(forwarder, value);
    return forward_into_copy(forwarder, value) || changed;
}

bool forward_copies(Function *function) {
    ValueVector copies = {0};
    for (Value value = {1}; value.index < function->value_count; value.index++)
        if (is_plain_copy(function, value)) vector_push(function->scratch, &copies, value);
    if (!copies.count) return false;
    Forwarder forwarder = {function, {function}};
    bool changed = false;
    FOR_EACH(copy, &copies) changed |= share_constant(&forwarder, *copy) || build_in_place(&forwarder, *copy);
    BlockVector order = block_order(function);
    FOR_EACH(block, &order)
        FOR_EACH_INSTRUCTION(value, function, *block) changed |= forward_into(&forwarder, value);
    return changed;
}
