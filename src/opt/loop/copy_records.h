// Gives each copy of a loop's body the debug records of the original, so that a debugger sees its variables advance.
#pragma once

#include "opt/edit/cloner.h"
#include "opt/edit/moved_records.h"

typedef struct RecordCopier {
    RecordLists *lists;
    uint32_t placed; // the copies from this index on still name the instruction that they follow
} RecordCopier;

// Null for a function without records.
RecordCopier *create_record_copier(Function *function);

// Copies the records before `original` to the present end of the builder's block.
void copy_records_before(Cloner *cloner, Value original);

// Once the copy of a block is complete.
void place_copied_records(Cloner *cloner, Block copy);

// The terminator of the latest copy is about to go, and the next copy continues its block.
void reopen_copied_records(Cloner *cloner, Value terminator);
