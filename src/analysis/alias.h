// Whether two pieces of memory may overlap, and what an instruction may do to one.
//
// An answer takes each Value to mean one run of its instruction. So a client that goes round a loop may carry a
// location only if its root and index are defined outside that loop, or else must blur it first.
#pragma once

#include "analysis/address.h"
#include "ir/annotations.h"

#define UNKNOWN_SIZE UINT64_MAX

typedef struct {
    Address address;
    uint64_t size; // with UNKNOWN_SIZE, any bytes of the object, before the address too
    Value object;  // see underlying_object
    Metadata tag;  // !tbaa
    Scopes scopes;
} Location;

// What one pass has learned, in the function's scratch arena: `Aliasing aliasing = {function}`. It stays right while
// the pass lets no further object escape.
typedef struct {
    Function *function;
    IntegerMap objects;     // of phis and selects
    IntegerMap tag_answers; // by pair of tags
    uint8_t *escapes;       // by value; found on first need
    uint32_t escape_count;
    IndexVector location_numbers; // by load or store: its entry in `locations`, counted from 1
    VECTOR(struct KnownLocation) locations;
} Aliasing;

// The one value that `pointer` is derived from by offsets, phis and selects. Where that is not known, the result is
// itself a ptradd, a phi or a select.
Value underlying_object(Aliasing *aliasing, Value pointer);

// Whether only this call of the function can reach the object, and only through pointers visibly derived from it.
bool is_private_object(Aliasing *aliasing, Value object);

Location location_at(Aliasing *aliasing, Value pointer, uint64_t size);

// The same as accessed_location for a load or a store, with no copy. The pointer holds until the next question.
const Location *known_location(Aliasing *aliasing, Value access);

// What a load, a store or an atomic operation accesses, or what memcpy, memmove or memset writes.
Location accessed_location(Aliasing *aliasing, Value access);

// What memcpy or memmove reads.
Location source_location(Aliasing *aliasing, Value transfer);

// For asking whether two writes may change places. Either may give the memory a new type, so their tags say nothing.
static inline Location untyped_location(Location location) {
    location.tag = (Metadata){0};
    return location;
}

// The location wherever it may lie in any run of its address's instructions. It has no type, since a store in one run
// may change that of what another has read or written, as a conversion in place does.
static inline Location blurred_location(Location location) {
    location.size = UNKNOWN_SIZE;
    return untyped_location(location);
}

bool may_alias(Aliasing *aliasing, const Location *a, const Location *b);

// Whether all of `inner` surely lies in `outer`.
bool location_covers(const Function *function, const Location *outer, const Location *inner);

// Lifetime markers count as writes. Fences and ordered atomics read and write all that other threads can reach, but a
// volatile access touches its own location alone.
bool may_write_location(Aliasing *aliasing, Value instruction, const Location *location);
bool may_read_location(Aliasing *aliasing, Value instruction, const Location *location);

// Whether the two tests above can be true of an instruction with this opcode.
static inline bool touches_memory(Opcode opcode) {
    return opcode_has(opcode, TRAIT_READS | TRAIT_WRITES | TRAIT_MARKER);
}
