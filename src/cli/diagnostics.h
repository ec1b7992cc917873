// Shows errors and warnings to the user.
#pragma once

#include "cli/command.h"

// Prints a message to standard error, in colour on a terminal. If it points into a text that the command has read,
// that line follows, with a caret.
void print_diagnostic(Command *command, const char *message);
