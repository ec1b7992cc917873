// Removes a store, memset or memcpy if on every path its bytes are overwritten or die before anything reads them, and
// trims a transfer whose ends are overwritten. Each is one forward search with a budget.
#include "analysis/alias.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "opt/combine/builder.h"
#include "opt/scalar/scalar.h"

enum { LOCAL_BUDGET = 200, OTHER_BUDGET = 32, TRIM_UNIT = 4 };

typedef enum { FATE_OPEN, FATE_DEAD, FATE_NEEDED } Fate;

typedef struct {
    Function *function;
    uint32_t *positions; // by block, in reverse postorder
    Aliasing aliasing;
    uint32_t *visited; // by block: the latest search that reached it
    uint32_t search;
    BlockVector pending;

    Location location; // the bytes that are not yet known to be overwritten
    bool dies_on_return;
    uint32_t budget;
} Eliminator;

static bool is_plain_write(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    return (opcode == OP_STORE || opcode_is_transfer(opcode)) && access_is_plain(instruction);
}

static bool dies_on_return(Aliasing *aliasing, Value object) {
    const Function *function = aliasing->function;
    if (opcode_of(function, object) == OP_ARGUMENT)
        return parameter_of(function, object)->flags & (PARAMETER_BYVAL | PARAMETER_DEAD_ON_RETURN);
    return opcode_of(function, object) == OP_ALLOCA || is_private_object(aliasing, object);
}

// Takes the bytes that `written` covers off either end of the location.
static void shrink(const Function *function, Location *location, const Location *written) {
    if (!have_same_base(&location->address, &written->address)) return;
    if (location->size == UNKNOWN_SIZE || written->size == UNKNOWN_SIZE) return;
    int64_t begin = address_distance(function, &location->address, &written->address);
    if (begin > INT32_MAX || begin < INT32_MIN) return;
    int64_t end = begin + (int64_t)written->size;
    if (begin <= 0 && end > 0) {
        location->address.offset += end;
        location->size -= (uint64_t)end;
    } else if (begin > 0 && (uint64_t)begin < location->size && (uint64_t)end >= location->size) {
        location->size = (uint64_t)begin;
    }
}

static Fate fate_at(Eliminator *eliminator, Value value, bool may_shrink) {
    const Function *function = eliminator->function;
    Location *location = &eliminator->location;
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_RETURN || opcode == OP_RESUME) return eliminator->dies_on_return ? FATE_DEAD : FATE_NEEDED;
    if (!touches_memory(opcode)) return FATE_OPEN;
    if (opcode == OP_LIFETIME_END) return SAME(operand(function, value, 0), location->object) ? FATE_DEAD : FATE_OPEN;
    if (!eliminator->dies_on_return && !always_continues(function, value)) return FATE_NEEDED;
    if (may_read_location(&eliminator->aliasing, value, location)) return FATE_NEEDED;
    if (!is_plain_write(instruction_of(function, value))) return FATE_OPEN;
    Location written = accessed_location(&eliminator->aliasing, value);
    if (location_covers(function, &written, location)) return FATE_DEAD;
    if (may_shrink) shrink(function, location, &written);
    return FATE_OPEN;
}

// Searches to the end of the block, and queues its successors. Returns false if the bytes may be needed.
static bool search_from(Eliminator *eliminator, Value first, bool may_shrink) {
    Function *function = eliminator->function;
    for (Value value = first; value.index; value = next_instruction(function, value)) {
        Fate fate = eliminator->budget-- ? fate_at(eliminator, value, may_shrink) : FATE_NEEDED;
        if (fate != FATE_OPEN) return fate == FATE_DEAD;
    }
    Block block = block_of(function, first);
    if (successor_count(function, block) > eliminator->budget) return false;
    FOR_EACH(edge, &block_at(function, block)->successors) {
        // A loop may never end, and an interrupt may look meanwhile.
        if (eliminator->positions[edge->target.index] <= eliminator->positions[block.index] &&
            !(eliminator->dies_on_return && is_private_object(&eliminator->aliasing, eliminator->location.object)))
            return false;
        if (eliminator->visited[edge->target.index] != eliminator->search)
            vector_push(function->scratch, &eliminator->pending, edge->target);
        eliminator->visited[edge->target.index] = eliminator->search;
    }
    return true;
}

static bool is_dead_beyond_block(Eliminator *eliminator) {
    const Function *function = eliminator->function;
    const Location *location = &eliminator->location;
    while (eliminator->pending.count) {
        Block block = vector_pop(&eliminator->pending);
        // There the address would name other bytes.
        if (SAME(block_of(function, location->object), block)) return false;
        if (location->size != UNKNOWN_SIZE && (SAME(block_of(function, location->address.root), block) ||
                                               SAME(block_of(function, location->address.index), block)))
            return false;
        if (!search_from(eliminator, block_at(function, block)->first, false)) return false;
    }
    return true;
}

static bool is_dead_write(Eliminator *eliminator, Value write, Location location) {
    eliminator->location = location;
    eliminator->budget = eliminator->dies_on_return ? LOCAL_BUDGET : OTHER_BUDGET;
    eliminator->search++;
    eliminator->pending.count = 0;
    return search_from(eliminator, next_instruction(eliminator->function, write), true) &&
           is_dead_beyond_block(eliminator);
}

// Keeps the part of a transfer that holds `rest`, cut at whole words.
static bool trim_transfer(Function *function, Value transfer, const Location *whole, const Location *rest) {
    uint64_t skipped = (uint64_t)(rest->address.offset - whole->address.offset);
    uint64_t begin = skipped / TRIM_UNIT * TRIM_UNIT;
    uint64_t end = MIN(align_up(skipped + rest->size, TRIM_UNIT), whole->size);
    if (end - begin == whole->size) return false;
    Builder builder = builder_before(function, transfer);
    for (uint32_t position = 0; position < (opcode_of(function, transfer) == OP_MEMSET ? 1 : 2); position++)
        set_operand(
            function, transfer, position,
            build_offset(&builder, operand(function, transfer, position), (int64_t)begin, FLAG_INBOUNDS | FLAG_NSW));
    set_operand(function, transfer, 2,
                integer_constant(function, type_of(function, operand(function, transfer, 2)), end - begin));
    Instruction *instruction = instruction_of(function, transfer);
    instruction->detail = transfer_detail(alignment_at_offset(destination_alignment(instruction), begin),
                                          alignment_at_offset(source_alignment(instruction), begin));
    return true;
}

static bool eliminate_write(Eliminator *eliminator, Value write) {
    Function *function = eliminator->function;
    Location location = accessed_location(&eliminator->aliasing, write);
    eliminator->dies_on_return = dies_on_return(&eliminator->aliasing, location.object);
    bool moves = location.address.index.index || !SAME(location.address.root, location.object);
    if ((moves && eliminator->dies_on_return && is_dead_write(eliminator, write, blurred_location(location))) ||
        is_dead_write(eliminator, write, location)) {
        erase_instruction(function, write);
        return true;
    }
    return opcode_of(function, write) != OP_STORE && location.size != UNKNOWN_SIZE &&
           trim_transfer(function, write, &location, &eliminator->location);
}

bool remove_dead_stores(Function *function) {
    BlockVector order = block_order(function);
    Eliminator eliminator = {function,
                             NEW_UNINITIALIZED(function->scratch, uint32_t, function->blocks.count),
                             {function},
                             NEW_ARRAY(function->scratch, uint32_t, function->blocks.count)};
    for (uint32_t position = 0; position < order.count; position++)
        eliminator.positions[order.items[position].index] = position;
    bool changed = false;
    for (uint32_t position = order.count; position--;)
        FOR_EACH_INSTRUCTION_REVERSE(value, function, order.items[position])
            if (is_plain_write(instruction_of(function, value))) changed |= eliminate_write(&eliminator, value);
    return changed;
}
