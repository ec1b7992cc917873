// Begins blocks and ends them with terminators.
//
// Until connect_blocks, the targets of a block's successors and cases hold label indices. Repeated targets merge into
// one edge. Where the graph cannot say what LLVM's does, blocks are added: a switch on more than 64 bits becomes a
// chain of branches, and a call that names one target twice gets a block that jumps to it.
#include <stdlib.h>

#include "llvm/import/importer.h"

Label new_labels(Importer *importer, uint32_t count) {
    uint32_t first = importer->labels.count;
    vector_resize(importer->scratch, &importer->labels, (size_t)first + count);
    for (uint32_t index = first; index < first + count; index++) importer->labels.items[index].phi_label.index = index;
    return (Label){first};
}

Block begin_block(Importer *importer, Label label) {
    Function *function = importer->function;
    if (state_of(importer, label)->block.index) fail_input("a label is defined twice");
    importer->label = label;
    importer->block = state_of(importer, label)->block = create_block(function);
    if (!function->entry.index) {
        function->entry = importer->block;
        vector_push(importer->scratch, &importer->block_labels, label); // for the block that means none
    }
    vector_push(importer->scratch, &importer->block_labels, label);
    return importer->block;
}

// A label for a block that phis know by the open block's label.
static Label new_inner_label(Importer *importer) {
    Label label = new_labels(importer, 1);
    state_of(importer, label)->phi_label = state_of(importer, importer->label)->phi_label;
    return label;
}

Value import_phi(Importer *importer, Type type, unsigned flags) {
    return import_instruction(importer, (Instruction){OP_PHI, .flags = (uint16_t)flags, .type = type});
}

static bool is_successor(const Importer *importer, Label label) {
    return state_of(importer, label)->stamp == importer->block.index;
}

// Returns the edge's position. Room for it is reserved.
static inline uint32_t add_successor(Importer *importer, Label label) {
    LabelState *state = state_of(importer, label);
    if (is_successor(importer, label)) return state->slot;
    BasicBlock *block = block_at(importer->function, importer->block);
    block->successors.items[block->successors.count] = (Edge){{label.index}};
    state->stamp = importer->block.index;
    state->edge_count++;
    return state->slot = block->successors.count++;
}

static inline void reserve_successors(Importer *importer, uint32_t count) {
    BasicBlock *block = block_at(importer->function, importer->block);
    block->successors.items = NEW_UNINITIALIZED(importer->function->arena, Edge, count);
    block->successors.capacity = count;
}

static Value close_block(Importer *importer, Instruction terminator) {
    Value value = import_instruction(importer, terminator);
    importer->block = NO_BLOCK;
    return value;
}

Value import_jump(Importer *importer, Label target) {
    reserve_successors(importer, 1);
    add_successor(importer, target);
    Block block = importer->block;
    importer->block = NO_BLOCK;
    return append_fixed(importer->function, block, (Instruction){OP_JUMP}, 0);
}

static Value import_call_terminator(Importer *importer, Instruction call, const Label *targets, uint32_t count) {
    Label *detours = NEW_ARRAY(importer->scratch, Label, count);
    for (uint32_t index = 0; index < count; index++) {
        if (is_successor(importer, targets[index])) detours[index] = new_inner_label(importer);
        add_successor(importer, detours[index].index ? detours[index] : targets[index]);
    }
    Value value = close_block(importer, call);
    for (uint32_t index = 0; index < count; index++) {
        if (!detours[index].index) continue;
        begin_block(importer, detours[index]);
        import_jump(importer, targets[index]);
    }
    return value;
}

Value import_terminator(Importer *importer, Instruction terminator, const Label *targets, uint32_t count) {
    reserve_successors(importer, count);
    if (opcode_has(terminator.opcode, TRAIT_CALL)) return import_call_terminator(importer, terminator, targets, count);
    for (uint32_t index = 0; index < count; index++) add_successor(importer, targets[index]);
    if (terminator.opcode == OP_BRANCH && SAME(targets[0], targets[1])) terminator = (Instruction){OP_JUMP};
    return close_block(importer, terminator);
}

static void import_wide_switch(Importer *importer, Value condition, const Value *values, const Label *targets,
                               uint32_t count) {
    for (uint32_t index = 1; index < count; index++) {
        Label next = new_inner_label(importer);
        Value is_equal = import_compare(importer, OP_ICMP, ICMP_EQ, 0, condition, values[index]);
        import_terminator(importer, make_unary(OP_BRANCH, TYPE_VOID, is_equal), (Label[]){targets[index], next}, 2);
        begin_block(importer, next);
    }
    import_jump(importer, targets[0]);
}

// Sorts the cases, and drops those that go to the default.
static void set_cases(Importer *importer, const Value *values, const Label *targets, uint32_t count) {
    Function *function = importer->function;
    SwitchCase *cases = NEW_UNINITIALIZED(function->arena, SwitchCase, count);
    for (uint32_t index = 1; index < count; index++)
        cases[index - 1] = (SwitchCase){constant_bits(function, values[index]), {targets[index].index}};
    qsort(cases, count - 1, sizeof *cases, compare_switch_cases);
    BasicBlock *block = block_at(function, importer->block);
    block->cases.items = cases;
    block->cases.capacity = count;
    for (uint32_t index = 0; index < count - 1; index++) {
        if (index + 2 < count && cases[index].value == cases[index + 1].value)
            fail_input("a switch has two cases for one value");
        if (!SAME(cases[index].target, targets[0])) cases[block->cases.count++] = cases[index];
    }
}

void import_switch(Importer *importer, Value condition, const Value *values, const Label *targets, uint32_t count) {
    Function *function = importer->function;
    Type type = type_of(function, condition);
    if (!type_is_integer(type)) fail_input("a switch needs an integer");
    for (uint32_t index = 1; index < count; index++) {
        Opcode opcode = opcode_of(function, values[index]);
        if ((opcode != OP_CONSTANT && opcode != OP_WIDE_CONSTANT) || !SAME(type_of(function, values[index]), type))
            fail_input("a case must be a constant of the switch's type");
    }
    if (type_width(type) > 64) {
        import_wide_switch(importer, condition, values, targets, count);
        return;
    }
    reserve_successors(importer, count);
    uint32_t start = importer->case_positions.count;
    vector_push(importer->scratch, &importer->case_positions, count);
    for (uint32_t index = 0; index < count; index++)
        vector_push(importer->scratch, &importer->case_positions, add_successor(importer, targets[index]));
    set_cases(importer, values, targets, count);
    bool chooses = successor_count(function, importer->block) > 1;
    Value value = close_block(importer, chooses ? make_unary(OP_SWITCH, TYPE_VOID, condition) : (Instruction){OP_JUMP});
    *integer_map_slot(importer->scratch, &importer->switch_orders, value.index) = start + 1;
}
