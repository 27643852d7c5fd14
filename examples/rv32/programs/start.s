# Calls `main`, and leaves with what that returns.
	.globl _start
_start:	lw a0, 0(sp)
	jal ra, main
	addi a7, zero, 93
	ecall
