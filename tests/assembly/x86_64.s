# The synonyms, prefixes, modifiers and directives of x86-64, in AT&T's syntax and in Intel's.
	.code64
	.text
	.globl start
start:	MOVL %EAX, (%RBX)

# Addresses.
	mov (%rbp), %eax; mov 0(%r13), %eax; mov (%r12), %eax; mov 127(%rsp), %eax; mov 128(%rsp), %eax
	mov (%rax,%rbx), %eax; mov (%rax,%rbx,), %eax; mov -8(%r8,%r9,8), %eax; mov ( %rax , %rbx , 2 ), %eax
	mov (,%rax), %eax; mov 4(,%rax,4), %eax; mov 4(,1), %eax; mov 8, %eax; mov (4+4)(%rax), %eax
	mov (%rax,%riz), %eax; mov (%eax,%ebx), %eax; mov other(%eip), %eax
	mov %fs:0x28, %rax; mov %gs:(%eax), %ax; mov %ds:(%rax), %eax
	lea near(%rip), %rax; lea other+4(%rip), %rax; movq $1, other(%rip); mov other(,%rax,8), %rax
	movabs 0x123456789, %al; mov %rax, 0x123456789

# Immediates, of either sign and with symbols.
	mov $0xffffffff, %eax; mov $0xffffffff, %rax; mov $-1, %rax; movq $0x123456789, %rax; movabs $1, %rax
	add $0xffffffff, %eax; add $0xff, %al; add $0xff80, %bx; add $128, %eax; and $~15, %rsp; cmp $0, %eax
	mov $other, %eax; mov $other, %rax; mov $other, %ax; mov $other, %al; movabs $other, %rax
	push $other; push $-1; pushw $300; addq $other, %rax; imul $other, %rax, %rbx; test $other, %al

# The high bytes, and those that need a prefix.
	mov %ah, (%rax); movzbl %ah, %esi; movsbw %bh, %ax; sete %ch; xchg %dh, %al; mov $1, %sil

# Sizes that the operands tell, and synonyms.
	push (%rax); pop (%rax); push %ax; pushf; popfq; bts $1, (%rax); nop %eax
	movzx %al, %eax; movzx %ax, %rax; movsx %eax, %rax; movsx %al, %bx
	cbw; cwde; cdqe; cwd; cdq; cqo
	sal %eax; sall $2, %eax; salq %cl, (%rax); shl $1, %eax; shll $1, (%rax); rcl %al
	shld %eax, %ebx; shld %cl, %eax, (%rbx); shrd $1, %ax, %bx
	imul $3, %eax; imul %ebx; imul $300, (%rax), %ax; test (%rax), %eax
	xchg %eax, %eax; xchg %rax, %rax; xchg %ax, %ax; xchg %rbx, %rax; xchg %eax, %r8d
	xchg %rsi, %rbx; xchg (%rax), %eax
	cmovz %eax, %ebx; cmovnael %eax, %ebx; cmovl %eax, %ebx; cmovc (%rax), %bx; setnae (%rax); setpo %al
	crc32 %ah, %eax; crc32q (%rax), %rax; popcnt %ax, %ax; tzcnt (%rax), %rax; movbe (%rax), %eax

# Branches.
near:	jz near; jnle far; jmp near; jmp other; je other; jrcxz near; jecxz near; loopz near
	call near; call other; call other@PLT; jmp other@plt; call *%rax; jmp *other(,%rax,8)
	ret; ret $8; retn; leave; enter $8, $0; iretq; lretq $8; ljmp *(%rax); int $3; int $0x80; ud2a
	xbegin near; xabort $255
	.fill 130, 1, 0xcc
far:

# Prefixes and strings.
	lock incl (%rax); lock; incl (%rax); lock cmpxchg16b (%rdi); xacquire lock incl (%rax)
	.p2align 5
	rep ret; rep nop; rep bsf %eax, %eax; notrack jmp *%rax; addr32 call other; fs mov (%rax), %eax
	lock incw %fs:(%eax); lock xaddw %ax, (%rax); rep stosw; rep movsb (%esi), (%edi)
	rep movsb; rep stosq; repne scasb; repz cmpsb; rep; movsl
	stos %eax, %es:(%rdi); lods (%rsi), %ax; movsb %fs:(%rsi), %es:(%rdi); movsb (%esi), (%edi); xlat

# The global offset table and thread-local storage.
	mov other@GOTPCREL(%rip), %rax; mov other@GOTPCREL(%rip), %eax; mov other@GOTPCREL(%rip), %r8d
	cmp other@GOTPCREL(%rip), %rax; pushq other@GOTPCREL(%rip); call *other@GOTPCREL(%rip)
	mov other@GOTPCREL_NORELAX(%rip), %rax
	movabs $other@GOTOFF, %rax; movabs $other@GOT, %rax; movabs $other@PLTOFF, %rax; mov $other@SIZE, %eax
	data16 lea own@tlsgd(%rip), %rdi; .value 0x6666; rex64; call __tls_get_addr@PLT
	lea own@tlsld(%rip), %rdi; lea own@dtpoff(%rax), %rdi; mov own@gottpoff(%rip), %rax
	mov %fs:own@tpoff+4(,%rax,4), %eax; mov $own@tpoff, %rax; movabs $own@tpoff, %rax
	lea own@tlsdesc(%rip), %rax; call *own@tlscall(%rax)

# The system.
	in %dx, %al; inb (%dx), %al; inl $1; out %al, $0x80; outw %dx; rep insb
	mov %ds, %eax; mov %ax, %ds; mov %ds, (%rax); push %fs; mov %cr0, %rax; mov %rax, %cr8; mov %dr7, %r9
	lgdt (%rax); str %eax; ltr %ax; lsl %eax, %eax; rdrand %rax; rdfsbase %rax; fxsaveq (%rax)
	sysret; sysretq; endbr64; rdsspq %rax; prefetchw (%rax)

# x87.
	fadd; faddp; fadd %st(1); fadd %st(1), %st(0); fsub %st, %st(2); fsubp; fsubrp %st(2); fdivp %st, %st(2)
	fxch; fcom; fucomi; fucomip %st(2); fcomip %st(1), %st; fld %st; fcmova %st(1), %st
	fildq (%rax); fistpll (%rax); fnstsw; fstsw %ax; fstcw other(%rip); finit; fclex; fwait

# MMX and SSE.
	movd %rax, %xmm0; movq %xmm0, %xmm1; movq (%rax), %mm0; movd %eax, %mm0; paddb %mm0, %mm7
	cvtsi2sdq %rax, %xmm0; cvtsi2sd (%rax), %xmm0; cvttsd2siq %xmm0, %rax
	cmpps $1, %xmm0, %xmm1; cmpnltsd (%rax), %xmm1; pshufd $-1, other(%rip), %xmm9
	pmovmskb %xmm0, %rax; pextrw $1, %xmm0, %rax; pextrw $1, %xmm0, (%rax); pinsrb $1, %rax, %xmm0
	blendvps %xmm1, %xmm2; pblendvb %xmm0, %xmm1, %xmm2; pclmullqhqdq %xmm0, %xmm1
	lea (,%rax,1<<1), %rax; mov 8(%rbx,%rax,2*2), %ecx

	.intel_syntax noprefix
	mov rax, rbx; mov eax, -5; mov rax, offset other; mov rax, 0x123456789; MOV QWORD PTR [RAX], 1
	mov eax, [other]; mov rax, [rip + other + 8]; mov rax, other[rip]; mov rax, [rip + other@GOTPCREL]
	mov rax, fs:[0]; mov rax, qword ptr fs:40; mov eax, fs:[own@TPOFF]
	lea rax, [rbx + rcx]; lea rax, [rbx + 4*rcx - 8]; lea rax, [rbx + rcx*4 + 8]; lea rax, [rcx*2 + 8]
	lea rax, [rbx + 8 + rcx*4]; lea rax, 8[rbx + rcx]; lea rax, [rax + rsp]; lea eax, [ebx + ecx]
	inc dword ptr [rax]; push word ptr [rax]; sal byte ptr [rax], 3; shld eax, ebx, cl; imul eax, ebx, 3
	movzx eax, word ptr [rax]; movsxd rax, dword ptr [rax]; lock xadd [rax], ebx
	call rax; call qword ptr [rax]; jmp qword ptr [8*rax + other]; jmp short last; enter 8, 1; retfq
	rep movsd; rep stosq qword ptr es:[rdi], rax; in al, dx; out 0x80, al; mov rax, cr3
	fsub st(1), st; fsub st, st(1); fsubp st(1), st; fdivr; fld tbyte ptr [rax]; fild word ptr [rax]
	movq rax, mm0; movsd xmm0, qword ptr [rax]; cvtsi2sd xmm0, qword ptr [rax]; pshufd xmm0, xmm1, 1
last:	.att_syntax
	ret

	.data
	.byte 1, other, other - .
	.align 4
	.word 2, other, other - .
	.long other, other - ., other@PLT - ., other@GOTPCREL + 4, own@dtpoff, other@SIZE
	.quad other, other - ., other@GOTOFF, own@dtpoff, other@SIZE
