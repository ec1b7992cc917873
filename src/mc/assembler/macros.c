// Macros, repetitions and included files: the directives that make text, which is then read as a source of its own.
#include "base/fuzzing.h"
#include "mc/assembler/assembler.h"

// Bounds the time and memory that a small input can ask for. Each expansion counts as its text and a little more.
enum { MAX_EXPANDED_BYTES = IS_FUZZED ? 1 << 15 : 1 << 27, EXPANSION_OVERHEAD = 32, LONGEST_MACRO_NAME = 256 };

typedef VECTOR(String) Strings;

static void charge(Assembler *assembler, uint64_t bytes) {
    if ((assembler->expanded_bytes += bytes) > MAX_EXPANDED_BYTES)
        fail_input("macros, repetitions and included files may give %d MiB of text at most", MAX_EXPANDED_BYTES >> 20);
}

void asm_charge_expansion(Assembler *assembler, uint64_t bytes) {
    charge(assembler, bytes + EXPANSION_OVERHEAD);
}

static bool opens_repetition(String word) {
    return is_word(word, ".rept") || is_word(word, ".rep") || is_word(word, ".irp") || is_word(word, ".irpc");
}

// Takes the statements up to the matching .endm or .endr.
static void read_body(Assembler *assembler, Macro *macro, bool is_macro) {
    const Source *source = &vector_last(&assembler->sources);
    Position opening = current_activity()->position;
    const char *start = source->next;
    macro->position = source->position;
    for (unsigned depth = 1; depth;) {
        if (!asm_next_statement(assembler)) fail_at(opening, "this has no %s", is_macro ? ".endm" : ".endr");
        const char *statement = assembler->statement_source;
        String word = scan_first_word(&assembler->scanner);
        depth += is_macro ? is_word(word, ".macro") : opens_repetition(word);
        depth -= is_macro ? is_word(word, ".endm") || is_word(word, ".endmacro") : is_word(word, ".endr");
        // A label before the closing directive belongs to the body.
        bool is_in_source = assembler->statement_start == statement;
        macro->body = (String){start, (size_t)((is_in_source ? word.data : statement) - start)};
    }
    current_activity()->position = opening;
}

static bool is_operator(int character) {
    return character && strchr("+-*/%&|^<>=~", character);
}

// An argument ends at a comma, or at a space that is neither in brackets nor beside an operator.
static String read_argument(Scanner *scanner) {
    if (scan_peek(scanner) == '"') {
        const char *start = ++scanner->at;
        while (scan_ahead(scanner, 0) != '"') scan_character(scanner);
        return (String){start, (size_t)(scanner->at++ - start)};
    }
    const char *start = scanner->at;
    for (unsigned depth = 0; scanner->at != scanner->end; scanner->at++) {
        int character = (uint8_t)*scanner->at;
        depth += character == '(' || character == '[';
        depth -= depth && (character == ')' || character == ']');
        if (character == ',' && !depth) break;
        if (character > ' ' || depth) continue;
        Scanner after = *scanner;
        if (!is_operator(scan_peek(&after)) && !(scanner->at != start && is_operator(scanner->at[-1]))) break;
        scanner->at = after.at - 1;
    }
    return scan_rest(&(Scanner){start, scanner->at});
}

static uint32_t find_parameter(const Macro *macro, String name) {
    uint32_t index = 0;
    while (index < macro->parameters.count && !string_equals(macro->parameters.items[index].name, name)) index++;
    return index;
}

// Replaces \name by its argument, \@ by the count of expansions, and \() by nothing.
static void substitute(Assembler *assembler, const Macro *macro, const String *arguments, Buffer *out) {
    asm_charge_expansion(assembler, macro->body.length);
    for (String rest = macro->body; rest.length;) {
        const char *end = rest.data + rest.length;
        String plain = string_split(&rest, '\\');
        buffer_append_string(out, plain);
        if (plain.data + plain.length == end) break;
        String name = {rest.data, 0};
        while (name.length < rest.length && is_name_part((uint8_t)rest.data[name.length])) name.length++;
        uint32_t index = find_parameter(macro, name);
        // As in GNU as, a dot may also end the name.
        if (index == macro->parameters.count) {
            name = string_split(&(String){name.data, name.length}, '.');
            index = find_parameter(macro, name);
        }
        if (index < macro->parameters.count) {
            charge(assembler, arguments[index].length);
            buffer_append_string(out, arguments[index]);
            rest = string_drop(rest, name.length);
        } else if (string_starts_with(rest, STRING("@"))) {
            buffer_append_unsigned(out, assembler->expansion_count);
            rest = string_drop(rest, 1);
        } else if (string_starts_with(rest, STRING("()"))) {
            rest = string_drop(rest, 2);
        } else {
            buffer_append_byte(out, '\\');
        }
    }
    buffer_append_byte(out, '\n');
}

// Macro names are the same in either case. The result lives in `lowered`.
static String macro_key(String name, char *lowered) {
    if (name.length > LONGEST_MACRO_NAME) return name;
    for (size_t index = 0; index < name.length; index++) lowered[index] = (char)to_lowercase(name.data[index]);
    return (String){lowered, name.length};
}

static uint32_t *read_macro_slot(Assembler *assembler) {
    String name = scan_expect_name(&assembler->scanner, "a macro's name");
    return string_map_slot(assembler->arena, &assembler->macro_names,
                           macro_key(name, arena_allocate(assembler->arena, name.length)));
}

static MacroParameter read_parameter(Scanner *scanner) {
    MacroParameter parameter = {scan_expect_name(scanner, "a parameter's name")};
    if (scan_accept(scanner, ':')) {
        parameter.is_required = scan_accept_word(scanner, "req");
        parameter.takes_rest = !parameter.is_required && scan_accept_word(scanner, "vararg");
        if (!parameter.is_required && !parameter.takes_rest) scan_fail(scanner, "'req' or 'vararg'");
    }
    if (scan_accept(scanner, '=')) parameter.fallback = read_argument(scanner);
    return parameter;
}

static void define_macro(Assembler *assembler, UNUSED int variant) {
    Scanner *scanner = &assembler->scanner;
    uint32_t *number = read_macro_slot(assembler);
    if (*number) fail_input("this macro is defined already");
    Macro macro = {0};
    while (scan_accept(scanner, ','), scan_peek(scanner))
        vector_push(assembler->arena, &macro.parameters, read_parameter(scanner));
    read_body(assembler, &macro, true);
    vector_push(assembler->arena, &assembler->macros, macro);
    *number = assembler->macros.count;
}

static void purge_macro(Assembler *assembler, UNUSED int variant) {
    *read_macro_slot(assembler) = 0;
}

// Reads "name=" if it names a parameter, and returns the parameter that the next argument is for.
static uint32_t choose_parameter(Scanner *scanner, const Macro *macro, uint32_t next) {
    Scanner after = *scanner;
    uint32_t named = find_parameter(macro, scan_name(&after));
    if (named == macro->parameters.count || !scan_accept(&after, '=') || scan_ahead(&after, 0) == '=') return next;
    *scanner = after;
    return named;
}

static const String *read_arguments(Assembler *assembler, const Macro *macro) {
    Scanner *scanner = &assembler->scanner;
    String *arguments = NEW_ARRAY(assembler->arena, String, macro->parameters.count);
    for (uint32_t index = 0; scan_peek(scanner); index++) {
        index = choose_parameter(scanner, macro, index);
        if (index >= macro->parameters.count)
            fail_input("this macro takes %u arguments at most", macro->parameters.count);
        arguments[index] = macro->parameters.items[index].takes_rest ? scan_rest(scanner) : read_argument(scanner);
        scan_accept(scanner, ',');
    }
    for (uint32_t index = 0; index < macro->parameters.count; index++) {
        const MacroParameter *parameter = &macro->parameters.items[index];
        if (arguments[index].length) continue;
        if (parameter->is_required)
            fail_input("this macro needs a value for '%.*s'", STRING_ARGUMENTS(parameter->name));
        arguments[index] = parameter->fallback;
    }
    return arguments;
}

bool asm_expand_macro(Assembler *assembler, String name) {
    char lowered[LONGEST_MACRO_NAME];
    uint32_t number = assembler->macros.count ? string_map_get(&assembler->macro_names, macro_key(name, lowered)) : 0;
    if (!number) return false;
    const Macro *macro = &assembler->macros.items[number - 1];
    Buffer text = {.arena = assembler->arena};
    substitute(assembler, macro, read_arguments(assembler, macro), &text);
    assembler->expansion_count++;
    asm_push_source(assembler, macro->position, buffer_string(&text), true);
    return true;
}

// Each copy of a repetition's body counts its lines from the body's first.
static void push_copies(Assembler *assembler, const Macro *body, Buffer *copies, uint32_t count) {
    asm_push_source(assembler, body->position, buffer_string(copies), false);
    Source *source = &vector_last(&assembler->sources);
    source->first_line = body->position.line;
    for (uint32_t index = 0; count && index < copies->count; index++)
        source->repeated_lines += copies->items[index] == '\n';
    source->repeated_lines /= MAX(count, 1);
}

static void repeat(Assembler *assembler, UNUSED int variant) {
    uint32_t count = (uint32_t)asm_read_number(assembler, 0, UINT32_MAX);
    Macro body = {0};
    read_body(assembler, &body, false);
    charge(assembler, (uint64_t)count * (body.body.length + 1));
    Buffer copies = {.arena = assembler->arena};
    for (uint32_t copy = 0; copy < count; copy++) {
        buffer_append_string(&copies, body.body);
        buffer_append_byte(&copies, '\n');
    }
    push_copies(assembler, &body, &copies, count);
}

static void repeat_for_each(Assembler *assembler, int takes_characters) {
    Scanner *scanner = &assembler->scanner;
    Macro body = {0};
    vector_push(assembler->arena, &body.parameters, (MacroParameter){scan_expect_name(scanner, "a parameter's name")});
    Strings values = {0};
    while (scan_accept(scanner, ','), scan_peek(scanner)) {
        String value = read_argument(scanner);
        if (!takes_characters) vector_push(assembler->arena, &values, value);
        for (size_t index = 0; takes_characters && index < value.length; index++)
            vector_push(assembler->arena, &values, (String){value.data + index, 1});
    }
    if (!values.count) vector_push(assembler->arena, &values, STRING(""));
    read_body(assembler, &body, false);
    Buffer copies = {.arena = assembler->arena};
    FOR_EACH(value, &values) substitute(assembler, &body, value, &copies);
    push_copies(assembler, &body, &copies, values.count);
}

// Drops what is left of the innermost macro, or of every source.
static void leave(Assembler *assembler, int leaves_all) {
    uint32_t index = assembler->sources.count - 1;
    while (index && (leaves_all || !assembler->sources.items[index].is_macro)) index--;
    Source *source = &assembler->sources.items[index];
    if (!leaves_all && !source->is_macro) fail_input(".exitm is outside any macro");
    source->next = source->end;
    assembler->sources.count = index + 1;
    assembler->conditionals.count = source->conditional_depth;
}

static void include_file(Assembler *assembler, UNUSED int variant) {
    Position start = {NULL, 1, 1};
    String text = asm_read_named_file(assembler, &start.file);
    asm_charge_expansion(assembler, text.length);
    asm_push_source(assembler, start, asm_checked_text(start, text), false);
}

static void refuse_ending(UNUSED Assembler *assembler, UNUSED int variant) {
    fail_input("this ends nothing that has begun");
}

static String read_message(Assembler *assembler, const char *fallback) {
    return scan_peek(&assembler->scanner) ? scan_string(&assembler->scanner, assembler->arena) : string_from(fallback);
}

static void report_error(Assembler *assembler, UNUSED int variant) {
    fail_input("%s", read_message(assembler, "the source asks for an error here").data);
}

static void report_warning(Assembler *assembler, UNUSED int variant) {
    Position at = current_activity()->position;
    String message = read_message(assembler, "the source asks for a warning here");
    if (!assembler->options.warn) return;
    assembler->options.warn(
        assembler->options.warning_context,
        string_format(assembler->arena, "%s:%u:%u: warning: %s", at.file, at.line, at.column, message.data).data);
}

void asm_ignore_directive(Assembler *assembler, UNUSED int variant) {
    scan_rest(&assembler->scanner);
}

const Directive asm_macro_directives[] = {
    {".macro", define_macro},
    {".purgem", purge_macro},
    {".rept", repeat},
    {".rep", repeat},
    {".irp", repeat_for_each, false},
    {".irpc", repeat_for_each, true},
    {".exitm", leave, false},
    {".end", leave, true},
    {".include", include_file},
    {".endm", refuse_ending},
    {".endr", refuse_ending},
    {".err", report_error},
    {".error", report_error},
    {".abort", report_error},
    {".warning", report_warning},
    {".print", report_warning},
    {".noaltmacro", asm_ignore_directive},
    // These shape a listing, and there is none.
    {".list", asm_ignore_directive},
    {".nolist", asm_ignore_directive},
    {".title", asm_ignore_directive},
    {".sbttl", asm_ignore_directive},
    {".psize", asm_ignore_directive},
    {".eject", asm_ignore_directive},
    {0},
};
