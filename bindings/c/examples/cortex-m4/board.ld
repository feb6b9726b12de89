MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 768K
  UPDATE (r) : ORIGIN = 0x000C0000, LENGTH = 256K
  RAM (rw)   : ORIGIN = 0x20000000, LENGTH = 256K
}

ENTRY(reset)
update = ORIGIN(UPDATE);
stack_bottom = ORIGIN(RAM);
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.*) } > FLASH
  .data : { *(.data .data.* .bss .bss.* COMMON) } > RAM
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}

ASSERT(SIZEOF(.data) == 0, "board.c sets up no static variables")
