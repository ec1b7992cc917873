// Compares and merges instructions, in time linear in their operands.
#include "opt/edit/equality.h"

#include "ir/annotations.h"
#include "ir/effects.h"

static bool has_alignment(Opcode opcode) {
    return opcode == OP_LOAD || opcode == OP_STORE;
}

static bool may_merge_call(const Function *function, Value call) {
    const uint32_t unique = FUNCTION_NOMERGE | FUNCTION_CONVERGENT | FUNCTION_RETURNS_TWICE;
    return !is_must_tail_call(function, call) && !(call_effects(function, call).flags & unique) &&
           opcode_of(function, operand(function, call, 0)) != OP_INLINE_ASSEMBLY;
}

bool have_same_operation(const Function *function, Value a, Value b) {
    const Instruction *left = instruction_of(function, a);
    const Instruction *right = instruction_of(function, b);
    Opcode opcode = left->opcode;
    if (opcode != right->opcode || !SAME(left->type, right->type)) return false;
    if (opcode == OP_PHI || opcode == OP_ALLOCA || opcode == OP_LANDINGPAD) return false;
    if ((left->flags ^ right->flags) & ~PROMISE_FLAGS) return false;
    if (left->detail != right->detail && !has_alignment(opcode)) return false;
    if (OPCODE_INFO[opcode].operand_count != 3 && left->extra != right->extra) return false;
    if (operand_count(function, a) != operand_count(function, b)) return false;
    FOR_EACH_OPERAND(input, function, a)
        if (!SAME(type_of(function, input), type_of(function, operand(function, b, input_at.index)))) return false;
    return !is_call(function, a) || may_merge_call(function, a);
}

bool have_same_operands(const Function *function, Value a, Value b) {
    FOR_EACH_OPERAND(input, function, a)
        if (!SAME(input, operand(function, b, input_at.index))) return false;
    return true;
}

void merge_promises(Function *function, Value kept, Value other) {
    Instruction *instruction = instruction_of(function, kept);
    instruction->flags &= instruction_of(function, other)->flags | (uint16_t)~PROMISE_FLAGS;
    instruction->detail = MIN(instruction->detail, instruction_of(function, other)->detail);
    if (SAME(origin_of(function, kept)->annotations, origin_of(function, other)->annotations)) return;
    Annotations a = annotations_of(function, kept);
    Annotations b = annotations_of(function, other);
    set_annotations(function, kept,
                    (Annotations){.flags = a.flags & b.flags,
                                  .range = SAME(a.range, b.range) ? a.range : (Interned){0},
                                  .tbaa = SAME(a.tbaa, b.tbaa) ? a.tbaa : (Metadata){0}});
}

static void drop_demand(Parameter *parameter) {
    parameter->flags &= ~PARAMETER_NOUNDEF;
    parameter->dereferenceable = 0;
}

// Keeps only the attributes whose breach gives poison, and not undefined behaviour.
static void drop_call_demands(Function *function, Value call) {
    const Signature *original = call_signature(function, call);
    Signature *signature = copy_signature(function->scratch, original);
    drop_demand(&signature->result);
    for (uint32_t position = 0; position < signature->count; position++) drop_demand(&signature->parameters[position]);
    instruction_of(function, call)->extra = intern_signature(function->module, signature).index;
}

void prepare_to_speculate(Function *function, Value value) {
    if (opcode_of(function, value) == OP_CALL) drop_call_demands(function, value);
    origin_of(function, value)->annotations = (Interned){0};
}
