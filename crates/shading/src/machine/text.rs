//! The patterns of `printf` and `format`, and light categories.

use crate::limits;
use crate::strings::Strings;

/// The most digits or columns that one conversion may ask for.
const WIDEST: usize = 200;

/// Fills in a pattern as C's `printf` does. The operands are those of
/// [`crate::program::Service::Format`]. A conversion prints a value of any type, with a space
/// between components.
pub fn format(operands: &[f32], strings: &Strings) -> String {
    let pattern = strings.text(operands[0]);
    let (mut rest, mut values) = (&*pattern, &operands[1..]);
    let mut text = String::new();
    while let Some((plain, after)) = rest.split_once('%')
        && text.len() <= limits::STRING_BYTES
    {
        text += plain;
        let after_options =
            after.trim_start_matches(|letter: char| letter.is_ascii_digit() || "-+. ".contains(letter));
        let options = &after[..after.len() - after_options.len()];
        let mut letters = after_options.chars();
        match (letters.next(), values) {
            (Some('%'), _) => text.push('%'),
            (Some(conversion), [count, following @ ..]) => {
                let value;
                (value, values) = following.split_at((*count as usize).max(1));
                let shown: Vec<_> = match *count {
                    0.0 => vec![pad(strings.text(value[0]).to_string(), options)],
                    _ => {
                        value.iter().map(|&value| pad(number(value, conversion, options), options)).collect()
                    }
                };
                text += &shown.join(" ");
            }
            (conversion, _) => text.extend(['%'].into_iter().chain(options.chars()).chain(conversion)),
        }
        rest = letters.as_str();
    }
    text + rest
}

fn number(value: f32, conversion: char, options: &str) -> String {
    let digits = options.split_once('.').map(|(_, digits)| digits.parse().unwrap_or(0).min(WIDEST));
    let shown = match (conversion, digits) {
        ('d' | 'i', _) => format!("{:01$}", value as i64, digits.unwrap_or(0)),
        ('g', None) => value.to_string(),
        ('e', _) => format!("{value:.*e}", digits.unwrap_or(6)),
        _ => format!("{value:.*}", digits.unwrap_or(6)),
    };
    if options.contains('+') && !shown.starts_with('-') { format!("+{shown}") } else { shown }
}

fn pad(shown: String, options: &str) -> String {
    let columns = options.split('.').next().unwrap_or_default().trim_start_matches(['-', '+', ' ']);
    let width = columns.parse().unwrap_or(0).min(WIDEST);
    if options.contains('-') {
        format!("{shown:<width$}")
    } else if columns.starts_with('0') {
        let (sign, digits) = shown.split_at(usize::from(shown.starts_with(['-', '+'])));
        format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len()))
    } else {
        format!("{shown:>width$}")
    }
}

/// Whether a light in the comma-separated `categories` meets `wanted`: names, each perhaps negated
/// by `-`, joined by `&` and, more loosely, `|`. `*` is any category at all.
pub fn in_category(wanted: &str, categories: &str) -> bool {
    let has = |name: &str| match name.trim() {
        "" => true,
        "*" => !categories.is_empty(),
        name => categories.split(',').any(|category| category.trim() == name),
    };
    let meets = |term: &str| term.trim().strip_prefix('-').map_or_else(|| has(term), |name| !has(name));
    wanted.split('|').any(|terms| terms.split('&').all(meets))
}
