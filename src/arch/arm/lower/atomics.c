// Atomic accesses and fences. An ordering becomes barriers around the access, or on ARMv8 its acquire or release form.
#include "arch/arm/lower/atomics.h"

#include "arch/arm/lower/selection.h"

static bool releases(Ordering ordering) {
    return ordering >= ORDERING_RELEASE;
}

static bool acquires(Ordering ordering) {
    return ordering == ORDERING_ACQUIRE || ordering >= ORDERING_ACQUIRE_RELEASE;
}

// A compare-exchange is as strong as the stronger of its two orderings.
static Ordering strongest_ordering(const Instruction *access) {
    Ordering ordering = access_ordering(access);
    Ordering on_failure = access->opcode == OP_CMPXCHG ? failure_ordering(access) : ORDERING_NONE;
    if (ordering == ORDERING_RELEASE && on_failure == ORDERING_ACQUIRE) return ORDERING_ACQUIRE_RELEASE;
    return MAX(ordering, on_failure);
}

// The ordering that the access's own instructions give it.
static Ordering built_in_ordering(Selector *selector, Value access) {
    return ARM_HAS(subtarget_of(selector), ACQUIRE_RELEASE)
               ? strongest_ordering(instruction_of(selector->function, access))
               : ORDERING_NONE;
}

// Within one thread, it is enough that no pass moves memory accesses across.
static void emit_barrier(Selector *selector, const Instruction *access) {
    const ArmSubtarget *subtarget = subtarget_of(selector);
    if (access->flags & FLAG_SINGLE_THREAD) {
        emit_compiler_barrier(selector);
    } else if (ARM_HAS(subtarget, BARRIERS)) {
        EMIT(selector, ARM_DMB, immediate_operand(ARM_HAS(subtarget, M_PROFILE) ? ARM_BARRIER_SY : ARM_BARRIER_ISH));
    } else if (ARM_HAS(subtarget, V6) && !is_thumb1(selector)) {
        EMIT(selector, ARM_MCR, use_of(number_register(selector, 0)), immediate_operand(15), immediate_operand(0),
             immediate_operand(7), immediate_operand(10), immediate_operand(5));
    } else {
        emit_runtime_call(selector, "__sync_synchronize", NULL, 0, ARM_CALLER_SAVED);
    }
}

static Operand early_result(Register reg) {
    return (Operand){OPERAND_REGISTER, OPERAND_DEFINED | OPERAND_EARLY, .value = (int32_t)reg};
}

// The loop's instructions are not there for the allocator to see, so their classes are imposed here.
static Register loop_register(Selector *selector, Register source) {
    if (source && !is_thumb1(selector)) return source;
    Register reg = new_register(selector, is_thumb1(selector) ? ARM_CLASS_LOW : ARM_CLASS_CORE);
    if (source) emit_copy(selector, reg, source);
    return reg;
}

// Two words go in r0-r3, since A32 wants pairs.
static void emit_loop(Selector *selector, Value access, unsigned operation, uint32_t size) {
    const Function *function = selector->function;
    bool compares = operation == ATOMIC_COMPARE_EXCHANGE, is_pair = size == 8;
    Operand operands[LOOP_OPERAND_COUNT];
    for (unsigned position = 0; position < LOOP_OPERAND_COUNT; position++) operands[position] = immediate_operand(0);
    operands[LOOP_OPERATION] = immediate_operand((int32_t)operation);
    operands[LOOP_SIZE] = immediate_operand((int32_t)size);
    operands[LOOP_ACQUIRES] = immediate_operand(acquires(built_in_ordering(selector, access)));
    operands[LOOP_RELEASES] = immediate_operand(releases(built_in_ordering(selector, access)));
    operands[LOOP_STATUS] = early_result(loop_register(selector, 0));
    operands[LOOP_ADDRESS] = use_of(loop_register(selector, value_register(selector, operand(function, access, 0))));
    Moves results = {0};
    for (uint32_t word = 0; word <= is_pair; word++) {
        Register old = is_pair ? ARM_R0 + word : loop_register(selector, 0);
        operands[LOOP_OLD + word] = early_result(old);
        if (is_pair || (operation != ATOMIC_XCHG && !compares))
            operands[LOOP_NEW + word] = early_result(is_pair ? ARM_R2 + word : loop_register(selector, 0));
        for (uint32_t input = 0; input <= compares; input++) {
            Register part = part_register(selector, operand(function, access, 1 + compares - input), word);
            operands[(input ? LOOP_EXPECTED : LOOP_VALUE) + word] = use_of(loop_register(selector, part));
        }
        if (opcode_of(function, access) == OP_STORE) continue;
        if (is_pair)
            add_move(&results, old, result_register(selector, access, word));
        else
            forward_result(selector, access, 0, old);
    }
    emit_machine_instruction(
        selector, create_machine_instruction(selector->machine, ARM_ATOMIC_LOOP, operands, LOOP_OPERAND_COUNT))
        ->mc.attributes = ATTRIBUTE_VOLATILE;
    selector->machine->needs_expansion = true;
    emit_moves_in(selector, &results);
    if (compares && is_part_read(selector, access, 1U + is_pair))
        emit_truth_value(selector, ARM_EQ, result_register(selector, access, 1U + is_pair));
}

static void load_pair(Selector *selector, Value load) {
    Moves results = {0};
    for (uint32_t word = 0; word < 2; word++) add_move(&results, ARM_R0 + word, result_register(selector, load, word));
    EMIT(selector, acquires(built_in_ordering(selector, load)) ? ARM_LDAEXD : ARM_LDREXD, definition_of(ARM_R0),
         definition_of(ARM_R1), value_operand(selector, operand(selector->function, load, 0)));
    emit_moves_in(selector, &results);
    emit_arm(selector, ARM_CLREX, 0, NULL, 0);
}

static uint32_t access_size(const Function *function, Value access) {
    Opcode opcode = opcode_of(function, access);
    Type type = type_of(function, opcode == OP_STORE ? operand(function, access, 1) : access);
    if (opcode == OP_CMPXCHG) type = type_member(function->module, type, 0).type;
    return (uint32_t)type_store_size(function->module, type);
}

static void emit_ordered_access(Selector *selector, Value access, uint32_t size) {
    static const uint16_t OPCODES[][3] = {{ARM_LDAB, ARM_LDAH, ARM_LDA}, {ARM_STLB, ARM_STLH, ARM_STL}};
    const Function *function = selector->function;
    bool stores = opcode_of(function, access) == OP_STORE;
    Operand value = stores ? value_operand(selector, operand(function, access, 1)) : result_operand(selector, access);
    EMIT(selector, OPCODES[stores][size / 2], value, value_operand(selector, operand(function, access, 0)))
        ->mc.attributes = ATTRIBUTE_VOLATILE;
}

static void emit_access(Selector *selector, Value access, uint32_t size) {
    const Instruction *instruction = instruction_of(selector->function, access);
    switch (instruction->opcode) {
    case OP_LOAD: (size == 8 ? load_pair : select_plain_load)(selector, access); break;
    case OP_STORE:
        size == 8 ? emit_loop(selector, access, ATOMIC_XCHG, size) : select_plain_store(selector, access);
        break;
    case OP_CMPXCHG: emit_loop(selector, access, ATOMIC_COMPARE_EXCHANGE, size); break;
    default: emit_loop(selector, access, instruction->extra, size); break;
    }
}

void select_atomic(Selector *selector, Value value) {
    const Instruction *instruction = instruction_of(selector->function, value);
    Opcode opcode = instruction->opcode;
    if (opcode == OP_FENCE) {
        emit_barrier(selector, instruction);
        return;
    }
    Ordering ordering = strongest_ordering(instruction);
    uint32_t size = access_size(selector->function, value);
    bool needs_barriers = !ARM_HAS(subtarget_of(selector), ACQUIRE_RELEASE);
    if (needs_barriers && releases(ordering) && opcode != OP_LOAD) emit_barrier(selector, instruction);
    if (!needs_barriers && (opcode == OP_LOAD || opcode == OP_STORE) && size <= 4 && ordering >= ORDERING_ACQUIRE)
        emit_ordered_access(selector, value, size);
    else
        emit_access(selector, value, size);
    if (needs_barriers && acquires(ordering)) emit_barrier(selector, instruction);
}
