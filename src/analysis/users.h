// A packed snapshot of who uses each value. Taking one costs a walk over the function.
#pragma once

#include "ir/function.h"

typedef struct {
    uint32_t value_count; // values made since have no users here
    uint32_t *starts;     // by value, and one more
    Value *users;
} Users;

// Lives in the function's scratch arena. Constants are given no users.
Users find_users(const Function *function);

// The instructions that used `value` when the snapshot was taken, once for each use, in the order of their indices.
// Some may have been erased or changed since.
static inline ValueVector users_of(const Users *users, Value value) {
    if (value.index >= users->value_count) return (ValueVector){0};
    uint32_t count = users->starts[value.index + 1] - users->starts[value.index];
    return (ValueVector){users->users + users->starts[value.index], count, count};
}

#define FOR_EACH_USER(user, snapshot, value)                                                                           \
    for (ValueVector user##_rest = users_of(snapshot, value); user##_rest.count; user##_rest.count = 0)                \
        for (Value user; user##_rest.count && (user = *user##_rest.items++, true); user##_rest.count--)

// For the short lists that bounded walks over uses keep.
static inline bool holds_value(const Value *values, uint32_t count, Value wanted) {
    while (count && !SAME(values[count - 1], wanted)) count--;
    return count != 0;
}
