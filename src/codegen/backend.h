// What an architecture gives the driver and the target-independent parts of the back end.
#pragma once

#include "base/sparse.h"
#include "codegen/machine.h"
#include "target/options.h"
#include "target/target.h"

typedef enum {
    MACHINE_PASS_REQUIRED,     // always runs
    MACHINE_PASS_OPTIMIZATION, // skipped at -O0 and beyond --bisect
} MachinePassKind;

typedef struct {
    const char *name;
    void (*run)(MachineFunction *function);
    MachinePassKind kind;
} MachinePass;

// A routine of the compiler's runtime library that does an operation.
typedef struct {
    const char *name; // null if there is none
    uint16_t convention;
    bool gives_quotient_and_remainder;
} RuntimeRoutine;

typedef enum { OUTPUT_OBJECT, OUTPUT_ASSEMBLY, OUTPUT_IR_TEXT, OUTPUT_BITCODE } OutputKind;

typedef struct Backend {
    // The data layout that goes with a triple, or null if the triple is not of this architecture.
    const char *(*data_layout)(String triple);

    // The target of a function, or with a null `function` of the module as a whole. Allocated in the module's arena,
    // and called while one thread runs. The result depends on the string attributes of `function` alone.
    const Target *(*configure)(Module *module, const TargetOptions *options, const FunctionAttributes *function);

    // For arithmetic, `result` and `operand` are equal. For OP_FCMP, `detail` is one of oeq, ogt, oge, olt, ole and
    // uno, and the routine returns 0 or 1.
    RuntimeRoutine (*runtime_routine)(const Target *target, Opcode opcode, unsigned detail, Type result, Type operand);

    // Runs before legalization on a target with vectors, for patterns that splitting would hide. Returns whether it
    // changed the function.
    bool (*combine_vectors)(Function *function);

    const char *float_constraint; // of inline assembly, for any float register
    const char *cleanup_end;      // what ends a C++ cleanup in place of _Unwind_Resume, with no argument; or null

    // Refuses what the legalized function asks for and the target cannot do.
    MachineFunction *(*select)(Function *function);

    // From selection's output to finished code, ending with a null name.
    const MachinePass *passes;

    // Checks all that holds at the function's present stage.
    void (*verify)(MachineFunction *function);
    void (*print)(const MachineFunction *function, Buffer *output);

    // After the passes: verifies the function, and returns what emission and callers need of it, allocated in `arena`.
    MachineFunction *(*finish)(MachineFunction *function, const TargetOptions *options, OutputKind kind, Arena *arena);

    // What a function that is optimized for size costs, in bytes, with its time counted in. `finished` is its result.
    float (*price)(const MachineFunction *function, const MachineFunction *finished);

    // Writes the module's symbols that are not removed, each function from its machine_code.
    void (*emit)(Module *module, const Target *target, const TargetOptions *options, OutputKind kind,
                 SparseBuffer *output);
} Backend;
