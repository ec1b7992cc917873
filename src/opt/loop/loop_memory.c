// Keeps in a register a location that a loop loads and stores: it is loaded in the preheader, and stored at each exit.
// Each candidate is compared with all of the loop's accesses, so both are limited.
#include "opt/loop/loop_memory.h"

#include "ir/annotations.h"
#include "ir/effects.h"
#include "opt/scalar/memory/bytes.h"

enum { MOST_WRITES = 100, MOST_READS = 250, MOST_EXITS = 8, MOST_PROMOTED = 6 };

bool accesses_slot(const LoopMemory *memory, Value value) {
    const Function *function = memory->function;
    if (opcode_of(function, value) != OP_LOAD && opcode_of(function, value) != OP_STORE) return false;
    Value pointer = operand(function, value, 0);
    return pointer.index >= memory->old_value_count && opcode_of(function, pointer) == OP_ALLOCA;
}

void survey_loop_memory(LoopMemory *memory) {
    const Function *function = memory->function;
    memory->writes.count = memory->reads.count = 0;
    memory->may_stop = false;
    FOR_EACH(block, &memory->loop->blocks) {
        FOR_EACH_INSTRUCTION(value, function, *block) {
            Opcode opcode = opcode_of(function, value);
            if (!touches_memory(opcode) || opcode == OP_ASSUME || accesses_slot(memory, value)) continue;
            memory->may_stop |= !always_continues(function, value);
            bool writes = opcode_has(opcode, TRAIT_MARKER) || may_write_memory(function, value);
            vector_push(function->scratch, writes ? &memory->writes : &memory->reads, value);
        }
        if (memory->writes.count > MOST_WRITES) return;
    }
}

bool loop_may_write(LoopMemory *memory, const Location *location) {
    if (memory->writes.count > MOST_WRITES) return !is_constant_object(memory->function, location->object);
    FOR_EACH(write, &memory->writes)
        if (may_write_location(memory->aliasing, *write, location)) return true;
    return false;
}

typedef struct {
    Value store; // the first
    Type type;
    Location location;
    ValueVector accesses;
} Promotion;

static bool is_in_loop(const LoopMemory *memory, Value value) {
    return loop_contains(memory->loops, memory->loop, block_of(memory->function, value));
}

static bool accesses_exactly(LoopMemory *memory, const Promotion *promotion, Value access) {
    Function *function = memory->function;
    Opcode opcode = opcode_of(function, access);
    if ((opcode != OP_LOAD && opcode != OP_STORE) || !access_is_plain(instruction_of(function, access))) return false;
    Address address = decompose_address(function, operand(function, access, 0));
    return have_same_base(&address, &promotion->location.address) &&
           address.offset == promotion->location.address.offset &&
           SAME(promotion->type, type_of(function, opcode == OP_LOAD ? access : operand(function, access, 1)));
}

static bool promises_as_much(Annotations annotations, const Location *location) {
    return (!location->tag.index || SAME(annotations.tbaa, location->tag)) &&
           !(location->scopes.inside & ~annotations.scopes.inside) &&
           !(location->scopes.outside & ~annotations.scopes.outside);
}

static bool gather_accesses(LoopMemory *memory, Promotion *promotion, const ValueVector *candidates) {
    Location untyped = untyped_location(promotion->location);
    FOR_EACH(access, candidates) {
        if (!is_in_loop(memory, *access) || accesses_slot(memory, *access)) continue;
        if (accesses_exactly(memory, promotion, *access)) {
            if (!promises_as_much(annotations_of(memory->function, *access), &promotion->location)) return false;
            vector_push(memory->function->scratch, &promotion->accesses, *access);
        } else if (may_write_location(memory->aliasing, *access, &untyped) ||
                   may_read_location(memory->aliasing, *access, &promotion->location)) {
            return false;
        }
    }
    return true;
}

// The program must store there too. Otherwise the memory may be absent, or another thread's, or, if it is an alloca
// whose lifetime is over, another variable's.
static bool may_store_at_exits(LoopMemory *memory, const Promotion *promotion) {
    Function *function = memory->function;
    if (memory->may_stop && opcode_of(function, promotion->location.object) != OP_ALLOCA) return false;
    uint64_t alignment = access_alignment(instruction_of(function, promotion->store));
    FOR_EACH(access, &memory->sure_stores)
        if (accesses_exactly(memory, promotion, *access))
            return access_alignment(instruction_of(function, *access)) >= alignment;
    return false;
}

// None unless there are a few, that only the loop reaches.
static BlockVector dedicated_exits(const LoopMemory *memory) {
    const Function *function = memory->function;
    BlockVector exits = {0};
    FOR_EACH(block, &memory->loop->blocks) {
        FOR_EACH(edge, &block_at(function, *block)->successors) {
            if (loop_contains(memory->loops, memory->loop, edge->target)) continue;
            FOR_EACH(from, &block_at(function, edge->target)->predecessors)
                if (!loop_contains(memory->loops, memory->loop, *from)) return (BlockVector){0};
            if (SAME(predecessor(function, edge->target, 0), *block))
                vector_push(function->scratch, &exits, edge->target);
            if (exits.count > (optimizes_for_size(function) ? 1 : MOST_EXITS)) return (BlockVector){0};
        }
    }
    return exits;
}

static void promote(LoopMemory *memory, const Promotion *promotion, BlockVector exits) {
    Function *function = memory->function;
    Instruction store = *instruction_of(function, promotion->store);
    set_annotations(function, promotion->store,
                    (Annotations){.tbaa = promotion->location.tag, .scopes = promotion->location.scopes});
    Origin origin = *origin_of(function, promotion->store);
    Value size = integer_constant(function, offset_type(function->module, TYPE_POINTER), promotion->location.size);
    Value slot = insert_instruction(function, block_at(function, function->entry)->first,
                                    make_unary(OP_ALLOCA, TYPE_POINTER, size));
    Builder builder = builder_before(function, terminator_of(function, memory->preheader));
    Value address = build_address(&builder, &promotion->location.address);
    Value initial = build(&builder, make_load(promotion->type, address, access_alignment(&store)));
    origin_of(function, initial)->annotations = origin.annotations;
    build(&builder, make_store(slot, initial, 1));
    FOR_EACH(access, &promotion->accesses) set_operand(function, *access, 0, slot);
    FOR_EACH(exit, &exits) {
        builder_move_before(&builder, first_insertion_point(function, *exit));
        Value final = build(&builder, make_load(promotion->type, slot, 1));
        Value copy = build(&builder, make_store(address, final, access_alignment(&store)));
        *origin_of(function, copy) = origin;
    }
}

bool promote_loop_memory(LoopMemory *memory) {
    Function *function = memory->function;
    if (memory->writes.count > MOST_WRITES || memory->reads.count > MOST_READS) return false;
    unsigned count = 0;
    FOR_EACH(write, &memory->writes) {
        if (opcode_of(function, *write) != OP_STORE || !access_is_plain(instruction_of(function, *write))) continue;
        Promotion promotion = {*write, type_of(function, operand(function, *write, 1)),
                               accessed_location(memory->aliasing, *write)};
        const Address *address = &promotion.location.address;
        if (is_in_loop(memory, address->root) || is_in_loop(memory, address->index) || accesses_slot(memory, *write))
            continue;
        if (type_is_aggregate(promotion.type) || promotion.location.size == UNKNOWN_SIZE ||
            !may_store_at_exits(memory, &promotion))
            continue;
        if (!gather_accesses(memory, &promotion, &memory->writes) ||
            !gather_accesses(memory, &promotion, &memory->reads))
            continue;
        BlockVector exits = dedicated_exits(memory);
        if (!exits.count) break;
        promote(memory, &promotion, exits);
        if (++count == MOST_PROMOTED) break;
    }
    return count != 0;
}
