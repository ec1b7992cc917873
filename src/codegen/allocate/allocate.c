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

void allocate_registers(MachineFunction *function, const RegisterFile *file) {
    const MachineBlock *dispatcher = prepare_graph(function, file);
    AllocationRecord *record = function->is_checked ? record_for_checking(function, file, dispatcher) : NULL;
    Allocator allocator = {function, file, function->scratch, byte_price(function->goal),
                           .long_units = long_units(file)};
    scan_function(&allocator);
    find_live_ranges(&allocator);
    coalesce(&allocator);
    assign_registers(&allocator);
    if (function->goal != GOAL_NONE) improve_assignment(&allocator);
    plan_moves(&allocator);
    rewrite_function(&allocator);
    if (record) check_allocation(record);
    FOR_EACH(obsolete, &allocator.obsolete) remove_machine_instruction(obsolete->block, obsolete->instruction);
    FOR_EACH(block, &function->blocks) (*block)->phis.count = 0;
    separate_landing_pads(function, file);
    function->is_allocated = true;
}
