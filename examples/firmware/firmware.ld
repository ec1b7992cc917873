/* The link defines flash_origin and ram_origin, as in --defsym=flash_origin=0. */
ENTRY(reset_handler)

SECTIONS {
    .text flash_origin : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(4);
        constructors_start = .;
        KEEP(*(.init_array*))
        constructors_end = .;
    }
    .ARM.exidx : { *(.ARM.exidx*) }

    data_image = ALIGN(4);
    .data ram_origin : AT(data_image) {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        data_end = .;
    }
    .bss : {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    }
    stack_top = ram_origin + 16K;
}
