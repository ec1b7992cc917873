// Scalar replacement of aggregates. One walk finds the allocas that are only accessed at constant offsets, and their
// slices. Each is then cut into pieces; a copy to or from another alloca gives that one new slices, so a worklist
// carries the cuts along chains of copies. Promotion does the rest, and may uncover more, so there are a few rounds.
#include "analysis/address.h"
#include "ir/effects.h"
#include "opt/scalar/memory/bytes.h"
#include "opt/scalar/memory/declarations.h"
#include "opt/scalar/memory/slices.h"
#include "opt/scalar/scalar.h"

enum { MOST_ROUNDS = 4, MOST_OFFSETS = 8 };

typedef struct {
    Value alloca;
    uint32_t size;
    uint32_t unexplained_uses; // of the alloca and of the pointers into it
    bool is_queued;
    SliceVector slices;
} Candidate;

typedef struct {
    Function *function;
    IntegerMap numbers; // of candidates, counted from 1, by alloca
    VECTOR(Candidate) candidates;
    IndexVector queue;
    bool stores_pointers; // so that promotion may uncover more accesses
    Declarations declarations;
} Splitter;

static void enqueue(Splitter *splitter, uint32_t number) {
    Candidate *candidate = &splitter->candidates.items[number - 1];
    if (!candidate->is_queued) vector_push(splitter->function->scratch, &splitter->queue, number);
    candidate->is_queued = true;
}

static void add_candidate(Splitter *splitter, Value alloca) {
    Function *function = splitter->function;
    uint64_t size = constant_bits(function, operand(function, alloca, 0));
    if (!size || size > INT32_MAX) return;
    vector_push(function->scratch, &splitter->candidates,
                (Candidate){alloca, (uint32_t)size, use_count(function, alloca)});
    *integer_map_slot(function->scratch, &splitter->numbers, alloca.index) = splitter->candidates.count;
    enqueue(splitter, splitter->candidates.count);
}

// 0 if the access cannot be rewritten.
static uint64_t slice_size(const Function *function, Value access, const Candidate *candidate) {
    const Instruction *instruction = instruction_of(function, access);
    if (opcode_has(instruction->opcode, TRAIT_MARKER)) return candidate->size;
    if (instruction->flags & FLAG_VOLATILE) return 0;
    if (opcode_has(instruction->opcode, TRAIT_INTRINSIC)) {
        Value size = operand(function, access, 2);
        return is_integer_constant(function, size) ? constant_bits(function, size) : 0;
    }
    Type type = slice_type(function, &(Slice){access});
    return has_byte_image(function->module, type) ? type_store_size(function->module, type) : 0;
}

// The operands of an instruction that a slice can point through.
static uint32_t address_count(Opcode opcode) {
    if (opcode == OP_MEMCPY || opcode == OP_MEMMOVE) return 2;
    return opcode == OP_LOAD || opcode == OP_STORE || opcode == OP_MEMSET || opcode == OP_LIFETIME_START ||
           opcode == OP_LIFETIME_END;
}

// Returns the candidate that gained a slice, or null.
static Candidate *add_slice(Splitter *splitter, uint32_t number, Value access, uint32_t position) {
    Function *function = splitter->function;
    Candidate *candidate = &splitter->candidates.items[number - 1];
    Address address = decompose_address(function, operand(function, access, position));
    uint64_t size = slice_size(function, access, candidate);
    if (!SAME(address.root, candidate->alloca) || !size || size > candidate->size) return NULL;
    if ((uint64_t)address.offset > candidate->size - size) return NULL;
    if (position && SAME(decompose_address(function, operand(function, access, 0)).root, candidate->alloca))
        return NULL;
    uint32_t begin = (uint32_t)address.offset;
    vector_push(function->scratch, &candidate->slices, (Slice){access, position, begin, begin + (uint32_t)size});
    enqueue(splitter, number);
    return candidate;
}

// The candidate that `pointer` is a few constant offsets away from, or 0.
static uint32_t pointed_candidate(const Splitter *splitter, Value pointer) {
    const Function *function = splitter->function;
    for (unsigned step = 0; step < MOST_OFFSETS && opcode_of(function, pointer) == OP_PTRADD; step++) {
        if (!is_integer_constant(function, operand(function, pointer, 1))) return 0;
        pointer = operand(function, pointer, 0);
    }
    return opcode_of(function, pointer) == OP_ALLOCA ? integer_map_get(&splitter->numbers, pointer.index) : 0;
}

static void survey_instruction(Splitter *splitter, Value value) {
    Function *function = splitter->function;
    Opcode opcode = opcode_of(function, value);
    if (opcode < OP_PTRADD) return; // it is arithmetic, a constant or gone
    if (opcode == OP_PTRADD) {
        uint32_t number = pointed_candidate(splitter, value);
        if (number) splitter->candidates.items[number - 1].unexplained_uses += use_count(function, value) - 1;
    }
    for (uint32_t position = 0; position < address_count(opcode); position++) {
        uint32_t number = pointed_candidate(splitter, operand(function, value, position));
        Candidate *candidate = number ? add_slice(splitter, number, value, position) : NULL;
        if (candidate) candidate->unexplained_uses--;
    }
    if (opcode == OP_STORE && pointed_candidate(splitter, operand(function, value, 1)))
        splitter->stores_pointers = true;
}

// The same at any distance, since rewriting adds offsets to those that the survey saw.
static uint32_t candidate_below(const Splitter *splitter, Value pointer) {
    while (opcode_of(splitter->function, pointer) == OP_PTRADD) pointer = operand(splitter->function, pointer, 0);
    return pointed_candidate(splitter, pointer);
}

// Gives the slices of an instruction that rewriting made to the candidates that it touches.
static void adopt_access(Splitter *splitter, Value access) {
    Function *function = splitter->function;
    for (uint32_t position = 0; position < address_count(opcode_of(function, access)); position++) {
        uint32_t number = candidate_below(splitter, operand(function, access, position));
        if (!number || splitter->candidates.items[number - 1].unexplained_uses) continue;
        if (!add_slice(splitter, number, access, position)) splitter->candidates.items[number - 1].unexplained_uses = 1;
    }
}

static void create_piece_allocas(Splitter *splitter, Value whole, PieceVector *pieces) {
    Function *function = splitter->function;
    FOR_EACH(piece, pieces) {
        if (!piece->is_read || !piece->is_written) continue;
        Instruction alloca = *instruction_of(function, whole);
        Type size_type = type_of(function, operand(function, whole, 0));
        alloca.detail = (uint8_t)count_trailing_zeros(alignment_at_offset(access_alignment(&alloca), piece->begin));
        alloca.operands[0] = integer_constant(function, size_type, piece->end - piece->begin);
        piece->alloca = insert_instruction(function, whole, alloca);
        declare_piece(&splitter->declarations, whole, piece->alloca, piece->begin, piece->end - piece->begin);
        if (type_is_void(piece->type)) add_candidate(splitter, piece->alloca);
    }
}

static bool split_candidate(Splitter *splitter, uint32_t number, bool is_last_chance) {
    Function *function = splitter->function;
    Candidate *candidate = &splitter->candidates.items[number - 1];
    candidate->is_queued = false;
    if (candidate->unexplained_uses) return false;
    uint32_t kept = 0;
    FOR_EACH(slice, &candidate->slices)
        if (block_of(function, slice->access).index) candidate->slices.items[kept++] = *slice;
    candidate->slices.count = kept;
    if (!kept) return false;
    PieceVector pieces = choose_pieces(function, &candidate->slices, candidate->size, is_last_chance);
    if (!pieces.count) return false;

    candidate->unexplained_uses = 1;
    SliceVector slices = candidate->slices;
    create_piece_allocas(splitter, candidate->alloca, &pieces);
    ValueVector made = {0};
    FOR_EACH(slice, &slices) rewrite_slice(function, slice, &pieces, &made);
    FOR_EACH(access, &made) adopt_access(splitter, *access);
    return true;
}

static bool drain_queue(Splitter *splitter) {
    bool changed = false;
    for (uint32_t next = 0; next < splitter->queue.count; next++)
        changed |= split_candidate(splitter, splitter->queue.items[next], false);
    splitter->queue.count = 0;
    return changed;
}

static bool split_once(Splitter *splitter) {
    Function *function = splitter->function;
    FOR_EACH_INSTRUCTION(value, function, function->entry)
        if (is_static_alloca(function, value)) add_candidate(splitter, value);
    if (!splitter->candidates.count) return false;
    splitter->declarations = find_declarations(function);
    for (Value value = {1}; value.index < function->value_count; value.index++) survey_instruction(splitter, value);
    bool changed = drain_queue(splitter);
    for (uint32_t number = 1; number <= splitter->candidates.count; number++) {
        changed |= split_candidate(splitter, number, true);
        drain_queue(splitter);
    }
    return changed;
}

bool split_allocas(Function *function) {
    bool changed = expose_accesses(function);
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        Splitter splitter = {function};
        if (!split_once(&splitter)) break;
        changed = true;
        promote_allocas(function);

        if (!splitter.stores_pointers) break;
    }
    return changed;
}
