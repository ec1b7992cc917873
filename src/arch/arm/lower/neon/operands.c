// Vectors as operands: their registers, halves and lanes, and the instructions that make constants.
#include "arch/arm/lower/neon/neon.h"

unsigned vector_class(Type type) {
    return is_quad(type) ? ARM_CLASS_QUAD : ARM_CLASS_DOUBLE;
}

Value without_casts(const Function *function, Value value) {
    while (opcode_of(function, value) == OP_BITCAST && type_is_vector(type_of(function, operand(function, value, 0))))
        value = operand(function, value, 0);
    return value;
}

// Which of the four halves of its operands a shuffle is, or -1.
static int32_t extracted_half(const Function *function, Value value) {
    Type type = type_of(function, value);
    if (opcode_of(function, value) != OP_SHUFFLE || is_quad(type) ||
        !is_quad(type_of(function, operand(function, value, 0))))
        return -1;
    const int32_t *lanes = extra_data(function, value);
    int32_t count = (int32_t)type_lanes(type), half = -1;
    for (int32_t lane = 0; lane < count; lane++) {
        if (lanes[lane] < 0) continue;
        if (lanes[lane] % count != lane || (half >= 0 && half != lanes[lane] / count)) return -1;
        half = lanes[lane] / count;
    }
    return half;
}

Operand vector_operand(Selector *selector, Value value) {
    const Function *function = selector->function;
    value = without_casts(function, value);
    int32_t half = extracted_half(function, value);
    if (half < 0) return value_operand(selector, value);
    return half_of(value_register(selector, operand(function, value, (uint32_t)half / 2)), (unsigned)half % 2);
}

Lane lane_of(Selector *selector, Value vector, unsigned lane) {
    Type type = type_of(selector->function, vector);
    if (!is_quad(type)) return (Lane){vector_operand(selector, vector), (int32_t)lane};
    unsigned count = type_lanes(type) / 2;
    return (Lane){half_of(value_register(selector, vector), lane / count), (int32_t)(lane % count)};
}

void emit_partial_copy(Selector *selector, Operand part, Operand source, bool is_first) {
    part.flags = OPERAND_DEFINED | (is_first ? OPERAND_UNDEFINED : 0);
    emit_machine_instruction(selector, MACHINE_INSTRUCTION(selector->machine, MACHINE_COPY, part, source));
}

Register as_register(Selector *selector, Operand operand, unsigned register_class) {
    if (!operand.detail &&
        virtual_register(selector->machine, (Register)operand.value)->register_class == register_class)
        return (Register)operand.value;
    Register copy = new_register(selector, register_class);
    emit_machine_instruction(selector,
                             MACHINE_INSTRUCTION(selector->machine, MACHINE_COPY, definition_of(copy), operand));
    return copy;
}

Operand in_low_class(Selector *selector, Operand half, unsigned register_class) {
    if (!half.detail) return use_of(as_register(selector, half, register_class));
    unsigned quads = register_class == ARM_CLASS_DOUBLE_LOW8 ? ARM_CLASS_QUAD_LOW4 : ARM_CLASS_QUAD_LOW8;
    half.value = (int32_t)as_register(selector, use_of((Register)half.value), quads);
    return half;
}

MachineInstruction *emit_neon(Selector *selector, unsigned opcode, Operand *operands, unsigned count) {
    const OpcodeInfo *info = &arm_opcode_info[opcode];
    ASSERT(opcode && count == info->operand_count);
    for (unsigned position = info->definition_count; position < count; position++) {
        const OperandInfo *rule = &info->operands[position];
        if (operands[position].kind != OPERAND_REGISTER) continue;
        if (rule->tied != NOT_TIED)
            operands[position] = use_of(as_register(selector, operands[position], rule->register_class));
        else if (rule->register_class > ARM_CLASS_QUAD)
            operands[position] = in_low_class(selector, operands[position], rule->register_class);
    }
    return emit_arm(selector, opcode, 0, operands, count);
}

// Tuples.

RegisterTuple argument_tuple(Selector *selector, Value call, uint32_t first, unsigned count, bool may_join) {
    const Function *function = selector->function;
    Value members[4];
    for (unsigned index = 0; index < count; index++) {
        members[index] = without_casts(function, call_argument(function, call, first + index));
        may_join = may_join && count % 2 == 0 && extracted_half(function, members[index]) == (int32_t)index % 2 &&
                   SAME(operand(function, members[index], 0), operand(function, members[index & ~1U], 0));
    }
    RegisterTuple tuple = {.count = count >> may_join};
    for (unsigned index = 0; index < tuple.count; index++)
        tuple.members[index] =
            value_register(selector, may_join ? operand(function, members[2 * index], 0) : members[index]);
    return tuple;
}

void add_tuple_operands(Selector *selector, MachineInstruction *instruction, const RegisterTuple *results,
                        const RegisterTuple *inputs) {
    McInstruction *mc = &instruction->mc;
    unsigned start = mc->operand_count, count = (results ? results : inputs)->count;
    mc->operands = arena_grow(selector->machine->arena, mc->operands, start * sizeof(Operand),
                              (start + 2 * count) * sizeof(Operand));
    for (unsigned index = 0; results && index < count; index++)
        mc->operands[mc->operand_count++] = definition_of(results->members[index]);
    for (unsigned index = 0; inputs && index < count; index++)
        mc->operands[mc->operand_count++] =
            results ? tied_use_of(inputs->members[index], start + index) : use_of(inputs->members[index]);
}

// Constants.

void vector_constant_bits(const Function *function, Value constant, uint64_t halves[2]) {
    Type type = type_of(function, constant);
    bool is_splat = opcode_of(function, constant) != OP_AGGREGATE;
    uint64_t filler = 0;
    FOR_EACH_OPERAND(lane, function, constant)
        if (!is_undefined(function, lane)) filler = constant_bits(function, lane);
    halves[0] = halves[1] = 0;
    for (unsigned lane = 0, bit = 0; lane < type_lanes(type); lane++, bit += type_width(type)) {
        Value member = is_splat ? constant : operand(function, constant, lane);
        halves[bit / 64] |= (is_undefined(function, member) ? filler : constant_bits(function, member)) << bit % 64;
    }
    if (!is_quad(type)) halves[1] = halves[0];
}

static bool repeats(const uint64_t halves[2], unsigned width) {
    return halves[0] == halves[1] && (width == 64 || halves[0] >> width == (halves[0] & low_mask(64 - width)));
}

bool is_placed_byte(const uint64_t halves[2], unsigned width, int32_t *element) {
    uint64_t bits = halves[0] & low_mask(width);
    *element = (int32_t)bits;
    return repeats(halves, width) && (!bits || bits >> (count_trailing_zeros(bits) & ~7U) < 256);
}

// One byte above eight or sixteen ones.
static bool is_byte_above_ones(const uint64_t halves[2], int32_t *element) {
    uint32_t word = (uint32_t)halves[0];
    *element = (int32_t)word;
    return repeats(halves, 32) && ((word & 0xffff00ff) == 0xff || (word & 0xff00ffff) == 0xffff);
}

static bool is_byte_mask(const uint64_t halves[2], int32_t *mask) {
    *mask = 0;
    for (unsigned byte = 0; byte < 8; byte++) {
        uint8_t bits = (uint8_t)(halves[0] >> 8 * byte);
        if (bits && bits != UINT8_MAX) return false;
        *mask |= (bits & 1) << byte;
    }
    return repeats(halves, 64);
}

// The opcode that makes these bits from an immediate, which it sets; or 0.
static unsigned immediate_move(const uint64_t halves[2], bool quad, int32_t *immediate) {
#define CHOOSE(name) (quad ? ARM_##name##_Q : ARM_##name##_D)
    const uint64_t inverse[] = {~halves[0], ~halves[1]};
    if (is_placed_byte(halves, 32, immediate) || is_byte_above_ones(halves, immediate))
        return CHOOSE(VMOV_IMMEDIATE_I32);
    if (is_placed_byte(halves, 8, immediate)) return CHOOSE(VMOV_IMMEDIATE_I8);
    if (is_placed_byte(halves, 16, immediate)) return CHOOSE(VMOV_IMMEDIATE_I16);
    if (is_placed_byte(inverse, 16, immediate)) return CHOOSE(VMVN_IMMEDIATE_I16);
    if (is_placed_byte(inverse, 32, immediate) || is_byte_above_ones(inverse, immediate))
        return CHOOSE(VMVN_IMMEDIATE_I32);
    if (is_byte_mask(halves, immediate)) return CHOOSE(VMOV_IMMEDIATE_I64);
    *immediate = (int32_t)halves[0];
    return repeats(halves, 32) && arm_pack_float_immediate((uint32_t)halves[0]) != ARM_NO_FIT
               ? CHOOSE(VMOV_IMMEDIATE_F32)
               : 0;
#undef CHOOSE
}

static Recipe vector_recipe(Selector *selector, Value constant) {
    MachineFunction *machine = selector->machine;
    bool quad = is_quad(type_of(selector->function, constant));
    uint64_t halves[2];
    int32_t immediate;
    vector_constant_bits(selector->function, constant, halves);
    unsigned opcode = immediate_move(halves, quad, &immediate);
    if (opcode)
        return (Recipe){MACHINE_INSTRUCTION(machine, opcode, definition_of(0), immediate_operand(immediate)), 4, 1};
    if (ARM_HAS(subtarget_of(selector), EXECUTE_ONLY))
        fail_input("a vector constant that needs a literal is not supported in execute-only code");
    Operand low =
        constant_operand(machine, OPERAND_LITERAL, (MachineConstant){.addend = (int64_t)halves[0], .size = 8});
    if (!quad) return (Recipe){MACHINE_INSTRUCTION(machine, ARM_VLDR_LITERAL_F64, definition_of(0), low), 4, 2};
    Operand high =
        constant_operand(machine, OPERAND_LITERAL, (MachineConstant){.addend = (int64_t)halves[1], .size = 8});
    return (Recipe){MACHINE_INSTRUCTION(machine, ARM_LOAD_QUAD, definition_of(0), low, high), 8, 4};
}

Register vector_constant_register(Selector *selector, Value constant, uint64_t key) {
    Register found = find_recipe(selector, key);
    return found ? found
                 : add_recipe(selector, key, vector_class(type_of(selector->function, constant)),
                              vector_recipe(selector, constant));
}

// After allocation.

static void split_quad_load(MachineFunction *function, MachineBlock *block, MachineInstruction *load) {
    Operand *operands = load->mc.operands;
    Register low = ARM_D0 + 2 * ((Register)operands[0].value - ARM_Q0);
    MachineInstruction *second =
        MACHINE_INSTRUCTION(function, ARM_VLDR_LITERAL_F64, definition_of(low + 1), operands[2]);
    second->location = load->location;
    insert_machine_instruction(block, load->next, second);
    load->mc.opcode = ARM_VLDR_LITERAL_F64;
    load->mc.operand_count = 2;
    operands[0].value = (int32_t)low;
}

void finish_vector_instruction(MachineFunction *function, MachineBlock *block, MachineInstruction *instruction) {
    const OpcodeInfo *info = &arm_opcode_info[instruction->mc.opcode];
    if (instruction->mc.opcode == ARM_LOAD_QUAD) split_quad_load(function, block, instruction);
    if (!(info->features & ARM_FEATURE(NEON))) return;
    for (unsigned position = 0; position < info->operand_count; position++) {
        Operand *list = &instruction->mc.operands[position];
        unsigned type = info->operands[position].type;
        if (type < ARM_TYPE_DOUBLE_LIST || type > ARM_TYPE_LANE_LIST) continue;
        bool is_tuple = list->kind == OPERAND_IMMEDIATE;
        Register first = (Register)(is_tuple ? instruction->mc.operands[info->operand_count] : *list).value;
        uint32_t pattern = is_tuple ? (uint32_t)list->value : first >= ARM_Q0 ? 3 : 1;
        list->kind = OPERAND_REGISTER_LIST;
        list->flags = info->operands[position].role & ROLE_DEFINITION ? OPERAND_DEFINED : 0;
        list->value = (int32_t)(pattern << (first >= ARM_Q0 ? 2 * (first - ARM_Q0) : first - ARM_D0));
    }
}
