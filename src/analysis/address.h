// Addresses taken apart into a root, a scaled index and a constant offset.
#pragma once

#include "ir/constant.h"

// root + index * scale + offset, wrapping as pointers do. A constant root has no offset of its own.
typedef struct {
    Value root;
    Value index; // or none, with a scale of 0
    int64_t scale;
    int64_t offset;
} Address;

// Looks a few instructions deep. It may add a constant to the function.
Address decompose_address(Function *function, Value pointer);

// Takes the root and the index further apart, after one of them was exchanged.
void refine_address(Function *function, Address *address);

// Whether the two lie a constant distance apart: the difference of their offsets.
static inline bool have_same_base(const Address *a, const Address *b) {
    return SAME(a->root, b->root) && SAME(a->index, b->index) && a->scale == b->scale;
}

// The bytes from `from` to `to`, which have the same base.
int64_t address_distance(const Function *function, const Address *from, const Address *to);

// The alignment that follows from the root's declaration.
uint64_t known_alignment(const Function *function, const Address *address);

// Whether `size` bytes with that alignment may be loaded anywhere in the function.
bool is_dereferenceable(const Function *function, const Address *address, uint64_t size, uint64_t alignment);

// Whether a load is plain and may run where it did not before.
bool is_speculatable_load(Function *function, Value load);

// The attributes of an OP_ARGUMENT.
static inline const Parameter *parameter_of(const Function *function, Value argument) {
    return &function->symbol->signature->parameters[instruction_of(function, argument)->extra];
}
