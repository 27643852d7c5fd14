//! Tokens as formatted text.
//!
//! Each item is parsed and printed alone. The syntax tree of a whole target would take over 100 MB, and most of a
//! build's time would go to walking and freeing it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::visit_mut::VisitMut;

pub(super) fn format(code: TokenStream) -> syn::Result<String> {
    let mut text = String::new();
    write_items(code, "", &mut text).map(|()| text)
}

fn write_items(code: TokenStream, indent: &str, text: &mut String) -> syn::Result<()> {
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
                let head = print(quote!(#(#item)* {}))?;
                write_lines(head.trim_end().trim_end_matches('}'), indent, text);
                write_items(into_stream(body), &format!("{indent}    "), text)?;
                write_lines("}", indent, text);
            }
            _ if is_end => write_lines(&print(item.drain(..).chain([token]).collect())?, indent, text),
            _ => {
                item.push(token);
                continue;
            }
        }
        (_, keyword) = (item.clear(), None);
    }
    Ok(())
}

/// Once the group is gone, its tokens can be taken without a copy.
fn into_stream(group: proc_macro2::Group) -> TokenStream {
    group.stream()
}

fn write_lines(lines: &str, indent: &str, text: &mut String) {
    lines.lines().for_each(|line| text.extend([indent, line, "\n"]));
}

/// The item loses all its parentheses first, and the printer puts back those that it needs.
fn print(item: TokenStream) -> syn::Result<String> {
    struct Bare;
    impl VisitMut for Bare {
        fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
            while let syn::Expr::Paren(outer) = expr {
                *expr = std::mem::replace(&mut outer.expr, syn::Expr::PLACEHOLDER);
            }
            syn::visit_mut::visit_expr_mut(self, expr);
        }
    }
    let mut file = syn::parse2(item)?;
    Bare.visit_file_mut(&mut file);
    Ok(prettyplease::unparse(&file))
}
