// Ties the parts of the ARM back end together, and lists its passes in order.
#include "arch/arm/backend.h"

#include "arch/arm/emit/emit.h"
#include "arch/arm/lower/lower.h"
#include "arch/arm/lower/target.h"
#include "arch/arm/passes/frame.h"
#include "arch/arm/passes/passes.h"
#include "codegen/flow.h"

static const MachinePass PASSES[] = {
    {"allocate", arm_allocate_registers, MACHINE_PASS_REQUIRED},
    {"frame", arm_lower_frame, MACHINE_PASS_REQUIRED},
    {"liveness", arm_prepare_late_passes, MACHINE_PASS_REQUIRED},
    {"place-blocks", place_blocks, MACHINE_PASS_OPTIMIZATION},
    {"narrow", arm_narrow, MACHINE_PASS_REQUIRED},
    {NULL},
};

const Backend ARM_BACKEND = {
    .data_layout = arm_data_layout,
    .configure = arm_configure,
    .passes = PASSES,
    .verify = arm_verify,
    .print = arm_print,
    .finish = arm_finish,
    .emit = arm_emit,
};
