// Instruction selection for vectors. What it may be given is in codegen/legalize/legalize.h.
//
// Half of a quad register is read in place, as a sub-register. An instruction that takes a list of registers is given
// one virtual register if that is a double or a quad. A longer list is a tuple for the allocator, of further operands,
// and in its own place stands a number, with a bit for each double from the first of those. Both become true lists
// after allocation.
#pragma once

#include "arch/arm/lower/selection.h"
#include "codegen/legalize/legalize.h"

// operands.c

unsigned vector_class(Type type);

// `key` is that of its recipe.
Register vector_constant_register(Selector *selector, Value constant, uint64_t key);

// Half `index` of the quad register `whole`.
static inline Operand half_of(Register whole, unsigned index) {
    return (Operand){OPERAND_REGISTER, 0, SUB_REGISTER(2 * index, 2), (int32_t)whole};
}

// Defines a part of a register. The first such copy says that the rest holds nothing yet.
void emit_partial_copy(Selector *selector, Operand part, Operand source, bool is_first);

// The operand as a whole virtual register of `register_class`, by a copy if need be.
Register as_register(Selector *selector, Operand operand, unsigned register_class);

// Once registers are allocated: makes lists of single registers, and splits the loads of quad constants.
void finish_vector_instruction(MachineFunction *function, MachineBlock *block, MachineInstruction *instruction);

// The root's code: arithmetic.c, shuffles.c, lanes.c and intrinsics.c.

// False if `value` is no operation on vectors.
bool select_vector_operation(Selector *selector, Value value);
void select_shuffle(Selector *selector, Value shuffle);
void select_lane_insertion(Selector *selector, Value insertion);
void select_lane_extraction(Selector *selector, Value root, Value extraction);

// False unless the call is of llvm.arm.neon.*.
bool select_neon_intrinsic(Selector *selector, Value call);

// `name` is that of a vld or vst intrinsic, without its prefix and suffixes. False if the call does not fit it.
bool select_structure_access(Selector *selector, Value call, String name);

// memory.c

// The whole of a vector register, from or to memory of any alignment.
MachineInstruction *emit_vector_access(Selector *selector, Type type, Register value, Place place, bool is_store);

// A store of one lane straight from its vector. False if the stored value is none.
bool select_lane_store(Selector *selector, Value store);

// What a load or store of a list becomes if it also steps its base past the `size` bytes that it moves.
typedef struct {
    uint16_t opcode; // 0 for any other instruction
    uint8_t base_position;
    uint8_t size;
} SteppingForm;

SteppingForm stepping_form(const Selector *selector, const MachineInstruction *access);

// combine.c and interleave.c, which run before legalization.

// The most registers of a vector that these handle.
enum { MOST_PIECES = 8 };

// That of llvm.arm.neon.`operation` on vectors of type `lanes`.
String neon_call_name(Function *function, String operation, Type lanes);

// Inserts a shuffle that takes `count` lanes in a row from two vectors.
Value insert_run(Function *function, Value before, const Value sides[2], int32_t first, unsigned count);

// `count` is a power of two. It overwrites the pieces.
Value insert_concatenation(Function *function, Value before, Value *pieces, unsigned count);

bool form_structure_accesses(Function *function);

// The rest is shared among this folder's files.

// An instruction's opcodes: for double and for quad registers, by lanes of i8, i16, i32, i64 and float. 0 if there is
// none. One that widens or narrows is listed by the type of its input.
typedef uint16_t LaneForms[2][5];

// clang-format off
#define SIZES(name, end) ARM_##name##8##end, ARM_##name##16##end, ARM_##name##32##end
#define BOTH(name) \
    {{ARM_##name##_D, ARM_##name##_D, ARM_##name##_D, ARM_##name##_D, ARM_##name##_D}, \
     {ARM_##name##_Q, ARM_##name##_Q, ARM_##name##_Q, ARM_##name##_Q, ARM_##name##_Q}}
#define UP_TO_32(name) {{SIZES(name, _D)}, {SIZES(name, _Q)}}
#define UP_TO_64(name) {{SIZES(name, _D), ARM_##name##64_D}, {SIZES(name, _Q), ARM_##name##64_Q}}
#define AND_FLOAT(name, other) {{SIZES(name, _D), 0, ARM_##other##32_D}, {SIZES(name, _Q), 0, ARM_##other##32_Q}}
#define ONLY_FLOAT(name) {{[4] = ARM_##name##_D}, {[4] = ARM_##name##_Q}}
#define ONLY_WORDS(name) {{[2] = ARM_##name##_D}, {[2] = ARM_##name##_Q}}
#define HALVES_AND_WORDS(name) {{0, ARM_##name##16_D, ARM_##name##32_D}, {0, ARM_##name##16_Q, ARM_##name##32_Q}}
#define FROM_DOUBLE(name) {{SIZES(name, )}}
#define FROM_QUAD(name) {{0}, {0, ARM_##name##16, ARM_##name##32, ARM_##name##64}}
// clang-format on

static inline bool is_quad(Type type) {
    return type_lanes(type) * type_width(type) == 128;
}

// Of a lane's size in bytes, the base-2 logarithm.
static inline unsigned lane_size_log(Type type) {
    return count_trailing_zeros(type_width(type) / 8);
}

static inline unsigned form_for(const LaneForms forms, Type type) {
    return forms[is_quad(type)][type_kind(type) == KIND_FLOAT ? 4 : lane_size_log(type)];
}

// Sees through bitcasts between registers of one size.
Value without_casts(const Function *function, Value value);

// The register, or half of one, that holds a vector.
Operand vector_operand(Selector *selector, Value value);

// A double, or half of a quad, that is to be in one of the low classes of doubles.
Operand in_low_class(Selector *selector, Operand half, unsigned register_class);

// As emit_arm, but it copies the operands that the instruction cannot take as they are.
MachineInstruction *emit_neon(Selector *selector, unsigned opcode, Operand *operands, unsigned count);

#define EMIT_NEON(selector, opcode, ...)                                                                               \
    emit_neon(selector, opcode, (Operand[]){__VA_ARGS__}, COUNT_OF(((Operand[]){__VA_ARGS__})))

// A lane of a vector, as the double register that holds it and its place there.
typedef struct {
    Operand half;
    int32_t index;
} Lane;

Lane lane_of(Selector *selector, Value vector, unsigned lane);

// The one lane that a shuffle repeats, or -1.
int32_t repeated_lane(const Function *function, Value value);

// The scalar that an insertion put in a lane, or none.
Value inserted_scalar(const Function *function, Value vector, unsigned lane);

// A float as a lane that multiplications can take.
Lane float_as_lane(Selector *selector, Value scalar);

// Whether `scalar` is a load that the root may make itself, where it stands.
bool can_fold_load(Selector *selector, Value scalar);

// These fold `load`, into all lanes or into one lane of `old`.
void emit_repeating_load(Selector *selector, Register result, Value load);
void emit_lane_load(Selector *selector, Register result, Register old, unsigned lane, Value load);

// Registers in a row, all doubles or all quads.
typedef struct {
    Register members[4];
    unsigned count;
} RegisterTuple;

// Of `count` arguments of the call, from `first` on. With `may_join`, doubles that are all the halves of quads, in
// order, give those quads.
RegisterTuple argument_tuple(Selector *selector, Value call, uint32_t first, unsigned count, bool may_join);

// Adds the members of an instruction's list as further operands. Either may be null; with both, the results are tied.
void add_tuple_operands(Selector *selector, MachineInstruction *instruction, const RegisterTuple *results,
                        const RegisterTuple *inputs);

// The bits of a constant vector: its low half and its high one. Unspecified lanes repeat another.
void vector_constant_bits(const Function *function, Value constant, uint64_t halves[2]);

// Whether all of both halves is a repetition of `width` bits that are 0 but for one byte. Sets `element` to those.
bool is_placed_byte(const uint64_t halves[2], unsigned width, int32_t *element);

// Of a call of llvm.arm.neon.*, the next word of the name; otherwise empty.
String neon_intrinsic_name(const Function *function, Value value);
