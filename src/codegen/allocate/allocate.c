// Runs the phases of register allocation. No greedy method is best on every function, so code for size is allocated
// in several ways, for as long as there is something to gain, and the cheapest plan is carried out.
#include "codegen/allocate/check.h"
#include "codegen/allocate/occupancy.h"
#include "ir/techniques.h"

static const Strategy FOR_SPEED = {.length_bias = 24};

static const Strategy FOR_SIZE[] = {
    {.length_bias = 100},
    {.length_bias = 24, .takes_heaviest_first = true},
    {.length_bias = 2000, .takes_heaviest_first = true, .opens_freely = true},
    {.length_bias = 100, .shuns_long_saved = true},
};

// In a larger function no strategy is best throughout, and each plan takes much memory.
enum { MOST_STEPS_REPLANNED = 16384 };

// In cycles of the entry block. Even code for speed pays a little for its size.
static float byte_price(Goal goal) {
    return goal >= GOAL_SIZE ? 0.5F : 0.02F;
}

static RegisterMask long_units(const RegisterFile *file) {
    const RegisterClass *class = &file->classes[file->short_class];
    return file->classes[class->widest].units & ~class->units;
}

// The phases that no strategy affects.
static Allocator *analyze(MachineFunction *function, const RegisterFile *file) {
    Allocator *allocator = NEW(function->scratch, Allocator);
    allocator->function = function;
    allocator->file = file;
    allocator->arena = function->scratch;
    allocator->byte_price = byte_price(function->goal);
    allocator->given = file->always_saved | file->holds_argument;
    allocator->long_units = long_units(file);
    scan_function(allocator);
    find_live_ranges(allocator);
    coalesce(allocator);
    return allocator;
}

static void make_plan(Allocator *allocator, Strategy strategy) {
    const MachineFunction *function = allocator->function;
    allocator->strategy = strategy;
    FOR_EACH(piece, &allocator->pieces) measure_piece(allocator, *piece);
    place_tuples(allocator);
    assign_registers(allocator);
    if (function->goal != GOAL_NONE && uses_technique(function->module, TECHNIQUE_EXCHANGE_REGISTERS))
        improve_assignment(allocator);
    plan_moves(allocator);
}

static bool could_differ(const Allocator *first, Strategy strategy) {
    if (strategy.shuns_long_saved) return first->saved & ~first->given & first->long_units;
    return first->has_split || (strategy.takes_heaviest_first && first->saved & ~first->given);
}

// Each plan changes the analysis in place, which is all that the arena holds from `start` on, and adds to it.
static void make_best_plan(Allocator *allocator, ArenaMark start) {
    Arena *arena = allocator->arena;
    ArenaMark end = arena_mark(arena);
    const ArenaImage *unplanned = arena_save(arena, start, end), *best = NULL; // null while it is the one in place
    make_plan(allocator, FOR_SIZE[0]);
    const Allocator first = *allocator;
    float lowest = 0;
    for (unsigned index = 1, plan_count = 1; index < COUNT_OF(FOR_SIZE); index++) {
        if (!could_differ(&first, FOR_SIZE[index])) continue;
        if (plan_count++ == 1) lowest = price_of_plan(allocator);
        if (!best) best = arena_save(arena, start, end);
        ArenaMark mark = arena_mark(arena);
        arena_restore(unplanned);
        make_plan(allocator, FOR_SIZE[index]);
        float price = price_of_plan(allocator);
        if (price < lowest) {
            best = NULL;
            lowest = price;
        } else {
            arena_release(arena, mark);
        }
    }
    arena_restore(best);
}

Allocator *run_allocation(MachineFunction *function, const RegisterFile *file) {
    ArenaMark start = arena_mark(function->scratch);
    Allocator *allocator = analyze(function, file);
    if (function->goal < GOAL_SIZE)
        make_plan(allocator, FOR_SPEED);
    else if (uses_technique(function->module, TECHNIQUE_ALLOCATION_PLANS) &&
             allocator->steps.count <= MOST_STEPS_REPLANNED)
        make_best_plan(allocator, start);
    else
        make_plan(allocator, FOR_SIZE[0]);
    assign_slots(allocator);
    if (function->debug) place_debug_bindings(allocator);
    rewrite_function(allocator);
    return allocator;
}

void finish_allocation(Allocator *allocator) {
    MachineFunction *function = allocator->function;
    FOR_EACH(obsolete, &allocator->obsolete) remove_machine_instruction(obsolete->block, obsolete->instruction);
    FOR_EACH(block, &function->blocks) (*block)->phis.count = 0;
    separate_landing_pads(function, allocator->file);
    function->is_allocated = true;
}

void allocate_registers(MachineFunction *function, const RegisterFile *file) {
    FOR_EACH(block, &function->blocks) normalize_phis(function, file, *block);
    thin_out_crowds(function, file);
    AllocationRecord *record = function->is_checked ? record_for_checking(function, file) : NULL;
    Allocator *allocator = run_allocation(function, file);
    if (record) check_allocation(record);
    finish_allocation(allocator);
}
