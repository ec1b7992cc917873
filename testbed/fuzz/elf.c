// Reads an ELF file, disassembles it, and reports on it.
#include "driver/assemble.h"
#include "report/report.h"
#include "target.h"

static void run_trial(void *argument) {
    Trial *trial = argument;
    disassemble(&trial->arena, (Input){"input", trial->input}, &(AssemblyOptions){0}, NULL);
    Image image = read_image(&trial->arena, "input", trial->input);
    if (image.elf.type == ELF_FILE_RELOCATABLE) return;
    Report report = make_report(&image, NULL, (StackHints){STRING(""), STRING("")});
    write_report_text(&(Buffer){.arena = &trial->arena}, &report, UINT64_MAX);
    write_report_json(&(Buffer){.arena = &trial->arena}, &report);
}
