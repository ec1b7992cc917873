// Recognizes loops of one block that do what one operation does. The operation goes in the preheader, and the loop is
// left with nothing to do, or with a plain counter, for simplify_induction to delete.
#include "analysis/alias.h"
#include "ir/edges.h"
#include "ir/effects.h"
#include "ir/sections.h"
#include "ir/techniques.h"
#include "opt/loop/expand.h"
#include "opt/loop/loop.h"
#include "opt/loop/polynomials.h"
#include "target/target.h"

enum { COSTLIEST_SETUP = 8, SHORTEST_CALL = 32 };

// The lowest address of an access that walks over adjacent elements, or null.
static const Expression *lowest_address(LoopShape *shape, Value access, uint64_t size) {
    Evolution *evolution = shape->evolution;
    const Expression *address = evolution_of(evolution, operand(shape->function, access, 0));
    if (!access_is_plain(instruction_of(shape->function, access)) || !is_affine(address, shape->loop)) return NULL;
    if (is_number(address->operands[1], (int64_t)size)) return address->operands[0];
    return is_number(address->operands[1], -(int64_t)size)
               ? value_after(evolution, address, shape->loop, trip_count(shape)->exact)
               : NULL;
}

// The byte that all of an invariant's bytes equal, or none.
static Value repeated_byte(const LoopShape *shape, Value value, uint64_t size) {
    Function *function = shape->function;
    if (is_defined_in_loop(shape, value)) return NO_VALUE;
    if (SAME(type_of(function, value), TYPE_I8)) return value;
    if (is_zero_constant(function, value)) return zero_constant(function, TYPE_I8);
    if (!is_integer_constant(function, value) || !type_is_integer(type_of(function, value))) return NO_VALUE;
    uint64_t bits = constant_bits(function, value);
    return bits == (bits & 0xff) * (low_mask((unsigned)size * 8) / 0xff) ? integer_constant(function, TYPE_I8, bits)
                                                                         : NO_VALUE;
}

// Finds the loop's one store and at most one load. Returns false if anything else touches memory.
static bool find_accesses(const LoopShape *shape, Value *store, Value *load) {
    FOR_EACH_INSTRUCTION(value, shape->function, shape->latch) {
        Opcode opcode = opcode_of(shape->function, value);
        Value *slot = opcode == OP_STORE ? store : opcode == OP_LOAD ? load : NULL;
        if (slot ? slot->index : touches_memory(opcode)) return false;
        if (slot) *slot = value;
    }
    return store->index;
}

static bool are_apart(LoopShape *shape, Aliasing *aliasing, Value store, Value load) {
    Location written = blurred_location(accessed_location(aliasing, store));
    Location read = blurred_location(accessed_location(aliasing, load));
    Evolution *evolution = shape->evolution;
    const Expression *gap = difference_of(evolution, evolution_of(evolution, operand(shape->function, store, 0)),
                                          evolution_of(evolution, operand(shape->function, load, 0)));
    return is_invariant(gap, shape->loop) && !may_alias(aliasing, &written, &read);
}

// The library's own routines are written as such loops.
static bool may_call_memory_routines(const Function *function) {
    String name = function->symbol->name;
    return uses_technique(function->module, TECHNIQUE_LOOP_CALLS) && !function_has(function, FUNCTION_NO_BUILTINS) &&
           !avoids_library_calls(function) && !string_contains(name, STRING("memset")) &&
           !string_contains(name, STRING("memcpy")) && !string_contains(name, STRING("memclr")) &&
           !string_contains(name, STRING("memmove"));
}

static bool replace_by_transfer(LoopShape *shape, Aliasing *aliasing) {
    Function *function = shape->function;
    Evolution *evolution = shape->evolution;
    Value store = NO_VALUE;
    Value load = NO_VALUE;
    if (!find_accesses(shape, &store, &load) || !may_call_memory_routines(function) || !trip_count(shape)->exact)
        return false;
    Value stored = operand(function, store, 1);
    Type type = type_of(function, stored);
    uint64_t size = type_store_size(function->module, type);
    if (type_is_aggregate(type) || type_is_scalable(type) || type_bits(function->module, type) != size * 8)
        return false;
    Value byte = load.index ? NO_VALUE : repeated_byte(shape, stored, size);
    if (!byte.index &&
        !(SAME(stored, load) && use_count(function, load) == 1 && are_apart(shape, aliasing, store, load)))
        return false;
    const Expression *destination = lowest_address(shape, store, size);
    const Expression *source = load.index ? lowest_address(shape, load, size) : destination;
    if (!destination || !source) return false;
    const Expression *passes = plus_number(
        evolution, resized(evolution, EXPRESSION_ZERO_EXTEND, trip_count(shape)->exact, destination->width), 1);
    const Expression *length = times_number(evolution, passes, (int64_t)size);
    if (!length || expansion_cost(evolution, length) + expansion_cost(evolution, destination) > COSTLIEST_SETUP)
        return false;
    bool is_short = trip_count(shape)->maximum < SHORTEST_CALL / size;
    if (is_short && !is_constant_expression(length) && !optimizes_for_size(function)) return false;
    Builder builder = preheader_builder(shape);
    Instruction transfer =
        make_ternary(load.index ? OP_MEMCPY : OP_MEMSET, TYPE_VOID, expand(evolution, &builder, destination), byte,
                     expand(evolution, &builder, length));
    if (load.index) transfer.operands[1] = expand(evolution, &builder, source);
    transfer.detail = transfer_detail(access_alignment(instruction_of(function, store)),
                                      load.index ? access_alignment(instruction_of(function, load)) : 1);
    build(&builder, transfer);
    erase_instruction(function, store);
    if (load.index) erase_instruction(function, load);
    return true;
}

// The passes of a loop that goes on while `next`, the following value of a phi, is not zero; or none.
static Value passes_to_clear(const LoopShape *shape, Builder *builder, Value next) {
    Function *function = shape->function;
    Opcode opcode = opcode_of(function, next);
    if (opcode != OP_LSHR && opcode != OP_SHL && opcode != OP_AND) return NO_VALUE;
    bool is_swapped = opcode == OP_AND && opcode_of(function, operand(function, next, 0)) != OP_PHI;
    Value phi = operand(function, next, is_swapped);
    Value other = operand(function, next, !is_swapped);
    Type type = type_of(function, next);
    if (opcode_of(function, phi) != OP_PHI || !is_defined_in_loop(shape, phi) ||
        !SAME(phi_input(function, phi, shape->latch), next))
        return NO_VALUE;
    bool clears_lowest = opcode == OP_AND && opcode_of(function, other) == OP_ADD &&
                         SAME(operand(function, other, 0), phi) &&
                         is_constant_equal_to(function, operand(function, other, 1), low_mask(type_width(type)));
    Opcode count = opcode == OP_AND ? OP_CTPOP : opcode == OP_LSHR ? OP_CTLZ : OP_CTTZ;
    if (opcode == OP_AND ? !clears_lowest : !is_constant_equal_to(function, other, 1)) return NO_VALUE;
    if (!function->target->is_native(function->target, count, type) &&
        (count != OP_CTPOP || optimizes_for_size(function) || type_width(type) > 64))
        return NO_VALUE;
    Value bits = build_unary(builder, count, phi_input(function, phi, shape->preheader));
    if (count != OP_CTPOP)
        bits = build_binary(builder, OP_SUB, integer_constant(function, type, type_width(type)), bits);
    return build_with_constant(builder, OP_UMAX, bits, 1);
}

// Whether the loop does no more than clear bits and step counters.
static bool only_counts(LoopShape *shape, Value cleared) {
    FOR_EACH_INSTRUCTION(value, shape->function, shape->latch) {
        if (touches_memory(opcode_of(shape->function, value))) return false;
        if (opcode_of(shape->function, value) != OP_PHI ||
            SAME(phi_input(shape->function, value, shape->latch), cleared))
            continue;
        if (!is_affine(evolution_of(shape->evolution, value), shape->loop)) return false;
    }
    return true;
}

static bool replace_bit_count(LoopShape *shape) {
    Function *function = shape->function;
    Value test = operand(function, terminator_of(function, shape->latch), 0);
    bool stays_if = staying_condition(shape, shape->latch);
    if (opcode_of(function, test) != OP_ICMP ||
        instruction_of(function, test)->detail != (stays_if ? ICMP_NE : ICMP_EQ))
        return false;
    Value cleared = operand(function, test, 0);
    if (!is_constant_equal_to(function, operand(function, test, 1), 0) || use_count(function, cleared) != 2 ||
        !only_counts(shape, cleared))
        return false;
    Builder builder = preheader_builder(shape);
    Value passes = passes_to_clear(shape, &builder, cleared);
    if (!passes.index) return false;
    Value counter = insert_phi(function, shape->latch, type_of(function, passes));
    builder_move_before(&builder, terminator_of(function, shape->latch));
    Value next = build_with_constant(&builder, OP_ADD, counter, -1);
    uint32_t entry = predecessor_position(function, shape->latch, shape->preheader);
    set_operand(function, counter, entry, passes);
    set_operand(function, counter, !entry, next);
    set_condition(
        function, shape->latch,
        build_compare(&builder, stays_if ? ICMP_NE : ICMP_EQ, next, zero_constant(function, type_of(function, next))));
    return true;
}

bool recognize_idioms(Function *function) {
    const Loops *loops = canonical_loops_of(function);
    Aliasing aliasing = {function};
    bool changed = false;
    FOR_EACH(loop, &loops->all) {
        LoopShape shape;
        if (loop->blocks.count != 1 || !find_loop_shape(function, loops, loop, &shape) ||
            opcode_of(function, terminator_of(function, shape.latch)) != OP_BRANCH)
            continue;
        if (replace_bit_count(&shape) || replace_polynomial_loop(&shape) || replace_by_transfer(&shape, &aliasing)) {
            forget_evolutions(function);
            aliasing = (Aliasing){function}; // an expanded address may let its object escape
            changed = true;
        }
    }
    return changed;
}
