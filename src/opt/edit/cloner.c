// Maps operands, phis and edges from an original to its copy.
#include "opt/edit/cloner.h"

#include "ir/edges.h"

Value cloned(Cloner *cloner, Value value) {
    Function *function = cloner->builder.function;
    Value *slot = &cloner->values[value.index];
    if (!slot->index && function == cloner->source) return value;
    if (!slot->index) *slot = import_constant(function, cloner->source, value);
    return resolve(function, *slot);
}

Instruction with_cloned_operands(Cloner *cloner, Value original) {
    Function *function = cloner->builder.function;
    Instruction instruction = *instruction_of(cloner->source, original);
    unsigned count = OPCODE_INFO[instruction.opcode].operand_count;
    if (count != OPERAND_LIST) {
        for (unsigned position = 0; position < count; position++)
            instruction.operands[position] = cloned(cloner, resolve(cloner->source, instruction.operands[position]));
        return instruction;
    }
    instruction.low = make_list(function, instruction.opcode, instruction.type, NULL, instruction.high).low;
    FOR_EACH_OPERAND(input, cloner->source, original) {
        Value copy = cloned(cloner, input);
        function->operand_pool.items[instruction.low + input_at.index] = copy;
    }
    return instruction;
}

static bool has_cloned_edge(const Cloner *cloner, Block from, Block to) {
    Block end = cloner->ends[from.index];
    return end.index && has_edge(cloner->builder.function, end, cloner->starts[to.index]);
}

static uint32_t position_of(const Cloner *cloner, Block block) {
    return cloner->positions ? cloner->positions[block.index] : block.index;
}

static Value sole_phi_input(Cloner *cloner, Value phi) {
    const Function *source = cloner->source;
    Block block = block_of(source, phi);
    Value sole = NO_VALUE;
    FOR_EACH_OPERAND(input, source, phi) {
        Block from = predecessor(source, block, input_at.index);
        if (position_of(cloner, from) >= position_of(cloner, block)) return NO_VALUE;
        if (!has_cloned_edge(cloner, from, block)) continue;
        if (sole.index && !SAME(cloned(cloner, input), sole)) return NO_VALUE;
        sole = cloned(cloner, input);
    }
    return sole;
}

Value clone_phi(Cloner *cloner, Value phi) {
    Value sole = sole_phi_input(cloner, phi);
    if (sole.index) return sole;
    Function *function = cloner->builder.function;
    Block block = cloner->builder.block;
    vector_push(function->scratch, &cloner->phis, phi);
    return append_instruction(
        function, block,
        make_list(function, OP_PHI, type_of(cloner->source, phi), NULL, predecessor_count(function, block)));
}

static Block reach_block(Cloner *cloner, Block original) {
    Block *start = &cloner->starts[original.index];
    if (!start->index) *start = create_block(cloner->builder.function);
    return *start;
}

void clone_jump(Cloner *cloner, Block block, Block target) {
    cloner->ends[block.index] = cloner->builder.block;
    append_jump(cloner->builder.function, cloner->builder.block, reach_block(cloner, target));
}

bool clone_as_jump(Cloner *cloner, Block block) {
    Function *function = cloner->builder.function;
    Value terminator = terminator_of(cloner->source, block);
    Opcode opcode = opcode_of(cloner->source, terminator);
    if (cloner->is_irreducible || (opcode != OP_BRANCH && opcode != OP_SWITCH)) return false;
    Value condition = cloned(cloner, operand(cloner->source, terminator, 0));
    if (!is_integer_constant(function, condition)) return false;
    clone_jump(cloner, block, taken_successor(cloner->source, block, constant_bits(function, condition)));
    return true;
}

void clone_edges(Cloner *cloner, Block block) {
    Function *function = cloner->builder.function;
    Block end = cloner->ends[block.index] = cloner->builder.block;
    BasicBlock original = *block_at(cloner->source, block);
    FOR_EACH(edge, &original.successors) {
        add_edge(function, end, reach_block(cloner, edge->target), NO_BLOCK);
        vector_last(&block_at(function, end)->successors).weight = edge->weight;
    }
    FOR_EACH(item, &original.cases)
        vector_push(function->arena, &block_at(function, end)->cases,
                    (SwitchCase){item->value, cloner->starts[item->target.index]});
}

void fill_cloned_phis(Cloner *cloner) {
    Function *function = cloner->builder.function;
    const Function *source = cloner->source;
    while (cloner->phis.count) {
        Value phi = vector_pop(&cloner->phis);
        Block block = block_of(source, phi);
        FOR_EACH_OPERAND(input, source, phi) {
            Block from = predecessor(source, block, input_at.index);
            if (!has_cloned_edge(cloner, from, block)) continue;
            uint32_t position = predecessor_position(function, cloner->starts[block.index], cloner->ends[from.index]);
            set_operand(function, cloner->values[phi.index], position, cloned(cloner, input));
        }
    }
}
