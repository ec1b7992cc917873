// Loads and stores, and the addressing modes that take over the arithmetic before them.
#include "arch/arm/lower/neon/neon.h"
#include "arch/arm/lower/selection.h"
#include "codegen/legalize/legalize.h"

enum { MOST_FOLDED_OFFSETS = 3 };

typedef struct {
    Type type;
    bool is_store, is_signed;
} Access;

static unsigned access_opcode(Access access, bool is_indexed) {
    static const uint16_t OPCODES[][3][2] = {
        {{ARM_LDRB_IMMEDIATE, ARM_LDRB_REGISTER},
         {ARM_LDRSB_IMMEDIATE, ARM_LDRSB_REGISTER},
         {ARM_STRB_IMMEDIATE, ARM_STRB_REGISTER}},
        {{ARM_LDRH_IMMEDIATE, ARM_LDRH_REGISTER},
         {ARM_LDRSH_IMMEDIATE, ARM_LDRSH_REGISTER},
         {ARM_STRH_IMMEDIATE, ARM_STRH_REGISTER}},
        {{ARM_LDR_IMMEDIATE, ARM_LDR_REGISTER}, {0}, {ARM_STR_IMMEDIATE, ARM_STR_REGISTER}},
        {{ARM_VLDR_F32}, {0}, {ARM_VSTR_F32}},
        {{ARM_VLDR_F64}, {0}, {ARM_VSTR_F64}},
    };
    unsigned row = type_is_float(access.type) ? 2 + type_width(access.type) / 32 : type_width(access.type) / 16;
    return OPCODES[row][access.is_store ? 2 : access.is_signed][is_indexed];
}

static bool is_addition(const Function *function, Value value) {
    const Instruction *instruction = instruction_of(function, value);
    return instruction->opcode == OP_ADD || (instruction->opcode == OP_OR && instruction->flags & FLAG_DISJOINT);
}

// The sum that a loop carries on with stays whole, so that the value before it can die.
static bool has_foldable_offset(Selector *selector, Value address) {
    const Function *function = selector->function;
    return is_addition(function, address) && is_integer_constant(function, operand(function, address, 1)) &&
           !(selector->values[address.index].uses & USE_PHI) &&
           instruction_of(function, address)->detail != ANCHOR_DETAIL;
}

// Neighbouring fixed addresses, such as a peripheral's registers, share the base that this leaves.
static int32_t shared_offset(Selector *selector, uint32_t address, uint64_t alignment) {
    uint32_t reach = is_thumb1(selector) ? 32 * (uint32_t)MIN(alignment, 4) : 256;
    return (int32_t)(address & (reach - 1) & ~((uint32_t)MIN(alignment, 4) - 1));
}

// Takes constant offsets off `*address` for as long as the access can add them itself, and returns their sum.
static int32_t peel_offsets(Selector *selector, Value *address, Access access) {
    const Function *function = selector->function;
    uint32_t offset = 0;
    for (unsigned count = 0; count < MOST_FOLDED_OFFSETS && has_foldable_offset(selector, *address); count++) {
        Value base = operand(function, *address, 0);
        uint32_t sum = offset + (uint32_t)constant_bits(function, operand(function, *address, 1));
        bool fits = arm_is_access_offset(subtarget_of(selector), access.type, access.is_signed, (int32_t)sum);
        bool can_index = type_is_integer(access.type) && !offset && has_only_uses(selector, *address, USE_ADDRESS);
        if (!fits && !can_index && opcode_of(function, base) != OP_ALLOCA) break;
        offset = sum;
        *address = base;
    }
    return (int32_t)offset;
}

static Place place_from(Selector *selector, Value base, int32_t offset, uint64_t alignment, Access access) {
    const Function *function = selector->function;
    Place place = {.offset = offset, .alignment = (uint32_t)MIN(alignment, 8)};
    if (find_frame_slot(selector, base, &place.base)) return place;
    if (opcode_of(function, base) == OP_CONSTANT) {
        uint32_t address = (uint32_t)constant_bits(function, base) + (uint32_t)offset;
        place.offset = shared_offset(selector, address, MIN(alignment, type_width(access.type) / 8));
        place.base = use_of(number_register(selector, address - (uint32_t)place.offset));
    } else if (opcode_of(function, base) == OP_GLOBAL && global_offset(function, base)) {
        const Symbol *symbol = global_symbol(function, base);
        int32_t total = (int32_t)((uint32_t)global_offset(function, base) + (uint32_t)offset);
        bool is_relocated = !arm_is_access_offset(subtarget_of(selector), access.type, false, total) &&
                            arm_is_relocatable_offset(arm_selector(selector)->target, symbol, total);
        place.offset = is_relocated ? 0 : total;
        place.base = use_of(symbol_register(selector, symbol, total - place.offset));
    } else {
        place.base = value_operand(selector, base);
    }
    return place;
}

Place place_of(Selector *selector, Value address, uint64_t alignment) {
    Access access = {alignment >= 4 ? TYPE_I32 : TYPE_I8};
    int32_t offset = peel_offsets(selector, &address, access);
    return place_from(selector, address, offset, alignment, access);
}

Register place_register(Selector *selector, Place place) {
    if (place.base.kind == OPERAND_FRAME_SLOT) return frame_address_register(selector, place.base, place.offset);
    Register base = (Register)place.base.value;
    if (!is_virtual_register(base)) {
        base = new_core_register(selector);
        emit_copy(selector, base, (Register)place.base.value);
    }
    if (!place.offset) return base;
    Register sum = new_core_register(selector);
    emit_addition(selector, sum, base, place.offset);
    return sum;
}

static MachineInstruction *with_alignment(MachineInstruction *access, uint64_t alignment) {
    access->mc.attributes |= (uint16_t)MIN(count_trailing_zeros(alignment), 3);
    return access;
}

// Frame lowering makes any offset into the frame fit, but Thumb-1 reaches only words from the stack pointer.
static MachineInstruction *emit_access(Selector *selector, Access access, Register value, Place place) {
    if (type_is_vector(access.type)) { // only vldr and vstr take an offset, and only the others step their base
        if (is_quad(access.type) || place.alignment < 4 || (!place.offset && !is_in_frame(place)))
            return emit_vector_access(selector, access.type, value, place, access.is_store);
        access.type = TYPE_DOUBLE;
    }
    const ArmSubtarget *subtarget = subtarget_of(selector);
    if (is_in_frame(place) && is_thumb1(selector) && type_width(access.type) < 32) {
        int32_t rest = place.offset & 31 & -(int32_t)(type_width(access.type) / 8);
        place.offset -= rest;
        place = (Place){use_of(place_register(selector, place)), rest, place.alignment};
    }
    if (!is_in_frame(place) && !arm_is_access_offset(subtarget, access.type, access.is_signed, place.offset)) {
        // Thumb-1 takes two instructions to make a negative number.
        bool is_just_below = is_thumb1(selector) && place.offset < 0 && place.offset >= -255 && !access.is_signed;
        if (!type_is_float(access.type) && !is_just_below) {
            Operand index = use_of(number_register(selector, (uint32_t)place.offset));
            return with_alignment(
                EMIT(selector, access_opcode(access, true), use_of(value), place.base, index, immediate_operand(0)),
                place.alignment);
        }
        place = (Place){use_of(place_register(selector, place)), 0, place.alignment};
    }
    return with_alignment(
        EMIT(selector, access_opcode(access, false), use_of(value), place.base, immediate_operand(place.offset)),
        place.alignment);
}

MachineInstruction *emit_load(Selector *selector, Type type, Register result, Place from) {
    return emit_access(selector, (Access){type}, result, from);
}

MachineInstruction *emit_store(Selector *selector, Type type, Register value, Place to) {
    return emit_access(selector, (Access){type, .is_store = true}, value, to);
}

Register emit_partial_load(Selector *selector, Place from, uint32_t size) {
    Register whole = 0;
    for (uint32_t done = 0, step; done < size; done += step) {
        step = 1U << (bit_length(size - done) - 1);
        if (!selector->function->target->allows_unaligned_access) step = MIN(step, place_at(from, done).alignment);
        Register piece = new_core_register(selector);
        emit_load(selector, integer_type(8 * step), piece, place_at(from, done));
        if (done) piece = emit_operation(selector, ARM_LSL_IMMEDIATE, piece, immediate_operand((int32_t)(8 * done)));
        whole = done ? emit_operation(selector, ARM_ORR_REGISTER, whole, use_of(piece)) : piece;
    }
    return whole;
}

typedef struct {
    Value base, index;
    unsigned shift;
} Indexed;

static bool is_same_loop(Selector *selector, Value value) {
    const Function *function = selector->function;
    return loop_of(selector->loops, block_of(function, value)) ==
           loop_of(selector->loops, block_of(function, selector->root));
}

// The amount by which `value` shifts an index, if the access can and should do that itself; or else 0.
static unsigned index_shift(Selector *selector, Value value, int limit) {
    const Function *function = selector->function;
    if (opcode_of(function, value) != OP_SHL || !is_integer_constant(function, operand(function, value, 1))) return 0;
    uint64_t amount = constant_bits(function, operand(function, value, 1));
    bool is_cheaper = optimizes_for_size(function) ? use_count(function, value) == 1 : is_same_loop(selector, value);
    return amount <= (unsigned)limit && is_cheaper ? (unsigned)amount : 0;
}

// An access adds an index itself if that makes the addition go away, or for speed lets it move to a colder place.
static Indexed match_indexed(Selector *selector, Value address, Access access) {
    const Function *function = selector->function;
    unsigned uses = USE_ADDRESS | (optimizes_for_size(function) ? 0 : USE_ARITHMETIC);
    int limit = arm_index_shift_limit(subtarget_of(selector), access.type, access.is_signed);
    if (limit < 0 || !is_addition(function, address) || !has_only_uses(selector, address, uses) ||
        !is_same_loop(selector, address))
        return (Indexed){0};
    Indexed indexed = {operand(function, address, 0), operand(function, address, 1)};
    if (is_integer_constant(function, indexed.index)) return (Indexed){0};
    if (!index_shift(selector, indexed.index, limit) && index_shift(selector, indexed.base, limit))
        SWAP(indexed.base, indexed.index);
    indexed.shift = index_shift(selector, indexed.index, limit);
    if (indexed.shift) indexed.index = operand(function, indexed.index, 0);
    uint32_t most_uses = !optimizes_for_size(function) ? 4 : indexed.shift ? 1 : 2;
    return use_count(function, address) <= most_uses ? indexed : (Indexed){0};
}

static MachineInstruction *select_access(Selector *selector, Value value, Access access, Register reg) {
    const Function *function = selector->function;
    uint64_t alignment = access_alignment(instruction_of(function, value));
    Value address = operand(function, value, 0);
    Indexed indexed = match_indexed(selector, address, access);
    if (indexed.base.index) {
        return with_alignment(EMIT(selector, access_opcode(access, true), use_of(reg),
                                   value_operand(selector, indexed.base), value_operand(selector, indexed.index),
                                   immediate_operand((int32_t)indexed.shift)),
                              alignment);
    }
    int32_t offset = type_is_vector(access.type) && (is_quad(access.type) || alignment < 4)
                         ? 0
                         : peel_offsets(selector, &address, access);
    return emit_access(selector, access, reg, place_from(selector, address, offset, alignment, access));
}

bool claim_extension(Selector *selector, Value load, bool is_signed) {
    const Function *function = selector->function;
    SelectedValue *selected = &selector->values[load.index];
    Extension wanted = is_signed ? EXTENSION_SIGN : EXTENSION_ZERO;
    if (is_signed && access_ordering(instruction_of(function, load))) return false;
    // Thumb-1 extends the sign only with an index register, which an offset would have to be put in.
    if (is_signed && is_thumb1(selector) && !selected->extension &&
        !match_indexed(selector, operand(function, load, 0), (Access){type_of(function, load), .is_signed = true})
             .base.index)
        return false;
    if (!selected->extension) selected->extension = (uint8_t)wanted;
    return selected->extension == wanted;
}

// A32 needs the offset of a slot to be known, and before ARMv6 eight-byte alignment.
static bool has_double_access(const ArmSubtarget *subtarget, Place place) {
    if (arm_is_thumb(subtarget)) return arm_is_thumb2(subtarget) && place.alignment >= 4;
    return ARM_HAS(subtarget, V5TE) && !is_in_frame(place) && place.alignment >= (ARM_HAS(subtarget, V6) ? 4 : 8);
}

static MachineInstruction *emit_double_access(Selector *selector, Place place, const Register *words, bool is_store) {
    MachineInstruction *made = EMIT(selector, is_store ? ARM_STRD_IMMEDIATE : ARM_LDRD_IMMEDIATE, use_of(words[0]),
                                    use_of(words[1]), place.base, immediate_operand(place.offset));
    with_alignment(made, place.alignment)->mc.attributes |= ATTRIBUTE_VOLATILE;
    return made;
}

Moves begin_paired_access(Selector *selector, Register even, const Register words[2], bool is_store) {
    Moves moves = {0};
    for (unsigned word = 0; word < 2; word++) add_move(&moves, even + word, words[word]);
    if (is_store) emit_moves_out(selector, &moves);
    return moves;
}

void end_paired_access(Selector *selector, const Moves *moves, bool is_store) {
    if (is_store)
        keep_with_previous(last_emitted(selector));
    else
        emit_moves_in(selector, moves);
}

// Addresses are less often in r2 than in r0.
static void emit_paired_access(Selector *selector, Place place, const Register *words, bool is_store) {
    Moves moves = begin_paired_access(selector, ARM_R2, words, is_store);
    emit_double_access(selector, place, (Register[]){ARM_R2, ARM_R3}, is_store);
    end_paired_access(selector, &moves, is_store);
}

// A volatile access of two words is one instruction where there is one.
static void select_double_access(Selector *selector, Value access, const Register *words, bool is_store) {
    const Function *function = selector->function;
    Place place = place_of(selector, operand(function, access, 0), access_alignment(instruction_of(function, access)));
    if (!has_double_access(subtarget_of(selector), place)) {
        for (uint32_t part = 0; part < 2; part++) {
            emit_access(selector, (Access){TYPE_I32, is_store}, words[part], place_at(place, 4 * part))
                ->mc.attributes |= ATTRIBUTE_VOLATILE;
        }
        return;
    }
    if (!is_in_frame(place) && !arm_is_access_offset(subtarget_of(selector), TYPE_I64, false, place.offset))
        place = (Place){use_of(place_register(selector, place)), 0, place.alignment};
    if (!arm_is_thumb(subtarget_of(selector))) return emit_paired_access(selector, place, words, is_store);
    MachineInstruction *made = emit_double_access(selector, place, words, is_store);
    // Some Cortex-M3 cores resume an interrupted ldrd wrongly if it loads its base first.
    if (!is_store) made->mc.operands[0].flags |= OPERAND_EARLY;
}

void select_plain_load(Selector *selector, Value load) {
    const Function *function = selector->function;
    const Instruction *instruction = instruction_of(function, load);
    Register result = result_register(selector, load, 0);
    if (SAME(instruction->type, TYPE_I64)) {
        select_double_access(selector, load, (Register[]){result, result + 1}, false);
        return;
    }
    Access access = {instruction->type, .is_signed = selector->values[load.index].extension == EXTENSION_SIGN};
    MachineInstruction *made = select_access(selector, load, access, result);
    if (!access_is_plain(instruction))
        made->mc.attributes |= ATTRIBUTE_VOLATILE;
    else if (is_constant_object(function, operand(function, load, 0)))
        made->mc.attributes |= ATTRIBUTE_INVARIANT;
}

void select_plain_store(Selector *selector, Value store) {
    const Function *function = selector->function;
    Value value = operand(function, store, 1);
    Access access = {type_of(function, value), .is_store = true};
    if (select_lane_store(selector, store)) return;
    if (SAME(access.type, TYPE_I64)) {
        Register words[] = {part_register(selector, value, 0), part_register(selector, value, 1)};
        select_double_access(selector, store, words, true);
        return;
    }
    // The bits of a float constant are made more cheaply in a core register.
    bool is_bits = SAME(access.type, TYPE_FLOAT) && opcode_of(function, value) == OP_FLOAT_CONSTANT;
    Register reg =
        is_bits ? number_register(selector, (uint32_t)constant_bits(function, value)) : value_register(selector, value);
    if (is_bits) access.type = TYPE_I32;
    MachineInstruction *made = select_access(selector, store, access, reg);
    if (!access_is_plain(instruction_of(function, store))) made->mc.attributes |= ATTRIBUTE_VOLATILE;
}
