// Turns a function's debug records into bindings of virtual registers. It only looks at what selection has made, and
// asks for no value, so the code is the same without it.
#include "codegen/debug/bindings.h"
#include "codegen/debug/expressions.h"
#include "codegen/select/debug_phis.h"
#include "codegen/select/selector.h"
#include "ir/annotations.h"
#include "ir/constant.h"
#include "ir/salvage.h"
#include "target/target.h"

typedef struct {
    Selector *selector;
    DebugBindings *debug;
    StringMap subject_numbers;
} Binder;

static uint32_t subject_number(Binder *binder, DebugSubject subject) {
    const Function *function = binder->selector->function;
    uint32_t number = string_map_get(&binder->subject_numbers, (String){(const char *)&subject, sizeof subject});
    if (number) return number - 1;
    vector_push(function->arena, &binder->debug->subjects, subject);
    String key = {arena_copy(function->scratch, &subject, sizeof subject), sizeof subject};
    *string_map_slot(function->scratch, &binder->subject_numbers, key) = binder->debug->subjects.count;
    return binder->debug->subjects.count - 1;
}

// Where one part of a value is. Only a full part will do, or the low bits of one.
static Where find_plain_part(const Selector *selector, Value value, uint32_t part) {
    const Function *function = selector->function;
    for (;;) {
        Instruction instruction = former_instruction(function, value);
        if (instruction.opcode != OP_BUNDLE && instruction.opcode != OP_PART && instruction.opcode != OP_TRUNC) break;
        OperandSlots inputs = operand_slots(function, &instruction);
        uint32_t position = instruction.opcode == OP_BUNDLE ? part : 0;
        if (position >= inputs.count) return (Where){0};
        if (instruction.opcode != OP_TRUNC) part = instruction.opcode == OP_BUNDLE ? 0 : instruction.extra;
        value = resolve(function, inputs.slots[position]);
    }
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_CONSTANT || opcode == OP_FLOAT_CONSTANT)
        return (Where){WHERE_CONSTANT, .number = (int64_t)constant_bits(function, value)};
    uint32_t slot = selector->hooks->existing_slot(selector, value);
    if (slot) return (Where){WHERE_ADDRESS, .number = slot - 1};
    Register reg = selector->values[value.index].first;
    if (!reg) return (Where){0};
    for (reg += part; selected_register(selector, reg)->alias;) reg = selected_register(selector, reg)->alias;
    const SelectedRegister *selected = selected_register(selector, reg);
    const MachineInstruction *definition = selected->recipe ? selected->recipe->model : selected->definition;
    // An argument on the stack stays there, whether it is loaded or not.
    if (definition && definition->mc.attributes & ATTRIBUTE_INVARIANT && definition->mc.operand_count == 3 &&
        definition->mc.operands[1].kind == OPERAND_FRAME_SLOT)
        return (Where){WHERE_MEMORY, .is_spilled = true, .number = definition->mc.operands[1].value,
                       .offset = definition->mc.operands[2].value};
    return selected->recipe ? (Where){0} : (Where){WHERE_REGISTER, .reg = reg};
}

// An addition of a constant that its users have absorbed is left to the debugger.
static Where find_part(const Selector *selector, Value value, uint32_t part) {
    const Function *function = selector->function;
    Where where = find_plain_part(selector, value, part);
    if (where.kind != WHERE_UNKNOWN || opcode_of(function, value) != OP_ADD ||
        type_width(type_of(function, value)) != function->target->word_bits ||
        !is_integer_constant(function, operand(function, value, 1)))
        return where;
    where = find_plain_part(selector, operand(function, value, 0), 0);
    where.addend = (int32_t)constant_bits(function, operand(function, value, 1));
    return where;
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

static void add_binding(Binder *binder, const DebugRecord *record, DebugSubject subject, Where where) {
    const Selector *selector = binder->selector;
    const Function *function = selector->function;
    uint32_t number = subject_number(binder, subject);
    where.is_indirect = record->kind == DEBUG_DECLARE;
    if (where.kind == WHERE_UNKNOWN && where.is_indirect) return;
    if (where.kind == WHERE_ADDRESS && where.is_indirect) {
        vector_push(function->arena, &binder->debug->homes, (DebugHome){number, where});
        return;
    }
    Value before = record->before;
    if (!before.index || !selector->code_starts[before.index]) return;
    DebugBinding binding = {number, where, selector->blocks[block_of(function, before).index],
                            before_constants(selector->code_starts[before.index], where.reg)};
    vector_push(function->arena, &binder->debug->bindings, binding);
}

static void bind_record(Binder *binder, const DebugRecord *record) {
    const Function *function = binder->selector->function;
    const SourceLocation *location = interned_data(function->module, record->location);
    ExpressionShape shape = expression_shape(function->module, record->expression);
    DebugSubject subject = {record->variable, location->inlined_at, shape.bit_offset, shape.bit_size};
    Value value = record->value;
    const MetadataNode *expression = metadata_at(function->module, record->expression);
    if (!value.index && gives_constant(function->module, record)) {
        add_binding(binder, record, subject, (Where){WHERE_CONSTANT, .number = (int64_t)expression->fields[2]});
        return;
    }
    Type type = type_of(function, value);
    bool is_lost = !value.index || !shape.is_supported || !(type_is_integer(type) || type_is_float(type));
    uint32_t word_bits = function->target->word_bits;
    uint32_t words = is_lost || !type_is_integer(type) || is_constant(function, value)
                         ? 1
                         : (type_width(type) + word_bits - 1) / word_bits;
    if (is_lost || (words > 1 && shape.has_operations) || (is_constant(function, value) && type_width(type) > 64)) {
        add_binding(binder, record, subject, (Where){0});
        return;
    }
    for (uint32_t part = 0; part < words; part++) {
        Where where = find_part(binder->selector, value, part);
        if (shape.has_operations) where.expression = record->expression;
        DebugSubject piece = {subject.variable, subject.inlined_at, subject.bit_offset + part * word_bits, word_bits};
        add_binding(binder, record, words > 1 ? piece : subject, where);
    }
}

void bind_debug_records(Selector *selector) {
    const Function *function = selector->function;
    Binder binder = {selector, NEW(function->arena, DebugBindings)};
    RecordVector records = {0};
    FOR_EACH(original, &function->debug_records) {
        DebugRecord record = salvage_record(function, *original);
        record.before = record_anchor(function, original);
        if (record.kind != DEBUG_LABEL) vector_push(function->scratch, &records, record);
    }
    RecordVector inferred = infer_phi_records(function, records);
    FOR_EACH(record, &inferred) bind_record(&binder, record);
    FOR_EACH(record, &records) bind_record(&binder, record);
    selector->machine->debug = binder.debug;
}
