// Moves small constants that one instruction names, most of them strings, into that instruction's literal pool. An adr
// then takes the place of the load, and the four bytes of the address are saved. The cost is one look at each item.
#include <stdlib.h>

#include "arch/arm/emit/share.h"
#include "arch/arm/emit/unwind.h"
#include "arch/arm/lower/target.h"
#include "codegen/emit/constants.h"
#include "ir/initializers.h"

// Larger ones would push other literals out of the reach of the loads that share them.
enum { LARGEST_EMBEDDED = 64 };

typedef struct {
    const Module *module;
    uint32_t *counts; // by symbol
} Mentions;

static void note_constant(const Mentions *mentions, uint32_t number) {
    mentions->counts[code_constant(mentions->module, number)->symbol]++;
}

static void note_assembly(const Mentions *mentions, const char *text) {
    for (char *end; (text = strchr(text, TEXT_CONSTANT)); text = end + 1)
        note_constant(mentions, (uint32_t)strtoul(text + 1, &end, 10));
}

static void note_types(const Mentions *mentions, const SymbolVector *types) {
    FOR_EACH(type, types)
        if (*type) mentions->counts[(*type)->index]++;
}

static void note_code(const Mentions *mentions, const FinishedCode *code) {
    FOR_EACH(item, &code->items) {
        if (item->kind == ITEM_ASSEMBLY) note_assembly(mentions, item->text);
        if (item->kind == ITEM_LITERAL_LOAD || item->kind == ITEM_TAIL_BRANCH ||
            (item->kind == ITEM_INSTRUCTION && item->fixup))
            note_constant(mentions, item->target);
    }
    if (!code->unwind) return;
    note_types(mentions, &code->unwind->caught_types);
    note_types(mentions, &code->unwind->filters);
}

static uint32_t *count_mentions(Module *module, Arena *scratch) {
    Mentions mentions = {module, NEW_ARRAY(scratch, uint32_t, module->symbols.count)};
    BitSet in_initializers = symbols_in_initializers(module, scratch);
    FOR_EACH_SYMBOL(symbol, module) {
        mentions.counts[symbol->index] += bitset_contains(in_initializers, symbol->index);
        if (symbol->kind != SYMBOL_FUNCTION || !is_emitted(symbol)) continue;
        if (symbol->personality) mentions.counts[symbol->personality->index]++;
        note_code(&mentions, symbol->machine_code->code);
    }
    return mentions.counts;
}

// Only what has no name in the object: a debugger or a linker script may look for the others.
static bool may_embed(const Module *module, const Symbol *symbol) {
    if (symbol->kind != SYMBOL_VARIABLE || symbol->linkage != LINKAGE_PRIVATE || !symbol->is_constant ||
        symbol->is_externally_initialized || symbol->is_used || symbol->section.length || symbol->comdat ||
        symbol->thread_local_model)
        return false;
    uint64_t size = type_size(module, symbol->value_type);
    return size && size <= LARGEST_EMBEDDED && symbol_alignment(module, symbol) <= 4 &&
           constant_contents(symbol->initializer.pool, symbol->initializer.value) != CONTENTS_ADDRESSES;
}

static void embed(Module *module, Item *load, const uint32_t *mention_counts) {
    CodeConstant constant = *code_constant(module, load->target);
    if (!constant.symbol || constant.addend || constant.specifier || mention_counts[constant.symbol] != 1) return;
    Symbol *symbol = symbol_at(module, constant.symbol);
    if (!may_embed(module, symbol)) return;
    constant.size = (uint32_t)align_up(type_size(module, symbol->value_type), 4);
    constant.specifier = CONSTANT_IS_CONTENTS;
    load->target = intern(module, &constant, sizeof constant).index;
    load->operation.opcode = ARM_ADR;
    remove_symbol(module, symbol);
}

void arm_embed_constants(Module *module, Arena *scratch) {
    const uint32_t *mention_counts = NULL;
    FOR_EACH_SYMBOL(symbol, module) {
        if (!arm_may_share(symbol) || !symbol->machine_code->has_odd_address) continue;
        if (!mention_counts) mention_counts = count_mentions(module, scratch);
        FOR_EACH(item, &symbol->machine_code->code->items)
            if (item->kind == ITEM_LITERAL_LOAD && item->operation.opcode == ARM_LDR_LITERAL &&
                !(item->traits & ITEM_IS_RELATIVE))
                embed(module, item, mention_counts);
    }
}
