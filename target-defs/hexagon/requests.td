// What features, attributes and module flags may ask of this processor.

defvar requests = [
  ReservingRequest<["+reserved-r19"], R19>,
  RefusedRequest<!foreach(version, [5, 55, 60, 62, 65, 66], "target-cpu=hexagonv"#version),
                 "the code is for v67">,
  RefusedRequest<["-memops", "-compound", "-packets"], "the code has such instructions">,
  WarnedRequest<["-nvj", "-nvs", "-duplex"], "packets still have such instructions">,
  RefusedRequest<["+long-calls"], "a call reaches 8 MiB">];
