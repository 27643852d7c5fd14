; Types, globals, blocks, COMDATs and intrinsics are named by bytes, and a number in quotes is no number.
%0 = type { i8, i8 }
%"0" = type { i32, i8 }
$"\61" = comdat any
@a = linkonce_odr global i32 1, comdat($a)
@0 = internal global i32 2
@"0" = internal global i32 4
@target = internal global ptr blockaddress(@"m\61in", %"\31")

define i32 @main() {
  %to = load ptr, ptr @target
  indirectbr ptr %to, [label %1, label %"1"]
1:
  ret i32 1
"1":
  %5000 = load i32, ptr @00
  load i32, ptr @"\30"
  %"" = load i32, ptr @"\61"
  %field = getelementptr %"\30", ptr null, i32 0, i32 1
  %four = ptrtoint ptr %field to i32
  %six = add i32 %5000, %5001
  %two = sub i32 %six, %four
  %one = call i32 @"\6Clvm.umin.i32"(i32 %two, i32 %5002)
  %three = add i32 %two, %one
  %wrong = xor i32 %three, 3
  ret i32 %wrong
}
