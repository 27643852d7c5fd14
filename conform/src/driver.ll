; Runs each row of each test, and writes lines of a `#`, a letter, and bytes as two letters each, low half first:
;   #t  the number of the test that starts
;   #x  the number of a row that differs, and the bytes that were found
;   #e  the end
; Its state is in memory, so that a test which destroys registers harms no other.

; The function, its rows, how many those are, and the words below, above and checked.
%Test = type { ptr, ptr, i32, i32, i32, i32 }

@number = internal global i32 0
@row = internal global i32 0
@data = internal global ptr null
@line = internal global [LINE x i8] zeroinitializer

define internal void @say(i8 %letter, ptr %bytes, i32 %count) {
entry:
  store i8 35, ptr @line
  store i8 %letter, ptr getelementptr (i8, ptr @line, i32 1)
  br label %next
next:
  %from = phi ptr [%bytes, %entry], [%from.next, %next]
  %length = phi i32 [2, %entry], [%length.next, %next]
  %left = phi i32 [%count, %entry], [%left.next, %next]
  %byte = load volatile i8, ptr %from
  %low = and i8 %byte, 15
  %high = lshr i8 %byte, 4
  %first = add i8 %low, 97
  %second = add i8 %high, 97
  %to = getelementptr i8, ptr @line, i32 %length
  %to.second = getelementptr i8, ptr %to, i32 1
  %to.end = getelementptr i8, ptr %to, i32 2
  store i8 %first, ptr %to
  store i8 %second, ptr %to.second
  store i8 10, ptr %to.end
  %from.next = getelementptr i8, ptr %from, i32 1
  %length.next = add i32 %length, 2
  %left.next = add i32 %left, -1
  %is.done = icmp eq i32 %left.next, 0
  br i1 %is.done, label %done, label %next
done:
  %total = add i32 %length.next, 1
  %size = getelementptr i8, ptr null, i32 %total
  call void @write(i32 1, ptr @line, ptr %size)
  ret void
}

; Takes the next word of the row.
define internal i32 @take() {
  %data = load volatile ptr, ptr @data
  %rest = getelementptr i32, ptr %data, i32 1
  store volatile ptr %rest, ptr @data
  %word = load i32, ptr %data
  ret i32 %word
}

define internal i32 @field(i32 %offset) {
  %number = load volatile i32, ptr @number
  %fields = getelementptr %Test, ptr @tests, i32 %number, i32 2
  %place = getelementptr i8, ptr %fields, i32 %offset
  %field = load i32, ptr %place
  ret i32 %field
}

; Spoils the outputs, and copies the inputs in.
define internal void @prepare(ptr %origin) {
entry:
  %below = call i32 @field(i32 4)
  %above = call i32 @field(i32 8)
  br label %test
test:
  %index = phi i32 [%below, %entry], [%index.next, %store]
  %is.done = icmp eq i32 %index, %above
  br i1 %is.done, label %done, label %choose
choose:
  %is.output = icmp slt i32 %index, 0
  br i1 %is.output, label %store, label %input
input:
  %taken = call i32 @take()
  br label %store
store:
  %word = phi i32 [-1515870811, %choose], [%taken, %input]
  %place = getelementptr i32, ptr %origin, i32 %index
  store volatile i32 %word, ptr %place
  %index.next = add i32 %index, 1
  br label %test
done:
  ret void
}

define internal void @check(ptr %origin) {
entry:
  %below = call i32 @field(i32 4)
  %checked = call i32 @field(i32 12)
  br label %test
test:
  %index = phi i32 [%below, %entry], [%index.next, %compare]
  %differences = phi i32 [0, %entry], [%differences.next, %compare]
  %bytes = phi i32 [4, %entry], [%bytes.next, %compare]
  %is.done = icmp eq i32 %index, %checked
  br i1 %is.done, label %judge, label %compare
compare:
  %expected = call i32 @take()
  %place = getelementptr i32, ptr %origin, i32 %index
  %actual = load volatile i32, ptr %place
  %difference = xor i32 %expected, %actual
  %differences.next = or i32 %differences, %difference
  %bytes.next = add i32 %bytes, 4
  %index.next = add i32 %index, 1
  br label %test
judge:
  %is.right = icmp eq i32 %differences, 0
  br i1 %is.right, label %done, label %tell
tell:
  %outputs = getelementptr i32, ptr %origin, i32 %below
  %start = getelementptr i32, ptr %outputs, i32 -1
  %row = load volatile i32, ptr @row
  store i32 %row, ptr %start
  call void @say(i8 120, ptr %start, i32 %bytes)
  br label %done
done:
  ret void
}

define i32 @main() {
entry:
  br label %next.test
next.test:
  %rows = call i32 @field(i32 0)
  %is.end = icmp eq i32 %rows, 0
  br i1 %is.end, label %end, label %start
start:
  call void @say(i8 116, ptr @number, i32 4)
  %first = load volatile i32, ptr @number
  %data.place = getelementptr %Test, ptr @tests, i32 %first, i32 1
  %data = load ptr, ptr %data.place
  store volatile ptr %data, ptr @data
  store volatile i32 0, ptr @row
  br label %next.row
next.row:
  call void @prepare(ptr ORIGIN)
  %number = load volatile i32, ptr @number
  %function.place = getelementptr %Test, ptr @tests, i32 %number
  %function = load ptr, ptr %function.place
  call void %function(ptr ORIGIN)
  call void @check(ptr ORIGIN)
  %count = call i32 @field(i32 0)
  %row = load volatile i32, ptr @row
  %row.next = add i32 %row, 1
  store volatile i32 %row.next, ptr @row
  %is.last = icmp eq i32 %row.next, %count
  br i1 %is.last, label %finish, label %next.row
finish:
  %finished = load volatile i32, ptr @number
  %number.next = add i32 %finished, 1
  store volatile i32 %number.next, ptr @number
  br label %next.test
end:
  call void @say(i8 101, ptr @number, i32 4)
  ret i32 0
}
