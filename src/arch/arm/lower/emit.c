// Emits single instructions with their operands marked, and gives the recipes of ARM's constants.
#include "arch/arm/lower/neon/neon.h"
#include "arch/arm/lower/selection.h"

unsigned register_class_of(Type type) {
    if (type_is_vector(type)) return vector_class(type);
    if (!type_is_float(type)) return ARM_CLASS_CORE;
    return type_width(type) == 32 ? ARM_CLASS_SINGLE : ARM_CLASS_DOUBLE;
}

static void tie(Operand *input, unsigned output_position) {
    input->flags |= (uint8_t)(OPERAND_TIED | output_position << TIE_SHIFT);
}

// Thumb-1 adds more than 7 only in place, or to the stack pointer.
static bool adds_in_place(const McInstruction *instruction) {
    const Operand *operands = instruction->operands;
    return (instruction->opcode == ARM_ADD_IMMEDIATE || instruction->opcode == ARM_SUB_IMMEDIATE) &&
           operands[1].kind == OPERAND_REGISTER && operands[1].value != ARM_SP && operands[2].value > 7;
}

void mark_operands(Selector *selector, MachineInstruction *instruction) {
    McInstruction *mc = &instruction->mc;
    const OpcodeInfo *info = &arm_opcode_info[mc->opcode];
    bool is_narrow = is_thumb1(selector);
    for (unsigned position = 0; position < info->operand_count; position++) {
        Operand *slot = &mc->operands[position];
        const OperandInfo *rule = &info->operands[position];
        unsigned tied = is_narrow && rule->tied == NOT_TIED ? rule->narrow_tied : rule->tied;
        if (slot->kind != OPERAND_REGISTER) continue;
        slot->flags &= OPERAND_UNDEFINED;
        if (rule->role & ROLE_DEFINITION)
            slot->flags = OPERAND_DEFINED | (rule->role & ROLE_EARLY_CLOBBER ? OPERAND_EARLY : 0);
        else if (tied != NOT_TIED)
            tie(slot, tied);
    }
    if (mc->operand_count > info->operand_count) tie(&mc->operands[info->operand_count], 0);
    // Before ARMv6, a multiplication may not write a register that it multiplies.
    if (!ARM_HAS(subtarget_of(selector), V6) &&
        (info->schedule == ARM_SCHEDULE_MULTIPLY || info->schedule == ARM_SCHEDULE_MULTIPLY_LONG))
        for (unsigned position = 0; position < info->definition_count; position++)
            mc->operands[position].flags |= OPERAND_EARLY;
    if (!is_narrow) return;
    if (info->properties & PROPERTY_NARROW_SETS_FLAGS && mc->flag_mode == FLAGS_PRESERVE) mc->flag_mode = FLAGS_ANY;
    if (adds_in_place(mc)) tie(&mc->operands[1], 0);
}

MachineInstruction *emit_arm(Selector *selector, unsigned opcode, unsigned modifiers, const Operand *operands,
                             unsigned count) {
    MachineInstruction *instruction = create_machine_instruction(selector->machine, opcode, operands, count);
    instruction->mc.condition = modifiers & CONDITION_MODIFIERS;
    instruction->mc.flag_mode = modifiers & SETS_FLAGS ? FLAGS_SET : FLAGS_PRESERVE;
    mark_operands(selector, instruction);
    if (arm_flags_read(&instruction->mc)) keep_with_previous(instruction);
    return emit_machine_instruction(selector, instruction);
}

Register emit_operation(Selector *selector, unsigned opcode, Register left, Operand right) {
    Register result = new_core_register(selector);
    EMIT(selector, opcode, definition_of(result), use_of(left), right);
    return result;
}

static bool is_unsigned_addend(Selector *selector, uint32_t value) {
    if (is_thumb1(selector)) return value < 256;
    return (value < 4096 && arm_is_thumb(subtarget_of(selector))) || is_modified(selector, value);
}

// The part of `magnitude` to add first, if two additions are better than a constant; or else 0.
static uint32_t first_of_two_addends(Selector *selector, uint32_t magnitude) {
    if (is_thumb1(selector)) return magnitude <= 510 ? 255 : 0;
    if (arm_is_thumb(subtarget_of(selector))) return 0;
    uint32_t first = magnitude & 0xffU << (count_trailing_zeros(magnitude) & 30);
    return is_modified(selector, magnitude - first) ? first : 0;
}

void emit_addition(Selector *selector, Register result, Register base, int32_t addend) {
    uint32_t positive = (uint32_t)addend, negative = -positive;
    bool subtracts = addend < 0 ? is_unsigned_addend(selector, negative) || !is_unsigned_addend(selector, positive)
                                : !is_unsigned_addend(selector, positive) && is_unsigned_addend(selector, negative);
    unsigned opcode = subtracts ? ARM_SUB_IMMEDIATE : ARM_ADD_IMMEDIATE;
    uint32_t magnitude = subtracts ? negative : positive;
    if (!is_unsigned_addend(selector, magnitude)) {
        uint32_t first = first_of_two_addends(selector, magnitude);
        if (!first) {
            const ArmSubtarget *subtarget = subtarget_of(selector);
            subtracts = arm_constant_size(subtarget, negative) < arm_constant_size(subtarget, positive);
            EMIT(selector, subtracts ? ARM_SUB_REGISTER : ARM_ADD_REGISTER, definition_of(result), use_of(base),
                 use_of(number_register(selector, subtracts ? negative : positive)));
            return;
        }
        base = emit_operation(selector, opcode, base, immediate_operand((int32_t)first));
        magnitude -= first;
    }
    EMIT(selector, opcode, definition_of(result), use_of(base), immediate_operand((int32_t)magnitude));
}

// A key is a kind, then an index of up to 28 bits, then a word.
typedef enum { KEY_NUMBER, KEY_SYMBOL, KEY_RELOCATION, KEY_SLOT, KEY_UNDEFINED, KEY_VALUE } KeyKind;

static uint64_t make_key(KeyKind kind, uint32_t index, uint32_t word) {
    return (uint64_t)kind << 60 | (uint64_t)index << 32 | word;
}

static Recipe make_recipe(Selector *selector, unsigned opcode, Operand source, unsigned size, unsigned cycles) {
    return (Recipe){MACHINE_INSTRUCTION(selector->machine, opcode, definition_of(0), source), (uint8_t)size,
                    (uint8_t)cycles};
}

// Each further load of one literal takes only the bytes of the instruction.
static Recipe literal_recipe(Selector *selector, Operand source) {
    const ArmSubtarget *subtarget = subtarget_of(selector);
    unsigned size = ARM_HAS(subtarget, EXECUTE_ONLY) ? 8 : arm_is_thumb(subtarget) ? 2 : 4;
    return make_recipe(selector, ARM_LOAD_CONSTANT, source, size, 2);
}

static Recipe number_recipe(Selector *selector, uint32_t number) {
    const ArmSubtarget *subtarget = subtarget_of(selector);
    unsigned size = arm_constant_size(subtarget, number);
    Operand source = immediate_operand((int32_t)number);
    if (size > 4) return literal_recipe(selector, source);
    if (is_thumb1(selector)) return make_recipe(selector, ARM_LOAD_CONSTANT, source, size, size / 2);
    if (!is_modified(selector, number) && is_modified(selector, ~number))
        return make_recipe(selector, ARM_MVN_IMMEDIATE, immediate_operand((int32_t)~number), size, 1);
    return make_recipe(selector, ARM_MOV_IMMEDIATE, source, size, 1);
}

Register number_register(Selector *selector, uint32_t number) {
    uint64_t key = make_key(KEY_NUMBER, 0, number);
    Register found = find_recipe(selector, key);
    return found ? found : add_recipe(selector, key, ARM_CLASS_CORE, number_recipe(selector, number));
}

static Recipe address_recipe(Selector *selector, MachineConstant address) {
    const ArmTarget *target = arm_selector(selector)->target;
    address.size = 4;
    if (address.specifier == ARM_SPECIFIER_NONE && !address.address_label &&
        arm_needs_table_entry(target, address.symbol)) {
        ASSERT(address.addend == 0);
        address.specifier = ARM_SPECIFIER_GOT_PREL;
    }
    Operand source = constant_operand(selector->machine, OPERAND_EXPRESSION, address);
    if (address.specifier == ARM_SPECIFIER_GOT_PREL || address.specifier == ARM_SPECIFIER_GOTTPOFF) {
        selector->machine->needs_expansion = true;
        return make_recipe(selector, ARM_LOAD_TABLE_ENTRY, source, 10, 5);
    }
    bool is_offset = address.specifier == ARM_SPECIFIER_TPOFF || address.specifier == ARM_SPECIFIER_TLSLDO;
    bool is_absolute = address.specifier ? is_offset : target->relocation_model == RELOCATION_STATIC;
    return is_absolute ? literal_recipe(selector, source) : make_recipe(selector, ARM_LOAD_RELATIVE, source, 8, 3);
}

static Register address_register(Selector *selector, uint64_t key, MachineConstant address) {
    Register found = find_recipe(selector, key);
    return found ? found : add_recipe(selector, key, ARM_CLASS_CORE, address_recipe(selector, address));
}

Register symbol_register(Selector *selector, const Symbol *symbol, int32_t offset) {
    return address_register(selector, make_key(KEY_SYMBOL, symbol->index, (uint32_t)offset),
                            (MachineConstant){symbol, offset});
}

Register relocation_register(Selector *selector, const Symbol *symbol, ArmSpecifier specifier) {
    return address_register(selector, make_key(KEY_RELOCATION, symbol->index, specifier),
                            (MachineConstant){symbol, .specifier = (uint8_t)specifier});
}

Register frame_address_register(Selector *selector, Operand slot, int32_t offset) {
    uint64_t key = make_key(KEY_SLOT, (uint32_t)slot.value, (uint32_t)offset);
    Register found = find_recipe(selector, key);
    if (found) return found;
    MachineInstruction *model =
        MACHINE_INSTRUCTION(selector->machine, ARM_ADD_IMMEDIATE, definition_of(0), slot, immediate_operand(offset));
    return add_recipe(selector, key, ARM_CLASS_CORE, (Recipe){model, 2, 1});
}

Register undefined_register(Selector *selector, unsigned register_class) {
    uint64_t key = make_key(KEY_UNDEFINED, 0, register_class);
    Register found = find_recipe(selector, key);
    if (found) return found;
    Recipe recipe = {MACHINE_INSTRUCTION(selector->machine, MACHINE_UNDEFINED, definition_of(0))};
    return add_recipe(selector, key, register_class, recipe);
}

uint32_t float_immediate(const ArmSubtarget *subtarget, uint64_t bits, bool is_double) {
    if (is_double) { // a double that fits has the immediate of the equal float, whose exponent is three bits shorter
        unsigned exponent_top = bits >> 54 & 0x1ff;
        if (bits & low_mask(48) || (exponent_top != 0x100 && exponent_top != 0xff)) return 0;
        bits = (bits >> 32 & 0xc0000000) | (bits >> 29 & 0x3fffffff);
    }
    bool fits = ARM_HAS(subtarget, VFP3) && arm_pack_float_immediate((uint32_t)bits) != ARM_NO_FIT;
    return fits ? (uint32_t)bits : 0;
}

static Recipe float_recipe(Selector *selector, uint64_t bits, bool is_double) {
    uint32_t immediate = float_immediate(subtarget_of(selector), bits, is_double);
    if (immediate) {
        return make_recipe(selector, is_double ? ARM_VMOV_IMMEDIATE_F64 : ARM_VMOV_IMMEDIATE_F32,
                           immediate_operand((int32_t)immediate), 4, 1);
    }
    MachineConstant literal = {.addend = (int64_t)bits, .size = is_double ? 8 : 4};
    return make_recipe(selector, is_double ? ARM_VLDR_LITERAL_F64 : ARM_VLDR_LITERAL_F32,
                       constant_operand(selector->machine, OPERAND_LITERAL, literal), 4, 2);
}

bool find_frame_slot(Selector *selector, Value value, Operand *slot) {
    const Function *function = selector->function;
    Opcode opcode = opcode_of(function, value);
    if (opcode != OP_ARGUMENT && !is_static_alloca(function, value)) return false;
    IntegerMap *slots = &arm_selector(selector)->slots;
    uint32_t number = integer_map_get(slots, value.index);
    if (!number && opcode == OP_ALLOCA) {
        uint64_t size = constant_bits(function, operand(function, value, 0));
        uint64_t alignment = access_alignment(instruction_of(function, value));
        if (size > INT32_MAX || alignment > INT32_MAX) fail_input("a stack object of 2 GiB or more is too large");
        FrameSlot made = {instruction_of(function, value)->flags & FLAG_GUARD ? SLOT_GUARD : SLOT_LOCAL, (uint32_t)size,
                          (uint32_t)alignment};
        number = (uint32_t)create_frame_slot(selector->machine, made).value + 1;
        *integer_map_slot(function->scratch, slots, value.index) = number;
    }
    *slot = (Operand){OPERAND_FRAME_SLOT, .value = (int32_t)number - 1};
    return number != 0;
}

static Register global_register(Selector *selector, Value constant) {
    const Symbol *symbol = global_symbol(selector->function, constant);
    if (symbol->intrinsic) fail_input("the address of the intrinsic '%s' is taken", symbol->name.data);
    return symbol_register(selector, symbol, global_offset(selector->function, constant));
}

Register constant_register(Selector *selector, Value constant) {
    const Function *function = selector->function;
    const Instruction *instruction = instruction_of(function, constant);
    uint64_t key = make_key(KEY_VALUE, 0, constant.index);
    unsigned register_class = register_class_of(instruction->type);
    Operand slot;
    if (type_is_vector(instruction->type) && !is_undefined(function, constant))
        return vector_constant_register(selector, constant, key);
    switch (instruction->opcode) {
    case OP_CONSTANT: return number_register(selector, instruction->low);
    case OP_GLOBAL: return global_register(selector, constant);
    case OP_UNDEF:
    case OP_POISON:
        return SAME(instruction->type, TYPE_I1) ? number_register(selector, 0)
                                                : undefined_register(selector, register_class);
    case OP_ALLOCA: find_frame_slot(selector, constant, &slot); return frame_address_register(selector, slot, 0);
    case OP_BLOCK_ADDRESS:
        return address_register(
            selector, key, (MachineConstant){global_symbol(function, constant), .address_label = instruction->extra});
    case OP_FLOAT_CONSTANT: {
        Register found = find_recipe(selector, key);
        if (found) return found;
        return add_recipe(
            selector, key, register_class,
            float_recipe(selector, constant_bits(function, constant), register_class == ARM_CLASS_DOUBLE));
    }
    default: fail_internal("a constant of kind %s reached selection", opcode_name(instruction->opcode));
    }
}
