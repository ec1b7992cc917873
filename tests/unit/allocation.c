// Allocates random functions for a toy machine with few registers, and runs them before and after. Then plants faults
// in the allocated code: the checker must reject each one that changes what the code does.
#include "unit.h"

#include "codegen/allocate/allocator.h"
#include "codegen/allocate/check.h"

// The machine: six general registers, of which four are short, and six singles that make three doubles.

enum { R0 = 1, S0 = R0 + 6, D0 = S0 + 6, REGISTER_COUNT = D0 + 3 };
enum { GENERAL = 1, SHORT, SINGLE, DOUBLE };
enum { COMPUTE = FIRST_TARGET_OPCODE, COMMUTE, CONSTANT, CALL, PICK_LABEL, JUMP, BRANCH, GOTO, RETURN };
enum { CLOBBERED = 0x07 | 0x0f << 6, MAX_BLOCKS = 24 };

static const RegisterMask UNITS[] = {0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 3 << 6, 3 << 8, 3 << 10};
static const uint8_t NUMBERS[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const RegisterClass CLASSES[] = {
    [GENERAL] = {NUMBERS, 6, 4, GENERAL, 0x3f, {2, 1}, {2, 2}, {2, 1}},
    [SHORT] = {NUMBERS, 4, 4, GENERAL, 0x0f},
    [SINGLE] = {NUMBERS + 6, 6, 4, SINGLE, 0x3f << 6, {4, 1}, {4, 2}, {4, 2}},
    [DOUBLE] = {NUMBERS + 12, 3, 8, DOUBLE, 0x3f << 6, {4, 1}, {4, 3}, {4, 3}},
};

static InstructionTraits traits(const MachineFunction *function, const MachineInstruction *instruction) {
    (void)function;
    unsigned opcode = instruction->mc.opcode;
    return (InstructionTraits){.prefers_short = opcode == COMPUTE ? 3 : 0,
                               .needs_short = opcode == COMMUTE ? 7 : 0,
                               .commutes = opcode == COMMUTE ? 6 : 0,
                               .is_terminator = opcode >= JUMP,
                               .is_rematerializable = opcode == CONSTANT || opcode == MACHINE_UNDEFINED,
                               .cost = {2, 1}};
}

static Cost saving_cost(const MachineFunction *function, RegisterMask saved, RegisterMask added) {
    (void)function;
    return (Cost){saved ? 0 : 2, (uint8_t)(2 * count_ones(added))};
}

static Register sub_register(Register whole, unsigned part) {
    return S0 + 2 * (whole - D0) + sub_register_first_word(part);
}

static unsigned class_of(Register reg) {
    return reg < S0 ? GENERAL : reg < D0 ? SINGLE : DOUBLE;
}

static JumpTable *jump_table(const MachineFunction *function, const MachineInstruction *terminator) {
    (void)function;
    (void)terminator;
    return NULL;
}

static bool is_computed_goto(const MachineInstruction *terminator) {
    return terminator->mc.opcode == GOTO;
}

static const RegisterFile FILE_OF_TOY = {.units = UNITS,
                                         .classes = CLASSES,
                                         .allocatable = 0xfff,
                                         .callee_saved = 0xfff & ~CLOBBERED,
                                         .short_class = SHORT,
                                         .long_encoding = {2, 0},
                                         .jump_opcode = JUMP,
                                         .traits = traits,
                                         .saving_cost = saving_cost,
                                         .sub_register = sub_register,
                                         .class_of = class_of,
                                         .jump_table = jump_table,
                                         .is_computed_goto = is_computed_goto};

static uint32_t random_below(uint64_t *state, uint32_t bound) {
    *state = hash_mix(*state + 1, 0x1234567);
    return (uint32_t)(*state >> 20) % bound;
}

// Random functions.

typedef struct {
    Register reg;
    uint32_t block;
    bool follows_invoke;
} Definition;

typedef struct {
    MachineFunction *function;
    uint64_t state;
    uint32_t block_count, reach;
    uint32_t dominators[MAX_BLOCKS];
    MachineBlock *block;
    bool has_invoked;
    VECTOR(Definition) definitions;
} Generator;

static uint32_t pick(Generator *generator, uint32_t bound) {
    return random_below(&generator->state, bound);
}

static MachineBlock *block_number(const Generator *generator, uint32_t index) {
    return generator->function->blocks_by_index.items[index];
}

#define ADD(generator, ...)                                                                                            \
    insert_machine_instruction((generator)->block, NULL, MACHINE_INSTRUCTION((generator)->function, __VA_ARGS__))

static Register new_value(Generator *generator, unsigned class) {
    return create_register(generator->function, class == GENERAL && !pick(generator, 8) ? SHORT : class);
}

static void publish(Generator *generator, Register reg) {
    vector_push(generator->function->arena, &generator->definitions,
                (Definition){reg, generator->block->index, generator->has_invoked});
}

// A value whose definition dominates the end of `block`, and so far as a landing pad can tell.
static Register old_value(Generator *generator, unsigned class, const MachineBlock *block, bool may_unwind) {
    Register found = 0;
    uint32_t skipped = pick(generator, generator->reach);
    for (uint32_t index = generator->definitions.count; index--;) {
        Definition definition = generator->definitions.items[index];
        if (CLASSES[virtual_register(generator->function, definition.reg)->register_class].widest != class) continue;
        if (!(generator->dominators[block->index] >> definition.block & 1)) continue;
        if (definition.follows_invoke && (definition.block != block->index || may_unwind)) continue;
        found = definition.reg;
        if (!skipped--) break;
    }
    return found;
}

static Operand input(Generator *generator, unsigned class) {
    return use_of(old_value(generator, class, generator->block, false));
}

static unsigned any_class(Generator *generator) {
    static const unsigned CHOICES[] = {GENERAL, GENERAL, GENERAL, SINGLE, DOUBLE};
    return CHOICES[pick(generator, COUNT_OF(CHOICES))];
}

static void receive(Generator *generator, Register physical) {
    Register value = new_value(generator, class_of(physical));
    ADD(generator, MACHINE_COPY, definition_of(value), use_of(physical));
    publish(generator, value);
}

static void add_call(Generator *generator, MachineBlock *landing_pad) {
    static const Register ARGUMENTS[] = {R0, R0 + 1, R0 + 2, D0, S0 + 2, S0 + 3};
    CallInfo *call = NEW(generator->function->arena, CallInfo);
    *call = (CallInfo){.results = UNITS[R0] | UNITS[D0], .clobbers = CLOBBERED, .landing_pad = landing_pad};
    for (unsigned index = 0; index < COUNT_OF(ARGUMENTS); index++) {
        if (pick(generator, 2)) continue;
        ADD(generator, MACHINE_COPY, definition_of(ARGUMENTS[index]), input(generator, class_of(ARGUMENTS[index])));
        call->reads |= UNITS[ARGUMENTS[index]];
    }
    ADD(generator, CALL, pick(generator, 3) ? immediate_operand(0) : input(generator, GENERAL))->call = call;
    generator->has_invoked = landing_pad;
    if (pick(generator, 2)) receive(generator, R0);
    if (!pick(generator, 4)) receive(generator, D0);
}

static void add_instruction(Generator *generator) {
    unsigned class = any_class(generator);
    unsigned kind = pick(generator, 12);
    if (kind == 0) {
        add_call(generator, NULL);
        return;
    }
    class = kind == 1 ? GENERAL : kind == 2 ? DOUBLE : class;
    Operand result = definition_of(new_value(generator, class));
    Operand first = input(generator, class);
    Operand second = input(generator, kind == 1 ? GENERAL : any_class(generator));
    if (kind == 1) {
        ADD(generator, COMMUTE, result, tied_use_of((Register)first.value, 0), second);
    } else if (kind == 2) {
        first.detail = SUB_REGISTER(pick(generator, 2), 1);
        result.detail = SUB_REGISTER(0, 1);
        result.flags |= OPERAND_UNDEFINED;
        ADD(generator, MACHINE_COPY, result, first);
        result = (Operand){OPERAND_REGISTER, OPERAND_DEFINED, SUB_REGISTER(1, 1), result.value};
        ADD(generator, MACHINE_COPY, result, input(generator, SINGLE));
    } else if (kind == 3) {
        ADD(generator, MACHINE_COPY, result, first);
    } else if (kind <= 5) {
        ADD(generator, CONSTANT, result, immediate_operand((int32_t)pick(generator, 1000)));
    } else {
        if (!pick(generator, 5)) result.flags |= OPERAND_EARLY;
        ADD(generator, COMPUTE, result, pick(generator, 4) ? first : tied_use_of((Register)first.value, 0), second);
    }
    publish(generator, (Register)result.value);
}

static void add_terminator(Generator *generator) {
    MachineBlock *block = generator->block;
    MachineEdge *edges = block->successors.items;
    if (!block->successors.count) {
        ADD(generator, RETURN, input(generator, GENERAL));
    } else if (block->successors.count == 1) {
        ADD(generator, JUMP, block_operand(edges[0].target));
    } else if (edges[1].target->is_landing_pad) {
        add_call(generator, edges[1].target);
        ADD(generator, JUMP, block_operand(edges[0].target));
    } else if (!edges[0].target->address_label && !edges[1].target->address_label && !pick(generator, 8)) {
        for (unsigned index = 0; index < 2; index++) edges[index].target->address_label = edges[index].target->index;
        Register address = new_value(generator, GENERAL);
        ADD(generator, PICK_LABEL, definition_of(address), immediate_operand((int32_t)edges[0].target->index),
            immediate_operand((int32_t)edges[1].target->index));
        ADD(generator, GOTO, use_of(address));
    } else {
        ADD(generator, BRANCH, block_operand(edges[1].target),
            pick(generator, 2) ? input(generator, GENERAL) : immediate_operand(0));
        ADD(generator, JUMP, block_operand(edges[0].target));
    }
}

// Each block's first edge leads to the next that is not a landing pad, and its second anywhere.
static void create_graph(Generator *generator) {
    MachineFunction *function = generator->function;
    uint32_t count = generator->block_count;
    for (uint32_t index = 0; index < count; index++) {
        MachineBlock *block = create_machine_block(function, (float)(1 + pick(generator, 100)) / 10);
        block->loop_depth = pick(generator, 3);
        block->is_landing_pad =
            index && index + 1 < count && !block_number(generator, index - 1)->is_landing_pad && !pick(generator, 6);
        block->live_in = !index || block->is_landing_pad ? UNITS[R0] | UNITS[R0 + 1] : 0;
        generator->dominators[index] = index ? UINT32_MAX : 1;
    }
    for (uint32_t index = 0; index + 1 < count; index++) {
        MachineBlock *next = block_number(generator, index + 1);
        MachineBlock *block = block_number(generator, index);
        add_machine_edge(function, block, block_number(generator, index + 1 + next->is_landing_pad), CERTAIN / 2);
        MachineBlock *other = next->is_landing_pad ? next : block_number(generator, 1 + pick(generator, count - 1));
        if (other == next || pick(generator, 3)) add_machine_edge(function, block, other, CERTAIN / 2);
    }
    for (uint32_t round = 0; round < count; round++)
        FOR_EACH(block, &function->blocks)
            FOR_EACH(from, &(*block)->predecessors)
                generator->dominators[(*block)->index] &= generator->dominators[(*from)->index] | 1u << (*block)->index;
}

static void fill_block(Generator *generator, MachineBlock *block) {
    MachineFunction *function = generator->function;
    generator->block = block;
    generator->has_invoked = false;
    for (uint32_t count = block->index ? pick(generator, 6) : 0; count--;) {
        MachinePhi phi = {new_value(generator, any_class(generator)),
                          NEW_ARRAY(function->arena, Register, block->predecessors.count)};
        vector_push(function->arena, &block->phis, phi);
        publish(generator, phi.result);
    }
    FOR_EACH_BIT(unit, block->live_in) receive(generator, R0 + (Register)unit);
    for (unsigned class = SINGLE; !block->index && class <= DOUBLE; class ++) {
        Register value = new_value(generator, class);
        ADD(generator, COMPUTE, definition_of(value), input(generator, GENERAL));
        publish(generator, value);
    }
    for (uint32_t count = pick(generator, 4) ? pick(generator, 6) : pick(generator, 50); count--;)
        add_instruction(generator);
    add_terminator(generator);
}

static MachineFunction *generate(Arena arenas[2], uint64_t seed) {
    MachineFunction *function = NEW(arenas, MachineFunction);
    Generator generator = {function, seed};
    *function = (MachineFunction){NEW(arenas, Module), .goal = (Goal)(seed % 4), .arena = &arenas[0],
                                  .scratch = &arenas[1], .is_checked = true};
    function->frame.calls_returns_twice = seed % 31 == 0;
    generator.block_count = 1 + pick(&generator, MAX_BLOCKS);
    generator.reach = 1 + pick(&generator, 16);
    create_graph(&generator);
    FOR_EACH(block, &function->blocks) fill_block(&generator, *block);
    FOR_EACH(block, &function->blocks) {
        FOR_EACH(phi, &(*block)->phis) {
            unsigned class = CLASSES[virtual_register(function, phi->result)->register_class].widest;
            for (uint32_t position = 0; position < (*block)->predecessors.count; position++)
                if (pick(&generator, 20))
                    phi->inputs[position] =
                        old_value(&generator, class, (*block)->predecessors.items[position], (*block)->is_landing_pad);
        }
    }
    return function;
}

// Running them. Branches are taken at random, and the result is a hash of all that instructions have read.

typedef struct {
    const MachineFunction *function;
    uint64_t choices, trace;
    uint32_t units[12];
    uint32_t *virtuals, *slots; // two words each
} Machine;

static uint32_t *words_of(Machine *machine, Operand operand, unsigned *count) {
    Register reg = (Register)operand.value;
    if (operand.kind == OPERAND_FRAME_SLOT) return &machine->slots[2 * reg];
    bool is_unallocated = is_virtual_register(reg);
    unsigned class = is_unallocated ? virtual_register(machine->function, reg)->register_class : class_of(reg);
    *count = class == DOUBLE && !operand.detail ? 2 : 1;
    return is_unallocated
               ? &machine->virtuals[2 * (reg - FIRST_VIRTUAL_REGISTER) + sub_register_first_word(operand.detail)]
               : &machine->units[count_trailing_zeros(UNITS[reg])];
}

static uint64_t read_operand(Machine *machine, Operand operand) {
    if (operand.kind != OPERAND_REGISTER) return operand.kind == OPERAND_IMMEDIATE ? (uint64_t)operand.value : 0;
    unsigned count = 0;
    const uint32_t *words = words_of(machine, operand, &count);
    return count == 2 ? (uint64_t)words[1] << 32 | words[0] : words[0];
}

static void write_operand(Machine *machine, Operand operand, uint64_t value) {
    unsigned count = 0;
    uint32_t *words = words_of(machine, operand, &count);
    for (unsigned word = 0; word < count; word++) words[word] = (uint32_t)(value >> 32 * word);
}

static const MachineBlock *labelled_block(const Machine *machine, uint64_t label) {
    FOR_EACH(block, &machine->function->blocks)
        if ((*block)->address_label == label) return *block;
    return NULL;
}

static void run_copy(Machine *machine, const Operand *operands) {
    unsigned count = 0;
    uint32_t *to = words_of(machine, operands[0], &count);
    const uint32_t *from = words_of(machine, operands[1], &count);
    memmove(to, from, count * sizeof *to);
}

static void run_call(Machine *machine, const CallInfo *call) {
    FOR_EACH_BIT(unit, call->reads) machine->trace = hash_mix(machine->trace, machine->units[unit]);
    FOR_EACH_BIT(unit, call->clobbers) machine->units[unit] = (uint32_t)hash_mix(machine->trace, unit);
}

// Returns the next block, or null.
static const MachineBlock *run_block(Machine *machine, const MachineBlock *block) {
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        const McInstruction *mc = &instruction->mc;
        const Operand *operands = mc->operands;
        switch (mc->opcode) {
        case MACHINE_COPY: run_copy(machine, operands); continue;
        case MACHINE_UNDEFINED: write_operand(machine, operands[0], 0); continue;
        case CONSTANT: write_operand(machine, operands[0], hash_mix(1, (uint64_t)operands[1].value)); continue;
        case JUMP: return operand_block(machine->function, operands[0]);
        case GOTO: return labelled_block(machine, read_operand(machine, operands[0]));
        }
        uint64_t inputs = 0;
        for (unsigned position = 0; position < mc->operand_count; position++)
            if (!(operands[position].flags & OPERAND_DEFINED))
                inputs += hash_mix(mc->opcode == COMMUTE ? 0 : position, read_operand(machine, operands[position]));
        machine->trace = hash_mix(machine->trace, inputs);
        uint32_t choice = random_below(&machine->choices, 2);
        if (mc->opcode == CALL) run_call(machine, instruction->call);
        if (mc->opcode == CALL && instruction->call->landing_pad && choice) return instruction->call->landing_pad;
        if (mc->opcode == BRANCH && choice) return operand_block(machine->function, operands[0]);
        if (operands[0].flags & OPERAND_DEFINED)
            write_operand(machine, operands[0],
                          mc->opcode == PICK_LABEL ? (uint64_t)operands[1 + choice].value : machine->trace);
    }
    return NULL;
}

static void run_phis(Machine *machine, const MachineBlock *from, const MachineBlock *to) {
    uint64_t values[8];
    uint32_t position = 0;
    while (to->phis.count && to->predecessors.items[position] != from) position++;
    for (uint32_t phi = 0; phi < to->phis.count; phi++) {
        Register reg = to->phis.items[phi].inputs[position];
        values[phi] = reg ? read_operand(machine, use_of(reg)) : 0;
    }
    for (uint32_t phi = 0; phi < to->phis.count; phi++)
        write_operand(machine, use_of(to->phis.items[phi].result), values[phi]);
}

// A run ends after so many of the generator's blocks, which come first by index.
static uint64_t run(const MachineFunction *function, uint32_t original_blocks) {
    Machine machine = {function, .virtuals = NEW_ARRAY(function->arena, uint32_t, 2 * function->registers.count),
                       .slots = NEW_ARRAY(function->arena, uint32_t, 2 * function->frame.slots.count)};
    for (unsigned round = 0; round < 8; round++) {
        write_operand(&machine, use_of(R0), round + 100);
        write_operand(&machine, use_of(R0 + 1), round + 200);
        const MachineBlock *block = function->blocks.items[0];
        for (unsigned steps = 0; block && steps < 60;) {
            const MachineBlock *next = run_block(&machine, block);
            steps += block->index < original_blocks;
            if (next) run_phis(&machine, block, next);
            block = next;
        }
    }
    return machine.trace;
}

TEST(allocated_code_computes_the_same) {
    Arena arenas[2] = {0};
    for (uint64_t seed = 0; seed < 700; seed++) {
        MachineFunction *function = generate(arenas, seed);
        uint32_t blocks = function->blocks.count;
        uint64_t expected = run(function, blocks);
        allocate_registers(function, &FILE_OF_TOY);
        if (run(function, blocks) != expected) fail_msg("seed %u", (unsigned)seed);
        arena_reset(&arenas[0]);
        arena_reset(&arenas[1]);
    }
    arena_destroy(&arenas[0]);
    arena_destroy(&arenas[1]);
}

// Drops a move, changes a slot, or changes a register that the allocator chose.
static void plant_fault(MachineFunction *function, uint64_t state) {
    MachineBlock *block = function->blocks.items[random_below(&state, function->blocks.count)];
    MachineInstruction *victim = NULL;
    uint32_t seen = 0;
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        unsigned opcode = instruction->mc.opcode;
        if ((opcode == COMPUTE || opcode == COMMUTE || (opcode == MACHINE_COPY && !instruction->number)) &&
            !random_below(&state, ++seen))
            victim = instruction;
    }
    if (!victim) return;
    Operand *operand = &victim->mc.operands[random_below(&state, victim->mc.operand_count)];
    if (!victim->number && random_below(&state, 2)) {
        remove_machine_instruction(block, victim);
    } else if (operand->kind == OPERAND_FRAME_SLOT) {
        operand->value = (int32_t)random_below(&state, function->frame.slots.count);
    } else {
        const RegisterClass *class = &CLASSES[class_of((Register)operand->value)];
        operand->value = class->registers[random_below(&state, class->count)];
    }
}

static void check(void *record) {
    check_allocation(record);
}

TEST(the_checker_catches_planted_faults) {
    Arena arenas[2] = {0};
    unsigned harmful = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        MachineFunction *function = generate(arenas, seed);
        uint32_t blocks = function->blocks.count;
        uint64_t expected = run(function, blocks);
        FOR_EACH(block, &function->blocks) normalize_phis(function, &FILE_OF_TOY, *block);
        AllocationRecord *record = record_for_checking(function, &FILE_OF_TOY);
        Allocator *allocator = run_allocation(function, &FILE_OF_TOY);
        plant_fault(function, seed);
        Failure failure;
        bool is_accepted = attempt(check, record, &failure);
        finish_allocation(allocator);
        bool is_harmful = run(function, blocks) != expected;
        if (is_harmful && is_accepted) fail_msg("seed %u", (unsigned)seed);
        harmful += is_harmful;
        arena_reset(&arenas[0]);
        arena_reset(&arenas[1]);
    }
    assert_true(harmful > 100);
    arena_destroy(&arenas[0]);
    arena_destroy(&arenas[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocated_code_computes_the_same),
        cmocka_unit_test(the_checker_catches_planted_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
