# Leaves with the sum of 1 to 9 as its status.
	.globl _start
_start:	li a0, 0
	li a1, 9
1:	add a0, a0, a1
	addi a1, a1, -1
	bne a1, zero, 1b
	li a7, 93
	ecall
