// Aliasing by the access tags of !tbaa.
#pragma once

#include "ir/metadata.h"

// False only if the language's type rules keep the two accesses apart.
bool tags_may_alias(const Module *module, Metadata a, Metadata b);
