// A search from the roots through initializers, bodies and assembly text. Unread bodies are asked for in waves, so that
// threads can read them and an unreached one is never parsed. Linear in what is reached.
#include "opt/ipo/reach.h"

#include <ctype.h>

#include "base/bitset.h"
#include "ir/copy.h"
#include "ir/effects.h"

typedef struct {
    Module *module;
    Arena *scratch;
    uint32_t symbol_count; // at the start; passes that run as bodies are read may add more
    BitSet reached;
    IntegerMap namesakes; // by symbol: a `used` one of another input, which linking has renamed because of it
    SymbolVector pending;
    SymbolVector unread;
    SymbolVector *comdat_members; // by comdat
    ValueVector constants;        // a stack for walking initializers
    BitSet walked;                // the values of `pool` that have been on it
    const Function *pool;
} Search;

static void reach(Search *search, Symbol *symbol) {
    if (symbol->index < search->symbol_count && bitset_add(search->reached, symbol->index))
        vector_push(search->scratch, &search->pending, symbol);
}

static void take_address(Search *search, Symbol *symbol) {
    symbol->is_address_taken = true;
    reach(search, symbol);
}

// Linking tells local symbols of one name apart by a suffix, such as ".7", but leaves assembly text as it is.
static void note_namesake(Search *search, const Symbol *symbol) {
    const char *dot = symbol->name.length ? strrchr(symbol->name.data, '.') : NULL;
    if (!dot || !isdigit((unsigned char)dot[1])) return;
    const Symbol *other = find_symbol(search->module, (String){symbol->name.data, (size_t)(dot - symbol->name.data)});
    if (other && other->position.file != symbol->position.file)
        *integer_map_slot(search->scratch, &search->namesakes, other->index) = symbol->index + 1;
}

static void refuse_ambiguous_name(const Search *search, const Symbol *symbol) {
    uint32_t namesake = integer_map_get(&search->namesakes, symbol->index);
    if (!namesake) return;
    fail_at(symbol_at(search->module, namesake - 1)->position,
            "cannot link: assembly names '%s', which is also in %s; rename one, or compile its file separately",
            symbol->name.data, symbol->position.file);
}

// It must then keep its name and its ABI.
static void scan_word(Search *search, String word) {
    Symbol *symbol = find_symbol(search->module, word);
    if (!symbol) return;
    refuse_ambiguous_name(search, symbol);
    search->module->assembly_names_unmarked_local |= symbol_is_local(symbol) && !symbol->is_used;
    symbol->is_used = true;
    take_address(search, symbol);
}

// Whether a statement's first word, which `rest` follows, is a label or is assigned to.
static bool starts_with_definition(String rest) {
    while (rest.length && isblank((unsigned char)*rest.data)) rest = string_drop(rest, 1);
    return rest.length && (*rest.data == ':' || *rest.data == '=');
}

// Any word of the text may name a symbol, but for a mnemonic: `wfi` is often the name of a function too.
static void scan_assembly(Search *search, String text) {
    for (bool is_first = true; text.length;) {
        String word = {text.data, 0};
        while (word.length < text.length && is_symbol_character(text.data[word.length])) word.length++;
        text = string_drop(text, MAX(word.length, 1U));
        if (!word.length) {
            is_first = *word.data == '\n' || *word.data == ';' || (is_first && isspace((unsigned char)*word.data));
            continue;
        }
        if (!is_first || starts_with_definition(text)) scan_word(search, word);
        is_first = false;
    }
}

static void scan_initializer(Search *search, const Symbol *owner) {
    const Function *pool = owner->initializer.pool;
    bool lists_used = string_is(owner->name, "llvm.used") || string_is(owner->name, "llvm.compiler.used");
    if (pool != search->pool) search->walked = bitset_create(search->scratch, pool->value_count);
    search->pool = pool;
    vector_push(search->scratch, &search->constants, owner->initializer.value);
    while (search->constants.count) {
        Value value = vector_pop(&search->constants);
        if (names_symbol(pool, value)) {
            take_address(search, global_symbol(pool, value));
            global_symbol(pool, value)->is_used |= lists_used;
        }
        if (!bitset_add(search->walked, value.index) && !lists_used) continue;
        FOR_EACH_OPERAND(member, pool, value) vector_push(search->scratch, &search->constants, member);
    }
}

static void scan_body(Search *search, const Function *body) {
    uint32_t *call_counts = NEW_ARRAY(search->scratch, uint32_t, unplaced_count(body));
    FOR_EACH(call, &body->calls)
        if (matching_callee(body, *call)) call_counts[operand(body, *call, 0).index]++;
    FOR_EACH_CONSTANT(constant, body) {
        if (!use_count(body, constant)) continue;
        if (opcode_of(body, constant) == OP_INLINE_ASSEMBLY)
            scan_assembly(search,
                          interned_string(search->module, ((const InlineAssembly *)extra_data(body, constant))->text));
        if (!names_symbol(body, constant)) continue;
        Symbol *symbol = global_symbol(body, constant);
        symbol->call_count += call_counts[constant.index];
        symbol->is_address_taken |= call_counts[constant.index] < use_count(body, constant);
        reach(search, symbol);
    }
    if (body->symbol->personality) take_address(search, body->symbol->personality);
}

static void scan_symbol(Search *search, Symbol *symbol) {
    if (!symbol->is_definition) return;
    if (symbol->comdat) {
        // The linker may choose this copy of the group, so it must be whole.
        SymbolVector *members = &search->comdat_members[symbol->comdat->index];
        while (members->count) reach(search, vector_pop(members));
    }
    if (symbol->kind != SYMBOL_FUNCTION)
        scan_initializer(search, symbol);
    else if (symbol->body)
        scan_body(search, symbol->body);
    else
        vector_push(search->scratch, &search->unread, symbol);
}

static bool is_discardable(const Symbol *symbol) {
    return symbol_is_local(symbol) || symbol->linkage == LINKAGE_LINKONCE || symbol->linkage == LINKAGE_LINKONCE_ODR ||
           symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}

static void reach_roots(Search *search, bool keeps_everything) {
    FOR_EACH_SYMBOL(symbol, search->module) {
        symbol->is_address_taken = false;
        symbol->call_count = 0;
        if (!symbol->is_definition) continue;
        if (symbol->comdat) vector_push(search->scratch, &search->comdat_members[symbol->comdat->index], symbol);
        if (symbol->is_used && symbol_is_local(symbol)) note_namesake(search, symbol);
        if (keeps_everything || symbol->is_used || !is_discardable(symbol)) reach(search, symbol);
    }
    scan_assembly(search, search->module->assembly);
}

void drop_definition(Symbol *symbol) {
    symbol->is_definition = false;
    symbol->linkage = LINKAGE_EXTERNAL;
    symbol->comdat = NULL;
    symbol->body = NULL;
    symbol->personality = NULL;
    symbol->initializer = (Initializer){0};
    symbol->attachments = (Interned){0};
}

// Declarations stay, since a later pass may come to call one.
static void remove_unreached(const Search *search) {
    FOR_EACH_SYMBOL(symbol, search->module) {
        if (symbol->index >= search->symbol_count) break;
        if (!symbol->is_definition || bitset_contains(search->reached, symbol->index)) continue;
        if (symbol->linkage == LINKAGE_AVAILABLE_EXTERNALLY && symbol->kind <= SYMBOL_VARIABLE)
            drop_definition(symbol);
        else
            remove_symbol(search->module, symbol);
    }
}

void find_reached_symbols(Module *module, const ReachOptions *options, Arena *scratch) {
    Search search = {.module = module,
                     .scratch = scratch,
                     .symbol_count = module->symbols.count,
                     .reached = bitset_create(scratch, module->symbols.count),
                     .comdat_members = NEW_ARRAY(scratch, SymbolVector, module->comdats.count)};
    reach_roots(&search, options->keeps_everything);
    while (search.pending.count) {
        while (search.pending.count) scan_symbol(&search, vector_pop(&search.pending));
        if (search.unread.count) options->read_bodies(options->context, &search.unread);
        SWAP(search.pending, search.unread);
    }
    remove_unreached(&search);
}
