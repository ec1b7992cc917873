// Forms pre- and post-indexed accesses. An addition `next = base + step` joins an access at `base` or at `next`, if
// `base` can then die there: its later accesses, if any, move over to `next`.
//
// One walk numbers the instructions and lists the readers of each register. Since blocks come in reverse postorder, a
// reader with a lower number cannot follow within one turn of the loop. Each addition looks at a bounded list.
#include "arch/arm/lower/neon/neon.h"
#include "arch/arm/lower/peepholes/peepholes.h"
#include "base/bitset.h"

// Up to LONGEST_RUN, every multiple of 4 is an immediate of an addition.
enum { LONGEST_INDEX = 255, LONGEST_RUN = 1024 };
enum { MOST_READERS = 24, VALUE = 0, BASE = 1, OFFSET = 2 };

typedef struct Reader {
    MachineInstruction *instruction;
    MachineBlock *block;
    struct Reader *earlier;
} Reader;

typedef struct {
    Selector *selector;
    const Dominators *dominators;
    Reader **latest_readers; // by register, for the operands of additions only
    VECTOR(Reader) additions;
} Indexer;

typedef struct {
    uint16_t plain, before, after;
    uint8_t bits;
    bool is_signed;
} Forms;

#define FORMS(NAME, bits, is_signed)                                                                                   \
    { ARM_##NAME##_IMMEDIATE, ARM_##NAME##_PRE_INDEX, ARM_##NAME##_POST_INDEX, bits, is_signed }

static const Forms *forms_of(const MachineInstruction *access) {
    static const Forms ALL[] = {FORMS(LDR, 32, false), FORMS(STR, 32, false),  FORMS(LDRB, 8, false),
                                FORMS(STRB, 8, false), FORMS(LDRH, 16, false), FORMS(STRH, 16, false),
                                FORMS(LDRSB, 8, true), FORMS(LDRSH, 16, true)};
    for (size_t index = 0; index < COUNT_OF(ALL); index++)
        if (ALL[index].plain == access->mc.opcode) return &ALL[index];
    return NULL;
}

static bool is_step(const Selector *selector, const MachineInstruction *instruction) {
    const McInstruction *mc = &instruction->mc;
    return (mc->opcode == ARM_ADD_IMMEDIATE || mc->opcode == ARM_SUB_IMMEDIATE) && !mc->condition &&
           mc->flag_mode != FLAGS_SET && register_at(selector, mc->operands[1]) &&
           (uint32_t)mc->operands[2].value <= LONGEST_RUN;
}

static int32_t step_of(const MachineInstruction *addition) {
    return addition->mc.opcode == ARM_ADD_IMMEDIATE ? addition->mc.operands[2].value : -addition->mc.operands[2].value;
}

static Reader **readers_of(const Indexer *indexer, Operand reg) {
    return &indexer->latest_readers[(Register)reg.value - FIRST_VIRTUAL_REGISTER];
}

static bool is_access_from(const MachineInstruction *instruction, Operand base) {
    return forms_of(instruction) && is_same_operand(instruction->mc.operands[BASE], base) &&
           !is_same_operand(instruction->mc.operands[VALUE], base);
}

static bool block_dominates(const Indexer *indexer, const MachineBlock *above, const MachineBlock *below) {
    const Block *order = indexer->selector->loops->order.items;
    return dominates(indexer->dominators, order[above->index], order[below->index]);
}

static bool are_in_one_loop(const Indexer *indexer, const MachineBlock *one, const MachineBlock *other) {
    const Loops *loops = indexer->selector->loops;
    return loop_of(loops, loops->order.items[one->index]) == loop_of(loops, loops->order.items[other->index]);
}

// Whether `access` can define the addition's result: it comes first, or in the same block before every reader.
static bool can_take_over(const Indexer *indexer, const Reader *access, const Reader *addition) {
    Operand base = addition->instruction->mc.operands[1], next = addition->instruction->mc.operands[0];
    if (!are_in_one_loop(indexer, access->block, addition->block) ||
        !are_in_one_loop(indexer, access->block, register_at(indexer->selector, base)->block) ||
        is_same_operand(access->instruction->mc.operands[VALUE], next))
        return false;
    if (access->instruction->number < addition->instruction->number)
        return block_dominates(indexer, access->block, addition->block);
    if (access->block != addition->block || register_at(indexer->selector, next)->read_count > MOST_READERS)
        return false;
    for (const Reader *reader = *readers_of(indexer, next); reader; reader = reader->earlier)
        if (reader->instruction->number < access->instruction->number) return false;
    return true;
}

// Whether a reader of the base that follows `access` can read the sum instead.
static bool can_move_over(const Indexer *indexer, const Reader *reader, const Reader *access,
                          const MachineInstruction *addition) {
    const MachineInstruction *instruction = reader->instruction;
    if (!is_access_from(instruction, addition->mc.operands[1]) || optimizes_for_size(indexer->selector->function))
        return false;
    const Forms *forms = forms_of(instruction);
    return block_dominates(indexer, access->block, reader->block) &&
           arm_is_access_offset(subtarget_of(indexer->selector), integer_type(forms->bits), forms->is_signed,
                                (int64_t)instruction->mc.operands[OFFSET].value - step_of(addition));
}

static bool lets_base_die(const Indexer *indexer, const Reader *access, const MachineInstruction *addition) {
    for (const Reader *reader = *readers_of(indexer, addition->mc.operands[1]);
         reader && reader->instruction->number > access->instruction->number; reader = reader->earlier)
        if (reader->instruction != addition && !can_move_over(indexer, reader, access, addition)) return false;
    return true;
}

// The access changes in place, so that the lists of readers stay true.
static void merge(Indexer *indexer, const Reader *access, const Reader *addition, bool steps_first) {
    Selector *selector = indexer->selector;
    MachineInstruction *instruction = access->instruction;
    Operand next = addition->instruction->mc.operands[0], base = addition->instruction->mc.operands[1];
    int32_t step = step_of(addition->instruction);
    for (Reader *reader = *readers_of(indexer, base); reader && reader->instruction->number > instruction->number;
         reader = reader->earlier) {
        if (reader->instruction == addition->instruction) continue;
        reader->instruction->mc.operands[BASE].value = next.value;
        reader->instruction->mc.operands[OFFSET].value -= step;
        register_at(selector, next)->read_count++;
    }
    Operand value = instruction->mc.operands[VALUE];
    bool loads = value.flags & OPERAND_DEFINED;
    Operand operands[] = {loads ? value : next, loads ? next : value, base, immediate_operand(step)};
    instruction->mc.opcode = steps_first ? forms_of(instruction)->before : forms_of(instruction)->after;
    instruction->mc.operands = arena_copy(selector->machine->arena, operands, sizeof operands);
    instruction->mc.operand_count = COUNT_OF(operands);
    mark_operands(selector, instruction);
    register_at(selector, next)->block = access->block;
    remove_machine_instruction(addition->block, addition->instruction);
    *readers_of(indexer, base) = NULL;
}

// A phi, or a block that is not searched, is on no list of readers, and would keep the base alive.
static bool has_all_readers_listed(const Indexer *indexer, Operand reg) {
    uint32_t count = register_at(indexer->selector, reg)->read_count;
    if (count > MOST_READERS) return false;
    for (const Reader *reader = *readers_of(indexer, reg); reader; reader = reader->earlier) count--;
    return count == 0;
}

static bool try_access(Indexer *indexer, const Reader *access, const Reader *addition, Operand from) {
    const MachineInstruction *sum = addition->instruction;
    if (!is_access_from(access->instruction, from) || sum->mc.operands[2].value > LONGEST_INDEX) return false;
    int32_t offset = access->instruction->mc.operands[OFFSET].value;
    bool is_from_sum = is_same_operand(from, sum->mc.operands[0]);
    bool steps_first = offset == (is_from_sum ? 0 : step_of(sum));
    if ((!steps_first && (is_from_sum || offset)) ||
        is_same_operand(access->instruction->mc.operands[VALUE], sum->mc.operands[1]) ||
        !can_take_over(indexer, access, addition) || !lets_base_die(indexer, access, sum))
        return false;
    merge(indexer, access, addition, steps_first);
    return true;
}

// A vector access takes no offset, so the later accesses of a run each have an addition of their own.
static bool is_longer_step(const Selector *selector, const MachineInstruction *instruction, int32_t step) {
    if (instruction->mc.opcode != ARM_ADD_IMMEDIATE || !is_step(selector, instruction)) return false;
    int32_t rest = step_of(instruction) - step;
    return rest > 0 && (rest <= LONGEST_INDEX || rest % 4 == 0);
}

static void list_reader(Indexer *indexer, Operand reg, Reader reader) {
    Reader **link = readers_of(indexer, reg);
    while (*link && (*link)->instruction->number > reader.instruction->number) link = &(*link)->earlier;
    reader.earlier = *link;
    *link = arena_copy(indexer->selector->function->scratch, &reader, sizeof reader);
    register_at(indexer->selector, reg)->read_count++;
}

// A vector access can step its base only past what it moves. Longer steps from that base then start from the new one.
static bool try_vector_access(Indexer *indexer, const Reader *access, const Reader *addition) {
    Selector *selector = indexer->selector;
    McInstruction *mc = &access->instruction->mc;
    SteppingForm form = stepping_form(selector, access->instruction);
    Operand next = addition->instruction->mc.operands[0], base = addition->instruction->mc.operands[1];
    if (!form.opcode || form.size != step_of(addition->instruction) || !can_take_over(indexer, access, addition))
        return false;
    Reader *readers = *readers_of(indexer, base);
    for (const Reader *reader = readers; reader != access; reader = reader->earlier)
        if (reader->instruction != addition->instruction &&
            (!is_longer_step(selector, reader->instruction, form.size) ||
             !block_dominates(indexer, access->block, reader->block)))
            return false;
    for (const Reader *reader = readers; reader != access; reader = reader->earlier) {
        if (reader->instruction == addition->instruction) continue;
        reader->instruction->mc.operands[1].value = next.value;
        reader->instruction->mc.operands[2].value -= form.size;
        list_reader(indexer, next, *reader);
    }
    Operand *operands = NEW_UNINITIALIZED(selector->machine->arena, Operand, mc->operand_count + 1);
    operands[0] = next;
    for (unsigned position = 0; position < mc->operand_count; position++) {
        operands[position + 1] = mc->operands[position];
        if (mc->operands[position].flags & OPERAND_TIED) operands[position + 1].flags += 1 << TIE_SHIFT;
    }
    operands[form.base_position + 1] = tied_use_of((Register)base.value, 0);
    mc->opcode = form.opcode;
    mc->operands = operands;
    mc->operand_count++;
    register_at(selector, next)->block = access->block;
    remove_machine_instruction(addition->block, addition->instruction);
    *readers_of(indexer, base) = NULL;
    return true;
}

static void try_addition(Indexer *indexer, const Reader *addition) {
    const Operand *operands = addition->instruction->mc.operands;
    if (!has_all_readers_listed(indexer, operands[1])) return;
    for (int position = 1; position >= 0; position--) {
        const Reader *reader = *readers_of(indexer, operands[position]);
        for (unsigned count = 0; reader && count < MOST_READERS; reader = reader->earlier, count++)
            if (try_access(indexer, reader, addition, operands[position]) ||
                (position && try_vector_access(indexer, reader, addition)))
                return;
    }
}

// In code for speed only loops repay the search, unless there are vector accesses, which take no offset.
static bool is_searched(const Indexer *indexer, const MachineBlock *block) {
    Selector *selector = indexer->selector;
    return block->loop_depth || optimizes_for_size(selector->function) || arm_selector(selector)->has_vector_accesses;
}

static void list_readers(Indexer *indexer, BitSet wanted) {
    Selector *selector = indexer->selector;
    FOR_EACH(block, &selector->machine->blocks) {
        if (!is_searched(indexer, *block)) continue;
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block) {
            for (unsigned position = 0; position < instruction->mc.operand_count; position++) {
                Operand operand = instruction->mc.operands[position];
                if (operand.kind != OPERAND_REGISTER || operand.flags & OPERAND_DEFINED ||
                    !bitset_contains(wanted, (Register)operand.value))
                    continue;
                Reader reader = {instruction, *block, *readers_of(indexer, operand)};
                *readers_of(indexer, operand) = arena_copy(selector->function->scratch, &reader, sizeof reader);
            }
        }
    }
}

void form_indexed_accesses(Selector *selector) {
    Arena *scratch = selector->function->scratch;
    Indexer indexer = {selector, dominators_of(selector->function)};
    BitSet wanted = bitset_create(scratch, FIRST_VIRTUAL_REGISTER + selector->registers.count);
    uint32_t number = 0;
    FOR_EACH(block, &selector->machine->blocks) {
        if (!is_searched(&indexer, *block)) continue;
        FOR_EACH_MACHINE_INSTRUCTION(instruction, *block) {
            instruction->number = ++number;
            if (!is_step(selector, instruction)) continue;
            vector_push(scratch, &indexer.additions, (Reader){instruction, *block});
            bitset_add(wanted, (Register)instruction->mc.operands[0].value);
            bitset_add(wanted, (Register)instruction->mc.operands[1].value);
        }
    }
    if (!indexer.additions.count) return;
    indexer.latest_readers = NEW_ARRAY(scratch, Reader *, selector->registers.count);
    list_readers(&indexer, wanted);
    FOR_EACH(addition, &indexer.additions) try_addition(&indexer, addition);
}
