; Constant expressions over vectors of addresses give each lane its own.
@numbers = global [4 x { i32, i32 }] [{ i32, i32 } { i32 1, i32 2 }, { i32, i32 } { i32 3, i32 4 }, { i32, i32 } { i32 5, i32 6 }, { i32, i32 } { i32 7, i32 8 }]

define <2 x ptr> @addresses() {
  ret <2 x ptr> getelementptr inbounds ({ i32, i32 }, ptr @numbers, <2 x i64> <i64 3, i64 1>, i32 1)
}

define double @address_as_float() {
  ret double bitcast (<1 x i64> <i64 ptrtoint (ptr @numbers to i64)> to double)
}

define i32 @main() {
  %addresses = call <2 x ptr> @addresses()
  %first = extractelement <2 x ptr> %addresses, i32 0
  %second = extractelement <2 x ptr> %addresses, i32 1
  %eight = load i32, ptr %first
  %four = load i32, ptr %second
  %float = call double @address_as_float()
  %bits = bitcast double %float to i64
  %start = inttoptr i64 %bits to ptr
  %one = load i32, ptr %start

  %a = insertelement <4 x i32> zeroinitializer, i32 %one, i32 0
  %b = insertelement <4 x i32> %a, i32 %four, i32 1
  %found = insertelement <4 x i32> %b, i32 %eight, i32 2
  %differs = icmp ne <4 x i32> %found, <i32 1, i32 4, i32 8, i32 -1>
  %agreeing = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %differs, i1 false)
  %status = xor i32 %agreeing, 3
  ret i32 %status
}
