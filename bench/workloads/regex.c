// Compiles regular expressions and finds all their matches in a text.
#include "workload.h"

#include <sys/types.h>
#include <xregex.h>

static const char *const patterns[] = {
    "needle (thread|stitch)", "[0-9]+ [a-z]{3,6}",        "^[A-Za-z]+ ",
    "(a|of|in) .*l ",         "[[:upper:]][[:alpha:]]*n", "(t+)o?n",
};

int main(void) {
    static char text[1000];
    for (int round = 0; round < 30; round++) {
        fill_text(text, sizeof text);
        for (size_t i = 0; i < COUNT_OF(patterns); i++) {
            regex_t compiled;
            regmatch_t groups[2];
            CHECK(regcomp(&compiled, patterns[i], REG_EXTENDED | REG_NEWLINE) == 0);
            for (const char *rest = text; regexec(&compiled, rest, 2, groups, 0) == 0; rest += groups[0].rm_eo) {
                CHECK(i || memcmp(rest + groups[0].rm_so, "needle ", 7) == 0);
                record(groups[0].rm_so << 16 ^ groups[1].rm_eo);
            }
            regfree(&compiled);
        }
    }
    return report();
}
