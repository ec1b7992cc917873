// Drives instruction selection: makes the machine blocks and phis, maps values to registers, and hands the target each
// instruction that is needed. Two walks over the function, and one over its machine code.
#include "codegen/select/selector.h"

#include "codegen/legalize/legalize.h"
#include "ir/block_walks.h"
#include "ir/effects.h"
#include "target/target.h"

// Uses with more constants than this between them gain nothing by sharing one, and a larger map would miss the caches.
enum { MOST_RECIPES = 4096 };

Register new_register(Selector *selector, unsigned register_class) {
    vector_push(selector->function->scratch, &selector->registers, (SelectedRegister){0});
    return create_register(selector->machine, register_class);
}

static Register create_part_registers(Selector *selector, Type type) {
    if (type_is_pointer(type) || (type_is_integer(type) && type_width(type) <= selector->function->target->word_bits))
        return new_register(selector, selector->hooks->register_class(type));
    TypeVector parts = {0};
    type_parts(selector->function, type, &parts);
    Register first = FIRST_VIRTUAL_REGISTER + selector->registers.count;
    FOR_EACH(part, &parts) new_register(selector, selector->hooks->register_class(*part));
    return first;
}

Register result_register(Selector *selector, Value value, uint32_t part) {
    SelectedValue *selected = &selector->values[value.index];
    if (!selected->first) selected->first = create_part_registers(selector, type_of(selector->function, value));
    return selected->first + part;
}

Value bundled_part(const Function *function, Value value, uint32_t part) {
    return opcode_of(function, value) == OP_BUNDLE ? operand(function, value, part) : NO_VALUE;
}

static bool is_made_by_recipe(const Function *function, Value value) {
    return is_constant(function, value) || is_static_alloca(function, value);
}

Register part_register(Selector *selector, Value value, uint32_t part) {
    const Function *function = selector->function;
    // Only a value that is held in registers of its own ever gets any. A constant may be newer than the table.
    Register first = is_constant(function, value) ? 0 : selector->values[value.index].first;
    if (first) {
        selected_register(selector, first + part)->is_read = true;
        return first + part;
    }
    for (;;) {
        Opcode opcode = opcode_of(function, value);
        if (opcode == OP_BUNDLE) {
            value = operand(function, value, part);
            part = 0;
        } else if (opcode == OP_PART || (opcode == OP_TRUNC && !type_is_vector(type_of(function, value)))) {
            part = instruction_of(function, value)->extra;
            value = operand(function, value, 0);
        } else {
            break;
        }
    }
    if (is_made_by_recipe(function, value)) return selector->hooks->constant_register(selector, value);
    Register reg = result_register(selector, value, part);
    selected_register(selector, reg)->is_read = true;
    return reg;
}

Register add_recipe(Selector *selector, uint64_t key, unsigned register_class, Recipe recipe) {
    Arena *scratch = selector->function->scratch;
    Register reg = new_register(selector, register_class);
    selected_register(selector, reg)->recipe = arena_copy(scratch, &recipe, sizeof recipe);
    if (selector->recipes.count == MOST_RECIPES) integer_map_clear(&selector->recipes);
    *integer_map_slot(scratch, &selector->recipes, key) = reg;
    return reg;
}

static void classify_uses(Selector *selector, Block block) {
    static const uint8_t SPECIAL_USES[OPCODE_COUNT] = {
        [OP_ADD] = USE_ARITHMETIC, [OP_SUB] = USE_ARITHMETIC, [OP_AND] = USE_ARITHMETIC,
        [OP_OR] = USE_ARITHMETIC,  [OP_XOR] = USE_ARITHMETIC, [OP_ICMP] = USE_ARITHMETIC,
        [OP_PHI] = USE_PHI,        [OP_LOAD] = USE_ADDRESS,   [OP_STORE] = USE_ADDRESS};
    const Function *function = selector->function;
    FOR_EACH_INSTRUCTION(user, function, block) {
        OperandSlots inputs = operand_slots(function, instruction_of(function, user));
        uint8_t special = SPECIAL_USES[opcode_of(function, user)], kind = special ? special : USE_OTHER;
        for (uint32_t position = 0; position < inputs.count; position++) {
            selector->values[resolve(function, inputs.slots[position]).index].uses |= kind;
            kind = kind == USE_ADDRESS ? USE_OTHER : kind;
        }
    }
}

static void create_blocks(Selector *selector) {
    const Function *function = selector->function;
    selector->blocks = NEW_ARRAY(function->scratch, MachineBlock *, function->blocks.count);
    vector_reserve(function->arena, &selector->machine->blocks, function->blocks.count);
    vector_reserve(function->arena, &selector->machine->blocks_by_index, function->blocks.count);
    FOR_EACH_LISTED_BLOCK(block, function, &selector->loops->order) {
        MachineBlock *made = create_machine_block(selector->machine, block_frequency(&selector->frequencies, *block));
        made->loop_depth = loop_depth(selector->loops, *block);
        made->address_label = block_at(function, *block)->address_label;
        selector->blocks[block->index] = made;
    }
}

// Edges keep their positions, so that phi inputs keep theirs.
static void copy_edges(Selector *selector, Block block) {
    const BasicBlock *source = block_at(selector->function, block);
    MachineBlock *made = selector->blocks[block.index];
    Arena *arena = selector->machine->arena;
    made->predecessors.items = NEW_UNINITIALIZED(arena, MachineBlock *, source->predecessors.count);
    made->predecessors.count = made->predecessors.capacity = source->predecessors.count;
    for (uint32_t position = 0; position < source->predecessors.count; position++)
        made->predecessors.items[position] = selector->blocks[source->predecessors.items[position].index];
    made->successors.items = NEW_UNINITIALIZED(arena, MachineEdge, source->successors.count);
    made->successors.count = made->successors.capacity = source->successors.count;
    for (uint32_t position = 0; position < source->successors.count; position++) {
        float probability = edge_probability(&selector->frequencies, block, position);
        made->successors.items[position] = (MachineEdge){
            selector->blocks[source->successors.items[position].target.index], (uint32_t)(probability * CERTAIN)};
    }
}

// Phis ask for their inputs before anything is selected, since a back edge brings values that are visited earlier.
static void create_phis(Selector *selector, Block block) {
    const Function *function = selector->function;
    Arena *arena = selector->machine->arena;
    FOR_EACH_PHI(phi, function, block) {
        if (!use_count(function, phi)) continue;
        Register *inputs = NEW_ARRAY(arena, Register, predecessor_count(function, block));
        FOR_EACH_OPERAND(input, function, phi)
            if (!is_undefined(function, input) || SAME(type_of(function, phi), TYPE_I1))
                inputs[input_at.index] = value_register(selector, input);
        vector_push(arena, &selector->blocks[block.index]->phis,
                    (MachinePhi){result_register(selector, phi, 0), inputs});
    }
}

static bool needs_code(const Selector *selector, Value value) {
    const Function *function = selector->function;
    Opcode opcode = opcode_of(function, value);
    if (selector->values[value.index].first) return opcode != OP_PHI;
    if (opcode_has(opcode, TRAIT_PURE) || opcode == OP_PHI || opcode == OP_ALLOCA) return false;
    return opcode_has(opcode, TRAIT_TERMINATOR | TRAIT_MARKER | TRAIT_CALL) || opcode == OP_LANDINGPAD ||
           has_side_effects(function, value);
}

static void select_block(Selector *selector, Block block) {
    const Function *function = selector->function;
    selector->block = selector->blocks[block.index];
    for (Value value = terminator_of(function, block); value.index; value = previous_instruction(function, value)) {
        if (needs_code(selector, value)) {
            selector->root = value;
            selector->before = selector->block->first;
            selector->location = origin_of(function, value)->location;
            selector->hooks->select(selector, value);
        }
        if (selector->code_starts) selector->code_starts[value.index] = selector->block->first;
    }
}

void select_function(Selector *selector) {
    Function *function = selector->function;
    selector->machine = machine_function_create(function);
    selector->loops = loops_of(function);
    selector->values = NEW_ARRAY(function->scratch, SelectedValue, function->value_count);
    vector_reserve(function->scratch, &selector->registers, function->value_count);
    vector_reserve(function->arena, &selector->machine->registers, function->value_count);
    if (function->debug_records.count)
        selector->code_starts = NEW_ARRAY(function->scratch, const MachineInstruction *, function->value_count);
    create_blocks(selector);
    selector->hooks->start(selector);
    const BlockVector *order = &selector->loops->order;
    FOR_EACH_LISTED_BLOCK(block, function, order) {
        copy_edges(selector, *block);
        classify_uses(selector, *block);
        create_phis(selector, *block);
    }
    FOR_EACH_LISTED_BLOCK_REVERSE(block, function, order) select_block(selector, *block);
    selector->before = selector->block->first;
    selector->location = (Interned){0};
    selector->hooks->select_arguments(selector);
    finish_registers(selector);
    if (selector->code_starts) bind_debug_records(selector);
}
