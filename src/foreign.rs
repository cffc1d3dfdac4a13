//! The flags of `prman`, `aqsis` and `rndr`, turned into ours before the command line is parsed.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;

const RENDERERS: [&str; 3] = ["prman", "aqsis", "rndr"];

/// Flags that ask for nothing that changes a picture here, and those of them that take a value.
const PASSED_OVER: [&str; 7] = ["d", "fb", "nc", "nocolor", "beep", "pause", "nostandard"];
const PASSED_OVER_WITH_VALUE: [&str; 5] = ["progressformat", "displays", "priority", "z", "woff"];

/// The command line in our own terms, and whether it was meant for another renderer.
pub fn translate(words: Vec<OsString>) -> (Vec<OsString>, bool) {
    let mut words = words.into_iter().peekable();
    let mut ours: Vec<OsString> = words.next().into_iter().collect();
    let mut is_foreign =
        ours.iter().any(|program| RENDERERS.iter().any(|name| Path::new(program).ends_with(name)));
    while let Some(word) = words.next() {
        if word == "--" {
            ours.extend([word].into_iter().chain(words));
            break;
        }
        let Some(flag) = word.to_str().and_then(|text| text.strip_prefix('-')) else {
            ours.push(word);
            continue;
        };
        // Aqsis takes one dash or two.
        let (is_double, flag) = flag.strip_prefix('-').map_or((false, flag), |flag| (true, flag));
        let (name, attached) =
            flag.split_once(['=', ':']).map_or((flag, None), |(name, value)| (name, Some(value)));
        // A flag's value, and up to `more` numbers after it.
        let mut value = |more: usize, separator: &str| {
            let mut parts = vec![attached.map(OsString::from).or_else(|| words.next()).unwrap_or_default()];
            let is_number = |word: &OsString| word.to_str().is_some_and(|text| text.parse::<f64>().is_ok());
            parts.extend((0..more).map_while(|_| words.next_if(is_number)));
            parts.join(separator.as_ref()).to_string_lossy().into_owned()
        };
        let folders = |option: &str, path: String| {
            let folders = std::env::split_paths(&path)
                .filter(|folder| !["", "&", "@"].iter().any(|mark| folder == *mark));
            folders.map(|folder| format!("--{option}-path={}", folder.display())).collect()
        };
        let mut is_ours = false;
        let translated: Vec<String> = match (name, attached) {
            ("progress" | "Progress" | "p", None) => vec!["--progress".into()],
            ("t", None) => vec!["--stats".into()],
            ("t" | "p" | "P", Some(count)) => {
                threads(count).map(|count| format!("--threads={count}")).into_iter().collect()
            }
            ("res", _) => vec![format!("--size={}", value(1, "x"))],
            ("crop", _) => {
                is_ours = is_double;
                vec![format!("--crop={}", value(3, ","))]
            }
            ("frames", _) => {
                is_ours = is_double;
                vec![format!("--frames={}", value(1, "-"))]
            }
            ("f", _) => vec![format!("--frames={}", value(0, "").replace(':', "-"))],
            ("shaders", _) => folders("shader", value(0, "")),
            ("textures", _) => folders("texture", value(0, "")),
            ("archives", _) => folders("archive", value(0, "")),
            ("endofframe", _) => (value(0, "") != "0").then(|| "--stats".into()).into_iter().collect(),
            ("v" | "verbose", Some(level)) => match level {
                "0" => vec!["--quiet".into()],
                "1" => Vec::new(),
                _ => vec!["--verbose".into()],
            },
            ("help" | "version", None) => vec![format!("--{name}")],
            (_, None) if PASSED_OVER.contains(&name) => Vec::new(),
            _ if PASSED_OVER_WITH_VALUE.contains(&name) => {
                value(0, "");
                Vec::new()
            }
            _ => {
                ours.push(word);
                continue;
            }
        };
        is_foreign |= !(is_ours || is_double && name == "progress");
        ours.extend(translated.into_iter().map(Into::into));
    }
    (ours, is_foreign)
}

/// 0 and `all` mean all cores, and a negative number all but so many.
fn threads(count: &str) -> Option<String> {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get) as i64;
    match count.parse::<i64>() {
        Ok(0) => None,
        Ok(spare @ ..0) => Some((cores + spare).max(1).to_string()),
        _ => (count != "all").then(|| count.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_become_ours_and_ours_stay() {
        for (given, expected, is_foreign) in [
            ("t -Progress -t:4 -res 64 48 a", "t --progress --threads=4 --size=64x48 a", true),
            ("t -crop 0 .5 0 1 -frames 1 2 -d a", "t --crop=0,.5,0,1 --frames=1-2 a", true),
            ("t -shaders=a:&:b --textures c", "t --shader-path=a --shader-path=b --texture-path=c", true),
            ("t -f 5:15 -t -t:0 -v=0 -progressformat=%p", "t --frames=5-15 --stats --quiet", true),
            ("t --crop 0,1,0,1 --frames 3 -q -o x -- -d", "t --crop=0,1,0,1 --frames=3 -q -o x -- -d", false),
            ("/bin/prman", "/bin/prman", true),
        ] {
            let words = |text: &str| text.split(' ').map(OsString::from).collect::<Vec<_>>();
            assert_eq!(translate(words(given)), (words(expected), is_foreign));
        }
    }
}
