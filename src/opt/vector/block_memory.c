// Finds where a block's loads and stores may be joined. Loads move up to the first of them and stores down to the last.
// The survey sorts the loads once, and each question then looks at a bounded number of accesses.
#include "opt/vector/block_memory.h"

#include <stdlib.h>

#include "ir/effects.h"
#include "opt/vector/graph.h"

enum { FARTHEST_MOVE = 160, RECENT_WINDOWS = 32 };

static int compare_placed(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    int order = THREE_WAY(a->address.root.index, b->address.root.index);
    if (!order) order = THREE_WAY(a->address.index.index, b->address.index.index);
    if (!order) order = THREE_WAY(a->address.scale, b->address.scale);
    if (!order) order = THREE_WAY(a->address.offset, b->address.offset);
    return order ? order : THREE_WAY(a->value.index, b->value.index);
}

void sort_by_address(Placed *items, uint32_t count) {
    if (count > 1) qsort(items, count, sizeof *items, compare_placed);
}

// No access moves across these: they may not return, may free memory, or order it for other threads and devices.
static bool is_barrier(const Function *function, Value value) {
    Opcode opcode = opcode_of(function, value);
    if (opcode == OP_LOAD || opcode == OP_STORE) return !access_is_plain(instruction_of(function, value));
    return opcode != OP_ASSUME && (!opcode_is_transfer(opcode) || !access_is_plain(instruction_of(function, value)));
}

void survey_block_memory(BlockMemory *memory) {
    Function *function = memory->function;
    if (memory->old_count) return;
    memory->old_count = function->value_count;
    uint32_t stops = 0;
    FOR_EACH_INSTRUCTION(value, function, memory->block) {
        if (!touches_memory(opcode_of(function, value))) continue;
        vector_push(function->scratch, &memory->touches, value);
        vector_push(function->scratch, &memory->stops, stops);
        *integer_map_slot(function->scratch, &memory->places, value.index) = memory->touches.count;
        stops += is_barrier(function, value);
        if (opcode_of(function, value) == OP_LOAD && access_is_plain(instruction_of(function, value)) &&
            is_lane_type(type_of(function, value)))
            vector_push(function->scratch, &memory->loads,
                        (Placed){value, known_location(memory->aliasing, value)->address, type_of(function, value)});
    }
    sort_by_address(memory->loads.items, memory->loads.count);
}

static uint32_t place_of(const BlockMemory *memory, Value access) {
    return integer_map_get(&memory->places, access.index) - 1;
}

// Whether `access` may as well happen at `place`.
static bool may_move(BlockMemory *memory, Value access, uint32_t place) {
    const Function *function = memory->function;
    uint32_t first = MIN(place, place_of(memory, access)), last = MAX(place, place_of(memory, access));
    if (last - first > FARTHEST_MOVE || memory->stops.items[first] != memory->stops.items[last]) return false;
    bool is_store = opcode_of(function, access) == OP_STORE;
    Location location = accessed_location(memory->aliasing, access);
    Location overwritten = is_store ? untyped_location(location) : location;
    for (uint32_t index = first + is_store; index < last + is_store; index++) {
        Value other = memory->touches.items[index];
        Opcode opcode = opcode_of(function, other);
        if (opcode == OP_ERASED || (opcode == OP_LOAD && !is_store)) continue;
        if (is_store && integer_map_get(&memory->window_places, index + 1)) { // it stands for later loads too
            Location whole = blurred_location(accessed_location(memory->aliasing, other));
            whole.scopes = (Scopes){0};
            if (may_alias(memory->aliasing, &location, &whole)) return false;
        }
        if (may_write_location(memory->aliasing, other, &overwritten) ||
            (is_store && may_read_location(memory->aliasing, other, &location)))
            return false;
    }
    return true;
}

Value place_for_stores(BlockMemory *memory, const Value *stores, unsigned count) {
    uint32_t last = 0;
    for (unsigned index = 0; index < count; index++) last = MAX(last, place_of(memory, stores[index]));
    for (unsigned index = 0; index < count; index++)
        if (!may_move(memory, stores[index], last)) return NO_VALUE;
    return memory->touches.items[last];
}

void note_joined_store(BlockMemory *memory, Value last, Value joined) {
    memory->touches.items[place_of(memory, last)] = joined;
}

// Whether an element at that address is loaded whenever `beside` is.
static bool is_loaded(const BlockMemory *memory, Address address, Value beside) {
    const Function *function = memory->function;
    const Placed *loads = memory->loads.items, wanted = {NO_VALUE, address};
    uint32_t low = 0;
    for (uint32_t high = memory->loads.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (compare_placed(&loads[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < memory->loads.count && have_same_base(&loads[low].address, &address) &&
           loads[low].address.offset == address.offset && SAME(loads[low].type, type_of(function, beside)) &&
           memory->stops.items[place_of(memory, loads[low].value)] == memory->stops.items[place_of(memory, beside)];
}

// A window that holds `span` elements from `lowest` on. Within a longer run it starts at a multiple of its length if it
// can, so that other loads will ask for the same one. Returns the elements before `lowest`, or -1.
static int place_window(const BlockMemory *memory, Address lowest, Value beside, int span, int count) {
    int64_t size = type_width(type_of(memory->function, beside)) / 8;
    int before = 0, after = 0;
    for (Address address = lowest;
         span < count && before < FARTHEST_MOVE && (address.offset -= size, is_loaded(memory, address, beside));)
        before++;
    for (Address address = lowest; after < count && is_loaded(memory, address, beside); address.offset += size) after++;
    if (after < span || before + after < count) return -1;
    return MAX(MIN(before % count, count - span), count - after);
}

static bool serves(BlockMemory *memory, const Window *window, const Value *loads, unsigned lanes) {
    for (unsigned lane = 0; lane < lanes; lane++)
        if (place_of(memory, loads[lane]) < window->place || !may_move(memory, loads[lane], window->place))
            return false;
    return true;
}

static Window *reuse_window(BlockMemory *memory, const Window *wanted, const Value *loads, unsigned lanes) {
    for (uint32_t index = memory->windows.count, end = index - MIN(index, (uint32_t)RECENT_WINDOWS); index-- > end;) {
        Window *window = memory->windows.items[index];
        if (have_same_base(&window->address, &wanted->address) && window->address.offset == wanted->address.offset &&
            window->count == wanted->count && SAME(window->element, wanted->element) &&
            serves(memory, window, loads, lanes))
            return window;
    }
    return NULL;
}

// Sets the elements as counted from the lowest, and returns the lane of that; or -1.
static int find_elements(BlockMemory *memory, const Value *loads, unsigned lanes, unsigned count, int32_t *elements) {
    Location first = accessed_location(memory->aliasing, loads[0]);
    int64_t size = (int64_t)first.size;
    int lowest = 0;
    for (unsigned lane = 0; lane < lanes; lane++) {
        const Address *address = &known_location(memory->aliasing, loads[lane])->address;
        if (!have_same_base(address, &first.address)) return -1;
        int64_t distance = address_distance(memory->function, &first.address, address);
        if (distance % size || distance <= -size * count || distance >= size * count) return -1;
        elements[lane] = (int32_t)(distance / size);
        if (elements[lane] < elements[lowest]) lowest = (int)lane;
    }
    for (int32_t lane = 0, least = elements[lowest]; lane < (int32_t)lanes; lane++) elements[lane] -= least;
    return lowest;
}

Window *find_window(BlockMemory *memory, const Value *loads, unsigned lanes, unsigned count, int32_t *elements) {
    Function *function = memory->function;
    int lowest = find_elements(memory, loads, lanes, count, elements), span = 0;
    if (lowest < 0) return NULL;
    unsigned first = 0;
    Window window = {.address = known_location(memory->aliasing, loads[lowest])->address,
                     .element = type_of(function, *loads),
                     count};
    int64_t size = type_width(window.element) / 8;
    window.alignment = MIN(access_alignment(instruction_of(function, loads[lowest])), (uint64_t)size);
    for (unsigned lane = 0; lane < lanes; lane++) {
        span = MAX(span, elements[lane] + 1);
        if (place_of(memory, loads[lane]) < place_of(memory, loads[first])) first = lane;
    }
    int lead = span > (int)count ? -1 : place_window(memory, window.address, loads[lowest], span, (int)count);
    if (lead < 0) return NULL;
    for (unsigned lane = 0; lane < lanes; lane++) elements[lane] += lead;
    window.address.offset -= lead * size;
    window.before = loads[first];
    window.place = place_of(memory, window.before);
    window.pointer = operand(function, window.before, 0);
    window.offset = -elements[first] * size;
    Window *old = reuse_window(memory, &window, loads, lanes);
    if (old || !serves(memory, &window, loads, lanes)) return old;
    return arena_copy(function->scratch, &window, sizeof window);
}
