// Ranks functions so that threads which take them in turn seldom wait. A depth-first search in the module's order makes
// the call graph acyclic, and gives each function a height: the work on the longest chain of calls from it. The ranks
// are those of a list schedule for a few threads, made from the last function to the first, the tallest first. So a
// long chain is spread over the whole walk, and other work lies between a large function and its caller. O(n log n).
#include "opt/ipo/call_order.h"

#include "base/sort.h"
#include "base/tasks.h"
#include "ir/copy.h"

// The same however many threads there are, since what a function sees of others depends on the ranks.
enum { PLANNED_THREADS = 4, VALUES_PER_WORK_UNIT = 64 };

typedef struct {
    Symbol *symbol;
    Value next_constant;
    uint32_t height; // of its tallest callee
} Visit;

typedef struct {
    Arena *arena;
    VECTOR(Visit) stack;
    uint32_t *heights;       // by symbol: 0 until visited, IN_PROGRESS while on the stack
    uint32_t *caller_counts; // by symbol: those that have no rank yet
} Search;

static const uint32_t IN_PROGRESS = UINT32_MAX;

static uint32_t work_of(const Symbol *symbol) {
    return 1 + symbol->body->value_count / VALUES_PER_WORK_UNIT;
}

static Value first_constant(const Symbol *symbol) {
    return (Value){symbol->body->argument_count + 1};
}

// A function whose address is passed counts as a callee, since inlining often makes it one.
static Symbol *named_function(const Function *body, Value constant) {
    bool is_symbol = opcode_of(body, constant) == OP_GLOBAL && use_count(body, constant);
    return is_symbol && global_symbol(body, constant)->body ? global_symbol(body, constant) : NULL;
}

static void start_visit(Search *search, Symbol *symbol) {
    search->heights[symbol->index] = IN_PROGRESS;
    vector_push(search->arena, &search->stack, (Visit){symbol, first_constant(symbol)});
}

static void measure_heights(Search *search, Symbol *root) {
    start_visit(search, root);
    while (search->stack.count) {
        Visit *visit = &vector_last(&search->stack);
        const Function *body = visit->symbol->body;
        Value constant = visit->next_constant;
        if (!is_constant(body, constant)) {
            search->heights[visit->symbol->index] = visit->height + work_of(visit->symbol);
            search->stack.count--;
            continue;
        }
        Symbol *callee = named_function(body, constant);
        uint32_t height = callee ? search->heights[callee->index] : IN_PROGRESS;
        if (!height) {
            start_visit(search, callee);
            continue;
        }
        if (height != IN_PROGRESS) {
            visit->height = MAX(visit->height, height);
            search->caller_counts[callee->index]++;
        }
        visit->next_constant.index++;
    }
}

static void make_ready(const Search *search, KeyHeap *ready, const Symbol *symbol) {
    heap_push(search->arena, ready, pair_key(search->heights[symbol->index], symbol->index));
}

// An edge that is cut leads to a function that is at least as tall.
static void release_callees(const Search *search, KeyHeap *ready, const Symbol *caller) {
    for (Value constant = first_constant(caller); is_constant(caller->body, constant); constant.index++) {
        const Symbol *callee = named_function(caller->body, constant);
        if (callee && search->heights[callee->index] < search->heights[caller->index] &&
            !--search->caller_counts[callee->index])
            make_ready(search, ready, callee);
    }
}

SymbolVector rank_functions(Module *module, Arena *arena) {
    Search search = {.arena = arena,
                     .heights = NEW_ARRAY(arena, uint32_t, module->symbols.count),
                     .caller_counts = NEW_ARRAY(arena, uint32_t, module->symbols.count)};
    uint32_t count = 0;
    FOR_EACH_SYMBOL(symbol, module) {
        symbol->rank = 0;
        count += symbol->body != NULL;
        if (symbol->body && !search.heights[symbol->index]) measure_heights(&search, symbol);
    }
    KeyHeap ready = {0}, running = {0};
    FOR_EACH_SYMBOL(symbol, module)
        if (symbol->body && !search.caller_counts[symbol->index]) make_ready(&search, &ready, symbol);

    SymbolVector order = {NEW_UNINITIALIZED(arena, Symbol *, count), count, count};
    for (uint32_t time_left = UINT32_MAX; count; count--) {
        while (ready.count && running.count < PLANNED_THREADS) {
            const Symbol *symbol = symbol_at(module, (uint32_t)heap_pop(&ready));
            heap_push(arena, &running, pair_key(time_left - work_of(symbol), symbol->index));
        }
        uint64_t latest = heap_pop(&running);
        time_left = (uint32_t)(latest >> 32);
        Symbol *symbol = order.items[count - 1] = symbol_at(module, (uint32_t)latest);
        symbol->rank = count;
        release_callees(&search, &ready, symbol);
    }
    return order;
}

bool has_unfinished_callee(const Function *body) {
    FOR_EACH_CONSTANT(constant, body) {
        uint32_t rank = opcode_of(body, constant) == OP_GLOBAL ? global_symbol(body, constant)->rank : 0;
        if (rank && rank < body->symbol->rank && !is_task_finished(body->module->walk, rank - 1)) return true;
    }
    return false;
}
