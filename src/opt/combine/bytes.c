// Finds trees of shifts, masks and ors that only move whole bytes: of one value, which may be a byte swap, or of
// neighbouring loads, which may be one load. Each byte's source is traced down a tree of bounded size.
#include "analysis/address.h"
#include "opt/combine/sweep.h"
#include "target/target.h"

enum { MOST_BYTES = 8, MOST_NODES = 48, LONGEST_LOAD_SPAN = 64 };

// A byte of `value`, counted from the lowest; with no value, a zero.
typedef struct {
    Value value;
    uint8_t byte;
} ByteSource;

typedef struct {
    ByteSource bytes[MOST_BYTES];
} ByteMap;

typedef struct {
    Function *function;
    unsigned visited;
    bool has_shared_node; // the tree would not all die
} Tracer;

// 0 unless the value is an integer of whole bytes.
static unsigned byte_count(const Function *function, Value value) {
    Type type = type_of(function, value);
    return type_is_integer(type) && type_width(type) % 8 == 0 && type_width(type) <= 64 ? type_width(type) / 8 : 0;
}

static ByteMap trace(Tracer *tracer, Value value);

static ByteMap shifted(ByteMap map, int distance, int count) {
    ByteMap result = {0};
    for (int to = 0; to < count; to++)
        if (to - distance >= 0 && to - distance < MOST_BYTES) result.bytes[to] = map.bytes[to - distance];
    return result;
}

static bool merge(ByteMap *map, ByteMap other) {
    for (unsigned index = 0; index < MOST_BYTES; index++) {
        if (!other.bytes[index].value.index) continue;
        if (map->bytes[index].value.index) return false;
        map->bytes[index] = other.bytes[index];
    }
    return true;
}

static bool apply_mask(ByteMap *map, uint64_t mask) {
    for (unsigned index = 0; index < MOST_BYTES; index++, mask >>= 8) {
        if ((uint8_t)mask == 0) map->bytes[index] = (ByteSource){0};
        if ((uint8_t)mask != 0xff && map->bytes[index].value.index) return false;
    }
    return true;
}

// Returns false if the instruction does more than move bytes.
static bool trace_operation(Tracer *tracer, const Instruction *instruction, int count, ByteMap *map) {
    const Function *function = tracer->function;
    Opcode opcode = instruction->opcode;
    Value last = instruction->operands[OPCODE_INFO[opcode].operand_count - 1];
    bool has_number = is_integer_constant(function, last);
    uint64_t number = has_number ? constant_bits(function, last) : 0;
    bool shifts = opcode == OP_SHL || opcode == OP_LSHR || opcode == OP_FSHL;
    if ((opcode == OP_AND && !has_number) || (shifts && (!has_number || number % 8 || number / 8 >= (uint64_t)count)) ||
        !byte_count(function, instruction->operands[0]))
        return false;
    ByteMap first = trace(tracer, instruction->operands[0]);
    int distance = shifts ? (int)number / 8 : 0;
    *map = shifted(first, opcode == OP_LSHR ? -distance : distance, count);
    switch (opcode) {
    case OP_OR:
    case OP_ADD: return merge(map, trace(tracer, instruction->operands[1]));
    case OP_AND: return apply_mask(map, number);
    case OP_FSHL: return merge(map, shifted(trace(tracer, instruction->operands[1]), distance - count, count));
    case OP_BSWAP:
        for (int index = 0; index < count; index++) map->bytes[index] = first.bytes[count - 1 - index];
        return true;
    default: return true;
    }
}

static bool moves_bytes(Opcode opcode) {
    return opcode == OP_OR || opcode == OP_ADD || opcode == OP_AND || opcode == OP_SHL || opcode == OP_LSHR ||
           opcode == OP_FSHL || opcode == OP_BSWAP || opcode == OP_ZEXT || opcode == OP_TRUNC;
}

static ByteMap trace(Tracer *tracer, Value value) {
    const Function *function = tracer->function;
    unsigned count = byte_count(function, value);
    ByteMap map = {0};
    if (moves_bytes(opcode_of(function, value)) && tracer->visited++ < MOST_NODES) {
        Instruction instruction = resolved_instruction(function, value);
        bool is_root = tracer->visited == 1;
        bool had_shared_node = tracer->has_shared_node;
        if (trace_operation(tracer, &instruction, (int)count, &map)) {
            tracer->has_shared_node |= !is_root && use_count(function, value) != 1;
            return map;
        }
        tracer->has_shared_node = had_shared_node;
    }
    for (unsigned index = 0; index < MOST_BYTES; index++)
        map.bytes[index] = index < count ? (ByteSource){value, (uint8_t)index} : (ByteSource){0};
    return map;
}

// The nonzero bytes of a map, if they are side by side.
typedef struct {
    unsigned start, count;
} Run;

static Run find_run(const ByteMap *map) {
    uint64_t present = 0;
    for (unsigned index = 0; index < MOST_BYTES; index++)
        present |= (uint64_t)(map->bytes[index].value.index != 0) << index;
    return rule_is_shifted_mask(present) ? (Run){count_trailing_zeros(present), count_ones(present)} : (Run){0};
}

// 1 if the positions rise by one, -1 if they fall by one, and otherwise 0.
static int direction_of(const int64_t *positions, unsigned count) {
    uint64_t step = (uint64_t)positions[1] - (uint64_t)positions[0];
    for (unsigned index = 2; index < count; index++)
        if ((uint64_t)positions[index] - (uint64_t)positions[index - 1] != step) return 0;
    return step == 1 ? 1 : step == UINT64_MAX ? -1 : 0;
}

static Value place_run(Builder *builder, Value value, Run run, Type type) {
    return build_with_constant(builder, OP_SHL, build_resize(builder, OP_ZEXT, type, value), run.start * 8);
}

static bool has_byte_swap(const Function *function) {
    return function->target->is_native(function->target, OP_BSWAP, TYPE_I32);
}

static Value swap_of_value(Builder *builder, const ByteMap *map, Run run, Type type) {
    Value source = map->bytes[run.start].value;
    int64_t positions[MOST_BYTES];
    for (unsigned index = 0; index < run.count; index++) {
        if (!SAME(map->bytes[run.start + index].value, source)) return NO_VALUE;
        positions[index] = map->bytes[run.start + index].byte;
    }
    if (direction_of(positions, run.count) >= 0 || !has_byte_swap(builder->function)) return NO_VALUE;
    Value lowest = build_with_constant(builder, OP_LSHR, source, positions[run.count - 1] * 8);
    Value swapped = build_unary(builder, OP_BSWAP, build_resize(builder, OP_ZEXT, integer_type(run.count * 8), lowest));
    return place_run(builder, swapped, run, type);
}

// The last of the run's loads, if all are shortly before the insertion point with no write between them.
static Value last_of_loads(const Builder *builder, const ByteMap *map, Run run) {
    const Function *function = builder->function;
    uint64_t missing = low_mask(run.count) << run.start;
    Value last = NO_VALUE;
    Value value = builder->before;
    for (unsigned steps = 0;
         missing && steps < LONGEST_LOAD_SPAN && (value = previous_instruction(function, value)).index; steps++) {
        if (last.index && (may_write_memory(function, value) || opcode_of(function, value) == OP_LIFETIME_END))
            return NO_VALUE;
        FOR_EACH_BIT(index, missing) {
            if (!SAME(map->bytes[index].value, value)) continue;
            missing &= ~(UINT64_C(1) << index);
            if (!last.index) last = value;
        }
    }
    return missing ? NO_VALUE : last;
}

static Value merge_loads(Builder *builder, const ByteMap *map, Run run, Type type) {
    Function *function = builder->function;
    if (function->module->layout.is_big_endian) return NO_VALUE;
    Address base;
    int64_t positions[MOST_BYTES];
    for (unsigned index = 0; index < run.count; index++) {
        ByteSource source = map->bytes[run.start + index];
        const Instruction *load = instruction_of(function, source.value);
        if (load->opcode != OP_LOAD || !access_is_plain(load) || use_count(function, source.value) != 1)
            return NO_VALUE;
        Address address = decompose_address(function, operand(function, source.value, 0));
        if (!index) base = address;
        if (!have_same_base(&base, &address)) return NO_VALUE;
        positions[index] = (int64_t)((uint64_t)address_distance(function, &base, &address) + source.byte);
    }
    int direction = direction_of(positions, run.count);
    ByteSource lowest = map->bytes[run.start + (direction < 0 ? run.count - 1 : 0)];
    uint64_t alignment = alignment_at_offset(access_alignment(instruction_of(function, lowest.value)), lowest.byte);
    if (!direction || (direction < 0 && !has_byte_swap(function)) ||
        (alignment < MIN(run.count, 4) && !function->target->allows_unaligned_access))
        return NO_VALUE;
    Value last = last_of_loads(builder, map, run);
    if (!last.index) return NO_VALUE;
    Builder at_load = builder_before(function, last);
    Value address = build_offset(&at_load, operand(function, lowest.value, 0), lowest.byte, 0);
    Value whole = build(&at_load, make_load(integer_type(run.count * 8), address, alignment));
    return place_run(builder, direction < 0 ? build_unary(builder, OP_BSWAP, whole) : whole, run, type);
}

static bool may_join_bytes(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if ((opcode != OP_OR && opcode != OP_ADD) || function->is_legalized) return false;
    Opcode left = opcode_of(function, operand(function, value, 0));
    Opcode right = opcode_of(function, operand(function, value, 1));
    return moves_bytes(left) && moves_bytes(right) && byte_count(function, value) > 1;
}

Value combine_bytes(Builder *builder, Value value) {
    Function *function = builder->function;
    if (!may_join_bytes(function, value)) return NO_VALUE;
    Tracer tracer = {function};
    ByteMap map = trace(&tracer, value);
    Run run = find_run(&map);
    if (run.count < 2 || !is_power_of_two(run.count) || SAME(map.bytes[0].value, value)) return NO_VALUE;
    Type type = type_of(function, value);
    Value result = tracer.has_shared_node && run.count == 2 ? NO_VALUE : swap_of_value(builder, &map, run, type);
    if (!result.index && !tracer.has_shared_node) result = merge_loads(builder, &map, run, type);
    return result;
}
