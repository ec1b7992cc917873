// Settles the choices of ir/choices.h by compiling a function in several ways.
#pragma once

#include "driver/compilation.h"

// Takes a function through the machine passes, but does not finish it.
typedef MachineFunction *TrialAction(Worker *worker, Function *function);

// Leaves the finished code of the cheapest way in the function's symbol.
void compile_by_trials(Worker *worker, const Function *function, TrialAction *action);

// The bytes of a function's code, of which nothing is kept; or 0 if the back end refuses it as it stands.
uint32_t measure_by_trial(Worker *worker, const Function *compact, TrialAction *action);

// Whether the function's goal and size allow any trial. If not, the copies that trials need can be spared.
bool may_have_trials(const Function *function);
