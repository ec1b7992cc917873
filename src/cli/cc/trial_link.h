// Links the ordinary code of a program, only to learn how the linker treats it.
#pragma once

#include "cli/cc/job.h"
#include "obj/elf_reader.h"

typedef struct {
    String name;            // the linker calls an archive's member "archive(member)"
    String archive;         // the path of the one that holds it, if any
    String contents;        // empty if they cannot be found
    ElfFile object;         // empty unless it is a relocatable one
    VECTOR(String) symbols; // the global ones that it defines or refers to, with repeats
} LinkedFile;

typedef struct {
    VECTOR(LinkedFile) files;        // in the order of loading; none if the linker gave up
    VECTOR(String) scripts;          // their texts
    ElfInputSymbols dynamic_symbols; // those that the output shares with libraries
} TrialLink;

TrialLink run_trial_link(Job *job, Words inputs);
