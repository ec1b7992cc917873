// Orders moves that happen at once. A move goes when no other still reads its destination. A cycle is broken by
// setting one source aside, in a spare register or else in a slot; a move from memory to memory with no spare register
// borrows one. So no register has to be reserved.
#include "codegen/allocate/allocator.h"

typedef struct {
    Operand from, to;                     // registers or frame slots
    const MachineInstruction *definition; // stands for `from` if it is set
    const RegisterClass *class;
} PendingMove;

struct MoveResolver {
    Allocator *allocator;
    const RegisterFile *file;
    VECTOR(PendingMove) pending;
    uint32_t unit_readers[64];
    IndexVector slot_readers;
    VECTOR(Operand) spare_slots; // those before spare_slots_used hold values of the current moves
    uint32_t spare_slots_used;
    RegisterMask spare;
    MachineBlock *block;
    MachineInstruction *before;
};

MoveResolver *create_move_resolver(Allocator *allocator) {
    MoveResolver *resolver = NEW(allocator->arena, MoveResolver);
    resolver->allocator = allocator;
    resolver->file = allocator->file;
    vector_resize(allocator->arena, &resolver->slot_readers, allocator->function->frame.slots.count);
    return resolver;
}

static bool is_register(Operand place) {
    return place.kind == OPERAND_REGISTER;
}

static bool places_overlap(const MoveResolver *resolver, Operand a, Operand b) {
    if (a.kind != b.kind) return false;
    return is_register(a) ? (resolver->file->units[a.value] & resolver->file->units[b.value]) != 0 : a.value == b.value;
}

static void count_reader(MoveResolver *resolver, const PendingMove *move, int change) {
    if (move->definition) return;
    if (is_register(move->from))
        FOR_EACH_BIT(unit, resolver->file->units[move->from.value]) resolver->unit_readers[unit] += (uint32_t)change;
    else
        resolver->slot_readers.items[move->from.value] += (uint32_t)change;
}

static bool is_read(const MoveResolver *resolver, Operand place) {
    if (!is_register(place)) return resolver->slot_readers.items[place.value];
    FOR_EACH_BIT(unit, resolver->file->units[place.value])
        if (resolver->unit_readers[unit]) return true;
    return false;
}

static Register find_register(const MoveResolver *resolver, const RegisterClass *class, RegisterMask units) {
    for (unsigned index = 0; index < class->count; index++)
        if (!(resolver->file->units[class->registers[index]] & ~units)) return class->registers[index];
    return 0;
}

static Operand take_spare_slot(MoveResolver *resolver, const RegisterClass *class) {
    Allocator *allocator = resolver->allocator;
    MachineFunction *function = allocator->function;
    if (resolver->spare_slots_used == resolver->spare_slots.count) {
        vector_push(allocator->arena, &resolver->spare_slots, create_spill_slot(function, class->size));
        vector_resize(allocator->arena, &resolver->slot_readers, function->frame.slots.count);
    }
    Operand operand = resolver->spare_slots.items[resolver->spare_slots_used++];
    FrameSlot *slot = &function->frame.slots.items[operand.value];
    slot->size = MAX(slot->size, class->size);
    return operand;
}

// One of the two places is a register.
static void emit_simple_move(MoveResolver *resolver, Operand to, Operand from, const MachineInstruction *definition) {
    MachineFunction *function = resolver->allocator->function;
    MachineInstruction *instruction;
    if (is_register(to)) to.flags = OPERAND_DEFINED;
    if (definition) {
        const McInstruction *model = &definition->mc;
        instruction = create_machine_instruction(function, model->opcode, model->operands, model->operand_count);
        instruction->mc.operands[0] = to;
        instruction->mc.attributes = model->attributes;
        instruction->number = definition->number;
    } else {
        instruction = MACHINE_INSTRUCTION(function, MACHINE_COPY, to, from);
    }
    if (resolver->before) instruction->location = resolver->before->location;
    insert_machine_instruction(resolver->block, resolver->before, instruction);
}

static void emit_move(MoveResolver *resolver, const PendingMove *move) {
    if (is_register(move->to) || (!move->definition && is_register(move->from))) {
        emit_simple_move(resolver, move->to, move->from, move->definition);
        return;
    }
    Register spare = find_register(resolver, move->class, resolver->spare);
    Operand carrier = use_of(spare ? spare : find_register(resolver, move->class, resolver->file->allocatable));
    Operand refuge = spare ? (Operand){0} : take_spare_slot(resolver, move->class);
    if (!spare) {
        // After a call the register may hold nothing.
        resolver->allocator->function->undefined |= resolver->file->units[carrier.value];
        emit_simple_move(resolver, refuge, carrier, NULL);
    }
    emit_simple_move(resolver, carrier, move->from, move->definition);
    emit_simple_move(resolver, move->to, carrier, NULL);
    if (spare) return;
    emit_simple_move(resolver, carrier, refuge, NULL);
    resolver->spare_slots_used--;
}

// Returns whether any move was free to go.
static bool emit_unblocked_moves(MoveResolver *resolver) {
    uint32_t kept = 0;
    FOR_EACH(move, &resolver->pending) {
        if (is_read(resolver, move->to)) {
            resolver->pending.items[kept++] = *move;
            continue;
        }
        emit_move(resolver, move);
        count_reader(resolver, move, -1);
    }
    SWAP(kept, resolver->pending.count);
    return kept != resolver->pending.count;
}

// Every pending move is blocked, so following the blockers from any of them leads into a cycle.
static const PendingMove *find_move_in_cycle(const MoveResolver *resolver) {
    const PendingMove *moves = resolver->pending.items;
    const PendingMove *move = moves;
    for (uint32_t step = 0; step < MIN(resolver->pending.count, 32); step++) {
        const PendingMove *blocker = moves;
        while (blocker->definition || !places_overlap(resolver, blocker->from, move->to)) blocker++;
        move = blocker;
    }
    return move;
}

static void break_cycle(MoveResolver *resolver) {
    PendingMove aside = *find_move_in_cycle(resolver);
    Register spare = find_register(resolver, aside.class, resolver->spare);
    aside.to = spare ? use_of(spare) : take_spare_slot(resolver, aside.class);
    resolver->spare &= ~resolver->file->units[spare];
    emit_move(resolver, &aside);
    FOR_EACH(move, &resolver->pending) {
        if (move->definition || move->from.kind != aside.from.kind || move->from.value != aside.from.value) continue;
        count_reader(resolver, move, -1);
        move->from = aside.to;
        count_reader(resolver, move, 1);
    }
}

static Operand place_of(const Piece *piece) {
    return piece->reg ? use_of(piece->reg) : (Operand){OPERAND_FRAME_SLOT, .value = (int32_t)piece->variable->slot - 1};
}

void emit_parallel_moves(MoveResolver *resolver, const Move *moves, uint32_t count, RegisterMask spare,
                         MachineBlock *block, MachineInstruction *before) {
    resolver->spare = spare;
    resolver->spare_slots_used = 0;
    resolver->block = block;
    resolver->before = before;
    for (const Move *move = moves; move < moves + count; move++) {
        PendingMove pending = {place_of(move->from), place_of(move->to),
                               move->from->reg ? NULL : move->from->variable->definition,
                               class_of_piece(resolver->allocator, move->from)};
        if (!pending.definition && places_overlap(resolver, pending.from, pending.to)) continue;
        if (count == 1) return emit_move(resolver, &pending);
        vector_push(resolver->allocator->arena, &resolver->pending, pending);
        count_reader(resolver, &pending, 1);
    }
    while (resolver->pending.count)
        if (!emit_unblocked_moves(resolver)) break_cycle(resolver);
}
