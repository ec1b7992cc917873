// Ties the parts of the ARM back end together, and lists its passes in order.
#include "arch/arm/backend.h"

#include "arch/arm/lower/lower.h"
#include "arch/arm/lower/target.h"
#include "arch/arm/passes/frame.h"

static const MachinePass PASSES[] = {
    {"allocate", arm_allocate_registers, MACHINE_PASS_REQUIRED},
    {"frame", arm_lower_frame, MACHINE_PASS_REQUIRED},
    {NULL},
};

const Backend ARM_BACKEND = {
    .data_layout = arm_data_layout,
    .configure = arm_configure,
    .passes = PASSES,
};
