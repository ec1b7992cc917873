// Finds the phis that stand for a variable although no record says so, as after loop rotation or jump threading.
#pragma once

#include "ir/function.h"

typedef VECTOR(DebugRecord) RecordVector;

// The records to add at such phis. The given ones have resolved values, and stand before instructions or nowhere.
RecordVector infer_phi_records(const Function *function, RecordVector records);
