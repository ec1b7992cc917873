// The numbers of DWARF's line tables, call frames and attribute forms, and the lengths that start its units.
#pragma once

#include "base/text.h"

enum { DWARF_ADDRESS_SIZE = 4 };

enum {
    DW_FORM_addr = 0x01,
    DW_FORM_data2 = 0x05,
    DW_FORM_data4 = 0x06,
    DW_FORM_string = 0x08,
    DW_FORM_block = 0x09,
    DW_FORM_data1 = 0x0b,
    DW_FORM_sdata = 0x0d,
    DW_FORM_strp = 0x0e,
    DW_FORM_udata = 0x0f,
    DW_FORM_ref_addr = 0x10,
    DW_FORM_ref4 = 0x13,
    DW_FORM_sec_offset = 0x17,
    DW_FORM_exprloc = 0x18,
    DW_FORM_flag_present = 0x19,
    DW_FORM_data16 = 0x1e,
};

enum {
    DW_LNS_advance_pc = 2,
    DW_LNS_advance_line = 3,
    DW_LNS_set_file = 4,
    DW_LNS_set_column = 5,
    DW_LNS_negate_stmt = 6,
    DW_LNS_const_add_pc = 8,
    DW_LNS_set_prologue_end = 10,
    DW_LNS_set_epilogue_begin = 11,
};

enum { DW_LNE_end_sequence = 1, DW_LNE_set_address = 2 };
enum { DW_LNCT_path = 1, DW_LNCT_directory_index = 2, DW_LNCT_MD5 = 5 };

enum {
    DW_CFA_advance_loc1 = 0x02,
    DW_CFA_restore_extended = 0x06,
    DW_CFA_undefined = 0x07,
    DW_CFA_same_value = 0x08,
    DW_CFA_register = 0x09,
    DW_CFA_remember_state = 0x0a,
    DW_CFA_restore_state = 0x0b,
    DW_CFA_def_cfa = 0x0c,
    DW_CFA_def_cfa_register = 0x0d,
    DW_CFA_def_cfa_offset = 0x0e,
    DW_CFA_offset_extended_sf = 0x11,
    DW_CFA_def_cfa_sf = 0x12,
    DW_CFA_def_cfa_offset_sf = 0x13,
    DW_CFA_advance_loc = 0x40,
    DW_CFA_offset = 0x80,
    DW_CFA_restore = 0xc0,
};

// Leaves room for a length, and returns where what it measures starts.
static inline uint32_t dwarf_begin_length(Buffer *out) {
    buffer_append_little_endian(out, 0, 4);
    return out->count;
}

static inline void dwarf_store_word(Buffer *out, uint32_t offset, uint32_t word) {
    for (unsigned index = 0; index < 4; index++) out->items[offset + index] = (char)(word >> 8 * index);
}

static inline void dwarf_end_length(Buffer *out, uint32_t start) {
    dwarf_store_word(out, start - 4, out->count - start);
}
