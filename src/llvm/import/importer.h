// Turns LLVM's instructions and constant expressions into Thimble's, for the text and bitcode readers alike.
//
// A reader names blocks by labels, which it may use before their blocks begin. Instructions are appended as they come,
// unsimplified. When the body ends, labels become edges, phis get one operand for each predecessor, constant
// expressions become instructions, and the result is verified. Errors are reported at the current activity's position.
#pragma once

#include "ir/annotations.h"
#include "ir/constant.h"
#include "llvm/attachment_kinds.h"
#include "llvm/attributes.h"
#include "llvm/import/input.h"

typedef struct {
    uint32_t index;
} Label;

typedef VECTOR(Label) LabelVector;

typedef struct {
    Block block;         // none until it begins
    Label phi_label;     // what the phis of its successors call it: itself, unless the importer made it
    uint32_t stamp;      // the block whose terminator or phi last named it
    uint32_t slot;       // then, its position among that block's successors, or the phi's entry for it
    uint32_t edge_count; // of those that lead to it
} LabelState;

typedef struct {
    Value phi, input;
    Label from;
} PhiEntry;

typedef struct {
    Value first; // of the values that were made at this place
    uint32_t line, column;
} PositionMark;

struct Importer {
    const Input *input;
    Module *module;
    Function *function; // a body, or the module's pool
    Arena *scratch;
    Block block;         // the open one; none after a terminator
    Label label;         // of the open block
    bool makes_constant; // instructions are then constant expressions, and placed nowhere
    Value first_value;   // of those made for the current instruction

    VECTOR(LabelState) labels;
    LabelVector block_labels; // by block
    VECTOR(PhiEntry) phi_entries;
    VECTOR(PositionMark) positions; // for text only
    IntegerMap switch_orders;       // from a switch to its start in `case_positions`, plus 1
    IndexVector case_positions;     // their count, then for each target of a switch as it was written, its successor
    ValueVector overflow_pairs;     // the structs made for *.with.overflow, which are mostly never needed
    uint32_t forward_count;         // of values that were used and are not defined yet
    bool has_expressions;
    bool has_stray_lifetime;
    Value pointer_size, word_size; // once an alloca has needed them
    IntegerMap loops;              // from a loop's node to the one without locations
};

static inline Importer make_importer(const Input *input, Function *function, Arena *scratch) {
    return (Importer){input, input->module, function, scratch, .makes_constant = !function->symbol};
}

// Types and signatures: signature.c.

typedef struct {
    Type result;
    bool is_variadic;
    uint32_t count;
    const Type *parameters;
} FunctionType;

typedef struct {
    Type type;
    const FunctionType *function; // null for any other type
} AnyType;

// The types of its parameters are not set.
typedef struct {
    FunctionAttributes function;
    Parameter result;
    uint32_t count;
    Parameter *parameters;
} AttributeList;

// These check their arguments against LLVM's rules and Thimble's limits.
static inline uint64_t import_alignment(uint64_t bytes) {
    if (UNLIKELY(!is_power_of_two(bytes) || bytes > UINT64_C(1) << 32))
        fail_input("an alignment must be a power of two, up to 2^32");
    return bytes;
}

Type import_integer_type(uint64_t width);
Type import_pointer_type(uint64_t address_space);
Type import_vector_type(Type lane, uint64_t lanes, bool is_scalable);
Type import_array_type(Module *module, Type element, uint64_t count);
Type import_struct_type(Module *module, const Type *fields, uint32_t count, bool is_packed);

// For a call, `arguments` are all `count` of them, the variadic ones included.
Interned import_signature(Importer *importer, uint64_t convention, const FunctionType *type,
                          const AttributeList *attributes, const Value *arguments, uint32_t count);

// Blocks and terminators: blocks.c.

// Makes `count` labels, and returns the first. They count from 0.
Label new_labels(Importer *importer, uint32_t count);

static inline LabelState *state_of(const Importer *importer, Label label) {
    return &importer->labels.items[label.index];
}

Block begin_block(Importer *importer, Label label);

Value import_phi(Importer *importer, Type type, unsigned flags);

static inline void add_phi_entry(Importer *importer, Value phi, Value input, Label from) {
    vector_push(importer->scratch, &importer->phi_entries, (PhiEntry){phi, input, from});
}

Value import_jump(Importer *importer, Label target);

// Any terminator but a switch, with its targets in the order of opcodes.def.
Value import_terminator(Importer *importer, Instruction terminator, const Label *targets, uint32_t count);

// `targets[0]` is the default, and `values[0]` is unused.
void import_switch(Importer *importer, Value condition, const Value *values, const Label *targets, uint32_t count);

// The graph: graph.c.

// Makes the edges, and the operands of phis.
void connect_blocks(Importer *importer);

// Instructions and constant expressions: instructions.c.

static inline void begin_instruction(Importer *importer) {
    importer->first_value.index = importer->function->value_count;
}

// What the current instruction became, for its attachments; none if it needed no code.
static inline Value current_instruction(const Importer *importer) {
    const Function *function = importer->function;
    Value last = {function->value_count - 1};
    return last.index >= importer->first_value.index && block_of(function, last).index ? last : NO_VALUE;
}

Value import_expression(Importer *importer, Instruction instruction);

// For what needs no lowering.
static inline Value import_instruction(Importer *importer, Instruction instruction) {
    if (UNLIKELY(importer->makes_constant)) return import_expression(importer, instruction);
    return append_instruction(importer->function, importer->block, instruction);
}

// The same for one whose operands are known to number `count`.
static ALWAYS_INLINE Value import_fixed(Importer *importer, Instruction instruction, unsigned count) {
    if (UNLIKELY(importer->makes_constant)) return import_expression(importer, instruction);
    return append_fixed(importer->function, importer->block, instruction, count);
}

// Stands for a value that is defined further on, until resolve_forward_value.
Value forward_value(Importer *importer, Type type);
void resolve_forward_value(Importer *importer, Value forward, Value definition);

Value import_binary(Importer *importer, Opcode opcode, unsigned flags, Value left, Value right);
Value import_compare(Importer *importer, Opcode opcode, unsigned predicate, unsigned flags, Value left, Value right);
Value import_select(Importer *importer, unsigned flags, Value condition, Value if_true, Value if_false);
Value import_cast(Importer *importer, Opcode opcode, unsigned flags, Value value, Type type);
Value import_address_cast(Importer *importer, Value pointer, Type type); // ptrtoaddr
Value import_getelementptr(Importer *importer, unsigned flags, Type element, const Value *operands, uint32_t count);
Value import_extract_value(Importer *importer, Value aggregate, const uint64_t *path, uint32_t length);
Value import_insert_value(Importer *importer, Value aggregate, Value member, const uint64_t *path, uint32_t length);
Value import_extract_element(Importer *importer, Value vector, Value index);
Value import_insert_element(Importer *importer, Value vector, Value lane, Value index);
Value import_shuffle(Importer *importer, Value left, Value right, Value mask);
Value import_splat(Importer *importer, Value lane, Type type);

// An alignment of 0 asks for the default. `count` may be none.
Value import_alloca(Importer *importer, Type type, Value count, uint64_t alignment, uint64_t address_space);

// A load, store, cmpxchg or atomicrmw, complete but for its alignment, and for the type of the last two.
Value import_access(Importer *importer, Instruction access, uint64_t alignment);

// The same for the two that make up most of a body.
static ALWAYS_INLINE Value import_load_or_store(Importer *importer, Instruction access, uint64_t alignment) {
    if (UNLIKELY(!alignment)) return import_access(importer, access, 0);
    access.detail = (uint8_t)count_trailing_zeros(import_alignment(alignment));
    return append_fixed(importer->function, importer->block, access, access.opcode == OP_LOAD ? 1 : 2);
}

// Constants: constants.c.

Value import_aggregate(Importer *importer, Type type, const Value *members, uint32_t count);

// An array of numbers of 8 to 64 bits, from its little-endian bytes.
Value import_data(Importer *importer, Type type, String bytes);

Value import_inline_assembly(Importer *importer, String text, String constraints, InlineAssembly flags);
Value import_block_address(Importer *importer, const Symbol *symbol, uint32_t address_label);

// A constant or constant expression of the module's pool, as one of the importer's function.
Value import_pool_constant(Importer *importer, Value constant);

// Puts instructions in the place of the constant expressions that code uses.
void expand_constant_expressions(Importer *importer);

// Calls: calls.c.

typedef struct {
    Opcode opcode; // OP_CALL, OP_INVOKE or OP_CALLBR
    unsigned flags;
    Interned signature;
    Value *operands; // the callee, then the arguments
    const Label *targets;
    uint32_t target_count;
    String bundle; // the tag of one of its operand bundles; its data is null if there are none
} Call;

// The argument of a debug intrinsic that wraps a value is that value.
Value import_call(Importer *importer, const Call *call);

static inline Value metadata_argument(Importer *importer, Metadata node) {
    return unique_constant(importer->function,
                           (Instruction){OP_METADATA, .type = SCALAR_TYPE(KIND_METADATA, 0), .extra = node.index});
}

// Metadata: attachments.c.

void import_any_attachment(Importer *importer, Value instruction, AttachmentKind kind, Metadata node);

// Any kind but ATTACHMENT_DBG. `instruction` may be none. Most give a load or store an access tag that was met before.
static inline void import_attachment(Importer *importer, Value instruction, AttachmentKind kind, Metadata node) {
    Opcode opcode = opcode_of(importer->function, instruction);
    Interned *annotations = &origin_of(importer->function, instruction)->annotations;
    if (kind == ATTACHMENT_TBAA && (opcode == OP_LOAD || opcode == OP_STORE) && !annotations->index) {
        const MetadataNode *tag = metadata_at(importer->module, node);
        if (tag->kind == METADATA_TUPLE) annotations->index = tag->imported;
        if (annotations->index) return;
    }
    import_any_attachment(importer, instruction, kind, node);
}

// The node for a constant. One that needs a pool gives the null node if `function` is a body.
MetadataNode constant_metadata(Function *function, Value constant);

// The interned SourceLocation for a DILocation, or none for none.
Interned import_location(Importer *importer, Metadata node);

// Gives a location to all that the current instruction became, and to its debug record if it is one.
void locate_instruction(Importer *importer, Interned location);

// `record.before` is any value: the record precedes the first instruction that is made from that one on. Its `value`
// may be an OP_METADATA constant.
void import_debug_record(Importer *importer, DebugRecord record);

// The end of a body: importer.c.

// Notes the current position as that of the instructions that follow.
void mark_position(Importer *importer);

// Reports at the position of `value`, where that is known.
_Noreturn void fail_at_value(const Importer *importer, Value value, const char *message);

void finish_body(Importer *importer);
