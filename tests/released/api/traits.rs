//! The traits of each type, the automatic ones too. A missing one is an error of the build.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use tablesmith::{builder, jit, stackmap};
use tablesmith_gen::records;

macro_rules! implement {
    ($bounds:tt: $($ty:ty),+) => { $(implement!(@one $ty, $bounds);)+ };
    (@one $ty:ty, [$($bounds:tt)+]) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            check::<$ty>();
        };
    };
}

/// All the automatic traits.
trait Plain: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Plain for T {}

implement!([Plain]: tablesmith::Target, tablesmith::Input<'_>, builder::Module, jit::Jit);
implement!([Plain + Clone + std::error::Error]: tablesmith::Error, tablesmith_gen::Error);
implement!([Plain + Clone + Debug + Default]: tablesmith::Options, tablesmith::Output);
implement!([Plain + Copy + Debug + PartialEq + Default]: tablesmith::FileType, tablesmith::RelocationModel);
implement!([Plain + Copy + Debug + PartialEq]: tablesmith::Pass, stackmap::Location);

implement!([Plain + Copy + Debug + Eq + Hash]: builder::Binary, builder::Compare, builder::Convert, builder::Unary);
implement!([Plain + Copy + Debug + Eq + Hash]: builder::Block, builder::Symbol, builder::Type, builder::Value);
implement!([Plain + Clone + Debug + PartialEq]: builder::Signature, stackmap::Function, stackmap::Record);
implement!([Send + Sync + Unpin + RefUnwindSafe]: builder::Function<'_>);
implement!([Sync + ?Sized]: jit::Resolver<'_>);

implement!([Plain + Clone + Debug + PartialEq + Default]: stackmap::StackMaps);
implement!([Plain + Copy + Debug + Ord]: stackmap::LiveOut);
implement!([Plain + Clone + PartialEq + std::error::Error]: stackmap::Malformed);

implement!([Plain + Clone + Debug + Default]: tablesmith_gen::Generated, records::Options);
implement!([Plain + Copy + Debug + Eq]: records::Format);
implement!([Unpin + UnwindSafe + Display]: records::Records);
implement!([Unpin + Copy + Display + Eq + Hash]: records::Record<'_>);
implement!([Unpin + Copy + Display]: records::Value<'_>);
implement!([Unpin + Copy]: records::Field<'_>);
implement!([Unpin + Clone]: records::Dag<'_>, records::ValueKind<'_>);

/// Each item of `tablesmith-backend` is the item of `tablesmith` that has its path.
macro_rules! same {
    ($($($segment:ident)::+),+) => {
        $(const _: fn(tablesmith::$($segment)::+) -> tablesmith_backend::$($segment)::+ = |item| item;)+
    };
}

same!(Error, FileType, Options, Output, Pass, RelocationModel, Target, jit::Jit);
same!(builder::Binary, builder::Compare, builder::Convert, builder::Unary, builder::Type);
same!(builder::Block, builder::Module, builder::Signature, builder::Symbol, builder::Value);
same!(stackmap::Function, stackmap::LiveOut, stackmap::Location, stackmap::Malformed);
same!(stackmap::Record, stackmap::StackMaps);
const _: fn(tablesmith::Input<'_>) -> tablesmith_backend::Input<'_> = |input| input;
const _: fn(builder::Function<'_>) -> tablesmith_backend::builder::Function<'_> = |function| function;
const _: &tablesmith_backend::jit::Resolver<'_> = &tablesmith_backend::jit::process_symbol;
