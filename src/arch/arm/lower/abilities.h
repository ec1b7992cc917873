// What the files that fill in a Target share.
#pragma once

#include "arch/arm/lower/target.h"

bool arm_is_native_on_words(const ArmSubtarget *subtarget, Opcode opcode);
bool arm_is_native_on_floats(const ArmSubtarget *subtarget, Opcode opcode, bool is_double);

// The members of Target with these names.
bool arm_has_address_mode(const Target *target, Type type, AddressMode mode);
unsigned arm_immediate_size(const Target *target, Opcode opcode, int64_t immediate);
unsigned arm_operation_cost(const Target *target, Opcode opcode, Type type);
