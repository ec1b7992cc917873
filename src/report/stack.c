// Adds up frames along the deepest path of calls, in one depth-first walk. A call that closes a cycle adds nothing,
// and its caller is marked as recursive. Finding the doubts takes one more walk for each entry point.
#include "report/stack.h"

#include "base/failure.h"

// Eight registers, or 26 with the floating-point state, and a word to align them.
enum { EXCEPTION_FRAME = 36, EXCEPTION_FRAME_WITH_FLOATS = 108, MAXIMUM_VECTORS = 512 };

const char *const doubt_names[DOUBT_COUNT] = {"recursion", "indirect call", "variable frame", "unknown code"};

typedef enum { UNVISITED, ACTIVE, FINISHED } Progress;

typedef struct {
    uint32_t routine, next_call;
} Visit;

static void find_depths(Arena *arena, RoutineStack *routines, uint8_t *progress, uint32_t root) {
    VECTOR(Visit) path = {0};
    vector_push(arena, &path, (Visit){root});
    while (path.count) {
        Visit *visit = &vector_last(&path);
        RoutineStack *caller = &routines[visit->routine];
        progress[visit->routine] = ACTIVE;
        if (visit->next_call == caller->frame.calls.count) {
            progress[vector_pop(&path).routine] = FINISHED;
            continue;
        }
        CallSite call = caller->frame.calls.items[visit->next_call];
        if (progress[call.callee] == UNVISITED) {
            vector_push(arena, &path, (Visit){call.callee});
            continue;
        }
        visit->next_call++;
        if (progress[call.callee] == ACTIVE) {
            caller->frame.doubts |= 1u << DOUBT_RECURSION;
        } else if (call.depth + routines[call.callee].depth > caller->depth) {
            caller->depth = call.depth + routines[call.callee].depth;
            caller->deepest_callee = call.callee;
        }
    }
}

static void find_doubts(const Image *image, const RoutineStack *routines, EntryPoint *entry) {
    bool *is_reached = NEW_ARRAY(image->arena, bool, image->routines.count);
    IndexVector reached = {0};
    vector_push(image->arena, &reached, entry->routine);
    is_reached[entry->routine] = true;
    for (uint32_t i = 0; i < reached.count; i++) {
        const StackFrame *frame = &routines[reached.items[i]].frame;
        for (unsigned doubt = 0; doubt < DOUBT_COUNT; doubt++)
            if (frame->doubts >> doubt & 1) vector_push(image->arena, &entry->doubts[doubt], reached.items[i]);
        FOR_EACH(call, &frame->calls) {
            if (!is_reached[call->callee]) vector_push(image->arena, &reached, call->callee);
            is_reached[call->callee] = true;
        }
    }
}

bool entry_is_bounded(const EntryPoint *entry) {
    for (unsigned doubt = 0; doubt < DOUBT_COUNT; doubt++)
        if (entry->doubts[doubt].count) return false;
    return true;
}

static void add_entry(const Image *image, StackReport *report, const Routine *routine, uint32_t exception_frame) {
    if (!routine) return;
    uint32_t index = (uint32_t)(routine - image->routines.items);
    FOR_EACH(entry, &report->entries) {
        if (entry->routine == index) return;
    }
    vector_push(image->arena, &report->entries, (EntryPoint){index, exception_frame});
}

static const Routine *thumb_routine_in(const Image *image, String table, size_t index) {
    uint32_t word = table.length / 4 > index ? read_little_endian(table, index * 4, 4) : 0;
    return word & 1 ? routine_at(image, word - 1) : NULL;
}

// A vector table starts a section, with the initial sp and the reset handler. Its unused entries hold anything up to
// the sixteenth, and zero after it.
static void add_handlers(const Image *image, StackReport *report, uint32_t exception_frame) {
    FOR_EACH(section, &image->elf.sections) {
        String table = section->contents;
        const Routine *reset = section->flags & ELF_FLAG_ALLOC ? thumb_routine_in(image, table, 1) : NULL;
        if (!reset || read_little_endian(table, 0, 4) % 4 || routine_at(image, section->address)) continue;
        add_entry(image, report, reset, 0);
        for (size_t i = 2; i < MIN(table.length / 4, MAXIMUM_VECTORS); i++) {
            const Routine *handler = thumb_routine_in(image, table, i);
            if (!handler && i >= 16 && read_little_endian(table, i * 4, 4)) break;
            add_entry(image, report, handler, exception_frame);
        }
        return;
    }
}

// Local functions of several files may share a name.
static IndexVector routines_named(const Image *image, String name) {
    IndexVector found = {0};
    FOR_EACH(symbol, &image->elf.symbols) {
        if (symbol->type != ELF_SYMBOL_FUNCTION || !symbol->section || !string_equals(symbol->name, name)) continue;
        const Routine *routine = routine_at(image, symbol->value & ~1u);
        if (routine) vector_push(image->arena, &found, (uint32_t)(routine - image->routines.items));
    }
    return found;
}

static IndexVector required_routines(const Image *image, String name) {
    IndexVector found = routines_named(image, name);
    if (!found.count) fail_input("the image has no function '%.*s'", STRING_ARGUMENTS(name));
    return found;
}

static void add_entries(const Image *image, StackReport *report, IndexVector routines) {
    FOR_EACH(index, &routines) add_entry(image, report, &image->routines.items[*index], 0);
}

static void add_indirect_call(const Image *image, StackReport *report, String pair) {
    if (!string_contains(pair, STRING(":")))
        fail_usage("--calls takes CALLER:CALLEE or CALLER:, not '%.*s'", STRING_ARGUMENTS(pair));
    IndexVector callers = required_routines(image, string_split(&pair, ':'));
    IndexVector callees = pair.length ? required_routines(image, pair) : (IndexVector){0};
    FOR_EACH(caller, &callers) {
        StackFrame *frame = &report->routines[*caller].frame;
        frame->doubts &= ~(1u << DOUBT_INDIRECT_CALL);
        FOR_EACH(callee, &callees) vector_push(image->arena, &frame->calls, (CallSite){*callee, frame->indirect_depth});
    }
}

StackReport analyse_stack(const Image *image, StackHints hints) {
    StackReport report = {NEW_ARRAY(image->arena, RoutineStack, image->routines.count)};
    Arena scratch = {0};
    bool uses_floats = false;
    for (uint32_t i = 0; i < image->routines.count; i++) {
        StackFrame frame = measure_frame(image, &image->routines.items[i], &scratch);
        report.routines[i] = (RoutineStack){frame, frame.size, NO_ROUTINE};
        uses_floats |= frame.uses_floats;
    }
    arena_destroy(&scratch);

    add_entry(image, &report, routine_at(image, image->elf.entry & ~1u), 0);
    add_entries(image, &report, routines_named(image, STRING("main")));
    add_handlers(image, &report, uses_floats ? EXCEPTION_FRAME_WITH_FLOATS : EXCEPTION_FRAME);
    while (hints.entries.length)
        add_entries(image, &report, required_routines(image, string_split(&hints.entries, ',')));
    while (hints.calls.length) add_indirect_call(image, &report, string_split(&hints.calls, ','));

    uint8_t *progress = NEW_ARRAY(image->arena, uint8_t, image->routines.count);
    FOR_EACH(entry, &report.entries) {
        if (!progress[entry->routine]) find_depths(image->arena, report.routines, progress, entry->routine);
    }
    for (uint32_t i = 0; i < image->routines.count; i++)
        if (!progress[i]) find_depths(image->arena, report.routines, progress, i);
    FOR_EACH(entry, &report.entries) {
        entry->depth = report.routines[entry->routine].depth + entry->exception_frame;
        find_doubts(image, report.routines, entry);
    }
    return report;
}

void write_stack_usage(Buffer *out, const Image *object, const char *source) {
    Arena scratch = {0};
    FOR_EACH(routine, &object->routines) {
        StackFrame frame = measure_frame(object, routine, &scratch);
        buffer_format(out, "%s:%.*s\t%u\t%s\n", source, STRING_ARGUMENTS(routine->name), frame.size,
                      frame.doubts & 1u << DOUBT_VARIABLE_FRAME ? "dynamic" : "static");
    }
    arena_destroy(&scratch);
}
