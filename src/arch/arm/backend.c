// Ties the parts of the ARM back end together, and lists its passes in order.
#include "arch/arm/backend.h"

#include "arch/arm/emit/emit.h"
#include "arch/arm/lower/lower.h"
#include "arch/arm/lower/target.h"
#include "arch/arm/passes/frame.h"
#include "arch/arm/passes/passes.h"
#include "codegen/flow.h"

static const MachinePass PASSES[] = {
    {"reduce-pressure", arm_reduce_pressure, MACHINE_PASS_OPTIMIZATION},
    {"allocate", arm_allocate_registers, MACHINE_PASS_REQUIRED},
    {"short-calls", arm_shorten_calls, MACHINE_PASS_OPTIMIZATION},
    {"frame", arm_lower_frame, MACHINE_PASS_REQUIRED},
    {"expand", arm_expand_pseudos, MACHINE_PASS_REQUIRED},
    {"prepare-late", arm_prepare_late_passes, MACHINE_PASS_REQUIRED},
    {"pack", pack_instructions, MACHINE_PASS_OPTIMIZATION},
    {"reuse-values", arm_reuse_values, MACHINE_PASS_OPTIMIZATION},
    {"liveness", arm_remove_dead_instructions, MACHINE_PASS_REQUIRED},
    {"fold-branches", fold_branches, MACHINE_PASS_OPTIMIZATION},
    {"merge-tails", arm_merge_tails, MACHINE_PASS_OPTIMIZATION},
    {"join-accesses", arm_join_accesses, MACHINE_PASS_OPTIMIZATION},
    {"update-bases", arm_update_bases, MACHINE_PASS_OPTIMIZATION},
    {"convert-ifs", arm_convert_ifs, MACHINE_PASS_OPTIMIZATION},
    {"hoist-moves", arm_hoist_moves, MACHINE_PASS_OPTIMIZATION},
    {"sink-copies", arm_sink_instructions, MACHINE_PASS_OPTIMIZATION},
    {"place-blocks", place_blocks, MACHINE_PASS_OPTIMIZATION},
    {"duplicate-tails", arm_duplicate_tails, MACHINE_PASS_OPTIMIZATION},
    {"improve-compares", arm_improve_compares, MACHINE_PASS_OPTIMIZATION},
    {"schedule", arm_schedule, MACHINE_PASS_OPTIMIZATION},
    {"narrow", arm_narrow, MACHINE_PASS_REQUIRED},
    {NULL},
};

const Backend ARM_BACKEND = {
    .data_layout = arm_data_layout,
    .configure = arm_configure,
    .runtime_routine = arm_runtime_routine,
    .combine_vectors = arm_combine_vectors,
    .float_constraint = "w",
    .cleanup_end = "__cxa_end_cleanup",
    .select = arm_select,
    .passes = PASSES,
    .verify = arm_verify,
    .print = arm_print,
    .finish = arm_finish,
    .price = arm_price,
    .emit = arm_emit,
};
