// Hands out kept evolutions, and checks them by asking the same questions again. Forgetting takes constant time.
#include "analysis/evolution/cache.h"

#include "base/failure.h"

typedef struct KeptEvolution {
    Evolution evolution;
    uint32_t generation;
} KeptEvolution;

static Evolution *kept_evolution(const LoopFindings *findings, const Loop *loop) {
    KeptEvolution *kept = findings->evolutions ? findings->evolutions[loop->index] : NULL;
    return kept && kept->generation == findings->generation ? &kept->evolution : NULL;
}

Evolution *evolution_for(Function *function, const Loops *loops, const Loop *loop) {
    LoopFindings *findings = loops->findings;
    Evolution *evolution = kept_evolution(findings, loop);
    if (evolution) return evolution;
    if (!findings->evolutions) findings->evolutions = NEW_ARRAY(function->arena, KeptEvolution *, loops->all.count);
    KeptEvolution *kept = findings->evolutions[loop->index] = NEW(function->arena, KeptEvolution);
    *kept = (KeptEvolution){start_evolution(function, loops, loop), findings->generation};
    return &kept->evolution;
}

static void swap_findings(Evolution *a, Evolution *b) {
    SWAP(a->by_value, b->by_value);
    SWAP(a->questions, b->questions);
    SWAP(a->guards, b->guards);
    SWAP(a->trip_counts, b->trip_counts);
}

static void verify_count(Evolution *fresh, const Evolution *kept) {
    const Loop *loop = fresh->focus;
    const TripCount *count = trip_count_of(fresh, loop);
    const TripCount *old = kept->trip_counts[0];
    if (count->exact != old->exact || count->maximum != old->maximum)
        fail_internal("the kept trip count of the loop at %%b%u is stale", loop->header.index);
}

static void verify_value(Evolution *fresh, const Evolution *kept, Value value) {
    evolution_of(fresh, value);
    if (integer_map_get(&fresh->by_value, value.index) != integer_map_get(&kept->by_value, value.index))
        fail_internal("the kept evolution of %%v%u is stale", value.index);
}

// The findings are set aside and the expressions stay, so an equal result is the same pointer. The order of the
// questions matters, since a count sharpens what is found after it.
static void verify_evolution(Evolution *evolution) {
    Evolution kept = {0};
    swap_findings(evolution, &kept);
    FOR_EACH(value, &kept.questions) {
        if (value->index)
            verify_value(evolution, &kept, *value);
        else
            verify_count(evolution, &kept);
    }
    swap_findings(evolution, &kept);
}

void verify_evolutions(Function *function) {
    if (!function->loops) return;
    FOR_EACH(loop, &function->loops->all) {
        Evolution *kept = kept_evolution(function->loops->findings, loop);
        if (kept) verify_evolution(kept);
    }
}
