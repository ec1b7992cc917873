// Before legalization, a wide load that only strided shuffles read becomes vld2, vld3 or vld4, and a store of a shuffle
// that interleaves becomes vst2, vst3 or vst4. They are written as the intrinsics, one call for each register's worth
// of every member.
#include "arch/arm/lower/neon/neon.h"
#include "ir/intrinsics.h"

enum { MOST_MEMBERS = 4, MOST_LANES = 16 * MOST_PIECES };

typedef struct {
    unsigned members, pieces; // no pieces if there is no such instruction
    Type piece;
} Layout;

typedef struct {
    uint32_t readers, members;
    Value calls[MOST_PIECES];
} WideLoad;

static Layout layout_of(const Function *function, Value access, Type whole, unsigned members) {
    const Instruction *instruction = instruction_of(function, access);
    unsigned width = type_width(whole), bits = type_lanes(whole) / members * width;
    if (members < 2 || members > MOST_MEMBERS || type_lanes(whole) % members || type_has_pointers(whole) ||
        width > 32 || !is_power_of_two(bits) || bits < 64 || bits > 128 * MOST_PIECES ||
        !access_is_plain(instruction) || 8 * access_alignment(instruction) < width)
        return (Layout){0};
    Type piece = vector_type(lane_type(whole), MIN(bits, 128U) / width);
    return (Layout){members, is_register_type(function, piece) ? (bits + 127) / 128 : 0, piece};
}

String neon_call_name(Function *function, String operation, Type lanes) {
    return string_format(function->scratch, "llvm.arm.neon.%.*s.%ux%c%u", STRING_ARGUMENTS(operation),
                         type_lanes(lanes), type_has_floats(lanes) ? 'f' : 'i', type_width(lanes));
}

// `arguments` has room for the address before the vectors that are stored.
static Value call_structure_access(Function *function, Value access, Layout layout, unsigned piece, Value *arguments) {
    Module *module = function->module;
    bool is_store = opcode_of(function, access) == OP_STORE;
    Type types[] = {TYPE_POINTER, layout.piece, layout.piece, layout.piece, layout.piece};
    Type result = is_store ? TYPE_VOID : struct_type(module, types + 1, layout.members, false);
    Interned signature = simple_signature(module, result, types, is_store ? 1 + layout.members : 1,
                                          (FunctionAttributes){FUNCTION_NOUNWIND});
    String name = string_format(function->scratch, "%s%u", is_store ? "vst" : "vld", layout.members);
    arguments[0] = operand(function, access, 0);
    Value offset = integer_constant(function, TYPE_I32, 16 * piece * layout.members);
    if (piece)
        arguments[0] = insert_instruction(
            function, access, make_binary(OP_PTRADD, type_of(function, arguments[0]), arguments[0], offset));
    Symbol model = {.name = neon_call_name(function, name, layout.piece),
                    .signature = interned_data(module, signature),
                    .intrinsic = INTRINSIC_TARGET};
    Value callee = global_constant(function, add_symbol(module, &model), 0);
    return insert_instruction(function, access, make_call(function, callee, signature, arguments));
}

// Whether every `step`th lane of a mask, `count` times, is `rise` more than the last.
static bool is_progression(const int32_t *mask, unsigned count, unsigned step, unsigned rise) {
    for (unsigned index = 0; index < count; index++)
        if (mask[0] < 0 || mask[index * step] != mask[0] + (int32_t)(index * rise)) return false;
    return true;
}

Value insert_run(Function *function, Value before, const Value sides[2], int32_t first, unsigned count) {
    if (!first && count == type_lanes(type_of(function, sides[0]))) return sides[0];
    int32_t mask[MOST_LANES];
    for (unsigned lane = 0; lane < count; lane++) mask[lane] = first + (int32_t)lane;
    Instruction shuffle =
        make_binary(OP_SHUFFLE, vector_type(lane_type(type_of(function, sides[0])), count), sides[0], sides[1]);
    shuffle.extra = intern(function->module, mask, count * sizeof *mask).index;
    return insert_instruction(function, before, shuffle);
}

Value insert_concatenation(Function *function, Value before, Value *pieces, unsigned count) {
    for (unsigned lanes = 2 * type_lanes(type_of(function, pieces[0])); count /= 2; lanes *= 2)
        for (unsigned index = 0; index < count; index++)
            pieces[index] = insert_run(function, before, pieces + 2 * index, 0, lanes);
    return pieces[0];
}

// `count` lanes from `first` on of a shuffle's operands. It looks through concatenations.
static Value run_of_operands(Function *function, Value before, Value shuffle, int32_t first, unsigned count) {
    for (;;) {
        Value sides[] = {operand(function, shuffle, 0), operand(function, shuffle, 1)};
        int32_t lanes = (int32_t)type_lanes(type_of(function, sides[0])), start = first % lanes;
        Value side = sides[first / lanes];
        if (!start && lanes == (int32_t)count) return side;
        const int32_t *mask = opcode_of(function, side) == OP_SHUFFLE && start + (int32_t)count <= lanes
                                  ? extra_data(function, side)
                                  : NULL;
        if (!mask || !is_progression(mask + start, count, 1, 1))
            return insert_run(function, before, sides, first, count);
        shuffle = side;
        first = mask[start];
    }
}

static bool convert_store(Function *function, Value store, unsigned members) {
    Value shuffle = operand(function, store, 1);
    Type type = type_of(function, shuffle);
    Layout layout = layout_of(function, store, type, members);
    const int32_t *mask = extra_data(function, shuffle);
    if (!layout.pieces) return false;
    for (unsigned member = 0; member < members; member++)
        if (!is_progression(mask + member, type_lanes(type) / members, members, 1)) return false;
    unsigned lanes = type_lanes(layout.piece);
    for (unsigned piece = 0; piece < layout.pieces; piece++) {
        Value arguments[1 + MOST_MEMBERS];
        for (unsigned member = 0; member < members; member++)
            arguments[1 + member] =
                run_of_operands(function, store, shuffle, mask[member] + (int32_t)(piece * lanes), lanes);
        call_structure_access(function, store, layout, piece, arguments);
    }
    erase_instruction(function, store);
    return true;
}

// The number of members if the shuffle takes one of them from a load, or else 0.
static unsigned stride_of(const Function *function, Value shuffle) {
    Value load = operand(function, shuffle, 0);
    if (opcode_of(function, load) != OP_LOAD) return 0;
    unsigned lanes = type_lanes(type_of(function, shuffle)), members = type_lanes(type_of(function, load)) / lanes;
    const int32_t *mask = extra_data(function, shuffle);
    bool fits = members * lanes == type_lanes(type_of(function, load)) && mask[0] < (int32_t)members &&
                is_progression(mask, lanes, 1, members);
    return fits ? members : 0;
}

static bool convert_reader(Function *function, Value shuffle, WideLoad *wide) {
    Value load = operand(function, shuffle, 0);
    Layout layout = layout_of(function, load, type_of(function, load), wide->members);
    if (!layout.pieces || (!wide->calls[0].index && wide->readers != use_count(function, load))) return false;
    Value pieces[MOST_PIECES];
    for (unsigned piece = 0; piece < layout.pieces; piece++) {
        if (!wide->calls[piece].index)
            wide->calls[piece] = call_structure_access(function, load, layout, piece, &(Value){0});
        Instruction member = make_unary(OP_EXTRACT_VALUE, layout.piece, wide->calls[piece]);
        member.extra = *(const uint32_t *)extra_data(function, shuffle);
        pieces[piece] = insert_instruction(function, shuffle, member);
    }
    replace_value(function, shuffle, insert_concatenation(function, shuffle, pieces, layout.pieces));
    return true;
}

bool form_structure_accesses(Function *function) {
    WideLoad **loads = NULL; // by value
    ValueVector readers = {0}, stores = {0};
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        Opcode opcode = opcode_of(function, value);
        if (opcode == OP_STORE && opcode_of(function, operand(function, value, 1)) == OP_SHUFFLE)
            vector_push(function->scratch, &stores, value);
        unsigned members = opcode == OP_SHUFFLE ? stride_of(function, value) : 0;
        if (!members) continue;
        if (!loads) loads = NEW_ARRAY(function->scratch, WideLoad *, function->value_count);
        WideLoad **wide = &loads[operand(function, value, 0).index];
        if (!*wide) *wide = arena_copy(function->scratch, &(WideLoad){.members = members}, sizeof(WideLoad));
        (*wide)->readers += (*wide)->members == members;
        vector_push(function->scratch, &readers, value);
    }
    bool changed = false;
    FOR_EACH(reader, &readers) changed |= convert_reader(function, *reader, loads[operand(function, *reader, 0).index]);
    FOR_EACH(store, &stores) {
        unsigned members = opcode_of(function, operand(function, *store, 1)) == OP_SHUFFLE ? MOST_MEMBERS : 0;
        while (members && !convert_store(function, *store, members)) members--;
        changed |= members != 0;
    }
    return changed;
}
