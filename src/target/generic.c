// The target for IR of architectures that Thimble optimizes but does not compile.
#include "target/target.h"

static bool is_native(const Target *target, Opcode opcode, Type type) {
    if (type_is_vector(type) || type_is_aggregate(type)) return false;
    if (type_is_float(type)) return type_width(type) <= 64 && !opcode_has(opcode, TRAIT_INTRINSIC);
    return type_is_pointer(type) || type_width(type) <= target->word_bits;
}

static bool fits_immediate(int64_t number) {
    return number >= -2048 && number < 2048;
}

static bool has_address_mode(const Target *target, Type type, AddressMode mode) {
    (void)target, (void)type;
    return !mode.updates_base && (mode.scale ? mode.scale == 1 && !mode.offset : fits_immediate(mode.offset));
}

static unsigned immediate_size(const Target *target, Opcode opcode, int64_t immediate) {
    (void)target;
    if (!fits_immediate(immediate)) return 8;
    return opcode == OP_CONSTANT ? 4 : 0;
}

static unsigned operation_cost(const Target *target, Opcode opcode, Type type) {
    bool divides = (opcode >= OP_UDIV && opcode <= OP_SREM) || opcode == OP_FDIV || opcode == OP_FREM;
    return (divides ? 16 : 1) * (is_native(target, opcode, type) ? 1 : 4);
}

static bool can_inline(const Target *target, const Target *callee) {
    return target == callee;
}

#define GENERIC_TARGET(bits)                                                                                           \
    {                                                                                                                  \
        .word_bits = (bits), .register_count = 14, .float_register_count = 16, .widest_atomic_bits = (bits),           \
        .allows_unaligned_access = true, .has_conditional_execution = true, .allows_data_in_code = true,               \
        .is_native = is_native, .has_address_mode = has_address_mode, .immediate_size = immediate_size,                \
        .operation_cost = operation_cost, .can_inline = can_inline                                                     \
    }

const Target *generic_target(const Module *module) {
    static const Target NARROW = GENERIC_TARGET(32);
    static const Target WIDE = GENERIC_TARGET(64);
    return module->layout.pointer_bits > 32 ? &WIDE : &NARROW;
}
