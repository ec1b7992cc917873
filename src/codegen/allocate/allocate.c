// Runs the phases of register allocation.
#include "codegen/allocate/allocator.h"
#include "codegen/allocate/check.h"

// In cycles of the entry block. Even code for speed pays a little for its size.
static float byte_price(Goal goal) {
    return goal >= GOAL_SIZE ? 0.5f : 0.02f;
}

static RegisterMask long_units(const RegisterFile *file) {
    const RegisterClass *class = &file->classes[file->short_class];
    return file->classes[class->widest].units & ~class->units;
}

void run_allocation(Allocator *allocator, MachineFunction *function, const RegisterFile *file) {
    *allocator =
        (Allocator){function, file, function->scratch, byte_price(function->goal), .long_units = long_units(file)};
    scan_function(allocator);
    find_live_ranges(allocator);
    coalesce(allocator);
    assign_registers(allocator);
    if (function->goal != GOAL_NONE) improve_assignment(allocator);
    plan_moves(allocator);
    rewrite_function(allocator);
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
    AllocationRecord *record = function->is_checked ? record_for_checking(function, file) : NULL;
    Allocator allocator;
    run_allocation(&allocator, function, file);
    if (record) check_allocation(record);
    finish_allocation(&allocator);
}
