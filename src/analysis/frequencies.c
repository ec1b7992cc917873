// Block frequencies after Wu and Larus. Each edge gets a probability; each loop, inner ones first, gets the chance
// that a pass through it comes back to the header; and one sweep then spreads the entry's frequency. A block is
// visited once for each of the nearest few loops around it.
#include "analysis/frequencies.h"

#include "ir/block_walks.h"
#include "ir/effects.h"

enum { MEASURED_LOOP_HEIGHT = 6 }; // loops that hold deeper nests take a default count

static const float DEFAULT_ITERATIONS = 8;
static const float MOST_ITERATIONS = 1024;
static const float LOWEST_FREQUENCY = 1e-9F, HIGHEST_FREQUENCY = 1e12F;

// Weights of an edge, against 1 for an ordinary one.
static const float COLD_WEIGHT = 1.0F / 2048;
static const float LOOP_EXIT_WEIGHT = 1.0F / 15;
static const float UNLIKELY_WEIGHT = 0.6F;
static const float EARLY_RETURN_WEIGHT = 0.4F;
static const float LOOP_ENTRY_WEIGHT = 2;

static bool is_cold_block(const Function *function, const bool *is_cold, Block block) {
    Opcode ending = opcode_of(function, terminator_of(function, block));
    if (ending == OP_UNREACHABLE || ending == OP_RESUME) return true;
    uint32_t cold_count = 0;
    FOR_EACH(edge, &block_at(function, block)->successors) cold_count += is_cold[edge->target.index];
    if (cold_count && cold_count == successor_count(function, block)) return true;
    for (Value value = block_at(function, block)->first; value.index; value = next_instruction(function, value)) {
        if (opcode_of(function, value) < OP_CALL) continue;
        if (opcode_of(function, value) == OP_LANDINGPAD) return true;
        if (is_call(function, value) && (call_effects(function, value).flags & FUNCTION_COLD)) return true;
    }
    return false;
}

// Values are seldom equal, and numbers are seldom negative or not a number.
static float weight_if_true(const Function *function, Value condition) {
    const Instruction *comparison = instruction_of(function, condition);
    unsigned predicate = comparison->detail;
    bool is_unlikely = false, is_likely = false;
    if (comparison->opcode == OP_FCMP) {
        is_unlikely = predicate == FCMP_OEQ || predicate == FCMP_UEQ || predicate == FCMP_UNO;
        is_likely = predicate == FCMP_UNE || predicate == FCMP_ONE || predicate == FCMP_ORD;
    } else if (comparison->opcode == OP_ICMP) {
        Value right = operand(function, condition, 1);
        bool tests_sign = is_integer_constant(function, right) && (uint64_t)constant_signed(function, right) + 1 <= 1;
        if (tests_sign && opcode_of(function, operand(function, condition, 0)) == OP_AND) return 1;
        is_unlikely = predicate == ICMP_EQ || (tests_sign && predicate == ICMP_SLT);
        is_likely = predicate == ICMP_NE || (tests_sign && predicate == ICMP_SGT);
    }
    return is_unlikely ? UNLIKELY_WEIGHT : is_likely ? 1 / UNLIKELY_WEIGHT : 1;
}

// A way straight to a return that several others share is mostly that of a failed check.
static bool is_early_return(const Function *function, Block block) {
    if (opcode_of(function, block_at(function, block)->first) == OP_JUMP) block = successor(function, block, 0);
    return opcode_of(function, terminator_of(function, block)) == OP_RETURN && predecessor_count(function, block) > 2;
}

static bool enters_loop(const Function *function, const Loops *loops, Block from, Block block) {
    if (successor_count(function, block) == 1 && !is_loop_header(loops, block)) block = successor(function, block, 0);
    return is_loop_header(loops, block) && !loop_contains(loops, loop_of(loops, block), from);
}

// A loop that goes on only while two variables are equal, as one that refills a buffer does, seldom goes on at all.
static bool stays_while_equal(const Function *function, const Loops *loops, Block block) {
    Value branch = terminator_of(function, block);
    if (opcode_of(function, branch) != OP_BRANCH) return false;
    Value condition = operand(function, branch, 0);
    const Instruction *comparison = instruction_of(function, condition);
    if (comparison->opcode != OP_ICMP || !predicate_is_equality(comparison->detail)) return false;
    return opcode_of(function, operand(function, condition, 0)) == OP_PHI &&
           opcode_of(function, operand(function, condition, 1)) == OP_PHI &&
           loop_contains(loops, loop_of(loops, block), successor(function, block, comparison->detail == ICMP_NE));
}

static void guess_weights(const Function *function, const Loops *loops, const bool *is_cold, Block block,
                          float *weights) {
    const Loop *loop = loop_of(loops, block);
    for (uint32_t position = 0; position < successor_count(function, block); position++) {
        Block target = successor(function, block, position);
        weights[position] = is_cold[target.index] ? COLD_WEIGHT : 1;
        if (loop && !loop_contains(loops, loop, target) && !stays_while_equal(function, loops, block))
            weights[position] *= LOOP_EXIT_WEIGHT;
    }
    Value terminator = terminator_of(function, block);
    if (opcode_of(function, terminator) != OP_BRANCH || weights[0] != weights[1]) return;
    weights[0] *= weight_if_true(function, operand(function, terminator, 0));
    for (uint32_t position = 0; position < 2; position++) {
        Block target = successor(function, block, position);
        if (is_early_return(function, target)) weights[position] *= EARLY_RETURN_WEIGHT;
        if (enters_loop(function, loops, block, target)) weights[position] *= LOOP_ENTRY_WEIGHT;
    }
}

static void find_probabilities(const Function *function, const Loops *loops, Frequencies *frequencies, Block block) {
    const Edge *edges = block_at(function, block)->successors.items;
    uint32_t count = successor_count(function, block);
    float *weights = frequencies->probabilities + frequencies->first_edges[block.index];
    if (count == 1) {
        weights[0] = 1;
        return;
    }
    bool is_known = false;
    for (uint32_t position = 0; position < count; position++) {
        weights[position] = (float)MAX(edges[position].weight, 1U);
        is_known |= edges[position].weight != 0;
    }
    if (count && !is_known) guess_weights(function, loops, frequencies->is_cold, block, weights);
    float total = 0;
    for (uint32_t position = 0; position < count; position++) total += weights[position];
    for (uint32_t position = 0; position < count; position++) weights[position] /= total;
}

// Spreads a frequency of 1 from the first of `blocks` over the rest, and returns the share that comes back to it.
static float spread(const Function *function, const Loops *loops, const float *iterations, Frequencies *frequencies,
                    BlockVector blocks) {
    FOR_EACH(block, &blocks) frequencies->blocks[block->index] = 0;
    Block first = blocks.items[0];
    frequencies->blocks[first.index] = 1;
    float returning = 0;
    FOR_EACH_LISTED_BLOCK(block, function, &blocks) {
        float frequency = frequencies->blocks[block->index];
        if (!SAME(*block, first) && is_loop_header(loops, *block))
            frequency *= iterations[loop_of(loops, *block)->index];
        frequency = frequencies->blocks[block->index] = MIN(MAX(frequency, LOWEST_FREQUENCY), HIGHEST_FREQUENCY);
        for (uint32_t position = 0; position < successor_count(function, *block); position++) {
            Block target = successor(function, *block, position);
            float share = frequency * edge_probability(frequencies, *block, position);
            if (SAME(target, first)) returning += share;
            if (loops->positions[target.index] > loops->positions[block->index])
                frequencies->blocks[target.index] += share;
        }
    }
    return returning;
}

Frequencies estimate_frequencies(Function *function, Arena *arena) {
    const Loops *loops = loops_of(function);
    uint32_t block_count = function->blocks.count;
    Frequencies frequencies = {.blocks = NEW_ARRAY(arena, float, block_count),
                               .first_edges = NEW_ARRAY(arena, uint32_t, block_count),
                               .is_cold = NEW_ARRAY(arena, bool, block_count)};
    uint32_t edge_count = 0;
    FOR_EACH_LISTED_BLOCK_REVERSE(block, function, &loops->order) {
        frequencies.is_cold[block->index] = is_cold_block(function, frequencies.is_cold, *block);
        frequencies.first_edges[block->index] = edge_count;
        edge_count += successor_count(function, *block);
    }
    frequencies.probabilities = NEW_UNINITIALIZED(arena, float, edge_count);
    FOR_EACH_LISTED_BLOCK(block, function, &loops->order) find_probabilities(function, loops, &frequencies, *block);

    float *iterations = NEW_UNINITIALIZED(function->scratch, float, loops->all.count);
    FOR_EACH(loop, &loops->all) {
        iterations[loop->index] = DEFAULT_ITERATIONS;
        if (loop->height > MEASURED_LOOP_HEIGHT) continue;
        float leaving = 1 - spread(function, loops, iterations, &frequencies, loop->blocks);
        iterations[loop->index] = 1 / MAX(leaving, 1 / MOST_ITERATIONS);
    }
    spread(function, loops, iterations, &frequencies, loops->order);
    return frequencies;
}
