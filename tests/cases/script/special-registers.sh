#!/usr/bin/env bash
# What probes under an emulator of Linux cannot reach does the same under `sim` as on an emulated board: the special
# registers, the two stacks, and addresses that count from the program counter.
set -euo pipefail

cat > board.s <<'EOF'
        .macro  expect reg, value
        ldr     r6, =\value
        cmp     \reg, r6
        beq     1f
        udf     #0                      @ The board has no handler, and locks up.
1:
        .endm
        .macro  special name, value
        mrs     r0, \name
        expect  r0, \value
        .endm

        .long   0x20001000, _start
        .org    4 * 11
        .long   on_call
        .globl  _start
        .thumb_func
_start: cpsid   i
        special primask, 1
        cpsie   i
        special primask, 0
        movs    r1, #3
        msr     primask, r1
        special primask, 1
        cpsie   i
        .irp    name, apsr, iapsr, eapsr, xpsr
        ldr     r1, =0xa000003f
        msr     \name, r1
        special \name, 0xa0000000
        ldr     r1, =0x50000000
        msr     \name, r1
        special \name, 0x50000000
        .endr
        .irp    name, ipsr, epsr, iepsr, control
        special \name, 0
        .endr

        ldr     r1, =0x20000803
        msr     msp, r1
        expect  sp, 0x20000800
        ldr     r1, =0x20000403
        msr     psp, r1
        expect  sp, 0x20000800
        special psp, 0x20000400
        movs    r1, #2
        msr     control, r1
        isb
        expect  sp, 0x20000400
        special control, 2
        special msp, 0x20000800
        special psp, 0x20000400

        .p2align 2
        ldr     r0, value               @ From each half of a word.
        ldr     r1, value
        adr     r2, value
        adr     r3, value
        expect  r0, 0x12345678
        expect  r1, 0x12345678
        expect  r2, value
        expect  r3, value
        adr     r2, pair
        ldm     r2, {r1, r2}
        expect  r2, 2

        movs    r0, #0
        movs    r7, #1
        svc     #0                      @ `sim` exits here, and the board resets itself.
        .thumb_func
on_call: ldr    r0, =0xe000ed0c
        ldr     r1, =0x05fa0004
        str     r1, [r0]
        b       .
        .p2align 2
value:  .long   0x12345678
pair:   .long   1, 2
EOF
"$TABLESMITH" asm --target thumbv6m board.s -o board.o
"$TABLESMITH" link board.o -Ttext 0x10000 -o program
"$TABLESMITH" sim program
echo 'SECTIONS { .text 0 : { *(.text) } }' > board.ld
"$TABLESMITH" link board.o -T board.ld --oformat binary -o image
qemu-system-arm -M microbit -nographic -no-reboot -kernel image < /dev/null
