; Integers of over 128 bits are divided and converted, and those of odd widths rotated, without the library.

define i32 @main() {
  %got1 = udiv i200 515377520732011331036461129765621272702107522001, 22539340290692258087863249
  %is1 = icmp eq i200 %got1, 22865687907681985382892
  call void @check(i1 %is1, i32 1)
  %got2 = urem i200 515377520732011331036461129765621272702107522001, 22539340290692258087863249
  %is2 = icmp eq i200 %got2, 2651420799928054707385893
  call void @check(i1 %is2, i32 2)
  %got3 = sdiv i200 -515377520732011331036461129765621272702107522001, 22539340290692258087863249
  %is3 = icmp eq i200 %got3, -22865687907681985382892
  call void @check(i1 %is3, i32 3)
  %got4 = srem i200 -515377520732011331036461129765621272702107522001, -22539340290692258087863249
  %is4 = icmp eq i200 %got4, -2651420799928054707385893
  call void @check(i1 %is4, i32 4)
  %got5 = udiv i129 -1, -2
  %is5 = icmp eq i129 %got5, 1
  call void @check(i1 %is5, i32 5)
  %got6 = sdiv i200 -515377520732011331036461129765621272702107522001, 10
  %is6 = icmp eq i200 %got6, -51537752073201133103646112976562127270210752200
  call void @check(i1 %is6, i32 6)
  %got7 = urem i200 515377520732011331036461129765621272702107522001, 65521
  %is7 = icmp eq i200 %got7, 23072
  call void @check(i1 %is7, i32 7)
  %got8 = call i100 @llvm.fshr.i100(i100 3, i100 3, i100 -1)
  %is8 = icmp eq i100 %got8, 100663296
  call void @check(i1 %is8, i32 8)
  %got9 = uitofp i200 1427247692705960039514610997978170323470647296 to double
  %is9 = fcmp oeq double %got9, 0x4950000000000000
  call void @check(i1 %is9, i32 9)
  %got10 = uitofp i200 1427247692705960039514610997978170323470647297 to double
  %is10 = fcmp oeq double %got10, 0x4950000000000001
  call void @check(i1 %is10, i32 10)
  %got11 = sitofp i200 -3 to half
  %is11 = fcmp oeq half %got11, 0xHC200
  call void @check(i1 %is11, i32 11)
  %got12 = uitofp i300 -1 to float
  %is12 = fcmp oeq float %got12, 0x7FF0000000000000
  call void @check(i1 %is12, i32 12)
  %got13 = fptosi double 0xC950000000000001 to i200
  %is13 = icmp eq i200 %got13, -1427247692705960197970936026506845510558547968
  call void @check(i1 %is13, i32 13)
  %got14 = fptoui float 2.5 to i129
  %is14 = icmp eq i129 %got14, 2
  call void @check(i1 %is14, i32 14)
  %got15 = fptosi half 0xHB800 to i256
  %is15 = icmp eq i256 %got15, 0
  call void @check(i1 %is15, i32 15)
  ret i32 0
}

declare void @exit(i32)

define internal void @check(i1 %holds, i32 %number) {
  br i1 %holds, label %right, label %wrong
wrong:
  call void @exit(i32 %number)
  unreachable
right:
  ret void
}
