// Runs allocated code on names instead of values. A fact says that one word of a register or slot holds one word of a
// register of the original code. Moves copy facts, the original copies and phis add names to them, and where paths meet
// only the common facts remain. Once that settles, each input must be found where its instruction reads it.
//
// It shares no analysis with the allocator. An instruction costs time for the facts about registers, and a block for
// those about slots too.
#include "codegen/allocate/check.h"

#include "base/sort.h"
#include "codegen/allocate/slot_facts.h"

// A place or a name is a word of a unit, or else of a slot or of a virtual register. A physical register's name is
// the same number as its place.
enum { WORDS_PER_UNIT = 2, FIRST_SLOT_PLACE = 64 * WORDS_PER_UNIT, MAX_WORDS = 8 };

typedef uint64_t Fact; // the place, then the name
typedef VECTOR(Fact) FactVector;

typedef struct {
    uint32_t words[MAX_WORDS];
    unsigned count;
} Words;

typedef struct {
    const MachineInstruction *instruction;
    const Operand *operands;
} Original;

typedef struct {
    FactVector facts; // sorted
    bool is_reached, is_stale;
} EntryState;

struct AllocationRecord {
    MachineFunction *function;
    const RegisterFile *file;
    Arena *arena;
    VECTOR(Original) originals;
    Register *copied_from; // for each virtual register, the one that it is a plain copy of, or 0
    uint8_t *unwritten;    // for each virtual register, the words that nothing gives a value

    EntryState *entries; // by block index
    FactVector in_registers, added, leaving;
    SlotFacts in_slots;
    RegisterMask defined; // the physical registers that the original code has set in this block
    const MachineBlock *block;
    bool reports;
};

static uint32_t place_of(Fact fact) {
    return (uint32_t)(fact >> 32);
}

static uint32_t name_of(Fact fact) {
    return (uint32_t)fact;
}

static Fact make_fact(uint32_t place, uint32_t name) {
    return (Fact)place << 32 | name;
}

static const RegisterClass *class_of(const AllocationRecord *record, Register reg) {
    return &record->file->classes[is_virtual_register(reg) ? virtual_register(record->function, reg)->register_class
                                                           : record->file->class_of(reg)];
}

static Register root_of(const AllocationRecord *record, Register reg) {
    while (record->copied_from[reg - FIRST_VIRTUAL_REGISTER]) reg = record->copied_from[reg - FIRST_VIRTUAL_REGISTER];
    return reg;
}

static bool is_plain_copy(const AllocationRecord *record, const McInstruction *copy) {
    const Operand *operands = copy->operands;
    return copy->opcode == MACHINE_COPY && is_virtual(operands[0]) && is_virtual(operands[1]) && !operands[0].detail &&
           !operands[1].detail &&
           class_of(record, (Register)operands[0].value)->widest ==
               class_of(record, (Register)operands[1].value)->widest;
}

// As a mask of those of the whole register.
static unsigned word_mask(const AllocationRecord *record, Operand operand) {
    unsigned count =
        operand.detail ? sub_register_words(operand.detail) : class_of(record, (Register)operand.value)->size / 4u;
    return (unsigned)low_mask(count) << sub_register_first_word(operand.detail);
}

// Counted from the operand's first word.
static unsigned unwritten_words(const AllocationRecord *record, Operand operand) {
    if (!is_virtual(operand)) return 0;
    return (record->unwritten[operand.value - FIRST_VIRTUAL_REGISTER] & word_mask(record, operand)) >>
           sub_register_first_word(operand.detail);
}

static bool inherit_unwritten(AllocationRecord *record, Operand to, Operand from) {
    if (!is_virtual(to)) return false;
    uint8_t *words = &record->unwritten[to.value - FIRST_VIRTUAL_REGISTER], old = *words;
    *words |= (uint8_t)(unwritten_words(record, from) << sub_register_first_word(to.detail));
    return *words != old;
}

// A vector may be defined in part. Its other words, and their copies, need not be anywhere.
static void find_unwritten_words(AllocationRecord *record) {
    const MachineFunction *function = record->function;
    record->unwritten = NEW_ARRAY(record->arena, uint8_t, function->registers.count);
    bool changed = false;
    for (uint32_t number = 1; number < record->originals.count; number++) {
        const McInstruction *mc = &record->originals.items[number].instruction->mc;
        for (unsigned position = 0; position < mc->operand_count; position++) {
            Operand part = mc->operands[position];
            if (!is_virtual(part) || !part.detail || !(part.flags & OPERAND_DEFINED)) continue;
            uint8_t *words = &record->unwritten[part.value - FIRST_VIRTUAL_REGISTER];
            *words = (uint8_t)((part.flags & OPERAND_UNDEFINED ? UINT8_MAX : *words) & ~word_mask(record, part));
            changed = true;
        }
    }
    while (changed) {
        changed = false;
        FOR_EACH(block, &function->blocks) {
            FOR_EACH(phi, &(*block)->phis)
                for (uint32_t position = 0; position < (*block)->predecessors.count; position++)
                    changed |= inherit_unwritten(record, use_of(phi->result), use_of(phi->inputs[position]));
            FOR_EACH_MACHINE_INSTRUCTION(copy, *block)
                if (copy->mc.opcode == MACHINE_COPY)
                    changed |= inherit_unwritten(record, copy->mc.operands[0], copy->mc.operands[1]);
        }
    }
}

AllocationRecord *record_for_checking(MachineFunction *function, const RegisterFile *file) {
    Arena *arena = function->scratch;
    AllocationRecord *record = NEW(arena, AllocationRecord);
    *record = (AllocationRecord){function, file, arena};
    record->copied_from = NEW_ARRAY(arena, Register, function->registers.count);
    vector_resize(arena, &record->originals, 1);
    FOR_EACH(block, &function->blocks) {
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block) {
            const McInstruction *mc = &instruction->mc;
            instruction->number = record->originals.count;
            vector_push(arena, &record->originals,
                        (Original){instruction, arena_copy(arena, mc->operands, mc->operand_count * sizeof(Operand))});
            if (is_plain_copy(record, mc))
                record->copied_from[mc->operands[0].value - FIRST_VIRTUAL_REGISTER] = (Register)mc->operands[1].value;
        }
    }
    find_unwritten_words(record);
    return record;
}

// Words and facts.

// The places or names of a register operand.
static Words words_of(const AllocationRecord *record, Operand operand) {
    Register reg = (Register)operand.value;
    Words result = {.count = operand.detail ? sub_register_words(operand.detail) : class_of(record, reg)->size / 4u};
    if (is_virtual_register(reg)) {
        for (unsigned word = 0; word < result.count; word++)
            result.words[word] = root_of(record, reg) * MAX_WORDS + sub_register_first_word(operand.detail) + word;
        return result;
    }
    RegisterMask units = record->file->units[reg];
    unsigned words_in_unit = result.count / count_ones(units);
    for (unsigned word = 0; word < result.count; word++)
        result.words[word] =
            (count_trailing_zeros(units) + word / words_in_unit) * WORDS_PER_UNIT + word % words_in_unit;
    return result;
}

static Words slot_words(Operand slot, unsigned count) {
    Words result = {.count = count};
    for (unsigned word = 0; word < count; word++)
        result.words[word] = FIRST_SLOT_PLACE + (uint32_t)slot.value * MAX_WORDS + word;
    return result;
}

static void add_fact(AllocationRecord *record, Fact fact) {
    if (place_of(fact) < FIRST_SLOT_PLACE)
        vector_push(record->arena, &record->in_registers, fact);
    else
        add_slot_fact(record->arena, &record->in_slots, place_of(fact), name_of(fact));
}

static void remove_matching(FactVector *facts, Fact mask, Fact pattern) {
    uint32_t kept = 0;
    FOR_EACH(fact, facts)
        if ((*fact & mask) != pattern) facts->items[kept++] = *fact;
    facts->count = kept;
}

static void forget_place(AllocationRecord *record, uint32_t place) {
    if (place < FIRST_SLOT_PLACE)
        remove_matching(&record->in_registers, make_fact(UINT32_MAX, 0), make_fact(place, 0));
    else
        forget_slot_facts(&record->in_slots, BY_PLACE, place);
}

static void forget_name(AllocationRecord *record, uint32_t name) {
    remove_matching(&record->in_registers, UINT32_MAX, name);
    forget_slot_facts(&record->in_slots, BY_NAME, name);
}

static void commit_added(AllocationRecord *record) {
    FOR_EACH(fact, &record->added) add_fact(record, *fact);
    record->added.count = 0;
}

// Prepares to call `name` all that is called `old`.
static void propose_name(AllocationRecord *record, uint32_t old, uint32_t name) {
    FOR_EACH(fact, &record->in_registers)
        if (name_of(*fact) == old) vector_push(record->arena, &record->added, make_fact(place_of(*fact), name));
    FOR_EACH_SLOT_FACT(fact, &record->in_slots, BY_NAME, old)
        vector_push(record->arena, &record->added, make_fact(fact->keys[BY_PLACE], name));
}

// Prepares to give `place` all the names that `old` has.
static void propose_place(AllocationRecord *record, uint32_t old, uint32_t place) {
    FOR_EACH(fact, &record->in_registers)
        if (place_of(*fact) == old) vector_push(record->arena, &record->added, make_fact(place, name_of(*fact)));
    FOR_EACH_SLOT_FACT(fact, &record->in_slots, BY_PLACE, old)
        vector_push(record->arena, &record->added, make_fact(place, fact->keys[BY_NAME]));
}

static bool holds(AllocationRecord *record, Words places, Words names, unsigned excused) {
    unsigned found = excused;
    FOR_EACH(fact, &record->in_registers)
        for (unsigned word = 0; word < names.count; word++)
            found |= (unsigned)(*fact == make_fact(places.words[word], names.words[word])) << word;
    return found == low_mask(names.count);
}

// Gives `units` new contents, of which the `results` have their own names.
static void overwrite_units(AllocationRecord *record, RegisterMask units, RegisterMask results) {
    uint32_t kept = 0;
    FOR_EACH(fact, &record->in_registers) {
        bool loses_place = units >> place_of(*fact) / WORDS_PER_UNIT & 1;
        bool loses_name = name_of(*fact) < FIRST_SLOT_PLACE && units >> name_of(*fact) / WORDS_PER_UNIT & 1;
        if (!loses_place && !loses_name) record->in_registers.items[kept++] = *fact;
    }
    record->in_registers.count = kept;
    FOR_EACH_BIT(unit, units)
        for (uint32_t word = (uint32_t)unit * WORDS_PER_UNIT; word < (unit + 1) * WORDS_PER_UNIT; word++)
            forget_slot_facts(&record->in_slots, BY_NAME, word);
    FOR_EACH_BIT(unit, results)
        for (uint32_t word = (uint32_t)unit * WORDS_PER_UNIT; word < (unit + 1) * WORDS_PER_UNIT; word++)
            add_fact(record, make_fact(word, word));
    record->defined = (record->defined & ~units) | results;
}

// Instructions.

static void require(const AllocationRecord *record, bool condition, const MachineInstruction *instruction,
                    unsigned position, const char *problem) {
    if (condition || !record->reports) return;
    fail_internal("wrong allocation in block %u: operand %u of instruction %u (opcode %u) %s", record->block->index,
                  position, instruction->number, instruction->mc.opcode, problem);
}

static void run_move(AllocationRecord *record, const MachineInstruction *move) {
    Operand to = move->mc.operands[0];
    Operand from = move->mc.operands[1];
    Words target = words_of(record, to.kind == OPERAND_REGISTER ? to : from);
    Words source = from.kind == OPERAND_REGISTER ? words_of(record, from) : slot_words(from, target.count);
    if (to.kind != OPERAND_REGISTER) {
        target = slot_words(to, target.count);
        require(record, record->function->frame.slots.items[to.value].size >= 4 * target.count, move, 0,
                "is too small");
    } else {
        require(record, !(record->file->units[to.value] & ~record->file->allocatable), move, 0, "is reserved");
    }
    require(record, source.count == target.count, move, 1, "has another size");
    for (unsigned word = 0; word < source.count; word++) propose_place(record, source.words[word], target.words[word]);
    for (unsigned word = 0; word < target.count; word++) forget_place(record, target.words[word]);
    commit_added(record);
}

// A copy of the original code that will be dropped.
static void run_renaming(AllocationRecord *record, Operand to, Operand from) {
    Words names = words_of(record, to);
    Words old = words_of(record, from);
    for (unsigned word = 0; word < names.count; word++) propose_name(record, old.words[word], names.words[word]);
    for (unsigned word = 0; word < names.count; word++) forget_name(record, names.words[word]);
    commit_added(record);
    if (is_virtual(to)) return;
    record->defined |= record->file->units[to.value];
    FOR_EACH_BIT(word, unwritten_words(record, from))
        record->defined &= ~(UINT64_C(1) << names.words[word] / WORDS_PER_UNIT);
}

// A value in SSA form is new each time round a loop. Old facts about it need not be removed, as they do not hold on
// entry to the loop and so never settle.
static void define(AllocationRecord *record, Operand now, Operand original, bool is_redefinition) {
    if (!is_virtual(original)) {
        overwrite_units(record, record->file->units[now.value], record->file->units[now.value]);
        return;
    }
    Words places = words_of(record, now);
    Words names = words_of(record, original);
    for (unsigned word = 0; word < names.count; word++) {
        if (is_redefinition) forget_name(record, names.words[word]);
        forget_place(record, places.words[word]);
        add_fact(record, make_fact(places.words[word], names.words[word]));
    }
}

static bool reads_right_value(AllocationRecord *record, Operand now, Operand original) {
    if (original.flags & OPERAND_UNDEFINED) return true;
    if (!is_virtual(original) && record->file->units[original.value] & ~(record->defined & record->file->allocatable))
        return true;
    return holds(record, words_of(record, now), words_of(record, original), unwritten_words(record, original));
}

static void check_inputs(AllocationRecord *record, const MachineInstruction *instruction, const Operand *original,
                         InstructionTraits traits) {
    const Operand *now = instruction->mc.operands;
    unsigned first = count_trailing_zeros(traits.commutes);
    unsigned second = bit_length(traits.commutes) - 1;
    bool is_swapped = traits.commutes && reads_right_value(record, now[first], original[second]) &&
                      reads_right_value(record, now[second], original[first]);
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        if (now[position].kind != OPERAND_REGISTER || !now[position].value || now[position].flags & OPERAND_DEFINED)
            continue;
        if (is_swapped && (position == first || position == second)) continue;
        require(record, reads_right_value(record, now[position], original[position]), instruction, position,
                "does not hold its value");
    }
    FOR_EACH_BIT(unit, instruction->call ? instruction->call->reads & record->defined & record->file->allocatable : 0) {
        Words word = {{(uint32_t)unit * WORDS_PER_UNIT}, 1};
        require(record, holds(record, word, word, 0), instruction, (unsigned)unit, "is an argument that is lost");
    }
}

static RegisterMask units_of(const AllocationRecord *record, Operand operand) {
    return operand.kind == OPERAND_REGISTER ? record->file->units[operand.value] : 0;
}

static void check_sharing(const AllocationRecord *record, const MachineInstruction *instruction, unsigned output) {
    const Operand *now = instruction->mc.operands;
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand other = now[position];
        if (other.flags & OPERAND_TIED && other.flags >> TIE_SHIFT == output)
            require(record, other.value == now[output].value, instruction, position, "is not in the tied register");
        else if (position != output && (other.flags & OPERAND_DEFINED || now[output].flags & OPERAND_EARLY))
            require(record, !(units_of(record, other) & units_of(record, now[output])), instruction, position,
                    "shares a register with a result");
    }
}

static void check_constraints(const AllocationRecord *record, const MachineInstruction *instruction,
                              const Operand *original, InstructionTraits traits) {
    const RegisterFile *file = record->file;
    for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
        Operand now = instruction->mc.operands[position];
        if (!is_virtual(original[position])) continue;
        RegisterMask allowed = class_of(record, (Register)original[position].value)->units & file->allocatable;
        if (position < 8 && traits.needs_short >> position & 1) allowed &= file->classes[file->short_class].units;
        if (instruction->mc.opcode == MACHINE_INLINE_ASSEMBLY && instruction->call)
            allowed &= ~instruction->call->clobbers;
        require(record, !(file->units[now.value] & ~allowed), instruction, position, "is outside its class");
        bool follows = position > traits.tuple_start && position < traits.tuple_start + traits.tuple_count;
        require(record, !follows || now.value == instruction->mc.operands[position - 1].value + 1, instruction,
                position, "does not follow the rest of its tuple");
        if (now.flags & OPERAND_DEFINED) check_sharing(record, instruction, position);
    }
}

static void run_rematerialization(AllocationRecord *record, const MachineInstruction *instruction, Original original) {
    const McInstruction *mc = &instruction->mc;
    bool is_same = mc->opcode == original.instruction->mc.opcode &&
                   !memcmp(mc->operands + 1, original.operands + 1, (mc->operand_count - 1u) * sizeof(Operand));
    require(record, is_same && record->file->traits(record->function, instruction).is_rematerializable, instruction, 0,
            "cannot be computed again");
    define(record, mc->operands[0], original.operands[0], false);
}

static bool will_be_dropped(const MachineInstruction *instruction) {
    for (unsigned position = 0; position < instruction->mc.operand_count; position++)
        if (is_virtual(instruction->mc.operands[position])) return true;
    return false;
}

static void leave_block(AllocationRecord *record, const MachineBlock *target);

static void run_original(AllocationRecord *record, const MachineInstruction *instruction, const Operand *original) {
    const McInstruction *mc = &instruction->mc;
    InstructionTraits traits = record->file->traits(record->function, instruction);
    if (will_be_dropped(instruction)) {
        require(record, mc->opcode == MACHINE_COPY || traits.is_rematerializable, instruction, 0, "has no register");
        if (mc->opcode == MACHINE_COPY && !is_plain_copy(record, mc)) run_renaming(record, original[0], original[1]);
        return;
    }
    if (record->reports) {
        check_inputs(record, instruction, original, traits);
        check_constraints(record, instruction, original, traits);
    }
    if (instruction->call) {
        overwrite_units(record, instruction->call->clobbers, instruction->call->results);
        if (instruction->call->landing_pad) leave_block(record, instruction->call->landing_pad);
    }
    for (unsigned position = 0; position < mc->operand_count; position++)
        if (mc->operands[position].kind == OPERAND_REGISTER && mc->operands[position].flags & OPERAND_DEFINED)
            define(record, mc->operands[position], original[position], original[position].detail);
}

// Blocks.

static void load_facts(AllocationRecord *record, const FactVector *facts) {
    record->in_registers.count = 0;
    clear_slot_facts(&record->in_slots);
    FOR_EACH(fact, facts) add_fact(record, *fact);
}

static bool is_phi_result(const MachineBlock *block, uint32_t name) {
    FOR_EACH(phi, &block->phis)
        if (phi->result == name / MAX_WORDS) return true;
    return false;
}

static void propose_phi_names(AllocationRecord *record, const MachineBlock *target) {
    uint32_t position = 0;
    while (target->phis.count && target->predecessors.items[position] != record->block) position++;
    FOR_EACH(phi, &target->phis) {
        Words names = words_of(record, use_of(phi->result));
        Words old = words_of(record, use_of(phi->inputs[position]));
        for (unsigned word = 0; word < names.count; word++) propose_name(record, old.words[word], names.words[word]);
    }
}

// The sorted facts that hold on arrival at `target`.
static const FactVector *facts_on_edge(AllocationRecord *record, const MachineBlock *target) {
    propose_phi_names(record, target);
    FactVector *result = &record->leaving;
    SWAP(*result, record->added);
    record->added.count = 0;
    FOR_EACH(fact, &record->in_registers)
        if (!is_phi_result(target, name_of(*fact))) vector_push(record->arena, result, *fact);
    FOR_EACH(fact, &record->in_slots.all)
        if (!fact->is_forgotten && !is_phi_result(target, fact->keys[BY_NAME]))
            vector_push(record->arena, result, make_fact(fact->keys[BY_PLACE], fact->keys[BY_NAME]));

    sort_keys(record->arena, result->items, result->count);
    uint32_t kept = 0;
    FOR_EACH(fact, result)
        if (!kept || result->items[kept - 1] != *fact) result->items[kept++] = *fact;
    result->count = kept;
    return result;
}

static void leave_block(AllocationRecord *record, const MachineBlock *target) {
    if (record->reports) return;
    EntryState *entry = &record->entries[target->index];
    const FactVector *arriving = facts_on_edge(record, target);
    if (!entry->is_reached) {
        Fact *facts = arena_copy(record->arena, arriving->items, arriving->count * sizeof(Fact));
        *entry = (EntryState){{facts, arriving->count, arriving->count}, true, true};
        return;
    }
    uint32_t kept = 0;
    uint32_t next = 0;
    FOR_EACH(fact, &entry->facts) {
        while (next < arriving->count && arriving->items[next] < *fact) next++;
        if (next < arriving->count && arriving->items[next] == *fact) entry->facts.items[kept++] = *fact;
    }
    entry->is_stale |= kept != entry->facts.count;
    entry->facts.count = kept;
}

static void run_block(AllocationRecord *record, const MachineBlock *block) {
    record->block = block;
    record->defined = 0;
    load_facts(record, &record->entries[block->index].facts);
    if (block->live_in) overwrite_units(record, block->live_in, block->live_in);
    const MachineBlock *landing_pad = NULL;
    FOR_EACH_MACHINE_INSTRUCTION(instruction, block) {
        Original original = record->originals.items[instruction->number];
        if (instruction->call && instruction->call->landing_pad) landing_pad = instruction->call->landing_pad;
        if (original.instruction == instruction)
            run_original(record, instruction, original.operands);
        else if (original.instruction)
            run_rematerialization(record, instruction, original);
        else if (instruction->mc.opcode == MACHINE_COPY)
            run_move(record, instruction);
    }
    FOR_EACH(edge, &block->successors)
        if (edge->target != landing_pad) leave_block(record, edge->target);
}

// Runs a block if its facts have changed, and then the blocks on its edges, which stand last in the layout.
static bool run_if_stale(AllocationRecord *record, const MachineBlock *block, bool follows_edges) {
    if (!record->entries[block->index].is_stale) return false;
    record->entries[block->index].is_stale = false;
    run_block(record, block);
    FOR_EACH(edge, &block->successors)
        if (follows_edges && edge->target->last && !edge->target->last->number)
            run_if_stale(record, edge->target, false);
    return true;
}

static void settle(AllocationRecord *record) {
    for (bool has_run = true; has_run;) {
        has_run = false;
        FOR_EACH(block, &record->function->blocks) has_run |= run_if_stale(record, *block, true);
    }
}

void check_allocation(AllocationRecord *record) {
    const MachineFunction *function = record->function;
    record->in_slots =
        create_slot_facts(record->arena, FIRST_SLOT_PLACE + (size_t)function->frame.slots.count * MAX_WORDS,
                          (FIRST_VIRTUAL_REGISTER + (size_t)function->registers.count) * MAX_WORDS);
    record->entries = NEW_ARRAY(record->arena, EntryState, function->blocks_by_index.count);
    record->entries[function->blocks.items[0]->index] = (EntryState){.is_reached = true, .is_stale = true};
    settle(record);
    record->reports = true;
    FOR_EACH(block, &function->blocks)
        if (record->entries[(*block)->index].is_reached) run_block(record, *block);
}
