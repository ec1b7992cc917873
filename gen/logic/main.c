// generate_logic OUTPUT
// Finds the shortest formula for each function of three truth values, and writes them as a C table by truth table.
#include <stdio.h>

enum { FUNCTIONS = 256, ALL = FUNCTIONS - 1, UNKNOWN = 1000 };

typedef struct {
    const char *opcode;
    unsigned left, right;
    unsigned cost;
} Formula;

// Each instruction costs 8. Of formulas with as many, one with more nots wins, since machines fold those away.
static int offer(Formula *formulas, unsigned table, const char *opcode, unsigned left, unsigned right) {
    unsigned cost = formulas[left].cost + formulas[right].cost + (right == ALL ? 7 : 8);
    if (cost >= formulas[table].cost) return 0;
    formulas[table] = (Formula){opcode, left, right, cost};
    return 1;
}

int main(int count, char **arguments) {
    FILE *out = count == 2 ? fopen(arguments[1], "w") : NULL;
    if (!out) {
        fputs("usage: generate_logic OUTPUT\n", stderr);
        return 2;
    }
    Formula formulas[FUNCTIONS];
    for (unsigned table = 0; table < FUNCTIONS; table++) {
        int is_given = table == 0 || table == ALL || table == 0xaa || table == 0xcc || table == 0xf0;
        formulas[table] = (Formula){"ERASED", 0, 0, is_given ? 0 : UNKNOWN};
    }
    for (int changes = 1; changes;) {
        changes = 0;
        for (unsigned left = 0; left < FUNCTIONS; left++)
            for (unsigned right = left; right < FUNCTIONS; right++)
                changes += offer(formulas, left & right, "AND", left, right) +
                           offer(formulas, left | right, "OR", left, right) +
                           offer(formulas, left ^ right, "XOR", left, right);
    }
    for (unsigned table = 0; table < FUNCTIONS; table++)
        fprintf(out, "{OP_%s, %u, %u},\n", formulas[table].opcode, formulas[table].left, formulas[table].right);
    return fclose(out) != 0;
}
