// Copies a block for some of its predecessors, in time linear in the block and its edges.
#include "opt/edit/duplicate.h"

#include "ir/edges.h"
#include "ir/effects.h"
#include "opt/edit/moved_records.h"
#include "opt/edit/phis.h"

unsigned instruction_size(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    switch (opcode) {
    case OP_PHI:
    case OP_JUMP:
    case OP_TRUNC:
    case OP_FREEZE:
    case OP_BITCAST:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_EXTRACT_VALUE:
    case OP_INSERT_VALUE: return 0;
    case OP_PTRADD: return !is_constant(function, operand(function, value, 1));
    case OP_CALL: return operand_count(function, value);
    case OP_SELECT: return 2;
    case OP_SWITCH: return 2 + block_at(function, block_of(function, value))->cases.count / 2;
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return 4;
    default: return !opcode_has(opcode, TRAIT_MARKER);
    }
}

bool can_duplicate(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_ALLOCA || opcode == OP_LANDINGPAD || type_kind(type_of(function, value)) == KIND_TOKEN)
        return false;
    const uint32_t unique = FUNCTION_NODUPLICATE | FUNCTION_CONVERGENT | FUNCTION_RETURNS_TWICE;
    return !is_call(function, value) || !(call_effects(function, value).flags & unique);
}

// The size of the chain of single-use instructions in the block that compute `value`.
static unsigned feeding_size(const Function *function, Block block, Value value) {
    unsigned size = 0;
    while (SAME(block_of(function, value), block) && use_count(function, value) == 1 &&
           opcode_of(function, value) != OP_PHI && !has_side_effects(function, value) && size < 4) {
        size += instruction_size(function, value);
        value = operand(function, value, 0);
    }
    return size;
}

unsigned duplication_size(const Function *function, Block block, bool keeps_terminator, unsigned limit) {
    Value terminator = terminator_of(function, block);
    Opcode ending = opcode_of(function, terminator);
    if (block_at(function, block)->address_label || opcode_has(ending, TRAIT_CALL)) return CANNOT_DUPLICATE;
    unsigned spared = 0;
    if (!keeps_terminator && operand_count(function, terminator))
        spared =
            instruction_size(function, terminator) + feeding_size(function, block, operand(function, terminator, 0));
    unsigned size = 0;
    FOR_EACH_INSTRUCTION(value, function, block) {
        size += instruction_size(function, value);
        if (size > limit + spared || !can_duplicate(function, value)) return CANNOT_DUPLICATE;
    }
    return size - spared;
}

Value copy_instruction(Function *function, Value value) {
    Instruction instruction = *instruction_of(function, value);
    if (OPCODE_INFO[instruction.opcode].operand_count == OPERAND_LIST) {
        instruction.low = make_list(function, instruction.opcode, instruction.type, NULL, instruction.high).low;
        if (instruction.opcode == OP_PHI) instruction.extra = 0;
        FOR_EACH_OPERAND(input, function, value) operand_slots(function, &instruction).slots[input_at.index] = input;
    }
    Value copy = create_value(function, instruction);
    *origin_of(function, copy) = *origin_of(function, value);
    return copy;
}

// Moves the edges from `sources` to the empty block `to`, and returns the phis, in no block yet, that it needs for
// them.
static ValueVector move_edges(Function *function, Block block, BlockVector sources, Block to) {
    uint32_t *positions = NEW_UNINITIALIZED(function->scratch, uint32_t, sources.count);
    for (uint32_t index = 0; index < sources.count; index++)
        positions[index] = predecessor_position(function, block, sources.items[index]);
    ValueVector phis = {0};
    FOR_EACH_PHI(phi, function, block) {
        Instruction inputs = make_list(function, OP_PHI, type_of(function, phi), NULL, sources.count);
        for (uint32_t index = 0; index < sources.count; index++)
            operand_slots(function, &inputs).slots[index] = operand(function, phi, positions[index]);
        vector_push(function->scratch, &phis, create_value(function, inputs));
    }
    FOR_EACH(source, &sources) redirect_edge(function, *source, block, to, NO_BLOCK);
    return phis;
}

Block gather_edges(Function *function, Block block, BlockVector sources) {
    Block middle = create_block(function);
    const Value *gathered = move_edges(function, block, sources, middle).items;
    Value jump = append_jump(function, middle, block);
    FOR_EACH_PHI(phi, function, block) {
        place_before(function, *gathered, jump);
        set_operand(function, phi, predecessor_count(function, block) - 1, *gathered++);
    }
    simplify_phis(function, NULL, middle);
    return middle;
}

typedef struct {
    Value original, copy;
    uint32_t inner_uses;
} Copied;

typedef struct {
    Function *function;
    Block block, copy;
    VECTOR(Copied) values;
    IntegerMap positions; // in `values`, counted from 1
} Copier;

static void note_copy(Copier *copier, Value original, Value copy) {
    Arena *scratch = copier->function->scratch;
    place_at_end(copier->function, copy, copier->copy);
    vector_push(scratch, &copier->values, (Copied){original, copy});
    *integer_map_slot(scratch, &copier->positions, original.index) = copier->values.count;
}

static void copy_body(Copier *copier) {
    Function *function = copier->function;
    FOR_EACH_INSTRUCTION(value, function, copier->block) {
        if (opcode_of(function, value) == OP_PHI) continue;
        Value copy = copy_instruction(function, value);
        FOR_EACH_OPERAND(input, function, copy) {
            if (!SAME(block_of(function, input), copier->block)) continue;
            Copied *copied = &copier->values.items[integer_map_get(&copier->positions, input.index) - 1];
            set_operand(function, copy, input_at.index, copied->copy);
            copied->inner_uses++;
        }
        note_copy(copier, value, copy);
    }
}

static void copy_edges(Function *function, Block block, Block copy) {
    for (uint32_t position = 0; position < successor_count(function, block); position++) {
        add_edge(function, copy, successor(function, block, position), block);
        block_at(function, copy)->successors.items[position] = block_at(function, block)->successors.items[position];
    }
    FOR_EACH(item, &block_at(function, block)->cases)
        vector_push(function->arena, &block_at(function, copy)->cases, *item);
}

static void copy_debug_records(const Copier *copier, SsaRepair *repair) {
    Function *function = copier->function;
    if (!repair->records) repair->records = list_records(function);
    uint32_t index = function->debug_records.count;
    FOR_EACH(copied, &copier->values) duplicate_records(function, repair->records, copied->original, copied->copy);
    for (; index < function->debug_records.count; index++) {
        Value *value = &function->debug_records.items[index].value;
        uint32_t position = integer_map_get(&copier->positions, resolve(function, *value).index);
        if (position) *value = copier->values.items[position - 1].copy;
    }
}

Block duplicate_block(Function *function, SsaRepair *repair, Block block, BlockVector sources, Block only_target) {
    Copier copier = {function, block, create_block(function)};
    const Value *phis = move_edges(function, block, sources, copier.copy).items;
    FOR_EACH_PHI(phi, function, block) note_copy(&copier, phi, *phis++);
    copy_body(&copier);
    if (function->debug_records.count) copy_debug_records(&copier, repair);
    if (only_target.index) {
        rewrite_instruction(function, terminator_of(function, copier.copy), (Instruction){OP_JUMP});
        add_edge(function, copier.copy, only_target, block);
    } else {
        copy_edges(function, block, copier.copy);
    }
    FOR_EACH(copied, &copier.values)
        if (use_count(function, copied->original) > copied->inner_uses)
            add_stand_in(function, repair, copied->original, copier.copy, copied->copy);
    return copier.copy;
}
