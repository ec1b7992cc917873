// The offsets, index shifts and immediates that instructions take, in each of the three instruction sets.
#include "arch/arm/isa/immediates.h"
#include "arch/arm/lower/abilities.h"

static bool is_in_float_register(const ArmSubtarget *subtarget, Type type) {
    if (type_is_vector(type)) return arm_uses_vfp(subtarget) && ARM_HAS(subtarget, NEON);
    return type_is_float(type) && arm_is_native_on_floats(subtarget, OP_LOAD, !SAME(type, TYPE_FLOAT));
}

static unsigned access_size(Type type) {
    return type_has_pointers(type) || type_is_aggregate(type) ? 4 : (type_width(type) + 7) / 8;
}

bool arm_is_access_offset(const ArmSubtarget *subtarget, Type type, bool is_signed, int64_t offset) {
    unsigned size = access_size(type);
    if (is_in_float_register(subtarget, type) || (size > 4 && arm_is_thumb2(subtarget)))
        return offset % 4 == 0 && offset >= -1020 && offset <= 1020;
    if (arm_is_thumb1(subtarget)) {
        unsigned unit = size >= 4 ? 4 : MAX(size, 1);
        return !is_signed && offset >= 0 && offset % unit == 0 && offset + size <= 32 * unit;
    }
    if (arm_is_thumb(subtarget)) return offset >= -255 && offset <= 4095;
    int64_t reach = size == 4 || (size == 1 && !is_signed) ? 4095 : 255;
    return offset >= -reach && offset <= reach;
}

int arm_index_shift_limit(const ArmSubtarget *subtarget, Type type, bool is_signed) {
    unsigned size = access_size(type);
    if (size > 4 || is_in_float_register(subtarget, type)) return -1;
    if (arm_is_thumb(subtarget)) return arm_is_thumb1(subtarget) ? 0 : 3;
    return size == 4 || (size == 1 && !is_signed) ? 31 : 0;
}

bool arm_has_address_mode(const Target *target, Type type, AddressMode mode) {
    const ArmSubtarget *subtarget = arm_subtarget_of(target);
    if (type_is_vector(type) && target->vector_bits)
        return !mode.scale && mode.offset == (mode.updates_base ? type_lanes(type) * access_size(type) : 0);
    if (mode.scale) {
        return !mode.offset && !mode.updates_base && mode.scale > 0 && is_power_of_two((uint64_t)mode.scale) &&
               (int)count_trailing_zeros((uint64_t)mode.scale) <= arm_index_shift_limit(subtarget, type, false);
    }
    if (!mode.updates_base) return arm_is_access_offset(subtarget, type, false, mode.offset);
    if (arm_is_thumb1(subtarget) || is_in_float_register(subtarget, type))
        return access_size(type) >= 4 && mode.offset == access_size(type);
    return arm_is_access_offset(subtarget, type, false, mode.offset) &&
           arm_is_access_offset(subtarget, type, false, -mode.offset);
}

bool arm_is_addend(const ArmSubtarget *subtarget, int32_t value) {
    uint64_t magnitude = magnitude_of(value);
    if (arm_is_thumb1(subtarget)) return magnitude < 256;
    return (arm_is_thumb(subtarget) && magnitude < 4096) || arm_is_modified_immediate(subtarget, (uint32_t)value) ||
           arm_is_modified_immediate(subtarget, -(uint32_t)value);
}

unsigned arm_constant_size(const ArmSubtarget *subtarget, uint32_t value) {
    if (arm_is_thumb(subtarget) && value < 256) return 2;
    if (ARM_HAS(subtarget, V8M_BASELINE) && value < 65536) return 4;
    if (arm_is_thumb1(subtarget))
        return value >> count_trailing_zeros(value) < 256 || ~value < 256 || value <= 510 ? 4 : 6;
    if (arm_is_modified_immediate(subtarget, value) || arm_is_modified_immediate(subtarget, ~value)) return 4;
    return arm_is_thumb(subtarget) ? 6 : 8;
}

static bool is_modified(const ArmSubtarget *subtarget, uint32_t value) {
    return !arm_is_thumb1(subtarget) && arm_is_modified_immediate(subtarget, value);
}

static bool is_immediate(const ArmSubtarget *subtarget, Opcode opcode, uint32_t value) {
    bool is_thumb1 = arm_is_thumb1(subtarget);
    switch (opcode) {
    case OP_ADD:
    case OP_SUB:
    case OP_PTRADD: return arm_is_addend(subtarget, (int32_t)value);
    case OP_ICMP: return is_thumb1 ? value < 256 : is_modified(subtarget, value) || is_modified(subtarget, -value);
    case OP_AND:
        return is_modified(subtarget, value) || is_modified(subtarget, ~value) || value == 0xff || value == 0xffff ||
               (ARM_HAS(subtarget, V6T2) && is_power_of_two((uint64_t)value + 1));
    case OP_OR: return is_modified(subtarget, value) || (is_modified(subtarget, ~value) && arm_is_thumb(subtarget));
    case OP_XOR: return is_modified(subtarget, value) || value == UINT32_MAX;
    case OP_MUL: return !is_thumb1 && (is_power_of_two(value - 1) || is_power_of_two(value + 1));
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return true;
    default: return false;
    }
}

unsigned arm_immediate_size(const Target *target, Opcode opcode, int64_t immediate) {
    const ArmSubtarget *subtarget = arm_subtarget_of(target);
    uint32_t low = (uint32_t)immediate;
    if (immediate != (int32_t)low && immediate != low)
        return arm_constant_size(subtarget, low) + arm_constant_size(subtarget, (uint32_t)(immediate >> 32));
    return is_immediate(subtarget, opcode, low) ? 0 : arm_constant_size(subtarget, low);
}
