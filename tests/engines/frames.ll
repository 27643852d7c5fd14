; A function for each feature of frames. frames.c runs them. `iWORD` stands for the integer of a pointer's size.
declare void @note(ptr)
declare void @probe()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.eh.unwind.init()
declare void @llvm.eh.return.iWORD(iWORD, ptr)

define iWORD @leaf(iWORD %a, iWORD %b) uwtable {
  %sum = add iWORD %a, %b
  ret iWORD %sum
}

define iWORD @leaf_with_pointer(iWORD %a) uwtable "frame-pointer"="all" {
  ret iWORD %a
}

define iWORD @leaf_with_pointer_if_it_calls(iWORD %a) uwtable "frame-pointer"="non-leaf" {
  ret iWORD %a
}

define void @lives_apart() uwtable {
  %first = alloca [800 x i8]
  %second = alloca [800 x i8]
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @note(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @note(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %second)
  ret void
}

define void @lives_together() uwtable {
  %first = alloca [800 x i8]
  %second = alloca [800 x i8]
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @note(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @note(ptr %second)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %second)
  ret void
}

define ptr @early_exit(ptr %kept, iWORD %count) uwtable {
entry:
  %is.empty = icmp eq iWORD %count, 0
  br i1 %is.empty, label %early, label %loop
early:
  %next = getelementptr i8, ptr %kept, i32 1
  ret ptr %next
loop:
  %left = phi iWORD [%count, %entry], [%less, %loop]
  call void @note(ptr %kept)
  %less = sub iWORD %left, 1
  %is.done = icmp eq iWORD %less, 0
  br i1 %is.done, label %done, label %loop
done:
  ret ptr %kept
}

define void @probed() uwtable "probe-stack"="inline-asm" {
  %buffer = alloca [300000 x i8]
  call void @note(ptr %buffer)
  ret void
}

define void @probed_dynamic(iWORD %size) uwtable "probe-stack"="inline-asm" {
  %buffer = alloca i8, iWORD %size
  call void @note(ptr %buffer)
  ret void
}

define void @probed_small() uwtable "probe-stack"="inline-asm" "stack-probe-size"="65536" {
  %buffer = alloca [20000 x i8]
  call void @note(ptr %buffer)
  ret void
}

define void @saves_everything() uwtable {
  call void @llvm.eh.unwind.init()
  ret void
}

define void @returns_to_handler(iWORD %offset, ptr %handler) uwtable optsize {
  call void @llvm.eh.unwind.init()
  call void @probe()
  call void @llvm.eh.return.iWORD(iWORD %offset, ptr %handler)
  unreachable
}
