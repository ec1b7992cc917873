// Builds the snapshot of users in one walk, since the exact use counts already give each value's room.
#include "analysis/users.h"

#include "ir/constant.h"

Users find_users(const Function *function) {
    uint32_t count = function->value_count;
    uint32_t *starts = NEW_UNINITIALIZED(function->scratch, uint32_t, count + 1);
    uint32_t total = 0;
    for (Value value = {0}; value.index < count; value.index++) {
        if (value.index && !is_constant(function, value)) total += use_count(function, value);
        starts[value.index] = total;
    }
    starts[count] = total;
    // Each range is filled from its end, which leaves `starts` right.
    Value *users = NEW_UNINITIALIZED(function->scratch, Value, total);
    for (Value user = {count - 1}; user.index; user.index--) {
        OperandSlots operands = operand_slots(function, instruction_of(function, user));
        for (uint32_t position = operands.count; position--;) {
            Value input = resolve(function, operands.slots[position]);
            if (input.index && !is_constant(function, input)) users[--starts[input.index]] = user;
        }
    }
    return (Users){count, starts, users};
}
