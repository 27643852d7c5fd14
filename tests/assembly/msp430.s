; The modes of each operand.
start:  mov r4, r5
        mov.w r4, r5
        mov.b @r4, r5
        mov @r4+, r5
        add @r4+, 2(r5)
        mov 0(r4), 0(r5)
        mov @r4, @r5
        mov -2(r4), r5
        add.w -4(r5), r6
        add.b -4(r5), r6
        mov outside(r4), r5
        mov outside, r5
        mov r5, outside
        mov 6, r5
        mov &outside, &outside + 2
        mov &0x200, &0xfffe
; The constants that r2 and r3 give, and others.
        mov #0, r5
        mov #1, r5
        mov #2, r5
        mov #4, r5
        mov #8, r5
        mov #-1, r5
        mov.b #-1, r5
        mov.b #255, r5
        mov #0x8000, r5
        mov #outside, r5
        mov #3, 2(r5)
        push #4
        push #100
        call #4
        br #4
; The registers that have other names.
        mov pc, sp
        mov sr, cg
        mov fp, r0
        bis #0x18, r2
        bic r2, r14
        push r2
; Emulated instructions.
        adc r5
        adc.b 2(r5)
        clr &outside
        clr.b r5
        dadc r5
        dec r5
        decd.b r5
        inc.b 2(r5)
        incd r1
        inv r5
        rla r5
        rla.b r5
        rlc r5
        sbc r5
        tst.b &outside
        pop r5
        br r5
        br #outside
        br 2(r5)
        br &outside
        ret
        reti
        nop { nop
        clrc
        setc
        clrz
        setz
        clrn
        setn
        dint
        eint
; One operand.
        rrc r5
        rrc.b @r5
        rra @r5+
        rra 2(r5)
        swpb r5
        sxt &outside
        push.b r5
        call r5
        call @r5+
        call 2(r5)
; Jumps.
        jmp start
        jnz start
        jz start
        jnc end
        jc end
        jn end
        jge end
        jl end
end:    .word outside
        .long outside
        .byte outside, 0
