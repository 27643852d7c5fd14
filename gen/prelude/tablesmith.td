// The classes that a target description is written in, and the lowerings that all targets share.

#ifndef TABLESMITH_TD
#define TABLESMITH_TD

include "tablesmith/types.td"
include "tablesmith/registers.td"
include "tablesmith/features.td"
include "tablesmith/operands.td"
include "tablesmith/intrinsics.td"
include "tablesmith/instructions.td"
include "tablesmith/assembly.td"
include "tablesmith/bundles.td"
include "tablesmith/scheduling.td"
include "tablesmith/operations.td"
include "tablesmith/patterns.td"
include "tablesmith/meanings.td"
include "tablesmith/probes.td"
include "tablesmith/host.td"
include "tablesmith/calls.td"
include "tablesmith/frame.td"
include "tablesmith/hardening.td"
include "tablesmith/helpers.td"
include "tablesmith/requests.td"
include "tablesmith/inline.td"
include "tablesmith/linking.td"
include "tablesmith/target.td"
include "tablesmith/recipes.td"

// What a description says itself, at priority 0, comes before these.
let Priority = -1 in {
  include "tablesmith/expansions.td"
}
include "tablesmith/library.td"
include "tablesmith/usual.td"
include "tablesmith/makeshifts.td"

#endif
