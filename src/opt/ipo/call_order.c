// Ranks functions by their height in the call graph, which a depth-first search in the module's order makes acyclic.
// Neighbours in the result seldom depend on each other, so threads that take them in turn seldom wait.
#include "opt/ipo/call_order.h"

#include "ir/copy.h"

typedef struct {
    Symbol *symbol;
    Value next_constant;
    uint32_t height;
} Visit;

typedef struct {
    Arena *arena;
    VECTOR(Visit) stack;
    uint32_t *heights; // by symbol: 0 until visited, IN_PROGRESS while on the stack
    uint32_t tallest;
} Search;

static const uint32_t IN_PROGRESS = UINT32_MAX;

static void start_visit(Search *search, Symbol *symbol) {
    search->heights[symbol->index] = IN_PROGRESS;
    vector_push(search->arena, &search->stack, (Visit){symbol, {symbol->body->argument_count + 1}, 1});
}

// A function whose address is passed counts as a callee, since inlining often makes it one.
static void measure_heights(Search *search, Symbol *root) {
    start_visit(search, root);
    while (search->stack.count) {
        Visit *visit = &vector_last(&search->stack);
        const Function *body = visit->symbol->body;
        Value constant = visit->next_constant;
        if (!is_constant(body, constant)) {
            search->heights[visit->symbol->index] = visit->height;
            search->tallest = MAX(search->tallest, visit->height);
            search->stack.count--;
            continue;
        }
        bool is_symbol = opcode_of(body, constant) == OP_GLOBAL && use_count(body, constant);
        Symbol *callee = is_symbol ? global_symbol(body, constant) : NULL;
        uint32_t height = callee && callee->body ? search->heights[callee->index] : IN_PROGRESS;
        if (!height) {
            start_visit(search, callee);
            continue;
        }
        if (height != IN_PROGRESS) visit->height = MAX(visit->height, height + 1);
        visit->next_constant.index++;
    }
}

SymbolVector rank_functions(Module *module, Arena *arena) {
    Search search = {.arena = arena, .heights = NEW_ARRAY(arena, uint32_t, module->symbols.count)};
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->body && !search.heights[symbol->index]) measure_heights(&search, symbol);

    uint32_t *ranks_below = NEW_ARRAY(arena, uint32_t, search.tallest + 2);
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->body) ranks_below[search.heights[symbol->index] + 1]++;
    for (uint32_t height = 1; height <= search.tallest; height++) ranks_below[height + 1] += ranks_below[height];

    SymbolVector order = {0};
    vector_resize(arena, &order, ranks_below[search.tallest + 1]);
    FOR_EACH_SYMBOL(symbol, module) {
        symbol->rank = symbol->body ? ++ranks_below[search.heights[symbol->index]] : 0;
        if (symbol->rank) order.items[symbol->rank - 1] = symbol;
    }
    return order;
}
