// Two tasks repeat a floating-point calculation while they preempt each other. A switch that lost any register
// would change a result.
#include "board.h"
#include "scheduler.h"

enum { SWITCHES = 200 };

static volatile float growth[TASK_COUNT] = {3.9f, 3.7f};
static float expected[TASK_COUNT];
static volatile uint32_t rounds[TASK_COUNT];

// The logistic map is chaotic: an error in any bit grows until it shows.
static float calculate(float rate) {
    float x = 0.4f, sum = 0;
    for (int step = 0; step < 500; step++) {
        x = rate * x * (1 - x);
        sum += x;
    }
    return sum;
}

__attribute__((constructor)) static void calculate_undisturbed(void) {
    for (int task = 0; task < TASK_COUNT; task++) expected[task] = calculate(growth[task]);
}

static void run_task(uint32_t task) {
    while (switch_count < SWITCHES || !rounds[0] || !rounds[1]) {
        if (calculate(growth[task]) != expected[task]) {
            board_print("a task's registers were lost\n");
            board_exit(false);
        }
        rounds[task]++;
    }
    __asm__ volatile("cpsid i" ::: "memory");
    board_print("both tasks kept their registers\n");
    board_exit(true);
}

int main(void) {
    scheduler_run(run_task);
}
