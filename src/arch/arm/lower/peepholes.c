// Improves selected code while it is in SSA form, where one table gives each register's definition and read count.
#include "arch/arm/lower/selection.h"

void run_peepholes(Selector *selector) {
    (void)selector;
}
