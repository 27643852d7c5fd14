//! Streams for a made-up processor, as bytes, as text and as objects.

mod delay;
mod layout;
mod objects;
mod toy;
