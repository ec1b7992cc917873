// Atomic accesses. Those that the target can do stay, with words for operands; an operation that it has no form for
// becomes a loop around cmpxchg; and the rest call the __atomic_ routines of GCC's library interface.
#include "codegen/legalize/legalizer.h"
#include "ir/edges.h"

typedef struct {
    Instruction instruction;
    Type type;
    uint64_t size;
} Atomic;

static Value order_argument(const Legalizer *legalizer, Ordering ordering) {
    static const uint8_t C_ORDERS[] = {
        [ORDERING_ACQUIRE] = 2, [ORDERING_RELEASE] = 3, [ORDERING_ACQUIRE_RELEASE] = 4, [ORDERING_SEQUENTIAL] = 5};
    return word_constant(legalizer, C_ORDERS[ordering]);
}

static bool is_aligned(const Atomic *atomic) {
    return access_alignment(&atomic->instruction) >= atomic->size;
}

// Others go to routines that take a size, and values in memory.
static bool has_sized_routine(const Atomic *atomic) {
    return is_aligned(atomic) && atomic->size <= 8;
}

typedef struct {
    Value items[6];
    uint32_t count;
} Arguments;

static Arguments start_arguments(Legalizer *legalizer, const Atomic *atomic) {
    Value address = atomic->instruction.operands[0];
    return has_sized_routine(atomic) ? (Arguments){{address}, 1}
                                     : (Arguments){{word_constant(legalizer, atomic->size), address}, 2};
}

static Value call_atomic_routine(Legalizer *legalizer, const Atomic *atomic, const char *operation, Type result,
                                 Arguments arguments) {
    arguments.items[arguments.count++] = order_argument(legalizer, access_ordering(&atomic->instruction));
    if (atomic->instruction.opcode == OP_CMPXCHG)
        arguments.items[arguments.count++] = order_argument(legalizer, failure_ordering(&atomic->instruction));
    Arena *scratch = legalizer->function->scratch;
    String name = has_sized_routine(atomic)
                      ? string_format(scratch, "__atomic_%s_%u", operation, (unsigned)atomic->size)
                      : string_format(scratch, "__atomic_%s", operation);
    return call_function(legalizer, name, result, arguments.items, arguments.count, 0);
}

static void add_value(Legalizer *legalizer, const Atomic *atomic, Arguments *arguments, Value value) {
    arguments->items[arguments->count++] = has_sized_routine(atomic) ? value : copy_to_temporary(legalizer, value);
}

static Value call_for_access(Legalizer *legalizer, const Atomic *atomic, const char *operation) {
    Opcode opcode = atomic->instruction.opcode;
    Arguments arguments = start_arguments(legalizer, atomic);
    if (opcode != OP_LOAD) add_value(legalizer, atomic, &arguments, atomic->instruction.operands[1]);
    if (opcode == OP_STORE || has_sized_routine(atomic)) {
        Value call = call_atomic_routine(legalizer, atomic, operation, atomic->instruction.type, arguments);
        return opcode == OP_STORE ? NO_VALUE : call;
    }
    Value result = arguments.items[arguments.count++] = create_temporary(legalizer, atomic->type);
    call_atomic_routine(legalizer, atomic, operation, TYPE_VOID, arguments);
    return load_temporary(legalizer, result, atomic->type);
}

static Value call_for_exchange(Legalizer *legalizer, const Atomic *atomic) {
    Arguments arguments = start_arguments(legalizer, atomic);
    Value expected = arguments.items[arguments.count++] = copy_to_temporary(legalizer, atomic->instruction.operands[1]);
    add_value(legalizer, atomic, &arguments, atomic->instruction.operands[2]);
    Value succeeded = call_atomic_routine(legalizer, atomic, "compare_exchange", legalizer->word, arguments);
    return from_parts(legalizer, atomic->instruction.type,
                      (Value[]){load_temporary(legalizer, expected, atomic->type), succeeded}, 2);
}

static Value apply_operation(Legalizer *legalizer, AtomicOperation operation, Value old, Value value) {
    static const uint8_t OPCODES[ATOMIC_OPERATION_COUNT] = {
        [ATOMIC_ADD] = OP_ADD,         [ATOMIC_SUB] = OP_SUB,           [ATOMIC_AND] = OP_AND,
        [ATOMIC_OR] = OP_OR,           [ATOMIC_XOR] = OP_XOR,           [ATOMIC_MAX] = OP_SMAX,
        [ATOMIC_MIN] = OP_SMIN,        [ATOMIC_UMAX] = OP_UMAX,         [ATOMIC_UMIN] = OP_UMIN,
        [ATOMIC_FADD] = OP_FADD,       [ATOMIC_FSUB] = OP_FSUB,         [ATOMIC_FMAX] = OP_MAXNUM,
        [ATOMIC_FMIN] = OP_MINNUM,     [ATOMIC_USUB_SAT] = OP_USUB_SAT, [ATOMIC_FMAXIMUM] = OP_MAXIMUM,
        [ATOMIC_FMINIMUM] = OP_MINIMUM};
    Builder *builder = legalizer->builder;
    if (operation == ATOMIC_XCHG) return value;
    if (operation == ATOMIC_NAND) return build_not(builder, build_binary(builder, OP_AND, old, value));
    if (OPCODES[operation]) return build_binary(builder, OPCODES[operation], old, value);
    Value stepped = operation == ATOMIC_USUB_COND
                        ? build_binary(builder, OP_SUB, old, value)
                        : build_with_constant(builder, OP_ADD, old, operation == ATOMIC_UINC_WRAP ? 1 : -1);
    Value is_below = build_compare(builder, ICMP_ULT, operation == ATOMIC_UDEC_WRAP ? stepped : old, value);
    if (operation == ATOMIC_USUB_COND) return build_select(builder, is_below, old, stepped);
    return build_select(
        builder, is_below, stepped,
        operation == ATOMIC_UDEC_WRAP ? value : zero_constant(legalizer->function, type_of(legalizer->function, old)));
}

// The first load is only a guess, so it need not be atomic.
static Value exchange_in_loop(Legalizer *legalizer, const Atomic *atomic) {
    Function *function = legalizer->function;
    Builder *builder = legalizer->builder;
    Instruction exchange = atomic->instruction;
    Type integer = integer_type((unsigned)atomic->size * 8);
    Value guess = build(builder, make_load(integer, exchange.operands[0], access_alignment(&exchange)));
    Value resume;
    Block head = interrupt_block(legalizer, &resume);
    Block loop = start_block(legalizer);
    append_jump(function, head, loop);
    add_edge(function, loop, block_of(function, resume), NO_BLOCK);
    add_edge(function, loop, loop, NO_BLOCK);
    Value expected = insert_phi(function, loop, integer);
    Value old = build_cast(builder, OP_BITCAST, atomic->type, expected);
    exchange.operands[2] =
        build_cast(builder, OP_BITCAST, integer, apply_operation(legalizer, exchange.extra, old, exchange.operands[1]));
    exchange.operands[1] = expected;
    exchange.opcode = OP_CMPXCHG;
    exchange.type = struct_type(function->module, (Type[]){integer, TYPE_I1}, 2, false);
    exchange.flags |= FLAG_WEAK | ORDERING_MONOTONIC << FAILURE_ORDERING_SHIFT;
    Value outcome = build(builder, exchange);
    Value found = build(builder, make_unary(OP_EXTRACT_VALUE, integer, outcome));
    Value succeeded =
        build(builder, (Instruction){OP_EXTRACT_VALUE, .type = TYPE_I1, .low = outcome.index, .extra = 1});
    append_instruction(function, loop, make_unary(OP_BRANCH, TYPE_VOID, succeeded));
    set_operand(function, expected, 0, guess);
    set_operand(function, expected, 1, found);
    builder_move_before(builder, resume);
    return old;
}

static bool is_done_by_target(const Legalizer *legalizer, const Atomic *atomic) {
    Opcode opcode = atomic->instruction.opcode;
    const Target *target = legalizer->target;
    if (!is_aligned(atomic) || atomic->size * 8 > MAX(target->widest_atomic_bits, legalizer->word_bits)) return false;
    return opcode == OP_LOAD || opcode == OP_STORE ||
           target->is_native(target, OP_CMPXCHG, integer_type((unsigned)atomic->size * 8));
}

static Value keep_atomic(Legalizer *legalizer, const Atomic *atomic, Value value) {
    Function *function = legalizer->function;
    bool is_narrow = type_width(atomic->type) < legalizer->word_bits;
    if (is_narrow && atomic->instruction.opcode == OP_STORE) {
        narrow_stored_value(legalizer, value);
        return value;
    }
    for (uint32_t position = 1; position < operand_count(function, value); position++) {
        Value input = operand(function, value, position);
        set_operand(function, value, position,
                    is_narrow ? extend_to_words(legalizer, input, EXTENSION_ZERO) : as_whole_operand(legalizer, input));
    }
    return value;
}

Value lower_atomic(Legalizer *legalizer, Value value) {
    static const char *const OPERATIONS[] = {"exchange",   "fetch_add", "fetch_sub", "fetch_and",
                                             "fetch_nand", "fetch_or",  "fetch_xor"};
    Function *function = legalizer->function;
    Atomic atomic = {read_instruction(function, value)};
    Opcode opcode = atomic.instruction.opcode;
    // The result tells the size, since the operands of one that has been kept are words.
    atomic.type = opcode == OP_STORE ? type_of(function, atomic.instruction.operands[1]) : atomic.instruction.type;
    if (opcode == OP_CMPXCHG)
        atomic.type = without_pointers(function, type_member(function->module, atomic.type, 0).type);
    atomic.size = type_store_size(function->module, atomic.type);
    AtomicOperation operation = opcode == OP_ATOMICRMW ? atomic.instruction.extra : ATOMIC_XCHG;
    if (operation > ATOMIC_XOR || !type_is_integer(atomic.type)) return exchange_in_loop(legalizer, &atomic);
    if (is_done_by_target(legalizer, &atomic)) return keep_atomic(legalizer, &atomic, value);
    if (opcode == OP_CMPXCHG) return call_for_exchange(legalizer, &atomic);
    if (opcode != OP_ATOMICRMW) return call_for_access(legalizer, &atomic, opcode_name(opcode));
    if (operation != ATOMIC_XCHG && !has_sized_routine(&atomic)) return exchange_in_loop(legalizer, &atomic);
    return call_for_access(legalizer, &atomic, OPERATIONS[operation]);
}
