// The addresses of thread-local variables, in the four models of the ELF ABI. Before selection, each is a call of
// llvm.threadlocal.address. A second argument, which only this file adds, asks for one of the two terms of a
// local-dynamic address instead, so that accesses can share the costly one. Linear.
#include "arch/arm/lower/selection.h"
#include "ir/dominators.h"
#include "ir/intrinsics.h"

// The most direct model that the output allows, unless the variable asks for one that is more so.
static ThreadLocalModel model_of(const ArmTarget *target, const Symbol *symbol) {
    if (target->relocation_model == RELOCATION_PIC)
        return MAX(symbol->thread_local_model,
                   arm_needs_table_entry(target, symbol) ? TLS_GENERAL_DYNAMIC : TLS_LOCAL_DYNAMIC);
    bool is_here = symbol->is_definition || symbol->is_dso_local || symbol->visibility != VISIBILITY_DEFAULT ||
                   !target->subtarget.is_linux;
    return MAX(symbol->thread_local_model, is_here ? TLS_LOCAL_EXEC : TLS_INITIAL_EXEC);
}

// The thread-local variable that a call of the intrinsic names, or null.
static const Symbol *accessed_variable(const Function *function, Value call) {
    Value global = call_argument(function, call, 0);
    if (opcode_of(function, global) != OP_GLOBAL) return NULL;
    return global_symbol(function, global)->thread_local_model ? global_symbol(function, global) : NULL;
}

Value insert_thread_local_address(Function *function, Value before, Value global, ArmSpecifier term) {
    Interned signature = simple_signature(function->module, TYPE_I32, (Type[]){TYPE_I32, TYPE_I32}, term ? 2 : 1,
                                          (FunctionAttributes){0});
    Symbol model = {.name = string_from(term ? "llvm.threadlocal.address.term" : "llvm.threadlocal.address.i32"),
                    .signature = interned_data(function->module, signature),
                    .intrinsic = INTRINSIC_THREADLOCAL_ADDRESS};
    Value callee = global_constant(function, add_symbol(function->module, &model), 0);
    Value arguments[] = {global, integer_constant(function, TYPE_I32, term)};
    return insert_instruction(function, before, make_call(function, callee, signature, arguments));
}

static bool is_local_dynamic_access(const Function *function, Value value) {
    if (called_intrinsic(function, value) != INTRINSIC_THREADLOCAL_ADDRESS) return false;
    const Symbol *variable = accessed_variable(function, value);
    return variable && model_of(arm_target(function->target), variable) == TLS_LOCAL_DYNAMIC;
}

// Makes `access` the sum of the module's block and the variable's offset in it. Returns the block, which is fetched
// here unless it is given.
static Value split_access(Function *function, Value access, Value block) {
    Value global = call_argument(function, access, 0);
    if (!block.index) {
        Value variable = global_constant(function, global_symbol(function, global), 0);
        block = insert_thread_local_address(function, access, variable, ARM_SPECIFIER_TLSLDM);
    }
    Value offset = insert_thread_local_address(function, access, global, ARM_SPECIFIER_TLSLDO);
    rewrite_instruction(function, access, make_binary(OP_ADD, TYPE_I32, block, offset));
    return block;
}

// An access that shares with no other is shorter as a general-dynamic one, which it stays unless its variable asks.
void share_thread_local_block(Function *function) {
    const Dominators *dominators = dominators_of(function);
    Value *leaders = NEW_ARRAY(function->scratch, Value, function->blocks.count); // the first access on the way
    FOR_EACH(block, &dominators->order) {
        Value leader = leaders[immediate_dominator(dominators, *block).index];
        FOR_EACH_INSTRUCTION(value, function, *block) {
            if (!is_local_dynamic_access(function, value)) continue;
            if (leader.index) {
                if (is_call(function, leader)) split_access(function, leader, NO_VALUE);
                split_access(function, value, operand(function, leader, 0));
                continue;
            }
            leader = value;
            if (accessed_variable(function, value)->thread_local_model == TLS_LOCAL_DYNAMIC)
                split_access(function, value, NO_VALUE);
        }
        leaders[block->index] = leader;
    }
}

Register thread_pointer_register(Selector *selector) {
    const ArmSubtarget *subtarget = subtarget_of(selector);
    int32_t source = ARM_HAS(subtarget, READ_TP_TPIDRURW)   ? 2
                     : ARM_HAS(subtarget, READ_TP_TPIDRURO) ? 3
                     : ARM_HAS(subtarget, READ_TP_TPIDRPRW) ? 4
                                                            : 0;
    if (!source || is_thumb1(selector)) return emit_runtime_call(selector, "__aeabi_read_tp", NULL, 0, 0);
    Register pointer = new_core_register(selector);
    EMIT(selector, ARM_MRC, definition_of(pointer), immediate_operand(15), immediate_operand(0), immediate_operand(13),
         immediate_operand(0), immediate_operand(source));
    return pointer;
}

static ArmSpecifier specifier_of(Selector *selector, Value call, const Symbol *variable) {
    const Function *function = selector->function;
    if (string_is(direct_callee(function, call)->name, "llvm.threadlocal.address.term"))
        return (ArmSpecifier)constant_bits(function, call_argument(function, call, 1));
    switch (model_of(arm_selector(selector)->target, variable)) {
    case TLS_LOCAL_EXEC: return ARM_SPECIFIER_TPOFF;
    case TLS_INITIAL_EXEC: return ARM_SPECIFIER_GOTTPOFF;
    default: return ARM_SPECIFIER_TLSGD;
    }
}

Register thread_local_register(Selector *selector, Value call) {
    const Function *function = selector->function;
    Value global = call_argument(function, call, 0);
    const Symbol *variable = accessed_variable(function, call);
    if (!variable) return value_register(selector, global);
    ArmSpecifier specifier = specifier_of(selector, call, variable);
    Register address = relocation_register(selector, variable, specifier);
    if (specifier == ARM_SPECIFIER_TLSGD || specifier == ARM_SPECIFIER_TLSLDM)
        address = emit_runtime_call(selector, "__tls_get_addr", &address, 1, ARM_CALLER_SAVED);
    else if (specifier != ARM_SPECIFIER_TLSLDO)
        address = emit_operation(selector, ARM_ADD_REGISTER, thread_pointer_register(selector), use_of(address));
    return place_register(selector, (Place){use_of(address), global_offset(function, global)});
}
