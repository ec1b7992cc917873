// What a debugger needs to know of ARM code: the depth of the stack at each instruction, and how values move.
#pragma once

#include "arch/arm/emit/code.h"
#include "codegen/debug/notes.h"

// The notes of a finished function, in `arena`; null if the module has no debug information. `numbers` then gives
// each instruction, counted through the blocks in their order, the index of its note.
FunctionNotes *arm_take_debug_notes(const MachineFunction *function, Arena *arena, const uint32_t **numbers);

// Gives notes to a function that outlining has just made. If it is a tail, which is jumped to, `origin_of_tail` has the
// notes that its items still name.
void arm_note_outlined_function(FinishedCode *code, const FunctionNotes *origin_of_tail, Arena *arena);

// Replaces the notes of a function whose code has become one jump. It keeps its name and its first line.
void arm_note_lone_jump(Module *module, FinishedCode *code, Arena *arena);
