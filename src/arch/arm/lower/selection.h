// The state and the helpers that the files of ARM instruction selection share.
#pragma once

#include "arch/arm/isa/fixups.h"
#include "arch/arm/isa/immediates.h"
#include "arch/arm/isa/opcodes.h"
#include "arch/arm/lower/abi/convention.h"
#include "codegen/select/selector.h"
#include "codegen/selection_rules.h"
#include "ir/effects.h"

// As an operand of vmrs and vmsr.
enum { FPSCR = 1 };

// Marks the alloca of the stack protector.
enum { FLAG_GUARD = FLAG_VOLATILE };

// Marks an addition that makes a base for several accesses, which must not undo it.
enum { ANCHOR_DETAIL = 1 };

typedef struct {
    Selector base;
    const ArmTarget *target;
    bool is_thumb1;
    bool avoids_branches; // Thumb-1 code with a choice that must take the same time either way

    Register temporaries[MOST_RULE_TEMPORARIES];
    ArmCondition condition; // what the last comparison leaves true of the flags

    ArmAssignment parameters, results; // of the function itself
    IntegerMap slots;                  // one more than the frame slot of each static alloca and byval argument
    Register result_address;           // where results that fit no registers go
    Register return_address;           // 0 unless it is asked for
    Register unnamed_arguments[4];     // r0 to r3 on entry, where a variadic musttail call passes them on
    bool names_frame_pointer;          // inline assembly has it as an operand or a clobber
    bool overwrites_arguments;         // a tail call stores to the incoming stack arguments
    IntegerMap shuffle_partners;       // from a shuffle to the register of a later one that it defines as well
    bool has_vector_accesses;
    VECTOR(MachineInstruction *) outgoing_adjustments; // additions whose immediate is the final outgoing_size
} ArmSelector;

static inline ArmSelector *arm_selector(Selector *selector) {
    return (ArmSelector *)selector;
}

static inline const ArmSubtarget *subtarget_of(Selector *selector) {
    return &arm_selector(selector)->target->subtarget;
}

static inline bool is_thumb1(Selector *selector) {
    return arm_selector(selector)->is_thumb1;
}

// Whether a data-processing instruction takes `value` as its second operand.
static inline bool is_modified(Selector *selector, int64_t value) {
    return !is_thumb1(selector) && arm_is_modified_immediate(subtarget_of(selector), (uint32_t)value);
}

static inline Register new_core_register(Selector *selector) {
    return new_register(selector, ARM_CLASS_CORE);
}

// emit.c: single instructions and constants.

// A modifier is a condition, with these added.
enum { CONDITION_MODIFIERS = 15, SETS_FLAGS = 16 };

// Marks the operands as the table describes them. A conditional instruction takes its result's old value last.
MachineInstruction *emit_arm(Selector *selector, unsigned opcode, unsigned modifiers, const Operand *operands,
                             unsigned count);

#define EMIT_WITH(selector, opcode, modifiers, ...)                                                                    \
    emit_arm(selector, opcode, modifiers, (Operand[]){__VA_ARGS__}, COUNT_OF(((Operand[]){__VA_ARGS__})))
#define EMIT(selector, opcode, ...) EMIT_WITH(selector, opcode, 0, __VA_ARGS__)

// The same marking, for an instruction that is in no block.
void mark_operands(Selector *selector, MachineInstruction *instruction);

static inline Operand value_operand(Selector *selector, Value value) {
    return use_of(value_register(selector, value));
}

static inline bool is_core_register(const Selector *selector, Register reg) {
    return virtual_register(selector->machine, reg)->register_class == ARM_CLASS_CORE;
}

static inline Operand result_operand(Selector *selector, Value value) {
    return definition_of(result_register(selector, value, 0));
}

// Emits an instruction with one result and two other operands, and returns the result, which is new.
Register emit_operation(Selector *selector, unsigned opcode, Register left, Operand right);

// Defines `result` as `base` plus any number. It may change the flags.
void emit_addition(Selector *selector, Register result, Register base, int32_t addend);

// Registers that hold these, wherever they are read.
Register number_register(Selector *selector, uint32_t number);
Register symbol_register(Selector *selector, const Symbol *symbol, int32_t offset);
Register relocation_register(Selector *selector, const Symbol *symbol, ArmSpecifier specifier);
Register frame_address_register(Selector *selector, Operand slot, int32_t offset);
Register undefined_register(Selector *selector, unsigned register_class);
Register constant_register(Selector *selector, Value constant);

// The bits of the float that `vmov` can make of a constant, or 0.
uint32_t float_immediate(const ArmSubtarget *subtarget, uint64_t bits, bool is_double);

// Sets `slot` if `value` is the address of a frame slot.
bool find_frame_slot(Selector *selector, Value value, Operand *slot);

unsigned register_class_of(Type type);

// select.c: the rules.

bool is_constant_shift(const Function *function, Value value);

// Whether the root should compute `inner`, one of its operands or of theirs, itself.
bool can_fold(Selector *selector, Value inner);

// Emits the comparison `value` by the rules, and sets the selector's condition. False if no rule covers it.
bool compare_by_rules(Selector *selector, Value value);

// conditions.c: truth values, in the flags and in registers, where they are 0 or 1.

// Leaves the truth of the i1 `value` in the flags, and returns the condition that then holds if it is true.
ArmCondition emit_test(Selector *selector, Value value);

// Whether emit_test compares anew, and does not read the register of `value`.
bool is_recomputed(Selector *selector, Value value);

// Whether `one` is likelier than `other` to be needed after the root, so that `other` had better be overwritten.
bool outlives(Selector *selector, Value one, Value other);

ArmCondition integer_condition(IntegerPredicate predicate);
ArmCondition compare_with_constant(Selector *selector, IntegerPredicate predicate, Register left, uint32_t right);

// After a floating-point comparison.
ArmCondition read_float_comparison(Selector *selector, FloatPredicate predicate);

void emit_truth_value(Selector *selector, ArmCondition condition, Register result);
void select_truth_value(Selector *selector, Value value);
void select_choice(Selector *selector, Value select);
void select_branch(Selector *selector, Value branch);

// branch_free.c: Thumb-1's choices that must take the same time either way.

// Leaves the outcome of an integer comparison or overflow test in the carry flag, and returns ARM_HS or ARM_LO.
ArmCondition compare_into_carry(Selector *selector, Value comparison);
void move_by_carry(Selector *selector, ArmCondition condition, Register result, Register chosen, Register old);

// wide.c: carry chains.

void select_wide_arithmetic(Selector *selector, Value value);
ArmCondition compare_wide(Selector *selector, Value comparison);

// memory.c: loads, stores and block transfers.

// A register or frame slot, plus a number of any size.
typedef struct {
    Operand base;
    int32_t offset;
    uint32_t alignment;
} Place;

Place place_of(Selector *selector, Value address, uint64_t alignment);

static inline bool is_in_frame(Place place) {
    return place.base.kind == OPERAND_FRAME_SLOT || place.base.value == ARM_SP;
}

static inline Place place_at(Place place, uint32_t offset) {
    return (Place){place.base, (int32_t)((uint32_t)place.offset + offset),
                   (uint32_t)alignment_at_offset(place.alignment, offset)};
}

Register place_register(Selector *selector, Place place);
MachineInstruction *emit_load(Selector *selector, Type type, Register result, Place from);
MachineInstruction *emit_store(Selector *selector, Type type, Register value, Place to);

// The `size` bytes at `from`, up to four, however they are aligned.
Register emit_partial_load(Selector *selector, Place from, uint32_t size);

// These make the access alone, with none of the barriers that an ordering may need.
void select_plain_load(Selector *selector, Value load);
void select_plain_store(Selector *selector, Value store);

// Whether the narrow `load` will leave its result extended as asked, which the first user to ask decides.
bool claim_extension(Selector *selector, Value load, bool is_signed);

// transfers.c

// Whether a memcpy, memmove or memset is done in line. Those that are not have become calls before selection.
bool is_inline_transfer(const Function *function, Value transfer);
void select_transfer(Selector *selector, Value transfer);
void emit_block_copy(Selector *selector, Place to, Place from, uint32_t size);

// calls.c and arguments.c

void select_call(Selector *selector, Value call);
bool is_possible_tail_call(const Function *function, Value call);

// Calls a routine of the runtime library on up to four words, and returns the first word of its result.
Register emit_runtime_call(Selector *selector, const char *name, const Register *arguments, unsigned count,
                           RegisterMask clobbers);

// Copies between physical and virtual registers that make one parallel move.
typedef struct {
    struct {
        Register physical, value;
    } items[24];
    unsigned count;
    RegisterMask units;
} Moves;

void add_move(Moves *moves, Register physical, Register value);
void emit_moves_out(Selector *selector, const Moves *moves);
void emit_moves_in(Selector *selector, const Moves *moves);

// An A32 access of two words wants an even register and the next. These go around it, and move `words` there or back.
Moves begin_paired_access(Selector *selector, Register even, const Register words[2], bool is_store);
void end_paired_access(Selector *selector, const Moves *moves, bool is_store);

// The register with a piece of `value`, but for the second word of a joined one.
Register piece_register(Selector *selector, const ArmPiece *piece, Value value);

bool is_piece_read(const Selector *selector, const ArmPiece *piece, Value value);

// Loads the piece of `value` that lies at `from`. Returns the load, or null if there is more to it.
MachineInstruction *load_piece(Selector *selector, const ArmPiece *piece, Value value, Place from);

// Gets a piece of `value` ready for its registers.
void send_piece(Selector *selector, Moves *moves, const ArmPiece *piece, Value value);

// Moves the pieces of `assignment` that are in registers and are read to the parts of the values from `first` on,
// along with `moves`.
void receive_pieces(Selector *selector, Moves *moves, const ArmAssignment *assignment, Value first);

void assign_parameters(Selector *selector);
void select_arguments(Selector *selector);
Where lasting_place(const Selector *selector, Value value, uint32_t part);
void select_return(Selector *selector, Value leaving);
void select_landing_pad(Selector *selector, Value landing_pad);
Register variadic_arguments_register(Selector *selector);

// A call, ready for create_value, of a routine that takes up to three words and gives nothing.
Instruction make_runtime_call(Function *function, const char *name, const Value *arguments, uint32_t count,
                              uint32_t flags);

// thread_locals.c

// Inserts the call that gives the address of `global`, or that `term` of it.
Value insert_thread_local_address(Function *function, Value before, Value global, ArmSpecifier term);

// In a shared library, lets the accesses to its own variables share one call of __tls_get_addr.
void share_thread_local_block(Function *function);

Register thread_pointer_register(Selector *selector);
Register thread_local_register(Selector *selector, Value call);

// The others, each in a file of its name.

void prepare_for_selection(Function *function);
void protect_stack(Function *function);
void share_far_bases(Function *function, const Frequencies *frequencies);
void select_intrinsic(Selector *selector, Value call);
void select_dynamic_alloca(Selector *selector, Value alloca);
void select_target_intrinsic(Selector *selector, Value call);

// `word` is the value to write, or the call itself if it reads.
void select_special_register(Selector *selector, Value call, String name, Value word);
void select_atomic(Selector *selector, Value value);
void select_inline_assembly(Selector *selector, Value call);
void emit_compiler_barrier(Selector *selector);
void run_peepholes(Selector *selector);
