// One instruction makes any constant, so the allocator repeats it rather than spill its result.
def : Pat<(scalar simm32:$c), (LI $c)>;
