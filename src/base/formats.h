// Recognizes the files that are often given to the wrong tool.
#pragma once

#include "base/text.h"

// Such as "an archive", going by the first bytes. Null for plain text, and for what is not known.
const char *describe_format(String contents);
