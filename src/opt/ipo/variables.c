// Finds the local variables that are only read or only written. One sweep over each body follows addresses through
// ptradd; any other use, or a mention in an initializer, counts as an escape.
#include "ir/copy.h"
#include "ir/effects.h"
#include "ir/initializers.h"
#include "opt/ipo/ipo.h"

enum { IS_READ = 1, IS_WRITTEN = 2, ESCAPES = 4 | IS_READ | IS_WRITTEN, IS_STORED_TO = 8 };

static bool is_candidate(const Symbol *symbol) {
    return symbol->kind == SYMBOL_VARIABLE && symbol_is_local(symbol) && symbol_has_final_meaning(symbol) &&
           !symbol->is_constant && !symbol->is_used && !symbol->section.length && !symbol->thread_local_model &&
           !is_runtime_symbol(symbol);
}

// The index of the symbol that each value points into, or 0. Operands come before their users in a compact body.
static uint32_t *find_bases(const Function *body, Arena *scratch) {
    uint32_t *bases = NULL;
    FOR_EACH_CONSTANT(constant, body) {
        if (opcode_of(body, constant) != OP_GLOBAL || !is_candidate(global_symbol(body, constant))) continue;
        if (!bases) bases = NEW_ARRAY(scratch, uint32_t, body->value_count);
        bases[constant.index] = global_symbol(body, constant)->index;
    }
    for (Value value = {1}; bases && value.index < body->value_count; value.index++)
        if (opcode_of(body, value) == OP_PTRADD) bases[value.index] = bases[operand(body, value, 0).index];
    return bases;
}

// Storing zero into a variable that is all zeros changes nothing.
static bool stores_initial_value(const Function *body, Value store, const Symbol *variable) {
    return is_zero_constant(body, operand(body, store, 1)) &&
           is_zero_constant(variable->initializer.pool, variable->initializer.value);
}

static unsigned classify_use(const Function *body, Value user, uint32_t position, const Symbol *variable) {
    Opcode opcode = opcode_of(body, user);
    if (body->goal == GOAL_NONE) return ESCAPES;
    if (opcode == OP_PTRADD || opcode == OP_ICMP) return 0;
    if (opcode_has(opcode, TRAIT_CALL)) {
        const uint32_t harmless = PARAMETER_NOCAPTURE | PARAMETER_NO_WRITE;
        uint32_t flags = position ? call_argument_flags(body, user, position - 1) : 0;
        return (flags & harmless) == harmless || (flags & PARAMETER_BYVAL) ? IS_READ : ESCAPES;
    }
    if (!access_is_plain(instruction_of(body, user))) return ESCAPES;
    switch (opcode) {
    case OP_LOAD: return IS_READ;
    case OP_STORE:
        return position                                     ? ESCAPES
               : stores_initial_value(body, user, variable) ? IS_STORED_TO
                                                            : IS_STORED_TO | IS_WRITTEN;
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return position ? IS_READ : IS_STORED_TO | IS_WRITTEN;
    default: return ESCAPES;
    }
}

static void note_uses(const Function *body, uint8_t *uses, Arena *scratch) {
    const uint32_t *bases = find_bases(body, scratch);
    for (Value user = {1}; bases && user.index < body->value_count; user.index++)
        FOR_EACH_OPERAND(input, body, user) {
            uint32_t base = bases[input.index];
            if (base) uses[base] |= classify_use(body, user, input_at.index, symbol_at(body->module, base));
        }
}

static bool has_needless_stores(uint8_t use) {
    return (use & IS_STORED_TO) && (use & (IS_READ | IS_WRITTEN)) != (IS_READ | IS_WRITTEN);
}

static void remove_needless_stores(Function *function, const void *context) {
    const uint8_t *uses = context;
    const uint32_t *bases = find_bases(function, function->scratch);
    for (Value value = {1}; value.index < function->value_count; value.index++) {
        Opcode opcode = opcode_of(function, value);
        if (opcode != OP_STORE && !opcode_is_transfer(opcode)) continue;
        Value address = operand(function, value, 0);
        if (!has_needless_stores(uses[bases[address.index]])) continue;
        erase_instruction(function, value);
        erase_if_dead(function, address);
    }
}

static bool is_affected(const Function *body, const uint8_t *uses) {
    FOR_EACH_CONSTANT(constant, body) {
        if (opcode_of(body, constant) != OP_GLOBAL || !is_candidate(global_symbol(body, constant))) continue;
        uint8_t use = uses[global_symbol(body, constant)->index];
        if (has_needless_stores(use) || !(use & IS_WRITTEN)) return true;
    }
    return false;
}

void simplify_variables(Module *module, Arena *scratch) {
    uint8_t *uses = NEW_ARRAY(scratch, uint8_t, module->symbols.count);
    BitSet in_initializers = symbols_in_initializers(module, scratch);
    FOR_EACH_SYMBOL(symbol, module) {
        if (bitset_contains(in_initializers, symbol->index)) uses[symbol->index] = ESCAPES;
        ArenaMark mark = arena_mark(scratch);
        if (symbol->body) note_uses(symbol->body, uses, scratch);
        arena_release(scratch, mark);
    }
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->body && is_affected(symbol->body, uses)) edit_body(symbol, remove_needless_stores, uses, scratch);
    // A large block of zeros would move from memory that costs no flash to memory that does.
    FOR_EACH_SYMBOL(symbol, module) {
        if (!is_candidate(symbol) || (uses[symbol->index] & IS_WRITTEN)) continue;
        bool is_zero = is_zero_constant(symbol->initializer.pool, symbol->initializer.value);
        symbol->is_constant = !is_zero || type_size(module, symbol->value_type) <= 64;
    }
}
