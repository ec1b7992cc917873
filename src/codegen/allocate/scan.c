// The one walk over the code: it numbers the steps, lists the mentions of each virtual register, and marks where
// physical registers are in use. A copy between virtual registers just makes them one variable, as in SSA form they
// hold the same value wherever both are live.
#include "codegen/allocate/occupancy.h"

typedef enum { RUN_NONE, RUN_TO_PHYSICAL, RUN_FROM_PHYSICAL, RUN_TERMINATORS } RunKind;

typedef struct {
    Allocator *allocator;
    const RegisterFile *file;
    BlockSpan *span;
    Point point;              // where the current step reads
    RunKind run;              // what may join the current step
    RegisterMask run_targets; // the registers that its copies write
    Point last_call;
    RegisterMask defined; // the physical registers that hold a value of this block
    Point since[64];      // for each of their units, how far that has been marked
} Scanner;

// Estimates fall short for a loop behind many branches. For size, which guards only the hottest code, each level of
// nesting counts double.
static float cycle_price(Goal goal, float frequency, uint32_t depth) {
    if (goal < GOAL_SIZE) return MIN(frequency * (depth ? 4 : 1), 1e12f);
    for (uint32_t level = 0; level < MIN(depth, 8); level++) frequency *= 2;
    return goal == GOAL_SIZE ? 0.2f * MIN(frequency, 256) : 0.015f * MIN(frequency, 64);
}

static void describe_edges(Allocator *allocator) {
    MachineFunction *function = allocator->function;
    allocator->spans = NEW_ARRAY(allocator->arena, BlockSpan, function->blocks_by_index.count);
    FOR_EACH(block, &function->blocks) {
        BlockSpan *span = &allocator->spans[(*block)->index];
        uint32_t count = (*block)->predecessors.count;
        span->block = *block;
        span->cycle_price = cycle_price(function->goal, (*block)->frequency, (*block)->loop_depth);
        span->in_count = count;
        span->in = NEW_UNINITIALIZED(allocator->arena, FlowEdge, count);
        for (uint32_t position = 0; position < count; position++) {
            const MachineBlock *predecessor = (*block)->predecessors.items[position];
            BlockSpan *from = &allocator->spans[predecessor->index];
            bool is_critical = count > 1 && (predecessor->successors.count > 1 || (*block)->is_landing_pad);
            bool can_fall_through = predecessor->successors.count > 2 || predecessor->loop_depth < (*block)->loop_depth;
            span->in[position] = (FlowEdge){from,
                                            span,
                                            from->out,
                                            position,
                                            .is_critical = is_critical,
                                            .needs_jump = is_critical && !can_fall_through};
            from->out = &span->in[position];
            span->has_back_edge |= !from->block | (from == span); // later spans have no block yet
        }
    }
    uint32_t *probabilities = NEW_UNINITIALIZED(allocator->arena, uint32_t, function->blocks_by_index.count);
    FOR_EACH(block, &function->blocks) {
        FOR_EACH(edge, &(*block)->successors) probabilities[edge->target->index] = edge->probability;
        for (FlowEdge *edge = allocator->spans[(*block)->index].out; edge; edge = edge->next_out) {
            float share = (float)probabilities[edge->to->block->index] / CERTAIN;
            edge->cycle_price = cycle_price(function->goal, (*block)->frequency * share,
                                            MIN((*block)->loop_depth, edge->to->block->loop_depth));
        }
    }
}

static inline void begin_step(Scanner *scanner, MachineInstruction *first, RunKind run) {
    Allocator *allocator = scanner->allocator;
    scanner->point = 2 * allocator->steps.count;
    scanner->run = run;
    scanner->run_targets = 0;
    allocator->steps.items[allocator->steps.count++] = (Step){first, scanner->span};
}

// Physical registers.

static void read_physical(Scanner *scanner, RegisterMask units) {
    FOR_EACH_BIT(unit, units & scanner->allocator->in_play) {
        Point first = scanner->defined >> unit & 1 ? MIN(scanner->since[unit], scanner->point) : scanner->point;
        mark_points(scanner->allocator->fixed, (unsigned)unit, first, scanner->point);
        scanner->since[unit] = MAX(scanner->since[unit], scanner->point);
    }
}

// Takes the units from `first` to the end of the step. Only the `results` among them may be read afterwards.
static void write_physical(Scanner *scanner, RegisterMask units, RegisterMask results, Point first) {
    UnitWords *words = unit_words(scanner->allocator->fixed, first / 64);
    uint64_t bits = bits_between(first / 64, first, scanner->point + 1);
    words->touched |= units & scanner->allocator->in_play;
    FOR_EACH_BIT(unit, units & scanner->allocator->in_play) words->points[unit] |= bits;
    FOR_EACH_BIT(unit, results) scanner->since[unit] = scanner->point + 1;
    scanner->defined = (scanner->defined & ~units) | results;
}

static Variable *physical_variable(Allocator *allocator, Register reg) {
    if (allocator->physical[reg]) return allocator->physical[reg];
    Variable *variable = NEW(allocator->arena, Variable);
    variable->register_class = (uint8_t)allocator->file->class_of(reg);
    variable->pieces = NEW(allocator->arena, Piece);
    variable->pieces->variable = variable;
    variable->pieces->reg = (uint8_t)reg;
    return allocator->physical[reg] = variable;
}

// Mentions.

static inline Variable *variable_of(const Scanner *scanner, Register reg) {
    if (!is_virtual_register(reg)) return physical_variable(scanner->allocator, reg);
    return leader_of(&scanner->allocator->variables[reg - FIRST_VIRTUAL_REGISTER]);
}

static inline void add_mention(Scanner *scanner, Mention *mention, Variable *variable) {
    Allocator *allocator = scanner->allocator;
    mention->variable = variable;
    vector_push(allocator->arena, &allocator->mentions, mention);
    if (mention->kind == MENTION_HINT || is_fixed(variable)) return;
    if (mention->writes && !variable->defined_at)
        variable->defined_at = mention->point;
    else if (variable->defined_at < scanner->span->first || !variable->defined_at)
        variable->is_global = true;
    mention->next = variable->mentions;
    variable->mentions = mention;
}

static void add_hint(Scanner *scanner, Operand input, Operand output, Cost cost) {
    Mention *ends = NEW_ARRAY(scanner->allocator->arena, Mention, 2);
    float weight = price_of(scanner->allocator, cost, scanner->span->cycle_price);
    ends[0] = (Mention){.other = &ends[1], scanner->point, MENTION_HINT, .reads = true, .weight = weight, input.detail};
    ends[1] = (Mention){.other = ends, scanner->point + 1, MENTION_HINT, .weight = weight, output.detail};
    vector_push(scanner->allocator->arena, &scanner->allocator->hints, ends);
    add_mention(scanner, &ends[0], variable_of(scanner, (Register)input.value));
    add_mention(scanner, &ends[1], variable_of(scanner, (Register)output.value));
}

static Mention *add_operand(Scanner *scanner, Operand *operand, unsigned position, InstructionTraits traits) {
    Register reg = (Register)operand->value;
    unsigned bit = position < 8 ? 1u << position : 0;
    bool writes = operand->flags & OPERAND_DEFINED;
    bool is_early = operand->flags & OPERAND_EARLY;
    Mention *mention = NEW_UNINITIALIZED(scanner->allocator->arena, Mention, 1);
    *mention = (Mention){.operand = operand,
                         .point = scanner->point + (writes && !is_early),
                         .register_class = traits.needs_short & bit
                                               ? scanner->file->short_class
                                               : virtual_register(scanner->allocator->function, reg)->register_class,
                         .reads = !writes,
                         .writes = writes,
                         .prefers_short = traits.prefers_short & bit};
    if (UNLIKELY(operand->detail)) mention->reads |= !(operand->flags & OPERAND_UNDEFINED);
    add_mention(scanner, mention, variable_of(scanner, reg));
    return mention;
}

// Instructions.

static void add_tie(Scanner *scanner, const MachineInstruction *instruction, Mention *const *mentions,
                    unsigned position, InstructionTraits traits) {
    const Operand *operands = instruction->mc.operands;
    unsigned output = operands[position].flags >> TIE_SHIFT;
    Tie tie = {mentions[position], mentions[output]};
    ASSERT(tie.output && !operands[position].detail);
    if (position < 8 && traits.commutes >> position & 1) {
        unsigned other = count_trailing_zeros(traits.commutes & ~(1u << position));
        if (!operands[other].flags && !operands[other].detail) tie.alternative = mentions[other];
    }
    for (unsigned other = 0; operands[output].flags & OPERAND_EARLY && other < instruction->mc.operand_count; other++)
        tie.needs_copy |= other != position && mentions[other] && mentions[other]->variable == tie.input->variable;
    // The register is the input's up to the instruction, and the output's from then on.
    tie.output->point = scanner->point + 1;
    tie.output->variable->defined_at = tie.output->point;
    vector_push(scanner->allocator->arena, &scanner->allocator->ties, tie);
}

// A value that a tuple reads twice is copied for the second time, as if it were tied to a result of its own.
static void add_tuple(Scanner *scanner, Mention *const *members, unsigned count) {
    Allocator *allocator = scanner->allocator;
    Tuple tuple = {.count = count};
    for (unsigned index = 0; index < count; index++) {
        Mention *member = tuple.members[index] = members[index];
        bool is_repeated = false;
        for (unsigned other = 0; other < index; other++) is_repeated |= members[other]->variable == member->variable;
        if (!is_repeated) continue;
        Mention *twin = NEW(allocator->arena, Mention);
        twin->variable = NEW(allocator->arena, Variable);
        twin->variable->register_class = member->variable->register_class;
        vector_push(allocator->arena, &allocator->ties, (Tie){member, twin, .needs_copy = true});
    }
    vector_push(allocator->arena, &allocator->tuples, tuple);
}

static void leave_along(Scanner *scanner, FlowEdge *edge);

static void scan_call(Scanner *scanner, const MachineInstruction *instruction) {
    const CallInfo *call = instruction->call;
    read_physical(scanner, call->reads);
    // Assembly may overwrite what it clobbers before it has read its inputs.
    bool is_assembly = instruction->mc.opcode == MACHINE_INLINE_ASSEMBLY;
    write_physical(scanner, call->clobbers, call->results, scanner->point + !is_assembly);
    scanner->last_call = scanner->point;
    for (FlowEdge *edge = scanner->span->out; call->landing_pad && edge; edge = edge->next_out)
        if (edge->to->block == call->landing_pad) leave_along(scanner, edge);
}

// Returns whether any operand is tied.
static bool scan_operands(Scanner *scanner, MachineInstruction *instruction, InstructionTraits traits,
                          Mention **mentions) {
    unsigned flags = 0;
    RegisterMask written = 0;
    RegisterMask written_early = 0;
    // Results come first in an instruction, and last in time.
    for (unsigned position = instruction->mc.operand_count; position--;) {
        Operand *operand = &instruction->mc.operands[position];
        mentions[position] = NULL;
        if (operand->kind != OPERAND_REGISTER) continue;
        flags |= operand->flags;
        if (is_virtual(*operand))
            mentions[position] = add_operand(scanner, operand, position, traits);
        else if (operand->flags & OPERAND_DEFINED)
            *(operand->flags & OPERAND_EARLY ? &written_early : &written) |= scanner->file->units[operand->value];
        else
            read_physical(scanner, scanner->file->units[operand->value]);
    }
    if (instruction->call) scan_call(scanner, instruction);
    if (written) write_physical(scanner, written, written, scanner->point + 1);
    if (written_early) write_physical(scanner, written_early, written_early, scanner->point);
    return flags & OPERAND_TIED;
}

static void scan_instruction(Scanner *scanner, MachineInstruction *instruction) {
    InstructionTraits traits = scanner->file->traits(scanner->allocator->function, instruction);
    if (scanner->run != RUN_TERMINATORS)
        begin_step(scanner, instruction, traits.is_terminator ? RUN_TERMINATORS : RUN_NONE);
    const Operand *operands = instruction->mc.operands;
    Mention *mentions[UINT8_MAX];
    bool has_tie = scan_operands(scanner, instruction, traits, mentions);
    for (unsigned position = 1; has_tie && position < instruction->mc.operand_count; position++)
        if (operands[position].flags & OPERAND_TIED && mentions[position])
            add_tie(scanner, instruction, mentions, position, traits);
    if (traits.tuple_count) add_tuple(scanner, mentions + traits.tuple_start, traits.tuple_count);
    FOR_EACH_BIT(position, traits.prefers_tie)
        if (mentions[0] && mentions[position])
            add_hint(scanner, operands[position], operands[0], scanner->file->long_encoding);
    if (traits.is_rematerializable && mentions[0] && !operands[0].detail) {
        mentions[0]->variable->definition = instruction;
        mentions[0]->variable->recomputation = traits.cost;
    }
    if (instruction->mc.operand_count && operands[0].detail && mentions[0]) mentions[0]->variable->definition = NULL;
}

// Whether to compute a value anew for a transfer, rather than keep it in a register from its last mention.
static bool is_better_recomputed(const Scanner *scanner, const Variable *variable) {
    if (!variable->definition) return false;
    Cost move = scanner->file->classes[variable->register_class].move;
    float cycle_price = scanner->span->cycle_price;
    return variable->mentions->point < MAX(scanner->last_call, scanner->span->first) &&
           price_of(scanner->allocator, variable->recomputation, cycle_price) <=
               1.25f * price_of(scanner->allocator, move, cycle_price);
}

static void make_obsolete(Scanner *scanner, MachineInstruction *instruction) {
    Allocator *allocator = scanner->allocator;
    vector_push(allocator->arena, &allocator->obsolete, (InstructionSite){scanner->span->block, instruction});
}

static void scan_physical_copy(Scanner *scanner, MachineInstruction *copy, RunKind run, RegisterMask units) {
    if (scanner->run != run || scanner->run_targets & units) begin_step(scanner, copy, run);
    Variable *to = variable_of(scanner, (Register)copy->mc.operands[0].value);
    Variable *from = variable_of(scanner, (Register)copy->mc.operands[1].value);
    Transfer *transfer =
        create_transfer(scanner->allocator, to->register_class, scanner->point, scanner->point + 1, NULL);
    if (run == RUN_TO_PHYSICAL) {
        write_physical(scanner, units, units, scanner->point + 1);
        scanner->run_targets |= units;
        if (is_better_recomputed(scanner, from)) from = create_recomputed_twin(scanner->allocator, from);
    } else {
        read_physical(scanner, units);
    }
    add_mention(scanner, &transfer->from, from);
    add_mention(scanner, &transfer->to, to);
    make_obsolete(scanner, copy);
}

// Copies of sub-registers, of reserved registers and between kinds of register stay instructions.
static void scan_copy(Scanner *scanner, MachineInstruction *copy) {
    Operand target = copy->mc.operands[0];
    Operand source = copy->mc.operands[1];
    Variable *to = variable_of(scanner, (Register)target.value);
    Variable *from = variable_of(scanner, (Register)source.value);
    bool is_whole = !target.detail && !source.detail;
    bool is_plain = is_whole && to->register_class == from->register_class;
    if (is_plain && is_virtual(target) && is_virtual(source) && !to->mentions) {
        to->leader = from;
        make_obsolete(scanner, copy);
        return;
    }
    if (is_plain && is_virtual(target) != is_virtual(source)) {
        RegisterMask units = scanner->file->units[is_virtual(target) ? source.value : target.value];
        if (!(units & ~scanner->file->allocatable)) {
            scan_physical_copy(scanner, copy, is_virtual(target) ? RUN_FROM_PHYSICAL : RUN_TO_PHYSICAL, units);
            return;
        }
    }
    scan_instruction(scanner, copy);
    if (is_plain || !is_whole) add_hint(scanner, source, target, scanner->file->classes[to->register_class].move);
}

// Blocks. The two ends of a phi's transfer are met at different times, so the transfers are all made first.

static void create_phi_transfers(Allocator *allocator, BlockSpan *span) {
    const MachineBlock *block = span->block;
    span->first_transfer = allocator->transfers.count;
    FOR_EACH(phi, &block->phis) {
        unsigned register_class = allocator->variables[phi->result - FIRST_VIRTUAL_REGISTER].register_class;
        for (uint32_t position = 0; position < block->predecessors.count; position++)
            create_transfer(allocator, register_class, 0, 0, &span->in[position]);
    }
}

static Transfer *phi_transfer(const Scanner *scanner, const FlowEdge *edge, uint32_t phi) {
    uint32_t index = edge->to->first_transfer + phi * edge->to->block->predecessors.count + edge->position;
    return scanner->allocator->transfers.items[index];
}

static void leave_along(Scanner *scanner, FlowEdge *edge) {
    edge->departure = scanner->point + 1;
    const MachineBlock *target = edge->to->block;
    for (uint32_t phi = 0; phi < target->phis.count; phi++) {
        Mention *mention = &phi_transfer(scanner, edge, phi)->from;
        Variable *input = variable_of(scanner, target->phis.items[phi].inputs[edge->position]);
        mention->point = edge->departure;
        if (!edge->is_critical && input->defined_at < scanner->span->first && is_better_recomputed(scanner, input))
            input = create_recomputed_twin(scanner->allocator, input);
        add_mention(scanner, mention, input);
    }
}

static void scan_label(Scanner *scanner) {
    BlockSpan *span = scanner->span;
    const MachineBlock *block = span->block;
    begin_step(scanner, NULL, RUN_NONE);
    span->first = scanner->point;
    scanner->defined = 0;
    if (block->live_in) write_physical(scanner, block->live_in, block->live_in, scanner->point);
    for (uint32_t phi = 0; phi < block->phis.count; phi++) {
        for (uint32_t position = 0; position < block->predecessors.count; position++) {
            Mention *mention = &phi_transfer(scanner, &span->in[position], phi)->to;
            mention->point = span->first;
            add_mention(scanner, mention, variable_of(scanner, block->phis.items[phi].result));
        }
    }
}

static void scan_block(Scanner *scanner) {
    scan_label(scanner);
    FOR_EACH_MACHINE_INSTRUCTION(instruction, scanner->span->block) {
        unsigned opcode = instruction->mc.opcode;
        if (opcode == MACHINE_COPY && instruction->mc.operands[0].kind == instruction->mc.operands[1].kind)
            scan_copy(scanner, instruction);
        else if (opcode == scanner->file->jump_opcode && scanner->run != RUN_TERMINATORS)
            begin_step(scanner, instruction, RUN_TERMINATORS);
        else if (opcode != scanner->file->jump_opcode && opcode != MACHINE_LIFETIME_START &&
                 opcode != MACHINE_LIFETIME_END)
            scan_instruction(scanner, instruction);
    }
    if (scanner->run != RUN_TERMINATORS) begin_step(scanner, NULL, RUN_TERMINATORS);
    scanner->span->last = scanner->point + 1;
    for (FlowEdge *edge = scanner->span->out; edge; edge = edge->next_out)
        if (!edge->departure) leave_along(scanner, edge);
}

static void create_variables(Allocator *allocator) {
    const MachineFunction *function = allocator->function;
    const RegisterClass *classes = allocator->file->classes;
    allocator->variables = NEW_ARRAY(allocator->arena, Variable, function->registers.count);
    for (uint32_t index = 0; index < function->registers.count; index++)
        allocator->variables[index].register_class = classes[function->registers.items[index].register_class].widest;
    FOR_EACH_BIT(class, function->register_classes) allocator->in_play |= classes[classes[class].widest].units;
    allocator->in_play &= allocator->file->allocatable;
}

void scan_function(Allocator *allocator) {
    MachineFunction *function = allocator->function;
    describe_edges(allocator);
    create_variables(allocator);
    FOR_EACH(block, &function->blocks) create_phi_transfers(allocator, &allocator->spans[(*block)->index]);
    uint32_t step_bound = function->instruction_bound + 2 * function->blocks.count;
    vector_reserve(allocator->arena, &allocator->steps, step_bound);
    vector_reserve(allocator->arena, &allocator->mentions, 3 * step_bound);
    vector_reserve(allocator->arena, &allocator->obsolete, function->instruction_bound);
    create_fixed_table(allocator, step_bound);
    Scanner scanner = {allocator, allocator->file};
    FOR_EACH(block, &function->blocks) {
        scanner.span = &allocator->spans[(*block)->index];
        scan_block(&scanner);
    }
}
