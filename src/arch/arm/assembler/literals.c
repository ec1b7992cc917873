// "ldr r0, =value" or "vldr s0, =value", and the pools of literals that it fills. Each section has one, which is
// written at .ltorg or at the end of the text. Equal numbers and equal symbols share a word.
#include "arch/arm/assembler/state.h"

typedef struct {
    McSymbol *label;
    const Expression *value;
    Position position;
} Literal;

typedef struct {
    VECTOR(Literal) literals;
    IntegerMap numbers; // one more than an index, by the key of the value
} Pool;

static bool become_move(uint64_t features, WrittenInstruction *written) {
    const Expression *value = written->expression;
    Operand target = written->operands[0];
    if (value->kind != EXPRESSION_NUMBER || target.value == ARM_SP || target.value == ARM_PC) return false;
    WrittenInstruction move = {.instruction = written->instruction,
                               .operands = {target, immediate_operand((int32_t)value->number)}};
    move.instruction.opcode = move.instruction.opcode == ARM_LDR_LITERAL ? ARM_MOV_IMMEDIATE : ARM_VMOV_IMMEDIATE_F32;
    if (!arm_has_encoding(features, &move)) return false;
    *written = move;
    return true;
}

static McSymbol *pool_label(Assembler *core, const Expression *value) {
    Draft *draft = core->sections.current;
    if (!draft->literals) draft->literals = NEW(core->arena, Pool);
    Pool *pool = draft->literals;
    uint32_t unshared = 0;
    uint32_t *number = &unshared;
    if (value->kind == EXPRESSION_NUMBER)
        number = integer_map_slot(core->arena, &pool->numbers, (uint32_t)value->number);
    if (value->kind == EXPRESSION_SYMBOL)
        number = integer_map_slot(core->arena, &pool->numbers, UINT64_C(1) << 32 | value->symbol->number);
    if (!*number) {
        vector_push(core->arena, &pool->literals,
                    (Literal){mc_temporary_symbol(core->object), value, current_activity()->position});
        *number = pool->literals.count;
    }
    return pool->literals.items[*number - 1].label;
}

void arm_resolve_literal(ArmAssembler *assembler, WrittenInstruction *written) {
    Assembler *core = &assembler->core;
    const Expression *value = written->expression;
    if (value->kind == EXPRESSION_NUMBER && (value->number > UINT32_MAX || value->number < -(int64_t)UINT32_MAX - 1))
        fail_input("this value does not fit in 32 bits");
    if (!become_move(core->features, written))
        written->expression = asm_symbol_expression(core, pool_label(core, value));
}

void arm_emit_literals(Assembler *core, UNUSED int variant) {
    const Pool *pool = core->sections.current->literals;
    if (!pool) return;
    core->sections.current->literals = NULL;
    asm_emit_bytes(core, 0, CONTENT_DATA);
    asm_emit_alignment(core, 4, false);
    FOR_EACH(literal, &pool->literals) {
        current_activity()->position = literal->position;
        asm_place_label(core, literal->label);
        asm_emit_value(core, literal->value, 4);
    }
}
