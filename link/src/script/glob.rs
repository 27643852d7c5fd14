//! Patterns for names, with `*`, `?` and `[a-z]`.

/// If the first element of a pattern takes a byte, the rest of the pattern.
fn step(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    match pattern {
        [] => None,
        [b'?', rest @ ..] => Some(rest),
        [b'\\', quoted, rest @ ..] => (*quoted == byte).then_some(rest),
        [b'[', rest @ ..] if let Some(end) = rest.iter().position(|&each| each == b']') => {
            let is_negated = matches!(rest[0], b'!' | b'^');
            let set = &rest[usize::from(is_negated)..end];
            let in_range = set.windows(3).any(|range| range[1] == b'-' && (range[0]..=range[2]).contains(&byte));
            let is_listed =
                |(at, &each): (usize, &u8)| each == byte && (each != b'-' || at == 0 || at + 1 == set.len());
            ((in_range || set.iter().enumerate().any(is_listed)) != is_negated).then_some(&rest[end + 1..])
        }
        [own, rest @ ..] => (*own == byte).then_some(rest),
    }
}

pub fn matches(pattern: &str, mut name: &[u8]) -> bool {
    let mut pattern = pattern.as_bytes();
    // What follows the latest star, and the name from where that was last tried. Earlier stars need no second try.
    let mut retry = None;
    loop {
        if let [b'*', rest @ ..] = pattern {
            if rest.is_empty() {
                return true;
            }
            pattern = rest;
            retry = Some((pattern, name));
            continue;
        }
        let Some((&byte, later)) = name.split_first() else { return pattern.is_empty() };
        (pattern, name) = match (step(pattern, byte), retry) {
            (Some(rest), _) => (rest, later),
            (None, Some((after_star, tried))) => *retry.insert((after_star, &tried[1..])),
            (None, None) => return false,
        };
    }
}
