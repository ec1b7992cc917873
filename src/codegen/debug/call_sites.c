// Describes the direct calls and all tail calls, with what is known of their arguments. From these a debugger finds the
// values that a callee's registers had on entry, and the frames that tail calls have dropped.
#include "codegen/debug/unit.h"
#include "obj/dwarf.h"

// DWARF 5 took these from GNU's extensions, and gave them other numbers.
typedef struct {
    uint16_t site, parameter;
    uint16_t has_all_tail_calls, return_address, callee, is_tail, value;
} Dialect;

static const Dialect STANDARD = {DW_TAG_call_site,     DW_TAG_call_site_parameter, DW_AT_call_all_tail_calls,
                                 DW_AT_call_return_pc, DW_AT_call_origin,          DW_AT_call_tail_call,
                                 DW_AT_call_value};
static const Dialect GNU = {DW_TAG_GNU_call_site,          DW_TAG_GNU_call_site_parameter,
                            DW_AT_GNU_all_tail_call_sites, DW_AT_low_pc,
                            DW_AT_abstract_origin,         DW_AT_GNU_tail_call,
                            DW_AT_GNU_call_site_value};

typedef struct {
    DebugUnit *unit;
    const Dialect *dialect;
    IntegerMap numbers; // by symbol: one more than its place in `callees`
    VECTOR(const Entry *) callees;
} SiteWriter;

static uint32_t *number_of_callee(SiteWriter *writer, const Symbol *symbol) {
    return integer_map_slot(writer->unit->tables->arena, &writer->numbers, symbol->index);
}

static void add_callee(SiteWriter *writer, const Symbol *symbol, const Entry *entry) {
    vector_push(writer->unit->tables->arena, &writer->callees, entry);
    *number_of_callee(writer, symbol) = writer->callees.count;
}

// A debugger looks up a function of another unit by its symbol.
static const Entry *entry_of_callee(SiteWriter *writer, const Symbol *symbol) {
    DebugTables *tables = writer->unit->tables;
    uint32_t number = *number_of_callee(writer, symbol);
    if (number) return writer->callees.items[number - 1];
    Entry *entry = create_entry(tables, DW_TAG_subprogram, writer->unit->root);
    add_string(tables, entry, DW_AT_linkage_name, object_symbol(tables->writer->emitter, symbol)->name);
    add_flag(tables, entry, DW_AT_declaration);
    add_callee(writer, symbol, entry);
    return entry;
}

static void describe_call(SiteWriter *writer, const FunctionNotes *notes, const DebugCall *call) {
    DebugUnit *unit = writer->unit;
    DebugTables *tables = unit->tables;
    const Dialect *dialect = writer->dialect;
    Entry *site = create_entry(tables, dialect->site, notes->scopes.all.items[0]->entry);
    add_address(tables, site, dialect->return_address, DW_FORM_addr, notes->addresses[call->position + 1]);
    if (call->callee) add_reference(tables, site, dialect->callee, entry_of_callee(writer, call->callee));
    if (call->is_tail) add_flag(tables, site, dialect->is_tail);
    FOR_EACH(argument, &call->arguments) {
        Entry *parameter = create_entry(tables, dialect->parameter, site);
        add_place(unit, parameter, DW_AT_location, notes, (Where){WHERE_REGISTER, argument->number});
        add_value(unit, parameter, dialect->value, notes, argument->where);
    }
}

// Calls that were outlined together have one address. Only the last of them can return there.
static bool shares_address_with_next(const FunctionNotes *notes, const DebugCall *call) {
    if (call == &vector_last(&notes->calls)) return false;
    StreamValue own = notes->addresses[call->position + 1];
    StreamValue next = notes->addresses[call[1].position + 1];
    return own.symbol == next.symbol && own.addend == next.addend;
}

void describe_calls(DebugUnit *unit, const NotesVector *functions) {
    SiteWriter writer = {unit, unit->tables->writer->version >= 5 ? &STANDARD : &GNU};
    FOR_EACH(notes, functions) add_callee(&writer, (*notes)->symbol, (*notes)->scopes.all.items[0]->entry);
    FOR_EACH(notes, functions) {
        if (!(*notes)->calls.count) continue;
        add_flag(unit->tables, (*notes)->scopes.all.items[0]->entry, writer.dialect->has_all_tail_calls);
        FOR_EACH(call, &(*notes)->calls)
            if (!shares_address_with_next(*notes, call)) describe_call(&writer, *notes, call);
    }
}
