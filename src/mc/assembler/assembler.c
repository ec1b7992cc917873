// The loop over statements: labels, assignments, directives, macros and instructions.
#include "mc/assembler/assembler.h"

#include <stdio.h>

enum { LONGEST_DIRECTIVE = 32 };

static void add_directives(Assembler *assembler, const Directive *list) {
    for (; list->name; list++) {
        vector_push(assembler->arena, &assembler->directives, list);
        *string_map_slot(assembler->arena, &assembler->directive_names, string_from(list->name)) =
            assembler->directives.count;
    }
}

void asm_initialize(Assembler *assembler, McObject *object, const AssemblerTarget *target, AssemblerOptions options) {
    *assembler = (Assembler){object->arena, object, target, options, .line_flags = LINE_IS_STATEMENT};
    // The conditionals come first, so that their numbers tell them from the rest.
    add_directives(assembler, asm_conditional_directives);
    assembler->conditional_directive_count = assembler->directives.count;
    const Directive *const lists[] = {asm_macro_directives, asm_symbol_directives, asm_section_directives,
                                      asm_data_directives,  asm_debug_directives,  target->directives[0],
                                      target->directives[1]};
    for (size_t index = 0; index < COUNT_OF(lists); index++) add_directives(assembler, lists[index]);
}

// One more than its index, or 0.
static uint32_t find_directive(const Assembler *assembler, String name) {
    char lowered[LONGEST_DIRECTIVE];
    if (!name.length || name.data[0] != '.' || name.length > sizeof lowered) return 0;
    for (size_t index = 0; index < name.length; index++) lowered[index] = (char)to_lowercase(name.data[index]);
    return string_map_get(&assembler->directive_names, (String){lowered, name.length});
}

static void run_directive(Assembler *assembler, uint32_t number) {
    const Directive *directive = assembler->directives.items[number - 1];
    directive->run(assembler, directive->variant);
}

// Where a conditional leaves text out, only other conditionals count.
static void skip_statement(Assembler *assembler) {
    uint32_t number = find_directive(assembler, scan_first_word(&assembler->scanner));
    if (number && number <= assembler->conditional_directive_count)
        run_directive(assembler, number);
    else
        scan_rest(&assembler->scanner);
}

// Defines the labels at the start of a statement, and returns the word after them.
static String read_labels(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    for (int next; (next = scan_peek(scanner));) {
        if (is_decimal_digit(next)) {
            uint64_t number = scan_digits(scanner, 10);
            scan_expect(scanner, ':');
            asm_define_numbered_label(assembler, number);
            continue;
        }
        const char *start = scanner->at;
        String name = next == '"' ? scan_string(scanner, assembler->arena)
                                  : scan_expect_name(scanner, "an instruction, a directive or a label");
        if (!scan_accept(scanner, ':')) {
            current_activity()->position.column =
                (uint32_t)(start - assembler->statement_start) + assembler->statement_column;
            return name;
        }
        asm_define_label(assembler, mc_symbol(assembler->object, name));
    }
    return (String){0};
}

static _Noreturn void refuse_statement(String name) {
    String foreign = STRING("char class const enum extern int namespace static struct typedef unsigned using void "
                            "declare define source_filename target");
    bool is_foreign = false;
    while (foreign.length) is_foreign |= string_equals(name, string_split(&foreign, ' '));
    fail_input("unknown %s '%.*s'%s", name.data[0] == '.' ? "directive" : "instruction", STRING_ARGUMENTS(name),
               is_foreign ? "; C, C++ and LLVM IR go to 'thimble cc'" : "");
}

static void read_statement(Assembler *assembler) {
    Scanner *scanner = &assembler->scanner;
    String name = read_labels(assembler);
    if (!name.length) return;
    if (scan_accept(scanner, '=')) {
        if (string_is(name, "."))
            asm_emit_origin(assembler, asm_read_expression(assembler), 0);
        else
            asm_assign_symbol(assembler, mc_symbol(assembler->object, name), asm_read_expression(assembler));
        return;
    }
    uint32_t directive = find_directive(assembler, name);
    if (directive)
        run_directive(assembler, directive);
    else if (!asm_expand_macro(assembler, name) && !assembler->target->read_instruction(assembler, name))
        refuse_statement(name);
}

static void end_source(Assembler *assembler) {
    if (assembler->conditionals.count > vector_pop(&assembler->sources).conditional_depth)
        fail_at(vector_last(&assembler->conditionals).position, "this conditional has no .endif");
}

static void read_statements(void *argument) {
    Assembler *assembler = argument;
    while (assembler->sources.count) {
        if (!asm_next_statement(assembler)) {
            end_source(assembler);
            continue;
        }
        if (is_skipping(assembler))
            skip_statement(assembler);
        else
            read_statement(assembler);
        if (scan_peek(&assembler->scanner)) scan_fail(&assembler->scanner, "the end of the statement");
    }
}

// Inline assembly is in no file that its user could open, so an error quotes the statement.
static _Noreturn void fail_with_statement(Assembler *assembler, Failure *failure) {
    if (failure->kind == FAILURE_INPUT && assembler->sources.count) {
        String statement = scan_rest(&(Scanner){assembler->statement_start, assembler->scanner.end});
        size_t used = strlen(failure->message);
        if (statement.length)
            snprintf(failure->message + used, sizeof failure->message - used, ", in '%.*s'",
                     STRING_ARGUMENTS(statement));
    }
    fail_again(failure);
}

void asm_read(Assembler *assembler, Position start, String text) {
    SectionDescription code = mc_default_section(STRING(".text"));
    asm_switch_section(assembler, mc_section(assembler->object, &code));
    asm_push_source(assembler, start, asm_checked_text(start, text), false);
    assembler->statement_start = assembler->scanner.end;
    Failure failure;
    if (!assembler->options.is_inline)
        read_statements(assembler);
    else if (!attempt(read_statements, assembler, &failure))
        fail_with_statement(assembler, &failure);
    assembler->target->end_text(assembler);
}
