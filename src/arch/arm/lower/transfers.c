// Expands short memcpy, memmove and memset into loads and stores, of the widest kind that the alignment allows.
#include "arch/arm/lower/selection.h"
#include "ir/sections.h"

// Loads come in groups ahead of their stores, so that a later pass can join them.
enum { GROUP_SIZE = 4, MOST_FORCED_BYTES = 1 << 16 };

static uint32_t widest_step(const Function *function, uint64_t alignment) {
    return function->target->allows_unaligned_access ? 4 : (uint32_t)MIN(alignment, 4);
}

static uint64_t step_count(uint64_t size, uint32_t widest) {
    return size / widest + count_ones(size % widest);
}

// A volatile transfer avoids the library, which may move single bytes where a device's registers cannot take them.
static uint64_t most_steps(const Function *function, Opcode opcode, bool is_volatile) {
    bool avoids_calls = avoids_library_calls(function);
    if (optimizes_for_size(function) && !avoids_calls && !is_volatile) return opcode == OP_MEMSET ? 4 : 2;
    if (opcode == OP_MEMMOVE) return GROUP_SIZE; // it loads all before it stores any
    if (avoids_calls) return 64;
    return arm_is_thumb1(arm_subtarget_of(function->target)) && !is_volatile ? 8 : 16;
}

bool is_inline_transfer(const Function *function, Value transfer) {
    const Instruction *instruction = instruction_of(function, transfer);
    Value size = operand(function, transfer, 2);
    bool is_forced = instruction->flags & FLAG_INLINE;
    if (is_forced && (!is_integer_constant(function, size) || constant_bits(function, size) > MOST_FORCED_BYTES))
        fail_input("an inline %s needs a constant size of at most 64 KiB", opcode_name(instruction->opcode));
    if (!is_integer_constant(function, size)) return false;
    uint64_t alignment = destination_alignment(instruction);
    if (instruction->opcode != OP_MEMSET) alignment = MIN(alignment, source_alignment(instruction));
    uint64_t most = most_steps(function, instruction->opcode, instruction->flags & FLAG_VOLATILE);
    return is_forced || step_count(constant_bits(function, size), widest_step(function, alignment)) <= most;
}

static uint32_t next_step(uint32_t remaining, uint32_t widest) {
    return MIN(1U << (bit_length(remaining) - 1), widest);
}

// Moves the base up to `place` once the offsets of the next `size` bytes would leave the accesses' reach.
static Place within_reach(Selector *selector, Place place, uint32_t size, uint32_t step) {
    const ArmSubtarget *subtarget = subtarget_of(selector);
    if (is_in_frame(place) ||
        (arm_is_access_offset(subtarget, integer_type(8 * step), false, place.offset) &&
         arm_is_access_offset(subtarget, integer_type(8 * step), false, place.offset + size - step)))
        return place;
    return (Place){use_of(place_register(selector, place)), 0, place.alignment};
}

static void copy_in_line(Selector *selector, Place to, Place from, uint32_t size, unsigned group_size,
                         unsigned attributes) {
    uint32_t widest = widest_step(selector->function, MIN(to.alignment, from.alignment));
    while (size) {
        Register values[GROUP_SIZE];
        uint32_t steps[GROUP_SIZE], count = 0, first_step = next_step(size, widest);
        from = within_reach(selector, from, first_step, first_step);
        for (; size && count < group_size; size -= steps[count++]) {
            steps[count] = next_step(size, widest);
            values[count] = new_core_register(selector);
            emit_load(selector, integer_type(8 * steps[count]), values[count], from)->mc.attributes |= attributes;
            from = place_at(from, steps[count]);
        }
        to = within_reach(selector, to, first_step, first_step);
        for (uint32_t index = 0; index < count; index++) {
            emit_store(selector, integer_type(8 * steps[index]), values[index], to)->mc.attributes |= attributes;
            to = place_at(to, steps[index]);
        }
    }
}

void emit_block_copy(Selector *selector, Place to, Place from, uint32_t size) {
    const Function *function = selector->function;
    if (step_count(size, widest_step(function, MIN(to.alignment, from.alignment))) <=
        2 * most_steps(function, OP_MEMCPY, false)) {
        copy_in_line(selector, to, from, size, 2, 0);
        return;
    }
    Register arguments[] = {place_register(selector, to), place_register(selector, from),
                            number_register(selector, size)};
    emit_runtime_call(selector, "memcpy", arguments, COUNT_OF(arguments), ARM_CALLER_SAVED);
}

static Register repeated_byte(Selector *selector, Value byte, uint32_t widest) {
    const Function *function = selector->function;
    uint32_t ones = 0x01010101 & (uint32_t)low_mask(8 * widest);
    if (is_integer_constant(function, byte))
        return number_register(selector, (uint8_t)constant_bits(function, byte) * ones);
    if (widest == 1) return value_register(selector, byte);
    Register top = emit_operation(selector, ARM_LSL_IMMEDIATE, value_register(selector, byte), immediate_operand(24));
    Register clean = emit_operation(selector, ARM_LSR_IMMEDIATE, top, immediate_operand(24));
    return emit_operation(selector, ARM_MUL, clean, use_of(number_register(selector, ones)));
}

static void fill_in_line(Selector *selector, Place to, Value byte, uint32_t size, unsigned attributes) {
    uint32_t widest = next_step(size, widest_step(selector->function, to.alignment));
    Register pattern = repeated_byte(selector, byte, widest);
    for (uint32_t step; size; size -= step) {
        step = next_step(size, widest);
        to = within_reach(selector, to, step, step);
        emit_store(selector, integer_type(8 * step), pattern, to)->mc.attributes |= attributes;
        to = place_at(to, step);
    }
}

void select_transfer(Selector *selector, Value transfer) {
    const Function *function = selector->function;
    const Instruction *instruction = instruction_of(function, transfer);
    uint32_t size = (uint32_t)constant_bits(function, operand(function, transfer, 2));
    if (!size) return;
    unsigned attributes = instruction->flags & FLAG_VOLATILE ? ATTRIBUTE_VOLATILE : 0;
    Place to = place_of(selector, operand(function, transfer, 0), destination_alignment(instruction));
    Value source = operand(function, transfer, 1);
    if (instruction->opcode == OP_MEMSET) {
        fill_in_line(selector, to, source, size, attributes);
        return;
    }
    unsigned group_size = instruction->opcode == OP_MEMMOVE ? GROUP_SIZE : 2;
    copy_in_line(selector, to, place_of(selector, source, source_alignment(instruction)), size, group_size, attributes);
}
