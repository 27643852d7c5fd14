//! `explain`: what an engine decided, and why.

use super::compile::Settings;
use super::failure::Result;
use super::files;
use super::targets::{Targets, choose_target};
use std::path::PathBuf;
use tablesmith_backend::{Input, Options};

#[derive(clap::Subcommand)]
pub(super) enum Explain {
    /// Where each argument and result goes, and the rule that put it there
    Call {
        /// The target's name, or a triple [default: the host]
        #[arg(long, visible_alias = "mtriple", value_name = "NAME")]
        target: Option<String>,
        /// What the function gains and loses of the baseline's features, as `+a,-b`
        #[arg(long, visible_alias = "mattr", value_name = "LIST", allow_hyphen_values = true)]
        features: Vec<String>,
        /// As in LLVM IR, such as `fastcc i64 (i32 signext, ptr byval([4 x i64]))`; types may follow a `...`
        signature: String,
    },
    /// A function's frame, and where its prologue went
    Frame(Subject),
    /// Each instruction of a function beside the pattern that won, and its code
    Select {
        #[command(flatten)]
        subject: Subject,
        /// Say why the pattern on this line lost, wherever its operation stands
        #[arg(long, value_name = "FILE.td:LINE")]
        why: Option<String>,
    },
}

#[derive(clap::Args)]
pub(super) struct Subject {
    /// IR of LLVM 22, as text or bitcode, or `-`
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    /// The name of a function in it
    function: String,
    #[command(flatten)]
    settings: Settings,
}

impl Explain {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let subject = match &self {
            Self::Call { target, features, signature } => {
                let target = choose_target(targets, target.as_deref())?;
                let mut options = Options::default();
                options.features = features.join(",");
                return files::print(tablesmith_backend::explain::call_with(target, &options, signature)?);
            }
            Self::Frame(subject) | Self::Select { subject, .. } => subject,
        };
        let name = files::name(&subject.input);
        let bytes = files::read(&subject.input)?;
        let input = Input::new(&name, &**bytes)?;
        let (target, options) = subject.settings.resolve(targets, &input)?;
        files::print(match &self {
            Self::Select { why, .. } => input.explain_selection(target, &options, &subject.function, why.as_deref())?,
            _ => input.explain_frame(target, &options, &subject.function)?,
        })
    }
}
