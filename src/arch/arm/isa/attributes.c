// Derives build attributes, and writes them as a section or as directives.
#include "arch/arm/isa/attributes.h"

#include "arch/arm/isa/processors.h"
#include "obj/elf_reader.h"
#include "obj/leb128.h"

enum { EABI_VERSION_5 = 0x05000000, SCOPE_FILE = 1 };

static void set_tag(ArmAttributes *attributes, ArmTag tag, uint32_t number) {
    attributes->tags[tag].is_set = true;
    attributes->tags[tag].number = number;
}

// An absent tag means zero.
static void set_unless_zero(ArmAttributes *attributes, ArmTag tag, uint32_t number) {
    attributes->tags[tag].is_set = number != 0;
    attributes->tags[tag].number = number;
}

static void set_text(ArmAttributes *attributes, ArmTag tag, const char *text) {
    attributes->tags[tag].is_set = text != NULL;
    attributes->tags[tag].text = string_from(text ? text : "");
}

static uint32_t fp_architecture(const ArmSubtarget *subtarget) {
    uint32_t d16 = !ARM_HAS(subtarget, D32);
    if (ARM_HAS(subtarget, FP_ARMV8)) return 7 + d16;
    if (ARM_HAS(subtarget, VFP4)) return 5 + d16;
    if (ARM_HAS(subtarget, VFP3)) return 3 + d16;
    return ARM_HAS(subtarget, VFP2) ? 2 : 0;
}

static uint32_t simd_architecture(const ArmSubtarget *subtarget) {
    return ARM_HAS(subtarget, NEON) ? 1 + ARM_HAS(subtarget, VFP4) + ARM_HAS(subtarget, FP_ARMV8) : 0;
}

void arm_attributes_set_processor(ArmAttributes *attributes, const ArmSubtarget *subtarget) {
    bool has_fpu = ARM_HAS(subtarget, VFP2);
    set_text(attributes, ARM_TAG_CPU_NAME, subtarget->cpu);
    set_tag(attributes, ARM_TAG_CPU_ARCH, subtarget->architecture->attribute);
    set_unless_zero(attributes, ARM_TAG_CPU_ARCH_PROFILE, (uint32_t)subtarget->architecture->profile);
    set_tag(attributes, ARM_TAG_ARM_ISA_USE, ARM_HAS(subtarget, A32));
    set_tag(attributes, ARM_TAG_THUMB_ISA_USE, ARM_HAS(subtarget, V8M) ? 3 : 1 + ARM_HAS(subtarget, V6T2));
    set_unless_zero(attributes, ARM_TAG_FP_ARCH, fp_architecture(subtarget));
    set_unless_zero(attributes, ARM_TAG_ADVANCED_SIMD_ARCH, simd_architecture(subtarget));
    set_unless_zero(attributes, ARM_TAG_ABI_HARDFP_USE, has_fpu && !ARM_HAS(subtarget, FP64));
    set_unless_zero(attributes, ARM_TAG_FP_HP_EXTENSION, has_fpu && ARM_HAS(subtarget, FP16));
    set_unless_zero(attributes, ARM_TAG_MPEXTENSION_USE, ARM_HAS(subtarget, MULTIPROCESSING));
    set_unless_zero(attributes, ARM_TAG_DIV_USE, ARM_HAS(subtarget, DIVIDE_ARM) && !ARM_HAS(subtarget, V8) ? 2 : 0);
    set_unless_zero(attributes, ARM_TAG_DSP_EXTENSION, ARM_HAS(subtarget, V8M) && ARM_HAS(subtarget, DSP));
    set_unless_zero(attributes, ARM_TAG_VIRTUALIZATION_USE,
                    ARM_HAS(subtarget, TRUSTZONE) + 2u * ARM_HAS(subtarget, VIRTUALIZATION));
}

void arm_attributes_set_module(ArmAttributes *attributes, const ArmSubtarget *subtarget, ArmModuleAbi abi) {
    enum { IEEE_754_NUMBERS = 3, R9_UNUSED = 3 };
    arm_attributes_set_processor(attributes, subtarget);
    set_text(attributes, ARM_TAG_CONFORMANCE, "2.09");
    set_tag(attributes, ARM_TAG_CPU_UNALIGNED_ACCESS, !ARM_HAS(subtarget, STRICT_ALIGN));
    set_tag(attributes, ARM_TAG_ABI_PCS_R9_USE, ARM_HAS(subtarget, RESERVE_R9) ? R9_UNUSED : 0);
    set_unless_zero(attributes, ARM_TAG_ABI_PCS_RW_DATA, abi.is_position_independent);
    set_unless_zero(attributes, ARM_TAG_ABI_PCS_RO_DATA, abi.is_position_independent);
    set_tag(attributes, ARM_TAG_ABI_PCS_GOT_USE, 1 + abi.is_position_independent);
    set_unless_zero(attributes, ARM_TAG_ABI_PCS_WCHAR_T, abi.wchar_size);
    set_tag(attributes, ARM_TAG_ABI_FP_DENORMAL, 1);
    set_tag(attributes, ARM_TAG_ABI_FP_NUMBER_MODEL, IEEE_754_NUMBERS);
    set_tag(attributes, ARM_TAG_ABI_ALIGN_NEEDED, 1);
    set_tag(attributes, ARM_TAG_ABI_ALIGN_PRESERVED, 1);
    set_unless_zero(attributes, ARM_TAG_ABI_ENUM_SIZE, MIN(abi.min_enum_size, 2));
    set_unless_zero(attributes, ARM_TAG_ABI_VFP_ARGS, subtarget->is_hard_float);
    set_tag(attributes, ARM_TAG_ABI_FP_16BIT_FORMAT, 1);
}

static void write_tag(const ArmAttributes *attributes, uint32_t tag, Buffer *out) {
    if (!attributes->tags[tag].is_set) return;
    buffer_append_uleb128(out, tag);
    if (arm_tag_has_number(tag)) buffer_append_uleb128(out, attributes->tags[tag].number);
    if (arm_tag_has_text(tag)) buffer_append_terminated(out, attributes->tags[tag].text);
}

void arm_attributes_write(const ArmAttributes *attributes, McObject *object) {
    Buffer tags = {.arena = object->arena};
    write_tag(attributes, ARM_TAG_CONFORMANCE, &tags); // the ABI wants it first
    for (uint32_t tag = 0; tag < ARM_TAG_LIMIT; tag++)
        if (tag != ARM_TAG_CONFORMANCE) write_tag(attributes, tag, &tags);

    SectionDescription description = {STRING(".ARM.attributes"), ELF_SECTION_ARM_ATTRIBUTES};
    Buffer *out = &mc_section(object, &description)->contents.bytes;
    uint32_t scope_size = 1 + 4 + tags.count;
    if (!out->count) buffer_append_byte(out, 'A');
    buffer_append_little_endian(out, 4 + sizeof "aeabi" + scope_size, 4);
    buffer_append_terminated(out, STRING("aeabi"));
    buffer_append_byte(out, SCOPE_FILE);
    buffer_append_little_endian(out, scope_size, 4);
    buffer_append_string(out, buffer_string(&tags));
    object->flags = EABI_VERSION_5;
}

static void read_tags(ArmAttributes *attributes, String rest) {
    while (rest.length) {
        uint64_t tag = take_uleb128(&rest);
        if (tag >= ARM_TAG_LIMIT) return;
        attributes->tags[tag].is_set = true;
        if (arm_tag_has_number((uint32_t)tag)) attributes->tags[tag].number = (uint32_t)take_uleb128(&rest);
        if (arm_tag_has_text((uint32_t)tag)) attributes->tags[tag].text = string_split(&rest, '\0');
    }
}

// Takes a part whose length, `start` bytes in, counts the whole part. Returns what follows the length.
static String take_part(String *rest, size_t start) {
    size_t length = rest->length < start + 4 ? 0 : read_little_endian(*rest, start, 4);
    if (length < start + 4 || length > rest->length) return *rest = (String){rest->data, 0};
    String body = {rest->data + start + 4, length - start - 4};
    *rest = string_drop(*rest, length);
    return body;
}

static void read_section(ArmAttributes *attributes, String contents) {
    if (!string_starts_with(contents, STRING("A"))) return;
    for (String rest = string_drop(contents, 1); rest.length;) {
        String vendor = take_part(&rest, 0);
        if (!string_is(string_split(&vendor, '\0'), "aeabi")) continue;
        if (vendor.length && vendor.data[0] == SCOPE_FILE) read_tags(attributes, take_part(&vendor, 1));
    }
}

ArmAttributes arm_attributes_of(const ElfFile *file) {
    ArmAttributes attributes = {0};
    FOR_EACH(section, &file->sections)
        if (section->type == ELF_SECTION_ARM_ATTRIBUTES) read_section(&attributes, section->contents);
    return attributes;
}

// What a directive for the processor does not say already.
static void print_extensions(const ArmSubtarget *subtarget, Buffer *out) {
    static const struct {
        uint64_t feature;
        const char *name;
    } extensions[] = {
        {ARM_FEATURE(DSP), "dsp"},       {ARM_FEATURE(DIVIDE_ARM), "idiv"},     {ARM_FEATURE(MULTIPROCESSING), "mp"},
        {ARM_FEATURE(TRUSTZONE), "sec"}, {ARM_FEATURE(VIRTUALIZATION), "virt"}, {ARM_FEATURE(CRC), "crc"}};
    ArmSubtarget named = {.architecture = subtarget->architecture};
    if (subtarget->cpu)
        arm_subtarget_set_cpu(&named, string_from(subtarget->cpu));
    else
        arm_subtarget_set_architecture(&named, string_from(subtarget->architecture->name));
    for (size_t index = 0; index < COUNT_OF(extensions); index++)
        if (subtarget->features & ~named.features & extensions[index].feature)
            buffer_format(out, "\t.arch_extension\t%s\n", extensions[index].name);
}

void arm_attributes_print(const ArmAttributes *attributes, const ArmSubtarget *subtarget, Buffer *out) {
    buffer_append_text(out, "\t.syntax\tunified\n");
    if (subtarget->cpu)
        buffer_format(out, "\t.cpu\t%s\n", subtarget->cpu);
    else
        buffer_format(out, "\t.arch\t%s\n", subtarget->architecture->name);
    print_extensions(subtarget, out);
    buffer_format(out, "\t.fpu\t%s\n", arm_fpu_name(subtarget) ? arm_fpu_name(subtarget) : "softvfp");
    ArmAttributes implied = {0};
    arm_attributes_set_processor(&implied, subtarget);
    for (uint32_t tag = 0; tag < ARM_TAG_LIMIT; tag++) {
        if (!attributes->tags[tag].is_set || implied.tags[tag].is_set) continue;
        buffer_format(out, "\t.eabi_attribute\t%u", tag);
        if (arm_tag_has_number(tag)) buffer_format(out, ", %u", attributes->tags[tag].number);
        if (arm_tag_has_text(tag)) buffer_format(out, ", \"%.*s\"", STRING_ARGUMENTS(attributes->tags[tag].text));
        buffer_append_byte(out, '\n');
    }
}
