// Keeps debug records where they belong while a pass moves or copies code. Callers skip all of it in a function that
// has no records.
#pragma once

#include "base/map.h"
#include "ir/function.h"

// The value records that stand before each instruction. Records are numbered from 1, and 0 ends a list.
typedef struct RecordLists {
    IntegerMap first; // by instruction
    IndexVector next; // by record, from 0
} RecordLists;

RecordLists *list_records(Function *function);

#define FOR_EACH_RECORD_BEFORE(number, lists, instruction)                                                             \
    for (uint32_t number = integer_map_get(&(lists)->first, (instruction).index); number;                              \
         number = (lists)->next.items[number - 1])

// Gives `copy`, which has no records, those of `original`. Their values are left to the caller.
void duplicate_records(Function *function, RecordLists *lists, Value original, Value copy);

// A record names the instruction after it, and would leave its block with that one. So a pass that moves instructions
// between blocks calls pin_records before, and restore_records with the result after.
Placement *pin_records(Function *function);
void restore_records(Function *function, Placement *pinned);

// Erases a block whose predecessors now go straight to `join`, where its jump went. The assignments that it recorded
// have no place any more, so a later end_bypassed_records makes their variables unknown from `join` on.
void erase_bypassed_block(Function *function, Block block, Block join);
void end_bypassed_records(Function *function);
