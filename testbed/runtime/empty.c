// A function whose IR shows the attributes that clang gives for a target and a level.
void empty(void) {}
