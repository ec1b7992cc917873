// A phi stands for a variable if, on each way to it, the variable's last record names the phi's input. That is proved
// by a walk backward, which takes the phis that it meets on trust. The walks of a function share a linear budget.
#include "opt/edit/phi_records.h"

#include "base/map.h"
#include "ir/annotations.h"
#include "ir/constant.h"
#include "ir/debug_records.h"
#include "ir/salvage.h"

enum { LONGEST_WALK = 1024, STEPS_PER_VALUE = 16 };

enum { TRIED = 1, RECORDED };

typedef VECTOR(DebugRecord) RecordVector;

// That the variable has this value at the end of the block.
typedef struct {
    Block block;
    Value value;
} Claim;

typedef struct {
    Value phi;
    uint32_t next;
} PhiUse;

// Records, subjects and uses are numbered from 1.
typedef struct {
    const Function *function;
    RecordVector records, added;
    uint32_t *subjects;      // by record, from 0
    IntegerMap last_records; // by subject and block
    IntegerMap tried;        // by subject and phi
    uint32_t *first_uses;    // by value
    VECTOR(PhiUse) uses;
    uint32_t *stamps, stamp; // by block: the walk that last came there
    Value *claimed;          // by block
    VECTOR(Claim) pending;
    ValueVector phis; // that the walk has passed through
    uint64_t budget;
} Finder;

static bool names_whole_value(const Function *function, const DebugRecord *record) {
    return record->value.index && metadata_at(function->module, record->expression)->count == 1;
}

static bool gives_value(const Function *function, const DebugRecord *record, Value value) {
    if (names_whole_value(function, record)) return SAME(record->value, value);
    const MetadataNode *expression = metadata_at(function->module, record->expression);
    return !record->value.index && gives_constant(function->module, record) && expression->count == 4 &&
           is_integer_constant(function, value) && constant_bits(function, value) == expression->fields[2];
}

// Returns each instruction's rank in its block.
static uint32_t *survey_code(Finder *finder) {
    const Function *function = finder->function;
    uint32_t *ranks = NEW_ARRAY(function->scratch, uint32_t, function->value_count);
    FOR_EACH_BLOCK(block, function) {
        uint32_t rank = 0;
        FOR_EACH_INSTRUCTION(value, function, block) ranks[value.index] = rank++;
        FOR_EACH_PHI(phi, function, block) {
            FOR_EACH_OPERAND(input, function, phi) {
                vector_push(function->scratch, &finder->uses, (PhiUse){phi, finder->first_uses[input.index]});
                finder->first_uses[input.index] = finder->uses.count;
            }
        }
    }
    return ranks;
}

static void survey_records(Finder *finder, const uint32_t *ranks) {
    const Function *function = finder->function;
    IntegerMap numbers = {0};
    for (uint32_t index = 0; index < finder->records.count; index++) {
        const DebugRecord *record = &finder->records.items[index];
        if (record->kind != DEBUG_VALUE) continue;
        const SourceLocation *location = interned_data(function->module, record->location);
        uint32_t *subject =
            integer_map_slot(function->scratch, &numbers, pair_key(record->variable.index, location->inlined_at.index));
        if (!*subject) *subject = index + 1;
        finder->subjects[index] = *subject;
        Block block = block_of(function, record->before);
        uint32_t *last = integer_map_slot(function->scratch, &finder->last_records, pair_key(*subject, block.index));
        if (!*last || ranks[finder->records.items[*last - 1].before.index] <= ranks[record->before.index])
            *last = index + 1;
        if (opcode_of(function, record->value) == OP_PHI && SAME(block_of(function, record->value), block))
            *integer_map_slot(function->scratch, &finder->tried, pair_key(*subject, record->value.index)) = RECORDED;
    }
}

// Claims for each predecessor what makes `value` the variable's at the start of `block`.
static bool pass_through(Finder *finder, Block block, Value value) {
    const Function *function = finder->function;
    bool is_made_here = SAME(block_of(function, value), block);
    uint32_t count = predecessor_count(function, block);
    if (!count || count > finder->budget || (is_made_here && opcode_of(function, value) != OP_PHI)) return false;
    finder->budget -= count;
    if (is_made_here) vector_push(function->scratch, &finder->phis, value);
    for (uint32_t position = 0; position < count; position++) {
        Claim claim = {predecessor(function, block, position),
                       is_made_here ? operand(function, value, position) : value};
        if (opcode_of(function, claim.value) != OP_POISON && opcode_of(function, claim.value) != OP_UNDEF)
            vector_push(function->scratch, &finder->pending, claim);
    }
    return true;
}

static bool stands_for(Finder *finder, uint32_t subject, Value phi) {
    finder->stamp++;
    finder->pending.count = finder->phis.count = 0;
    bool holds = pass_through(finder, block_of(finder->function, phi), phi);
    for (unsigned steps = 0; holds && finder->pending.count; steps++) {
        Claim claim = vector_pop(&finder->pending);
        uint32_t last = integer_map_get(&finder->last_records, pair_key(subject, claim.block.index));
        if (last) {
            holds = gives_value(finder->function, &finder->records.items[last - 1], claim.value);
        } else if (finder->stamps[claim.block.index] == finder->stamp) {
            holds = SAME(finder->claimed[claim.block.index], claim.value);
        } else {
            finder->stamps[claim.block.index] = finder->stamp;
            finder->claimed[claim.block.index] = claim.value;
            holds = steps < LONGEST_WALK && pass_through(finder, claim.block, claim.value);
        }
    }
    return holds;
}

// Tries the phis that take the record's value, then those that take the phis so found.
static void follow_record(Finder *finder, uint32_t subject, DebugRecord record) {
    Arena *scratch = finder->function->scratch;
    for (uint32_t followed = finder->added.count;; record = finder->added.items[followed++]) {
        for (uint32_t use = finder->first_uses[record.value.index]; use && finder->budget;
             use = finder->uses.items[use - 1].next) {
            finder->budget--;
            Value phi = finder->uses.items[use - 1].phi;
            uint32_t *state = integer_map_slot(scratch, &finder->tried, pair_key(subject, phi.index));
            if (*state) continue;
            *state = TRIED;
            if (!stands_for(finder, subject, phi)) continue;
            FOR_EACH(found, &finder->phis) {
                state = integer_map_slot(scratch, &finder->tried, pair_key(subject, found->index));
                if (*state == RECORDED) continue;
                *state = RECORDED;
                record.before = record.value = *found;
                vector_push(scratch, &finder->added, record);
            }
        }
        if (followed == finder->added.count) return;
    }
}

static RecordVector infer_records(const Function *function, RecordVector records) {
    Arena *scratch = function->scratch;
    Finder finder = {function,
                     records,
                     .subjects = NEW_ARRAY(scratch, uint32_t, records.count),
                     .first_uses = NEW_ARRAY(scratch, uint32_t, function->value_count),
                     .stamps = NEW_ARRAY(scratch, uint32_t, function->blocks.count),
                     .claimed = NEW_ARRAY(scratch, Value, function->blocks.count),
                     .budget = (uint64_t)STEPS_PER_VALUE * function->value_count};
    const uint32_t *ranks = survey_code(&finder);
    if (!finder.uses.count) return finder.added;
    survey_records(&finder, ranks);
    for (uint32_t index = 0; index < records.count; index++)
        if (finder.subjects[index] && names_whole_value(function, &records.items[index]))
            follow_record(&finder, finder.subjects[index], records.items[index]);
    return finder.added;
}

// The new records go first, so that those of the same place overrule them.
void add_phi_records(Function *function) {
    ArenaMark mark = arena_mark(function->scratch);
    RecordVector records = {0};
    FOR_EACH(original, &function->debug_records) {
        DebugRecord record = salvage_record(function, *original);
        record.before = record_anchor(function, original);
        if (record.before.index) vector_push(function->scratch, &records, record);
    }
    RecordVector inferred = infer_records(function, records);
    function->debug_records.count = 0;
    FOR_EACH(record, &inferred) vector_push(function->arena, &function->debug_records, *record);
    FOR_EACH(record, &records) vector_push(function->arena, &function->debug_records, *record);
    arena_release(function->scratch, mark);
}
