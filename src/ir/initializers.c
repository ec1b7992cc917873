// A pool may hold constants that no initializer uses, so each initializer is walked. Linear.
#include "ir/initializers.h"

#include "ir/constant.h"

BitSet symbols_in_initializers(const Module *module, Arena *scratch) {
    BitSet found = bitset_create(scratch, module->symbols.count), walked = {0};
    const Function *pool = NULL;
    ValueVector pending = {0};
    FOR_EACH_SYMBOL(symbol, module) {
        if (!symbol->initializer.pool) continue;
        if (symbol->initializer.pool != pool) walked = bitset_create(scratch, symbol->initializer.pool->value_count);
        pool = symbol->initializer.pool;
        vector_push(scratch, &pending, symbol->initializer.value);
        while (pending.count) {
            Value value = vector_pop(&pending);
            if (!bitset_add(walked, value.index)) continue;
            if (opcode_of(pool, value) == OP_GLOBAL) bitset_add(found, global_symbol(pool, value)->index);
            FOR_EACH_OPERAND(member, pool, value) vector_push(scratch, &pending, member);
        }
    }
    return found;
}
