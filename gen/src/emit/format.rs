//! Tokens as formatted text.
//!
//! Each item is parsed and printed alone: the syntax tree of a whole target would take over 100 MB. That takes longer
//! than all else in the generator, so a second thread starts on it while the tokens are still being made.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use std::sync::{Mutex, mpsc};
use syn::visit_mut::VisitMut;

/// Tokens cannot change threads, so items travel as text.
enum Piece {
    Item(String),
    /// A module, with its attributes and an empty body.
    Opening(String),
    Closing,
}

/// The module that `head` declares, with the items of `parts` in it.
pub(super) fn module(head: TokenStream, parts: impl Iterator<Item = TokenStream>) -> syn::Result<String> {
    let (sender, pieces) = mpsc::channel();
    let pieces = Mutex::new(pieces.into_iter().enumerate());
    let work = || {
        let queue = std::iter::from_fn(|| pieces.lock().ok()?.next());
        queue.map(|(place, (depth, piece))| (place, print_piece(depth, piece))).collect::<Vec<_>>()
    };
    let mut printed = std::thread::scope(|scope| {
        let helper = crate::stack::spawn(scope, work);
        let mut send = move |depth, piece| _ = sender.send((depth, piece));
        send(0, Piece::Opening(quote!(#head {}).to_string()));
        parts.for_each(|part| split(part, 1, &mut send));
        send(0, Piece::Closing);
        drop(send);
        let mut printed = work();
        printed.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        printed
    });
    printed.sort_unstable_by_key(|&(place, _)| place);
    printed.into_iter().map(|(_, text)| text).collect()
}

fn split(code: TokenStream, depth: usize, send: &mut dyn FnMut(usize, Piece)) {
    let (mut item, mut keyword) = (Vec::new(), None);
    for token in code {
        if let TokenTree::Ident(word) = &token {
            keyword = keyword.or(["mod", "fn", "static", "const", "use"].into_iter().find(|&each| word == each));
        }
        let is_block = matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        let is_end =
            matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ';') || is_block && keyword == Some("fn");
        match token {
            TokenTree::Group(body) if is_block && keyword == Some("mod") => {
                send(depth, Piece::Opening(quote!(#(#item)* {}).to_string()));
                split(into_stream(body), depth + 1, send);
                send(depth, Piece::Closing);
            }
            _ if is_end => send(depth, Piece::Item(TokenStream::from_iter(item.drain(..).chain([token])).to_string())),
            _ => {
                item.push(token);
                continue;
            }
        }
        (_, keyword) = (item.clear(), None);
    }
}

/// Once the group is gone, its tokens can be taken without a copy.
fn into_stream(group: proc_macro2::Group) -> TokenStream {
    group.stream()
}

fn print_piece(depth: usize, piece: Piece) -> syn::Result<String> {
    let lines = match piece {
        Piece::Item(item) => print(&item)?,
        Piece::Opening(module) => print(&module)?.trim_end().trim_end_matches('}').to_owned(),
        Piece::Closing => "}".to_owned(),
    };
    let indent = "    ".repeat(depth);
    Ok(lines.lines().flat_map(|line| [&indent, line, "\n"]).collect())
}

/// The item loses all its parentheses first, and the printer puts back those that it needs.
fn print(item: &str) -> syn::Result<String> {
    struct Bare;
    impl VisitMut for Bare {
        fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
            while let syn::Expr::Paren(outer) = expr {
                *expr = std::mem::replace(&mut outer.expr, syn::Expr::PLACEHOLDER);
            }
            syn::visit_mut::visit_expr_mut(self, expr);
        }
    }
    let mut file = syn::parse_str(item)?;
    Bare.visit_file_mut(&mut file);
    Ok(prettyplease::unparse(&file))
}
