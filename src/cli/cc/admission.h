// Decides which files of a link can be compiled as one program, with every symbol resolved as it was before.
#pragma once

#include "base/map.h"
#include "cli/cc/trial_link.h"

typedef struct {
    Arena *arena;
    const TrialLink *trial;
    bool has_begun;                 // some file was admitted
    uint32_t enum_size, wchar_size; // as build attributes give them; 0 while no admitted file has said
    StringMap first_definers;       // by symbol: the file's index + 1
    StringMap left_to_linker;       // symbols that are wrapped, or have several strong definitions
    StringMap overtaken;            // the weak definitions of ordinary files that come after an admitted one
    StringMap passed_over;          // what an archive offered, and the link took from a later file
} Admission;

Admission start_admission(Arena *arena, const TrialLink *trial);

// Must see the trial's files in order, up to the last candidate. Returns whether this one joins the program, which only
// a candidate can.
bool admit(Admission *admission, const LinkedFile *file, bool is_candidate);
