// What clang's flags may ask for, beyond the instructions that they add.
defvar requests = [
  HarmlessRequest<["target-abi=ilp32"], "it is the description's own">,
  RefusedRequest<["target-abi"], "the code follows ILP32">,
  RefusedRequest<["-m", "-a", "+e", "+reserve-x1"], "the code is for RV32IMA, and makes calls">
] # !foreach(i, !range(5, 32),
             !cast<Request>(ReservingRequest<["+reserve-x"#i], !cast<Register>("X"#i)>));
