// Abstract interpretation of a routine's machine code. Each core register is a known constant, a known distance from
// the entry's sp, a word popped from the stack, or unknown. That follows large and realigned frames, frame pointers
// and long calls. An instruction is visited once for each depth and each condition known to hold there, so the
// instructions of an IT block are taken together.
//
// Branches are followed wherever they go, as hand-written code shares tails. Jump tables are not read: after a jump
// through one, all of the routine that was not otherwise reached counts as its targets. The cost is about linear, and
// a budget of steps ends the walk where the stack grows in a loop.
#include "report/frames.h"

#include "arch/arm/isa/decoder.h"
#include "base/map.h"

enum { STEPS_PER_BYTE = 64, SHARED_BYTES = 4096, SP = ARM_SP - ARM_R0, LR = ARM_LR - ARM_R0, PC = ARM_PC - ARM_R0 };
enum { CALL_CLOBBERS = 0xf | 1 << 12 | 1 << LR };

typedef enum {
    UNKNOWN,
    CONSTANT,
    ON_STACK,
    ON_STACK_SHIFTED /* on its way to being aligned */,
    RETURN_ADDRESS
} ContentKind;

typedef struct {
    ContentKind kind;
    uint32_t value;
} Content;

typedef struct {
    uint32_t address;
    ArmCondition holds;
    uint8_t it_state;
    Content registers[16]; // sp is always ON_STACK
} State;

typedef struct {
    const Image *image;
    const Routine *routine;
    Arena *scratch;
    StackFrame frame;
    VECTOR(State) states;
    IntegerMap state_numbers; // by address, depth and condition
    IntegerMap reached;       // by address
    IndexVector pending;
    bool has_jump_table;
    State at_jump_table;
} Walk;

static int32_t depth_of(const State *state) {
    return (int32_t)-state->registers[SP].value;
}

static void doubt(Walk *walk, Doubt reason) {
    walk->frame.doubts |= 1u << reason;
}

static bool is_code(const Walk *walk, uint32_t address) {
    const Region *region = region_at(walk->image, address);
    return region && region->kind != BYTES_DATA;
}

static void visit(Walk *walk, State state, uint32_t address) {
    state.address = address;
    uint64_t key = (uint64_t)address << 32 | (uint32_t)depth_of(&state) << 4 | state.holds;
    uint32_t *number = integer_map_slot(walk->scratch, &walk->state_numbers, key);
    bool has_changed = !*number;
    if (!*number) {
        vector_push(walk->scratch, &walk->states, state);
        *number = walk->states.count;
    }
    Content *known = walk->states.items[*number - 1].registers;
    for (unsigned i = 0; i < PC; i++) {
        if (i == SP || !known[i].kind || memcmp(&known[i], &state.registers[i], sizeof *known) == 0) continue;
        known[i] = (Content){UNKNOWN};
        has_changed = true;
    }
    if (has_changed) vector_push(walk->scratch, &walk->pending, *number - 1);
}

// Goes to a known address. The start of a routine is a call; so is anything else for which `is_call` is set, but
// one that runs within this frame.
static void transfer(Walk *walk, const State *state, uint32_t target, bool is_call) {
    const Routine *callee = routine_at(walk->image, target);
    if (callee && (is_call || callee != walk->routine)) {
        CallSite call = {(uint32_t)(callee - walk->image->routines.items), depth_of(state)};
        vector_push(walk->image->arena, &walk->frame.calls, call);
    } else if (is_code(walk, target)) {
        visit(walk, *state, target);
    } else {
        doubt(walk, DOUBT_UNKNOWN_CODE);
    }
}

static void note_jump_table(Walk *walk, const State *state) {
    if (!walk->has_jump_table || depth_of(state) > depth_of(&walk->at_jump_table)) walk->at_jump_table = *state;
    walk->has_jump_table = true;
}

static void note_indirect_call(Walk *walk, const State *state) {
    doubt(walk, DOUBT_INDIRECT_CALL);
    walk->frame.indirect_depth = MAX(walk->frame.indirect_depth, depth_of(state));
}

static void jump_through(Walk *walk, const State *state, Content target) {
    if (target.kind == CONSTANT) transfer(walk, state, target.value & ~1u, false);
    if (target.kind == CONSTANT || target.kind == RETURN_ADDRESS) return;
    // With a frame still in place it cannot be a tail call.
    if (depth_of(state) <= 0) note_indirect_call(walk, state);
    note_jump_table(walk, state);
}

static Content content_of(const State *state, Operand operand) {
    if (operand.kind != OPERAND_REGISTER) return (Content){CONSTANT, (uint32_t)operand.value};
    return arm_is_core_register(operand.value) ? state->registers[operand.value - ARM_R0] : (Content){UNKNOWN};
}

static Content add(Content a, Content b) {
    if (a.kind == CONSTANT) SWAP(a, b);
    bool is_known = b.kind == CONSTANT && (a.kind == CONSTANT || a.kind == ON_STACK);
    return is_known ? (Content){a.kind, a.value + b.value} : (Content){UNKNOWN};
}

static Content constant(uint32_t value) {
    return (Content){CONSTANT, value};
}

static Content negate(Content a) {
    return a.kind == CONSTANT ? constant(-a.value) : (Content){UNKNOWN};
}

// Aligning an address on the stack lowers it, by an unknown amount. The most is assumed.
static Content clear_low_bits(Content a, uint32_t cleared) {
    bool is_alignment = a.kind == ON_STACK && cleared < 1u << 20 && is_power_of_two(cleared + 1);
    return is_alignment ? add(a, constant(-(cleared & ~3u))) : (Content){UNKNOWN};
}

static Content load_literal(const Walk *walk, const State *state, int32_t distance) {
    String bytes = bytes_at(walk->image, (state->registers[PC].value & ~3u) + (uint32_t)distance);
    return bytes.length >= 4 ? constant(read_little_endian(bytes, 0, 4)) : (Content){UNKNOWN};
}

// What the instruction puts in its first operand.
static Content evaluate(const Walk *walk, const State *state, const McInstruction *instruction) {
    const Operand *operands = instruction->operands;
    if (instruction->operand_count < 2) return (Content){UNKNOWN};
    Content a = content_of(state, operands[1]);
    Content b = instruction->operand_count > 2 ? content_of(state, operands[2]) : (Content){UNKNOWN};
    switch (instruction->opcode) {
    case ARM_MOV_IMMEDIATE:
    case ARM_MOVW:
    case ARM_MOV_REGISTER: return a;
    case ARM_ADD_IMMEDIATE:
    case ARM_ADD_REGISTER: return add(a, b);
    case ARM_SUB_IMMEDIATE:
    case ARM_SUB_REGISTER: return add(a, negate(b));
    case ARM_RSB_IMMEDIATE: return add(negate(a), b);
    case ARM_BIC_IMMEDIATE: return clear_low_bits(a, b.value);
    case ARM_BFC: return b.value ? (Content){UNKNOWN} : clear_low_bits(a, (uint32_t)low_mask(operands[3].value));
    case ARM_MVN_IMMEDIATE:
    case ARM_MVN_REGISTER: return a.kind == CONSTANT ? constant(~a.value) : (Content){UNKNOWN};
    case ARM_MOVT: return a.kind == CONSTANT ? constant((a.value & 0xffff) | b.value << 16) : (Content){UNKNOWN};
    case ARM_LSR_IMMEDIATE: return a.kind == ON_STACK ? (Content){ON_STACK_SHIFTED, a.value} : (Content){UNKNOWN};
    case ARM_LSL_IMMEDIATE:
        if (a.kind == ON_STACK_SHIFTED)
            return clear_low_bits((Content){ON_STACK, a.value}, (uint32_t)low_mask(b.value));
        return a.kind == CONSTANT ? constant(a.value << b.value) : (Content){UNKNOWN};
    case ARM_LDR_LITERAL: return load_literal(walk, state, operands[1].value);
    case ARM_LDR_POST_INDEX: return (Content){operands[1].value == ARM_SP ? RETURN_ADDRESS : UNKNOWN};
    default: return (Content){UNKNOWN};
    }
}

static bool is_list(const McInstruction *instruction) {
    return instruction->operand_count &&
           instruction->operands[instruction->operand_count - 1].kind == OPERAND_REGISTER_LIST;
}

// What a push, a pop or an access with writeback adds to its base.
static Content base_change(const State *state, const McInstruction *instruction) {
    Operand last = instruction->operands[instruction->operand_count - 1];
    if (!is_list(instruction)) {
        bool has_offset =
            arm_opcode_info[instruction->opcode].operands[instruction->operand_count - 1].type == ARM_TYPE_OFFSET;
        return !has_offset ? (Content){UNKNOWN} : last.value == ARM_MINUS_ZERO ? constant(0) : content_of(state, last);
    }
    uint32_t size = count_ones((uint32_t)last.value) * arm_opcode_info[instruction->opcode].access_size;
    switch (instruction->opcode) {
    case ARM_PUSH:
    case ARM_VPUSH_F32:
    case ARM_VPUSH_F64:
    case ARM_STMDB_UPDATE:
    case ARM_STMDA_UPDATE:
    case ARM_LDMDB_UPDATE:
    case ARM_LDMDA_UPDATE:
    case ARM_VSTMDB_UPDATE_F32:
    case ARM_VSTMDB_UPDATE_F64:
    case ARM_VLDMDB_UPDATE_F32:
    case ARM_VLDMDB_UPDATE_F64: return constant(-size);
    default: return constant(size);
    }
}

static void set_register(Walk *walk, State *state, unsigned number, Content content) {
    if (number != SP || content.kind == ON_STACK)
        state->registers[number] = content;
    else if (content.kind == CONSTANT) // start-up code begins a new stack
        state->registers[SP].value = 0;
    else
        doubt(walk, DOUBT_VARIABLE_FRAME);
}

// Returns the registers that were written.
static unsigned execute(Walk *walk, State *state, const McInstruction *instruction) {
    const OpcodeInfo *info = &arm_opcode_info[instruction->opcode];
    const State before = *state;
    unsigned written = 0;
    for (unsigned i = 0; i < info->definition_count; i++) {
        Operand operand = instruction->operands[i];
        if (operand.kind != OPERAND_REGISTER || !arm_is_core_register(operand.value)) continue;
        Content result = i ? (Content){UNKNOWN} : evaluate(walk, &before, instruction);
        if (info->properties & PROPERTY_WRITEBACK && i == info->definition_count - 1u)
            result = add(content_of(&before, operand), base_change(&before, instruction));
        set_register(walk, state, operand.value - ARM_R0, result);
        written |= ARM_CORE_BIT(operand.value);
    }
    if (!is_list(instruction)) return written;
    if (info->implicit_writes & 1 << SP)
        set_register(walk, state, SP, add(before.registers[SP], base_change(&before, instruction)));
    if (!(info->properties & PROPERTY_LOADS) || info->operands[instruction->operand_count - 1].type != ARM_TYPE_LIST)
        return written;
    bool is_pop = instruction->opcode == ARM_POP || content_of(&before, instruction->operands[0]).kind == ON_STACK;
    unsigned list = (unsigned)instruction->operands[instruction->operand_count - 1].value;
    for (unsigned i = 0; i < 16; i++)
        if (list >> i & 1) set_register(walk, state, i, (Content){is_pop ? RETURN_ADDRESS : UNKNOWN});
    return written | list;
}

// Returns whether the callee may come back to the next instruction.
static bool call(Walk *walk, State *state, const McInstruction *instruction, uint32_t next) {
    Content target = content_of(state, instruction->operands[0]);
    if (instruction->operands[0].kind != OPERAND_REGISTER)
        target.value += state->registers[PC].value & (instruction->opcode == ARM_BLX_IMMEDIATE ? ~3u : ~0u);
    state->registers[LR] = (Content){RETURN_ADDRESS};
    if (target.kind == CONSTANT)
        transfer(walk, state, target.value & ~1u, true);
    else
        note_indirect_call(walk, state);
    for (unsigned i = 0; i < 16; i++)
        if (CALL_CLOBBERS >> i & 1) state->registers[i] = (Content){UNKNOWN};
    state->holds = ARM_ALWAYS;
    // A switch on Thumb-1 calls a helper that reads the table after the call.
    if (!is_code(walk, next)) note_jump_table(walk, state);
    return next != walk->routine->address + walk->routine->size && !routine_at(walk->image, next);
}

// Runs an instruction whose condition holds.
static void step_taken(Walk *walk, State state, const McInstruction *instruction, uint32_t next) {
    const Operand *operands = instruction->operands;
    unsigned properties = arm_opcode_info[instruction->opcode].properties;
    bool goes_on = instruction->opcode != ARM_UDF;
    if (properties & PROPERTY_CALL) {
        goes_on = call(walk, &state, instruction, next);
    } else if (instruction->opcode == ARM_TBB || instruction->opcode == ARM_TBH) {
        note_jump_table(walk, &state);
        return;
    } else if (properties & PROPERTY_INDIRECT) {
        if (operands[0].value != ARM_LR) jump_through(walk, &state, content_of(&state, operands[0]));
        return;
    } else if (properties & PROPERTY_BRANCH) {
        state.holds = ARM_ALWAYS;
        transfer(walk, &state, state.registers[PC].value + (uint32_t)operands[instruction->operand_count - 1].value,
                 false);
        goes_on = instruction->opcode != ARM_B;
    } else if (execute(walk, &state, instruction) >> PC & 1) {
        bool has_index = instruction->opcode == ARM_LDR_REGISTER || instruction->opcode == ARM_ADD_REGISTER ||
                         instruction->opcode == ARM_ADD_SHIFTED;
        if (has_index && state.registers[PC].kind != CONSTANT)
            note_jump_table(walk, &state);
        else if (is_list(instruction) || operands[1].value != ARM_LR)
            jump_through(walk, &state, state.registers[PC]);
        return;
    }
    if (arm_flags_written(instruction)) state.holds = ARM_ALWAYS;
    walk->frame.size = (uint32_t)MAX((int32_t)walk->frame.size, depth_of(&state));
    if (goes_on && is_code(walk, next)) transfer(walk, &state, next, false);
}

// Returns the instruction's size, or 0. Leaves the pc as the instruction reads it, and the IT state for the next.
static unsigned fetch(const Walk *walk, State *state, ArmDecoded *decoded) {
    bool is_thumb = region_at(walk->image, state->address)->kind == BYTES_THUMB;
    state->registers[PC] = constant(state->address + (is_thumb ? 4 : 8));
    // The profile is not known, and each has a few instructions that the other lacks.
    for (unsigned is_m_profile = 0; is_m_profile <= is_thumb; is_m_profile++) {
        uint64_t features = arm_decoder_features(is_m_profile) & ~ARM_FEATURE(THUMB_MODE);
        ArmDecoder decoder = {features | (is_thumb ? ARM_FEATURE(THUMB_MODE) : 0), state->it_state};
        if (!arm_decode(&decoder, bytes_at(walk->image, state->address), decoded)) continue;
        state->it_state = decoder.it_state;
        return decoded->encoded.size;
    }
    return 0;
}

static void step(Walk *walk, State state) {
    ArmDecoded decoded;
    const McInstruction *instruction = &decoded.instruction;
    uint32_t next = state.address + fetch(walk, &state, &decoded);
    *integer_map_slot(walk->scratch, &walk->reached, state.address) = true;
    if (next == state.address) {
        doubt(walk, DOUBT_UNKNOWN_CODE);
        return;
    }
    walk->frame.uses_floats |= (arm_opcode_info[instruction->opcode].features & ARM_FEATURE(VFP2)) != 0;
    ArmCondition condition = instruction->condition, known = state.holds;
    if (condition && known != condition) {
        state.holds = arm_invert_condition(condition);
        if (is_code(walk, next)) transfer(walk, &state, next, false);
    }
    state.holds = condition;
    if (!condition || known != arm_invert_condition(condition)) step_taken(walk, state, instruction, next);
}

// Visits the first instruction from `*address` on that has not been reached, as a target of the jump tables.
static void visit_unreached(Walk *walk, uint32_t *address) {
    State state = walk->at_jump_table;
    state.holds = ARM_ALWAYS;
    for (unsigned i = 0; i < PC; i++)
        if (state.registers[i].kind == CONSTANT) state.registers[i] = (Content){UNKNOWN};
    while (*address - walk->routine->address < walk->routine->size && region_at(walk->image, *address)) {
        ArmDecoded decoded;
        state.address = *address;
        state.it_state = 0;
        State after = state;
        unsigned size = is_code(walk, *address) ? fetch(walk, &after, &decoded) : 0;
        *address += MAX(size, 2);
        if (!size || decoded.instruction.opcode == ARM_NOP || integer_map_get(&walk->reached, state.address)) continue;
        visit(walk, state, state.address);
        return;
    }
}

StackFrame measure_frame(const Image *image, const Routine *routine, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    Walk walk = {image, routine, scratch};
    State entry = {.registers = {[SP] = {ON_STACK}, [LR] = {RETURN_ADDRESS}}};
    if (is_code(&walk, routine->address))
        visit(&walk, entry, routine->address);
    else
        doubt(&walk, DOUBT_UNKNOWN_CODE);
    uint64_t budget = (MIN(routine->size, bytes_at(image, routine->address).length) + SHARED_BYTES) * STEPS_PER_BYTE;
    for (uint32_t swept = routine->address; walk.pending.count && budget; budget--) {
        step(&walk, walk.states.items[vector_pop(&walk.pending)]);
        if (!walk.pending.count && walk.has_jump_table) visit_unreached(&walk, &swept);
    }
    if (walk.pending.count) doubt(&walk, DOUBT_VARIABLE_FRAME);
    arena_release(scratch, mark);
    return walk.frame;
}
