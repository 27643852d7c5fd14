/* The directives that all targets share. Each gives what it does in llvm-mc. */
	.file "directives.c"
	.ident "made by a test"

/* Data and expressions */
	.data
	.globl numbers
	.type numbers, @object
numbers:
	.byte 1, -1, 255, 'a', '\n', ';', 0x7f, 0b101, 017
	.short 0x1234, -2; .2byte 3
	.balign 4, 0xee
	.long 1 + 2 * 3, (1 + 2) * 3, 7 / 2, -7 / 2, 7 % 4, 1 << 4, -16 >> 60, ~5, !5, !0
	.long 1 | 2 + 4, 6 & 3, 6 ^ 3, 1 == 1, 1 != 1, 1 < 2, 2 <= 1, 1 && 2, 0 || 0
	.quad 0xffffffffffffffff, -2
	.octa 0x0102030405060708090a0b0c0d0e0f10
	.float 1.5, -0.1
	.double 1e100, inf
	.ascii "a\tb\\\"\101\x42", "#;//"
	.asciz "end"
	.string "/* no comment */"
	.uleb128 0, 127, 128, 624485
	.sleb128 -1, 63, 64, -123456
	.zero 3
	.skip 2, 0xaa
	.fill 3, 2, 0x1234
	.fill 2
	.p2align 4, 0x55, 3
	.p2align 3
	.size numbers, . - numbers

/* Distances that are known only later */
1:	.byte 2f - 1b, (2f - 1b) >> 1, later_number
	.uleb128 2f - 1b
	.skip 140
	.fill 3f - 2f, 1, 7
2:	.short 0
3:	.org . + 5, 1
	.balign 4
	.set later_number, 42

/* Addresses */
addresses:
	.long addresses + 4, numbers - 8, outside + 12, 1b
	.long .Lword + 1, weakly, hidden

/* Symbols */
	.weak weakly
	.hidden hidden
	.globl absolute, alias, guarded
	.protected guarded
	.equ absolute, 0x1234
	.set alias, numbers
	.set inside, numbers + 2
guarded:
"a name, in quotes":
	.equiv once, 3
	.comm shared, 24, 8
	.local own
	.comm own, 10, 4
	.weakref perhaps, absent
	.long perhaps
	.symver numbers, numbers@@VERSION_2
	.set counter, 1
	.byte counter
	.set counter, counter + 1
	.byte counter

/* Sections */
	.section .rodata.str1.1, "aMS", @progbits, 1
	.asciz "first"
.Lword:	.asciz "second"
	.section .text.inline, "axG", @progbits, group, comdat
	.weak group
group:	nop
	.section .tbss, "awT", @nobits
local_to_thread:
	.zero 8
	.section .init_array, "aw"
	.byte 0
	.section .note.mine, "a", @note
	.long 0
	.pushsection .kept, "awR", @progbits
	.byte 1
	.subsection 2
	.byte 4
	.subsection 1
	.byte 3
	.previous
	.byte 5
	.popsection
	.long 1
	.bss
	.zero 1 << 30
	.text
	.type code, @function
code:	nop
	.size code, . - code

/* Macros and conditions */
	.section .expanded, "a"
	.macro sum first, second=10, rest:vararg
	.byte \first + \second
	.ifnb \rest
	sum \rest
	.endif
	.endm
	sum 1
	sum 1, 2, 3, 4, 5
	sum second=7, first=1
	sum 1 + 1 2
	.macro named stem
\stem\()_end:
.Lcall\@:
	.ifc \stem, short
	.exitm
	.endif
	.ascii "\stem"
	.endm
	named short
	named long
	.purgem named
	.rept 2
	.irp value, 1, 2
	.byte \value
	.endr
	.endr
	.irpc digit, 345
	.byte \digit
	.endr
	.rept 0
	.error "never"
	.endr
	.if once == 2
	.if undefined
	.endif
	.byte 0xa0
	.elseif once == 3
	.byte 0xa1
	.else
	.byte 0xa2
	.endif
	.ifdef numbers; .byte 0xb0; .endif
	.ifndef nowhere; .byte 0xb1; .endif
	.ifeq 0; .byte 0xb2; .endif
	.iflt 0; .byte 0xb3; .endif
	.ifeqs "a", "a"; .byte 0xb4; .endif
	.end
	.error "past the end"
