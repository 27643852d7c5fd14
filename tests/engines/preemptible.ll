; A shared library that calls its own functions. preemptible.c defines two of the same names.
define i32 @open_answer() {
  ret i32 1
}

define protected i32 @closed_answer() {
  ret i32 2
}

define i32 @calls_open() {
  %answer = call i32 @open_answer()
  %more = add i32 %answer, 100
  ret i32 %more
}

define i32 @jumps_to_open() {
  %answer = tail call i32 @open_answer()
  ret i32 %answer
}

define i32 @calls_closed() {
  %answer = call i32 @closed_answer()
  %more = add i32 %answer, 100
  ret i32 %more
}
