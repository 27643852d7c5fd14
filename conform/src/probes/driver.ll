; Runs each row of each probe, and writes lines of a `#`, a letter, and bytes as two letters each, low half first:
;   #a  the addresses of the code and of the context
;   #p  for each row of a probe, the offset (two bytes) and the value of each word that has changed, and then a `.`
;   #e  the end
; The script has numbers of 32 bits. For each probe: its offset in the code, and how many rows it has. For each row: how
; many changes. For each of those: its offset with its anchor above, and a word. An offset of 0 ends it all.

declare hidden void @code(ptr)
@context = external hidden global i8
@baseline = external hidden constant i8
@script = external hidden constant i8

@before = internal global [SIZE x i8] zeroinitializer, align 16
@anchors = internal global [3 x WORD] zeroinitializer
; The code may lie further off than a call reaches.
@enter = internal global ptr @code
@cursor = internal global ptr null
@line = internal global [4200 x i8] zeroinitializer
@length = internal global i32 0

define internal void @flush() {
  %length = load i32, ptr @length
  %size = getelementptr i8, ptr null, i32 %length
  call void @write(i32 1, ptr @line, ptr %size)
  store i32 0, ptr @length
  ret void
}

define internal void @put(i8 %letter) {
  %length = load i32, ptr @length
  %to = getelementptr i8, ptr @line, i32 %length
  store i8 %letter, ptr %to
  %longer = add i32 %length, 1
  store i32 %longer, ptr @length
  ret void
}

define internal void @start(i8 %letter) {
  call void @put(i8 35)
  call void @put(i8 %letter)
  ret void
}

define internal void @end() {
  call void @put(i8 10)
  call void @flush()
  ret void
}

; So many low bits of a number.
define internal void @say(WORD %number, i32 %bits) {
entry:
  %length = load i32, ptr @length
  br label %next
next:
  %rest = phi WORD [%number, %entry], [%rest.next, %next]
  %left = phi i32 [%bits, %entry], [%left.next, %next]
  %at = phi i32 [%length, %entry], [%at.next, %next]
  %byte = trunc WORD %rest to i8
  %half = and i8 %byte, 15
  %letter = add i8 %half, 97
  %to = getelementptr i8, ptr @line, i32 %at
  store i8 %letter, ptr %to
  %rest.next = lshr WORD %rest, 4
  %left.next = add i32 %left, -4
  %at.next = add i32 %at, 1
  %is.done = icmp eq i32 %left.next, 0
  br i1 %is.done, label %done, label %next
done:
  store i32 %at.next, ptr @length
  ret void
}

define internal void @make_room() {
entry:
  %length = load i32, ptr @length
  %is.full = icmp ugt i32 %length, 4096
  br i1 %is.full, label %flush, label %done
flush:
  call void @flush()
  br label %done
done:
  ret void
}

; The address of the next so many bytes of the script.
define internal ptr @advance(i32 %bytes) {
  %cursor = load ptr, ptr @cursor
  %rest = getelementptr i8, ptr %cursor, i32 %bytes
  store ptr %rest, ptr @cursor
  ret ptr %cursor
}

define internal i32 @take() {
  %at = call ptr @advance(i32 4)
  %number = load i32, ptr %at
  ret i32 %number
}

define internal void @apply() {
entry:
  %count = call i32 @take()
  br label %next
next:
  %left = phi i32 [%count, %entry], [%left.next, %next]
  %place = call i32 @take()
  %offset = and i32 %place, 65535
  %which = lshr i32 %place, 16
  %anchor.at = getelementptr WORD, ptr @anchors, i32 %which
  %anchor = load WORD, ptr %anchor.at
  %distance.at = call ptr @advance(i32 BYTES)
  %distance = load WORD, ptr %distance.at, align ALIGNED
  %word = add WORD %anchor, %distance
  %now.at = getelementptr i8, ptr @context, i32 %offset
  %before.at = getelementptr i8, ptr @before, i32 %offset
  store WORD %word, ptr %now.at
  store WORD %word, ptr %before.at
  %left.next = add i32 %left, -1
  %is.done = icmp eq i32 %left.next, 0
  br i1 %is.done, label %done, label %next
done:
  ret void
}

; Says what has changed, and goes back to the baseline.
define internal void @report() {
entry:
  br label %next
next:
  %offset = phi WORD [0, %entry], [%offset.next, %reset]
  %now.at = getelementptr i8, ptr @context, WORD %offset
  %before.at = getelementptr i8, ptr @before, WORD %offset
  %now = load WORD, ptr %now.at
  %before = load WORD, ptr %before.at
  %is.same = icmp eq WORD %now, %before
  br i1 %is.same, label %reset, label %tell
tell:
  call void @make_room()
  call void @say(WORD %offset, i32 16)
  call void @say(WORD %now, i32 BITS)
  br label %reset
reset:
  %usual.at = getelementptr i8, ptr @baseline, WORD %offset
  %usual = load WORD, ptr %usual.at
  store WORD %usual, ptr %now.at
  store WORD %usual, ptr %before.at
  %offset.next = add WORD %offset, BYTES
  %is.done = icmp eq WORD %offset.next, SIZE
  br i1 %is.done, label %done, label %next
done:
  ret void
}

define i32 @main() {
entry:
  store ptr @script, ptr @cursor
  ; Both copies are zeros yet, so it only fills them.
  call void @report()
  %first = getelementptr i8, ptr @code, i32 -MARK
  %code = ptrtoint ptr %first to WORD
  %context = ptrtoint ptr @context to WORD
  store WORD %context, ptr getelementptr (WORD, ptr @anchors, i32 1)
  call void @start(i8 97)
  call void @say(WORD %code, i32 BITS)
  call void @say(WORD %context, i32 BITS)
  call void @end()
  br label %next.probe
next.probe:
  %offset = call i32 @take()
  %is.end = icmp eq i32 %offset, 0
  br i1 %is.end, label %end, label %start
start:
  %probe = getelementptr i8, ptr %first, i32 %offset
  store ptr %probe, ptr getelementptr (WORD, ptr @anchors, i32 2)
  %rows = call i32 @take()
  call void @start(i8 112)
  br label %next.row
next.row:
  %left = phi i32 [%rows, %start], [%left.next, %next.row]
  call void @apply()
  %enter = load volatile ptr, ptr @enter
  call void %enter(ptr @context)
  call void @report()
  call void @make_room()
  call void @put(i8 46)
  %left.next = add i32 %left, -1
  %is.last = icmp eq i32 %left.next, 0
  br i1 %is.last, label %finish, label %next.row
finish:
  call void @end()
  br label %next.probe
end:
  call void @start(i8 101)
  call void @end()
  ret i32 0
}
