// Where the campaign `variables` stops a program to look at it.

void probe(void) {}
