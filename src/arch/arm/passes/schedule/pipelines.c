// The timings of five families of cores, from Arm's reference manuals and, for the Cortex-M7, which has none, from
// llvm-mca's model. A class that a table leaves out is one that the family does not have.
#include "arch/arm/passes/schedule/pipelines.h"

#define CLASS(name) [ARM_SCHEDULE_##name]

// These classes are plain arithmetic on most cores.
#define SIMPLE_CLASSES CLASS(ALU) = {UNIT_ANY, 1, 1}, CLASS(BRANCH) = {UNIT_ANY, 1, 1}, CLASS(SYSTEM) = {UNIT_ANY, 1, 1}

// One instruction at a time, each complete before the next.
static const Pipeline CORTEX_M0 = {
    .issue_width = 1,
    .taken_branch_cycles = 8,
    .timings =
        {
            SIMPLE_CLASSES,
            CLASS(SHIFT) = {UNIT_ANY, 1, 1},
            CLASS(ALU_SHIFT) = {UNIT_ANY, 1, 1},
            CLASS(EXTEND) = {UNIT_ANY, 1, 1},
            CLASS(FIELD) = {UNIT_ANY, 1, 1},
            CLASS(MULTIPLY) = {UNIT_ANY, 1, 1},
            CLASS(DIVIDE) = {UNIT_ANY, 17, 17},
            CLASS(LOAD) = {UNIT_ANY, 2, 2},
            CLASS(STORE) = {UNIT_ANY, 2, 2},
            CLASS(LOAD_MULTIPLE) = {UNIT_ANY, 1, 1},
            CLASS(STORE_MULTIPLE) = {UNIT_ANY, 1, 1},
        },
};

// Also the M3 and M33. A floating-point result comes a cycle late, and integer instructions go on during a division.
static const Pipeline CORTEX_M4 = {
    .issue_width = 1,
    .taken_branch_cycles = 8,
    .timings =
        {
            SIMPLE_CLASSES,
            CLASS(SHIFT) = {UNIT_ANY, 1, 1},
            CLASS(ALU_SHIFT) = {UNIT_ANY, 1, 1},
            CLASS(EXTEND) = {UNIT_ANY, 1, 1},
            CLASS(FIELD) = {UNIT_ANY, 1, 1},
            CLASS(MULTIPLY) = {UNIT_ANY, 1, 1},
            CLASS(MULTIPLY_LONG) = {UNIT_ANY, 1, 1},
            CLASS(DIVIDE) = {UNIT_ANY, 7, 7},
            CLASS(LOAD) = {UNIT_ANY, 2, 2},
            CLASS(STORE) = {UNIT_ANY, 1, 1},
            CLASS(LOAD_MULTIPLE) = {UNIT_ANY, 1, 1},
            CLASS(STORE_MULTIPLE) = {UNIT_ANY, 1, 1},
            CLASS(FLOAT_MOVE) = {UNIT_ANY, 1, 1},
            CLASS(FLOAT_TRANSFER) = {UNIT_ANY, 1, 1},
            CLASS(FLOAT_ADD) = {UNIT_ANY, 1, 2},
            CLASS(FLOAT_MULTIPLY) = {UNIT_ANY, 1, 2},
            CLASS(FLOAT_MULTIPLY_ADD) = {UNIT_ANY, 3, 4},
            CLASS(FLOAT_DIVIDE) = {UNIT_DIVIDER, 14, 14},
        },
};

// Two loads can pair, but not two stores, shifts or multiplications.
static const Pipeline CORTEX_M7 = {
    .issue_width = 2,
    .taken_branch_cycles = 6,
    .completes_in_order = true,
    .timings =
        {
            SIMPLE_CLASSES,
            CLASS(SHIFT) = {UNIT_SHIFTER, 1, 1},
            CLASS(ALU_SHIFT) = {UNIT_SHIFTER, 1, 1, READS_EARLY},
            CLASS(EXTEND) = {UNIT_ANY, 1, 1, ISSUES_FIRST},
            CLASS(FIELD) = {UNIT_SHIFTER, 1, 1, ISSUES_FIRST | READS_EARLY},
            CLASS(MULTIPLY) = {UNIT_MULTIPLIER, 1, 2, .grace = 1},
            CLASS(MULTIPLY_LONG) = {UNIT_MULTIPLIER, 1, 2, .grace = 1},
            CLASS(DIVIDE) = {UNIT_DIVIDER, 7, 7, ISSUES_ALONE},
            CLASS(LOAD) = {UNIT_ANY, 1, 1, READS_EARLY},
            CLASS(STORE) = {UNIT_MEMORY, 1, 2, READS_EARLY, 1},
            CLASS(LOAD_MULTIPLE) = {UNIT_MEMORY, 1, 1, READS_EARLY | ISSUES_ALONE},
            CLASS(STORE_MULTIPLE) = {UNIT_MEMORY, 1, 2, READS_EARLY | ISSUES_ALONE},
            CLASS(FLOAT_MOVE) = {UNIT_ANY, 1, 3},
            CLASS(FLOAT_TRANSFER) = {UNIT_ANY, 1, 3},
            CLASS(FLOAT_ADD) = {UNIT_FLOAT, 1, 3},
            CLASS(FLOAT_MULTIPLY) = {UNIT_FLOAT, 1, 3},
            CLASS(FLOAT_MULTIPLY_ADD) = {UNIT_FLOAT, 1, 6, .grace = 3},
            CLASS(FLOAT_DIVIDE) = {UNIT_DIVIDER, 14, 16},
        },
};

// As the Cortex-A7 and A53.
static const Pipeline IN_ORDER = {
    .issue_width = 2,
    .taken_branch_cycles = 3,
    .timings =
        {
            SIMPLE_CLASSES,
            CLASS(SHIFT) = {UNIT_SHIFTER, 1, 1},
            CLASS(ALU_SHIFT) = {UNIT_SHIFTER, 1, 2},
            CLASS(EXTEND) = {UNIT_SHIFTER, 1, 1},
            CLASS(FIELD) = {UNIT_SHIFTER, 1, 2},
            CLASS(MULTIPLY) = {UNIT_MULTIPLIER, 1, 3, .grace = 2},
            CLASS(MULTIPLY_LONG) = {UNIT_MULTIPLIER, 2, 4, .grace = 2},
            CLASS(DIVIDE) = {UNIT_MULTIPLIER, 8, 10},
            CLASS(LOAD) = {UNIT_MEMORY, 1, 2, READS_EARLY},
            CLASS(STORE) = {UNIT_MEMORY, 1, 1, READS_EARLY, 1},
            CLASS(LOAD_MULTIPLE) = {UNIT_MEMORY, 1, 2, READS_EARLY | ISSUES_ALONE},
            CLASS(STORE_MULTIPLE) = {UNIT_MEMORY, 1, 1, READS_EARLY | ISSUES_ALONE},
            CLASS(FLOAT_MOVE) = {UNIT_FLOAT, 1, 4},
            CLASS(FLOAT_TRANSFER) = {UNIT_FLOAT, 1, 4},
            CLASS(FLOAT_ADD) = {UNIT_FLOAT, 1, 4},
            CLASS(FLOAT_MULTIPLY) = {UNIT_FLOAT, 1, 4},
            CLASS(FLOAT_MULTIPLY_ADD) = {UNIT_FLOAT, 1, 8, .grace = 4},
            CLASS(FLOAT_DIVIDE) = {UNIT_DIVIDER, 15, 18},
            CLASS(VECTOR) = {UNIT_FLOAT, 1, 4},
            CLASS(VECTOR_MULTIPLY) = {UNIT_FLOAT, 2, 4},
        },
};

// As the Cortex-A9, which reorders integer instructions over a short distance only.
static const Pipeline OUT_OF_ORDER = {
    .issue_width = 2,
    .taken_branch_cycles = 3,
    .timings =
        {
            SIMPLE_CLASSES,
            CLASS(SHIFT) = {UNIT_ANY, 1, 1},
            CLASS(ALU_SHIFT) = {UNIT_ANY, 1, 2},
            CLASS(EXTEND) = {UNIT_ANY, 1, 1},
            CLASS(FIELD) = {UNIT_ANY, 1, 2},
            CLASS(MULTIPLY) = {UNIT_MULTIPLIER, 2, 4},
            CLASS(MULTIPLY_LONG) = {UNIT_MULTIPLIER, 3, 5},
            CLASS(DIVIDE) = {UNIT_MULTIPLIER, 8, 10},
            CLASS(LOAD) = {UNIT_MEMORY, 1, 3},
            CLASS(STORE) = {UNIT_MEMORY, 1, 1},
            CLASS(LOAD_MULTIPLE) = {UNIT_MEMORY, 1, 3},
            CLASS(STORE_MULTIPLE) = {UNIT_MEMORY, 1, 1},
            CLASS(FLOAT_MOVE) = {UNIT_FLOAT, 1, 1},
            CLASS(FLOAT_TRANSFER) = {UNIT_FLOAT, 1, 2},
            CLASS(FLOAT_ADD) = {UNIT_FLOAT, 1, 4},
            CLASS(FLOAT_MULTIPLY) = {UNIT_FLOAT, 1, 5},
            CLASS(FLOAT_MULTIPLY_ADD) = {UNIT_FLOAT, 1, 8},
            CLASS(FLOAT_DIVIDE) = {UNIT_DIVIDER, 10, 15},
            CLASS(VECTOR) = {UNIT_FLOAT, 1, 3},
            CLASS(VECTOR_MULTIPLY) = {UNIT_FLOAT, 2, 6},
        },
};

const Pipeline *arm_pipeline(const MachineFunction *function) {
    static const Pipeline *const PIPELINES[] = {
        [ARM_TUNE_M0] = &CORTEX_M0,
        [ARM_TUNE_M4] = &CORTEX_M4,
        [ARM_TUNE_M7] = &CORTEX_M7,
        [ARM_TUNE_IN_ORDER] = &IN_ORDER,
        [ARM_TUNE_OUT_OF_ORDER] = &OUT_OF_ORDER,
    };
    return PIPELINES[arm_subtarget_of(function->target)->tuning];
}

static Timing slower_by(Timing timing, unsigned cycles) {
    timing.cycles += cycles;
    timing.latency += cycles;
    return timing;
}

// The small cores move one word in a cycle, after one for the address; the others move two words at once.
static Timing access_timing(const Pipeline *pipeline, const MachineInstruction *access, Timing timing) {
    const OpcodeInfo *info = arm_info(access);
    bool is_list = info->schedule == ARM_SCHEDULE_LOAD_MULTIPLE || info->schedule == ARM_SCHEDULE_STORE_MULTIPLE;
    bool is_load = info->properties & PROPERTY_LOADS;
    unsigned words = info->access_size / 4 * (is_list ? count_ones(arm_operand(access, info->operand_count - 1U)) : 1);
    if (pipeline->issue_width == 1) {
        if (is_list || words > 1) return slower_by((Timing){UNIT_ANY, 1, 1}, words);
        return slower_by(timing, access->mc.opcode == ARM_VSTR_F32);
    }
    if (pipeline->completes_in_order && words > 1) timing.limits |= ISSUES_ALONE;
    if (pipeline->completes_in_order && is_load && !words) timing.latency++; // it takes a stage to pick the bytes
    return slower_by(timing, words > 2 ? (words - 1) / 2 : 0);
}

Timing arm_timing(const MachineFunction *function, const MachineInstruction *instruction) {
    const Pipeline *pipeline = arm_pipeline(function);
    const OpcodeInfo *info = arm_info(instruction);
    unsigned opcode = instruction->mc.opcode;
    if (opcode == ARM_LOAD_CONSTANT || opcode == ARM_LOAD_RELATIVE) return pipeline->timings[ARM_SCHEDULE_LOAD];
    Timing timing = pipeline->timings[info->schedule];
    if (!timing.cycles) return pipeline->timings[ARM_SCHEDULE_ALU];
    if (info->access_size) return access_timing(pipeline, instruction, timing);
    if (opcode == ARM_VMRS_FLAGS || info->flags_written & FLAG_FLOAT) timing.latency = 1;
    return timing;
}
