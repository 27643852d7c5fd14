/* Two bytes. */
.macro pair first, second
.byte \first, \second
.endm
