// Gives accesses that lie far from their base, but near each other, one shared base between them. In Thumb-1 that is
// most fields of a large struct. Should the new base be spilled, reloading it costs no more than the offset would have.
// The far accesses are sorted, and all else is one look at each value.
#include <stdlib.h>

#include "arch/arm/lower/selection.h"

// What makes an anchor pay: accesses that cannot take their offsets, or more that take them only in a long form.
enum { FEWEST_FAR_ACCESSES = 2, FEWEST_LONG_ACCESSES = 6, ALWAYS_NEAR = 32 };

typedef struct {
    Value base, access;
    int32_t offset;
    Type type;
} FarAccess;

typedef struct {
    Function *function;
    const ArmSubtarget *subtarget;
    const Frequencies *frequencies;
} Anchoring;

// Whether the access takes the offset at no cost, which for size means in its short form.
static bool is_near(const Anchoring *anchoring, Type type, int64_t offset) {
    if (!arm_is_access_offset(anchoring->subtarget, type, false, offset)) return false;
    if (!optimizes_for_size(anchoring->function) || !arm_is_thumb(anchoring->subtarget) || type_is_float(type))
        return true;
    unsigned size = type_width(type) / 8;
    return offset >= 0 && offset % size == 0 && offset < 32 * size;
}

static bool find_far_access(const Anchoring *anchoring, Value access, FarAccess *found) {
    const Function *function = anchoring->function;
    Opcode opcode = opcode_of(function, access);
    if (opcode != OP_LOAD && opcode != OP_STORE) return false;
    Value address = operand(function, access, 0);
    if (opcode_of(function, address) != OP_ADD || !is_integer_constant(function, operand(function, address, 1)))
        return false;
    if (constant_bits(function, operand(function, address, 1)) < ALWAYS_NEAR) return false;
    *found = (FarAccess){operand(function, address, 0), access,
                         (int32_t)constant_bits(function, operand(function, address, 1)),
                         type_of(function, opcode == OP_STORE ? operand(function, access, 1) : access)};
    return !type_is_vector(found->type) && !is_near(anchoring, found->type, found->offset) &&
           !is_constant(function, found->base) && opcode_of(function, found->base) != OP_ALLOCA;
}

static int compare_accesses(const void *left, const void *right) {
    const FarAccess *one = left, *other = right;
    if (!SAME(one->base, other->base)) return one->base.index < other->base.index ? -1 : 1;
    if (one->offset != other->offset) return one->offset < other->offset ? -1 : 1;
    return one->access.index < other->access.index ? -1 : 1;
}

// Out of the loops that the base does not change in.
static Block coldest_block(Anchoring *anchoring, Block block, Value base) {
    Function *function = anchoring->function;
    const Loops *loops = loops_of(function);
    Block best = block;
    for (const Loop *loop = loop_of(loops, block); loop && !loop_contains(loops, loop, block_of(function, base));
         loop = loop->parent) {
        Block before = immediate_dominator(dominators_of(function), loop->header);
        bool is_defined = !SAME(terminator_of(function, before), base);
        if (is_defined &&
            block_frequency(anchoring->frequencies, before) < block_frequency(anchoring->frequencies, best))
            best = before;
    }
    return best;
}

// The block for the anchor of a group, or none if the group does not pay for one.
static Block choose_block(Anchoring *anchoring, const FarAccess *group, uint32_t count) {
    Function *function = anchoring->function;
    bool fits = arm_is_access_offset(anchoring->subtarget, group->type, false, group->offset);
    if (count < (fits ? FEWEST_LONG_ACCESSES : FEWEST_FAR_ACCESSES)) return NO_BLOCK;
    Block block = block_of(function, group->access);
    for (uint32_t index = 1; index < count; index++)
        block = common_dominator(dominators_of(function), block, block_of(function, group[index].access));
    if (SAME(terminator_of(function, block), group->base)) return NO_BLOCK; // the output of an asm goto
    if (optimizes_for_size(function)) return block;
    block = coldest_block(anchoring, block, group->base);
    float total = 0;
    for (uint32_t index = 0; index < count; index++)
        total += block_frequency(anchoring->frequencies, block_of(function, group[index].access));
    return total >= FEWEST_FAR_ACCESSES * block_frequency(anchoring->frequencies, block) ? block : NO_BLOCK;
}

static Value add_offset(Function *function, Value before, Value base, int32_t offset) {
    return insert_instruction(function, before,
                              make_binary(OP_ADD, TYPE_I32, base, signed_constant(function, TYPE_I32, offset)));
}

// The anchor goes directly before the first access of its block, if that is not far from the end.
static void anchor_group(Function *function, const FarAccess *group, uint32_t count, Block block, int32_t start) {
    enum { MOST_PASSED = 200 };
    Value anchor = add_offset(function, terminator_of(function, block), group->base, start);
    instruction_of(function, anchor)->detail = ANCHOR_DETAIL;
    uint32_t remaining = 0;
    for (const FarAccess *far = group; far < group + count; far++) {
        Value old = operand(function, far->access, 0);
        set_operand(function, far->access, 0, add_offset(function, far->access, anchor, far->offset - start));
        erase_if_dead(function, old);
        remaining += SAME(block_of(function, far->access), block);
    }
    Value before = anchor;
    for (unsigned passed = 0; remaining && passed < MOST_PASSED; passed++) {
        before = previous_instruction(function, before);
        remaining -= opcode_of(function, before) == OP_ADD && SAME(operand(function, before, 0), anchor);
    }
    if (remaining) {
        bool follows_base = SAME(block_of(function, group->base), block) && opcode_of(function, group->base) != OP_PHI;
        before = follows_base ? next_instruction(function, group->base) : first_insertion_point(function, block);
    }
    if (!SAME(before, anchor)) place_before(function, anchor, before);
}

// Moves the accesses that can share an anchor at `start` to the front, and returns how many they are.
static uint32_t gather_group(const Anchoring *anchoring, FarAccess *accesses, uint32_t count, int32_t start) {
    enum { MOST_LEFT_OUT = 16 };
    uint32_t size = 0;
    for (uint32_t index = 0;
         index < count && index - size < MOST_LEFT_OUT && SAME(accesses[index].base, accesses->base); index++) {
        FarAccess access = accesses[index];
        if (!is_near(anchoring, access.type, (int64_t)access.offset - start)) continue;
        memmove(accesses + size + 1, accesses + size, (index - size) * sizeof access);
        accesses[size++] = access;
    }
    return size;
}

// A round number takes a shorter addition, where the accesses reach far enough to allow it.
static int32_t anchor_offset(const Anchoring *anchoring, const FarAccess *first) {
    bool reaches_far = is_near(anchoring, first->type, 1020);
    return first->offset &
           (reaches_far && !type_is_float(first->type) && !arm_is_addend(anchoring->subtarget, first->offset & -4)
                ? -1024
                : -4);
}

void share_far_bases(Function *function, const Frequencies *frequencies) {
    Anchoring anchoring = {function, arm_subtarget_of(function->target), frequencies};
    VECTOR(FarAccess) accesses = {0};
    FarAccess found;
    for (Value value = {function->value_count}; --value.index;)
        if (find_far_access(&anchoring, value, &found)) vector_push(function->scratch, &accesses, found);
    if (accesses.count < 2) return;
    qsort(accesses.items, accesses.count, sizeof found, compare_accesses);
    for (uint32_t first = 0, size; first < accesses.count; first += MAX(size, 1)) {
        FarAccess *group = &accesses.items[first];
        int32_t start = anchor_offset(&anchoring, group);
        size = gather_group(&anchoring, group, accesses.count - first, start);
        Block block = size ? choose_block(&anchoring, group, size) : NO_BLOCK;
        if (block.index) anchor_group(function, group, size, block, start);
    }
}
