// Turns a function's debug records into bindings of virtual registers. It only looks at what selection has made, and
// asks for no value, so the code is the same without it.
#include "codegen/debug/expressions.h"
#include "codegen/debug/scopes.h"
#include "codegen/select/selector.h"
#include "ir/annotations.h"
#include "ir/constant.h"
#include "ir/salvage.h"
#include "target/target.h"

// Beyond this many pieces, a record of a further one makes the whole variable unknown.
enum { MOST_SUBJECTS = 64 };

typedef struct {
    Selector *selector;
    DebugBindings *debug;
    IntegerMap variable_numbers; // from 1
} Binder;

static uint32_t variable_number(Binder *binder, const DebugRecord *record) {
    const Function *function = binder->selector->function;
    Interned inlined_at = ((const SourceLocation *)interned_data(function->module, record->location))->inlined_at;
    uint32_t *number =
        integer_map_slot(function->scratch, &binder->variable_numbers, instance_key(record->variable, inlined_at));
    if (!*number) {
        vector_push(function->arena, &binder->debug->variables, (DebugVariable){record->variable, inlined_at});
        *number = binder->debug->variables.count;
    }
    return *number - 1;
}

// Returns 0 for a piece too many.
static uint32_t subject_number(Binder *binder, DebugSubject subject) {
    DebugSubjects *subjects = &binder->debug->subjects;
    uint32_t *first = &binder->debug->variables.items[subject.variable].first_subject;
    unsigned count = 0;
    for (uint32_t number = *first; number; number = subjects->items[number].next, count++) {
        const DebugSubject *known = &subjects->items[number];
        if (known->bit_offset == subject.bit_offset && known->bit_size == subject.bit_size) return number;
    }
    if (count >= MOST_SUBJECTS && subject.bit_size) return 0;
    subject.next = *first;
    vector_push(binder->selector->function->arena, subjects, subject);
    return *first = subjects->count - 1;
}

static Register existing_register(const Selector *selector, Value value, uint32_t part) {
    Register reg = selector->values[value.index].first;
    if (!reg) return 0;
    for (reg += part; selected_register(selector, reg)->alias;) reg = selected_register(selector, reg)->alias;
    return selected_register(selector, reg)->recipe ? 0 : reg;
}

// The places of one part of a value. Only a full part will do, or the low bits of one.
static DebugBinding find_plain_part(const Selector *selector, Value value, uint32_t part) {
    const Function *function = selector->function;
    for (;;) {
        Instruction instruction = former_instruction(function, value);
        if (instruction.opcode != OP_BUNDLE && instruction.opcode != OP_PART && instruction.opcode != OP_TRUNC) break;
        OperandSlots inputs = operand_slots(function, &instruction);
        uint32_t position = instruction.opcode == OP_BUNDLE ? part : 0;
        if (position >= inputs.count) return (DebugBinding){0};
        if (instruction.opcode != OP_TRUNC) part = instruction.opcode == OP_BUNDLE ? 0 : instruction.extra;
        value = resolve(function, inputs.slots[position]);
    }
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_CONSTANT || opcode == OP_FLOAT_CONSTANT)
        return (DebugBinding){.lasting = {WHERE_CONSTANT, (int64_t)constant_bits(function, value)}};
    bool may_last = opcode == OP_ARGUMENT || opcode == OP_ALLOCA;
    return (DebugBinding){.lasting = may_last ? selector->hooks->lasting_place(selector, value, part) : (Where){0},
                          .reg = existing_register(selector, value, part)};
}

// An addition of a constant that its users have absorbed is left to the debugger.
static DebugBinding find_part(const Selector *selector, Value value, uint32_t part) {
    const Function *function = selector->function;
    DebugBinding binding = find_plain_part(selector, value, part);
    if (binding.reg || binding.lasting.kind != WHERE_UNKNOWN || opcode_of(function, value) != OP_ADD ||
        type_width(type_of(function, value)) != function->target->word_bits ||
        !is_integer_constant(function, operand(function, value, 1)))
        return binding;
    binding = find_plain_part(selector, operand(function, value, 0), 0);
    binding.derivation.addend = (int32_t)constant_bits(function, operand(function, value, 1));
    return binding;
}

// Constants are placed before their users afterwards, and belong to those.
static const MachineInstruction *before_constants(const MachineInstruction *instruction, Register value) {
    for (const MachineInstruction *previous; (previous = instruction->previous); instruction = previous) {
        const McInstruction *mc = &previous->mc;
        if (previous->call || mc->operand_count < 2 || !(mc->operands[0].flags & OPERAND_DEFINED) ||
            (Register)mc->operands[0].value == value)
            break;
        if (mc->operands[1].kind == OPERAND_REGISTER || mc->operands[1].kind == OPERAND_FRAME_SLOT) break;
    }
    return instruction;
}

static void add_binding(Binder *binder, const DebugRecord *record, DebugSubject subject, DebugBinding binding) {
    const Selector *selector = binder->selector;
    const Function *function = selector->function;
    bool is_indirect = record->kind == DEBUG_DECLARE;
    binding.derivation.is_indirect = is_indirect;
    binding.subject = subject_number(binder, subject);
    if (!binding.subject) binding = (DebugBinding){subject_number(binder, (DebugSubject){subject.variable})};
    if (is_indirect && !binding.reg && binding.lasting.kind == WHERE_UNKNOWN) return;
    if (!is_indirect || binding.lasting.kind != WHERE_FRAME_ADDRESS) {
        Value before = record->before;
        if (!before.index || !selector->code_starts[before.index]) return;
        binding.block = selector->blocks[block_of(function, before).index];
        binding.instruction = before_constants(selector->code_starts[before.index], binding.reg);
    }
    vector_push(function->arena, &binder->debug->bindings, binding);
}

static void bind_record(Binder *binder, const DebugRecord *record) {
    const Function *function = binder->selector->function;
    ExpressionShape shape = expression_shape(function->module, record->expression);
    DebugSubject subject = {variable_number(binder, record), shape.bit_offset, shape.bit_size};
    Value value = record->value;
    const MetadataNode *expression = metadata_at(function->module, record->expression);
    if (!value.index && gives_constant(function->module, record)) {
        add_binding(binder, record, subject,
                    (DebugBinding){.lasting = {WHERE_CONSTANT, (int64_t)expression->fields[2]}});
        return;
    }
    Type type = type_of(function, value);
    bool is_lost = !value.index || !shape.is_supported || !(type_is_integer(type) || type_is_float(type));
    uint32_t word_bits = function->target->word_bits;
    uint32_t words = is_lost || !type_is_integer(type) || is_constant(function, value)
                         ? 1
                         : (type_width(type) + word_bits - 1) / word_bits;
    if (is_lost || (words > 1 && shape.has_operations) || (is_constant(function, value) && type_width(type) > 64)) {
        add_binding(binder, record, subject, (DebugBinding){0});
        return;
    }
    for (uint32_t part = 0; part < words; part++) {
        DebugBinding binding = find_part(binder->selector, value, part);
        if (shape.has_operations) binding.derivation.expression = record->expression;
        DebugSubject piece = {subject.variable, subject.bit_offset + part * word_bits, word_bits};
        add_binding(binder, record, words > 1 ? piece : subject, binding);
    }
}

void bind_debug_records(Selector *selector) {
    const Function *function = selector->function;
    Binder binder = {selector, NEW(function->arena, DebugBindings)};
    vector_push(function->arena, &binder.debug->subjects, (DebugSubject){0});
    FOR_EACH(original, &function->debug_records) {
        DebugRecord record = salvage_record(function, *original);
        record.before = record_anchor(function, original);
        if (record.kind != DEBUG_LABEL) bind_record(&binder, &record);
    }
    selector->machine->debug = binder.debug;
}
