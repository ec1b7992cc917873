// Reads the archives of GNU ar. Other bytes, and what is damaged, read as empty.
#pragma once

#include "base/text.h"

// Empty unless exactly one member has the name.
String archive_member(String archive, String wanted);

// The symbols that the members define, each ended by a zero byte.
String archive_index(String archive);
