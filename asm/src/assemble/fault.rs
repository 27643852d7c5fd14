//! Faults in the text.

/// A place in one of the texts of a pass: a file, or what a macro has become.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Origin {
    pub source: u32,
    pub offset: u32,
}

impl Origin {
    pub fn after(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as u32, ..self }
    }

    #[cold]
    pub fn fault(self, message: impl Into<String>) -> Fault {
        Fault(Box::new(Details { origin: self, message: message.into(), help: None }))
    }
}

/// It is boxed to keep results small.
#[derive(Clone, Debug)]
pub(super) struct Fault(pub Box<Details>);

#[derive(Clone, Debug)]
pub(super) struct Details {
    pub origin: Origin,
    pub message: String,
    pub help: Option<String>,
}

impl Fault {
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help = Some(text.into());
        self
    }
}

pub(super) type Result<T = ()> = std::result::Result<T, Fault>;

/// A fault or a warning, in a file.
#[derive(Clone, Debug)]
pub struct Error {
    /// The name and the text of the file, if that is an included one.
    pub included: Option<(String, Vec<u8>)>,
    /// In that file, or else in the text that was given.
    pub offset: usize,
    pub message: String,
    pub help: Option<String>,
}

/// Some bytes of the text, for a message.
pub(super) fn show(bytes: &[u8]) -> String {
    /// A name may be as long as a file.
    const MAX_SHOWN: usize = 100;
    let more = if bytes.len() > MAX_SHOWN { "..." } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_SHOWN)]))
}
