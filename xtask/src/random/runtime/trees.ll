; Builds a tree, mirrors it and sums both, with interior pointers live across allocations.
; It names no target, and has no statepoints until `opt -passes=rewrite-statepoints-for-gc` adds them.
%node = type { [2 x ptr addrspace(1)], ptr, [4 x i32] }

; Moves every object, and returns a new node of zeros.
declare ptr addrspace(1) @probe()

define ptr addrspace(1) @build(i32 %depth, i32 %label) #0 gc "statepoint-example" {
entry:
  %node = call ptr addrspace(1) @probe()
  %values = getelementptr %node, ptr addrspace(1) %node, i32 0, i32 2
  ; One past the end, so that it points at another object or at none.
  %end = getelementptr i32, ptr addrspace(1) %values, i32 4
  %first = shl i32 %label, 2
  br label %fill
fill:
  %at = phi ptr addrspace(1) [%values, %entry], [%after, %fill]
  %value = phi i32 [%first, %entry], [%more, %fill]
  %garbage = call ptr addrspace(1) @probe()
  store i32 %value, ptr addrspace(1) %at
  %after = getelementptr i32, ptr addrspace(1) %at, i32 1
  %more = add i32 %value, 1
  %full = icmp eq ptr addrspace(1) %after, %end
  br i1 %full, label %filled, label %fill
filled:
  %is.leaf = icmp eq i32 %depth, 0
  br i1 %is.leaf, label %done, label %children
children:
  %right.at = getelementptr %node, ptr addrspace(1) %node, i32 0, i32 0, i32 1
  %lower = sub i32 %depth, 1
  %left.label = shl i32 %label, 1
  %right.label = or i32 %left.label, 1
  %left = call ptr addrspace(1) @build(i32 %lower, i32 %left.label)
  %right = call ptr addrspace(1) @build(i32 %lower, i32 %right.label)
  store ptr addrspace(1) %left, ptr addrspace(1) %node
  store ptr addrspace(1) %right, ptr addrspace(1) %right.at
  br label %done
done:
  ret ptr addrspace(1) %node
}

define ptr addrspace(1) @mirror(ptr addrspace(1) %tree) #0 gc "statepoint-example" {
entry:
  %is.empty = icmp eq ptr addrspace(1) %tree, null
  br i1 %is.empty, label %done, label %copy
copy:
  %source = getelementptr %node, ptr addrspace(1) %tree, i32 0, i32 2
  %node = call ptr addrspace(1) @probe()
  %target = getelementptr %node, ptr addrspace(1) %node, i32 0, i32 2
  br label %sides
sides:
  %side = phi i32 [0, %copy], [1, %sides]
  %other = xor i32 %side, 1
  %child.at = getelementptr ptr addrspace(1), ptr addrspace(1) %tree, i32 %side
  %image.at = getelementptr ptr addrspace(1), ptr addrspace(1) %node, i32 %other
  %child = load ptr addrspace(1), ptr addrspace(1) %child.at
  %image = call ptr addrspace(1) @mirror(ptr addrspace(1) %child)
  store ptr addrspace(1) %image, ptr addrspace(1) %image.at
  %is.first = icmp eq i32 %side, 0
  br i1 %is.first, label %sides, label %values
values:
  %all = load <4 x i32>, ptr addrspace(1) %source, align 4
  store <4 x i32> %all, ptr addrspace(1) %target, align 4
  br label %done
done:
  %result = phi ptr addrspace(1) [null, %entry], [%node, %values]
  ret ptr addrspace(1) %result
}

define i32 @digest(ptr addrspace(1) %tree) #0 gc "statepoint-example" {
entry:
  %is.empty = icmp eq ptr addrspace(1) %tree, null
  br i1 %is.empty, label %empty, label %values
empty:
  ret i32 0
values:
  %index = phi i32 [0, %entry], [%next, %values]
  %sum = phi i32 [0, %entry], [%own, %values]
  %at = getelementptr %node, ptr addrspace(1) %tree, i32 0, i32 2, i32 %index
  %garbage = call ptr addrspace(1) @probe()
  %value = load i32, ptr addrspace(1) %at
  %scaled = mul i32 %sum, 31
  %own = add i32 %scaled, %value
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %values, label %children
children:
  %right.at = getelementptr %node, ptr addrspace(1) %tree, i32 0, i32 0, i32 1
  %left = load ptr addrspace(1), ptr addrspace(1) %tree
  %left.sum = call i32 @digest(ptr addrspace(1) %left)
  %right = load ptr addrspace(1), ptr addrspace(1) %right.at
  %right.sum = call i32 @digest(ptr addrspace(1) %right)
  %own.scaled = mul i32 %own, 31
  %half = add i32 %own.scaled, %left.sum
  %half.scaled = mul i32 %half, 31
  %whole = add i32 %half.scaled, %right.sum
  ret i32 %whole
}

define i32 @trees(i32 %depth) #0 gc "statepoint-example" {
  %tree = call ptr addrspace(1) @build(i32 %depth, i32 1)
  %image = call ptr addrspace(1) @mirror(ptr addrspace(1) %tree)
  %tree.sum = call i32 @digest(ptr addrspace(1) %tree)
  %image.sum = call i32 @digest(ptr addrspace(1) %image)
  %tripled = mul i32 %image.sum, 3
  %both = add i32 %tree.sum, %tripled
  ret i32 %both
}

attributes #0 = { "frame-pointer"="all" }
