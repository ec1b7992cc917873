// Shortens chains of additions or of one logical operation, for cores that issue several instructions at once. In
// (x + y) + z, the term that is ready last is added last. One walk over each block estimates when each result is ready.
#include "arch/arm/lower/peepholes/peepholes.h"
#include "arch/arm/passes/schedule/pipelines.h"

// What a loop carries round, other than a counter, is taken to arrive this late.
enum { CARRIED_DELAY = 8, FARTHEST_INNER = 16, RESULT = 0, FIRST = 1, SECOND = 2, MOST_OPERANDS = 4 };

typedef struct {
    uint32_t cycle, position;
} Arrival;

typedef struct {
    Selector *selector;
    MachineBlock *block;
    VECTOR(Arrival) arrivals; // by register, for those of the current block
} Chains;

// An instruction as it is being rewritten. All from SECOND on is its second operand.
typedef struct {
    unsigned opcode, count;
    Operand operands[MOST_OPERANDS];
} Link;

// The register form of an operation that is commutative and associative, or 0.
static unsigned operation_of(const MachineInstruction *instruction) {
#define FORMS(NAME)                                                                                                    \
    case ARM_##NAME##_IMMEDIATE:                                                                                       \
    case ARM_##NAME##_SHIFTED:                                                                                         \
    case ARM_##NAME##_REGISTER: return ARM_##NAME##_REGISTER
    if (instruction->mc.condition || instruction->mc.flag_mode == FLAGS_SET) return 0;
    switch (instruction->mc.opcode) {
        FORMS(ADD);
        FORMS(AND);
        FORMS(ORR);
        FORMS(EOR);
    default: return 0;
    }
}

static Arrival *arrival_of(Chains *chains, Operand reg) {
    vector_resize(chains->selector->function->scratch, &chains->arrivals, chains->selector->registers.count);
    return &chains->arrivals.items[reg.value - FIRST_VIRTUAL_REGISTER];
}

static uint32_t ready_at(Chains *chains, Operand operand) {
    const SelectedRegister *reg = register_at(chains->selector, operand);
    return reg && reg->block == chains->block ? arrival_of(chains, operand)->cycle : 0;
}

static void note_arrivals(Chains *chains, const MachineInstruction *instruction, uint32_t position) {
    const McInstruction *mc = &instruction->mc;
    uint32_t cycle = 0;
    for (const Operand *operand = mc->operands; operand < mc->operands + mc->operand_count; operand++)
        if (!(operand->flags & OPERAND_DEFINED)) cycle = MAX(cycle, ready_at(chains, *operand));
    cycle += arm_timing(chains->selector->machine, instruction).latency;
    for (const Operand *operand = mc->operands; operand < mc->operands + mc->operand_count; operand++)
        if (operand->flags & OPERAND_DEFINED && register_at(chains->selector, *operand))
            *arrival_of(chains, *operand) = (Arrival){cycle, position};
}

// Returns false if an operand is neither a number nor a whole virtual register.
static bool read_link(const Chains *chains, const MachineInstruction *instruction, Link *link) {
    *link = (Link){instruction->mc.opcode, instruction->mc.operand_count};
    for (unsigned position = 0; position < link->count; position++) {
        Operand operand = link->operands[position] = instruction->mc.operands[position];
        if (operand.kind != OPERAND_IMMEDIATE && (!register_at(chains->selector, operand) || operand.detail))
            return false;
    }
    return true;
}

// Moves the latest term of `inner` to `outer`, whose first input is the result of `inner`. False if nothing is gained.
static bool exchange_terms(Chains *chains, unsigned operation, Link *inner, Link *outer) {
    if (inner->opcode == operation &&
        ready_at(chains, inner->operands[FIRST]) > ready_at(chains, inner->operands[SECOND]))
        SWAP(inner->operands[FIRST], inner->operands[SECOND]);
    uint32_t first = ready_at(chains, inner->operands[FIRST]), second = ready_at(chains, inner->operands[SECOND]);
    if (MAX(first, second) <= ready_at(chains, outer->operands[SECOND]) || first == second) return false;
    if (first > second) {
        SWAP(inner->operands[FIRST], outer->operands[SECOND]);
        return outer->opcode == operation;
    }
    SWAP(*inner, *outer);
    SWAP(inner->operands[RESULT], outer->operands[RESULT]);
    SWAP(inner->operands[FIRST], outer->operands[FIRST]);
    return true;
}

// Returns the instruction that now makes the result of `root`.
static MachineInstruction *shorten(Chains *chains, MachineInstruction *root, uint32_t position) {
    Selector *selector = chains->selector;
    unsigned operation = operation_of(root);
    Link outer, inner;
    if (!operation || !read_link(chains, root, &outer)) return root;
    if (outer.opcode == operation && ready_at(chains, outer.operands[SECOND]) > ready_at(chains, outer.operands[FIRST]))
        SWAP(outer.operands[FIRST], outer.operands[SECOND]);
    MachineInstruction *source = sole_source(selector, outer.operands[FIRST]);
    if (!source || operation_of(source) != operation ||
        register_at(selector, outer.operands[FIRST])->block != chains->block ||
        position - arrival_of(chains, outer.operands[FIRST])->position > FARTHEST_INNER ||
        !read_link(chains, source, &inner) || !exchange_terms(chains, operation, &inner, &outer))
        return root;
    inner.operands[RESULT] = outer.operands[FIRST] = use_of(new_core_register(selector));
    remove_machine_instruction(chains->block, source);
    insert_machine_instruction(chains->block, root, source);
    source->number = root->number;
    note_arrivals(chains, replace_selected(selector, chains->block, source, inner.opcode, inner.operands, inner.count),
                  position);
    return replace_selected(selector, chains->block, root, outer.opcode, outer.operands, outer.count);
}

static bool is_carried(const Chains *chains, const MachinePhi *phi) {
    for (uint32_t position = 0; position < chains->block->predecessors.count; position++) {
        const SelectedRegister *input = register_at(chains->selector, use_of(phi->inputs[position]));
        if (!input || chains->block->predecessors.items[position]->index < chains->block->index) continue;
        unsigned opcode = input->definition ? input->definition->mc.opcode : 0;
        bool is_step = (opcode == ARM_ADD_IMMEDIATE || opcode == ARM_SUB_IMMEDIATE) &&
                       arm_operand(input->definition, FIRST) == phi->result;
        if (!is_step) return true;
    }
    return false;
}

// Whether two links of a chain follow each other in the block. Most blocks have none.
static bool has_chain(const Selector *selector, const MachineBlock *block) {
    for (const MachineInstruction *root = block->first; root; root = root->next) {
        unsigned operation = operation_of(root);
        for (unsigned position = FIRST; operation && position <= SECOND; position++) {
            const MachineInstruction *source = sole_source(selector, root->mc.operands[position]);
            if (source && operation_of(source) == operation) return true;
        }
    }
    return false;
}

void shorten_chains(Selector *selector) {
    if (selector->function->goal != GOAL_SPEED || is_thumb1(selector) ||
        arm_pipeline(selector->machine)->issue_width < 2)
        return;
    Chains chains = {selector};
    FOR_EACH(block, &selector->machine->blocks) {
        if (!has_chain(selector, *block)) continue;
        chains.block = *block;
        FOR_EACH(phi, &chains.block->phis)
            *arrival_of(&chains, use_of(phi->result)) = (Arrival){is_carried(&chains, phi) ? CARRIED_DELAY : 0};
        uint32_t position = 0;
        FOR_EACH_MACHINE_INSTRUCTION(instruction, chains.block) {
            position++;
            note_arrivals(&chains, shorten(&chains, instruction, position), position);
        }
    }
}
