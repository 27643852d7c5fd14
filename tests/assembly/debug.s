/* Unwind data and line data, by DWARF's numbers for registers. */
	.cfi_sections .eh_frame, .debug_frame
	.file 0 "/project" "main.c" md5 0x00112233445566778899aabbccddeeff
	.file 1 "/project" "other.c" md5 0xff112233445566778899aabbccddeeff
	.file 2 "/usr/include" "inline.h" md5 0x0123456789abcdef0123456789abcdef
	.text
first:
	.loc 1 10 0
	.cfi_startproc
	.cfi_def_cfa 7, 16
	nop
	.cfi_def_cfa_offset 32
	.cfi_offset 3, -16
	.cfi_rel_offset 6, 8
	.loc 1 11 5 prologue_end
	nop
	.cfi_remember_state
	.cfi_adjust_cfa_offset 16
	.cfi_def_cfa_register 6
	.cfi_register 4, 5
	.cfi_undefined 1
	.loc 2 300 1 is_stmt 0 discriminator 4
	.rept 100
	nop
	.endr
	.cfi_restore_state
	.cfi_restore 3
	.cfi_same_value 2
	.cfi_escape 0x0f, 0x02, 0x77, 0x08
	.loc 1 9 2 is_stmt 1 epilogue_begin
	nop
	.cfi_endproc

	.section .text.second, "ax", @progbits
second:
	.cfi_startproc
	.cfi_def_cfa 7, 16
	.cfi_personality 0x9b, personality
	.cfi_lsda 0x1b, .Ltable
	.cfi_signal_frame
	.loc 1 20 0
	nop
	.cfi_endproc
	.section .rodata
.Ltable:
	.byte 0xff
