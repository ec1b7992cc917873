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

static Allocator *plan_allocation(MachineFunction *function, const RegisterFile *file, Strategy strategy) {
    Allocator *allocator = NEW(function->scratch, Allocator);
    allocator->function = function;
    allocator->file = file;
    allocator->arena = function->scratch;
    allocator->strategy = strategy;
    allocator->byte_price = byte_price(function->goal);
    allocator->given = file->always_saved | file->holds_argument;
    allocator->long_units = long_units(file);
    scan_function(allocator);
    find_live_ranges(allocator);
    coalesce(allocator);
    place_tuples(allocator);
    assign_registers(allocator);
    if (function->goal != GOAL_NONE && uses_technique(function->module, TECHNIQUE_EXCHANGE_REGISTERS))
        improve_assignment(allocator);
    plan_moves(allocator);
    return allocator;
}

static bool could_differ(const Allocator *first, Strategy strategy) {
    if (strategy.shuns_long_saved) return first->saved & ~first->given & first->long_units;
    return first->has_split || (strategy.takes_heaviest_first && first->saved & ~first->given);
}

static Allocator *plan_for_size(MachineFunction *function, const RegisterFile *file) {
    Allocator *first = plan_allocation(function, file, FOR_SIZE[0]);
    if (!uses_technique(function->module, TECHNIQUE_ALLOCATION_PLANS) || first->steps.count > MOST_STEPS_REPLANNED)
        return first;
    Allocator *best = first;
    float lowest = price_of_plan(first);
    for (unsigned index = 1; index < COUNT_OF(FOR_SIZE); index++) {
        if (!could_differ(first, FOR_SIZE[index])) continue;
        ArenaMark mark = arena_mark(function->scratch);
        Allocator *other = plan_allocation(function, file, FOR_SIZE[index]);
        float price = price_of_plan(other);
        if (price < lowest) {
            best = other;
            lowest = price;
        } else {
            arena_release(function->scratch, mark);
        }
    }
    return best;
}

Allocator *run_allocation(MachineFunction *function, const RegisterFile *file) {
    Allocator *allocator =
        function->goal >= GOAL_SIZE ? plan_for_size(function, file) : plan_allocation(function, file, FOR_SPEED);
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
