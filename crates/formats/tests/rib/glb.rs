//! The binary container of glTF. The tests of `render` use this file too.

pub fn container(json: &str, buffer: &[u8]) -> Vec<u8> {
    let word = |value: usize| (value as u32).to_le_bytes();
    let chunk = |kind: &[u8; 4], contents: &[u8], padding: u8| {
        let length = contents.len().next_multiple_of(4);
        [&word(length), kind, contents, &vec![padding; length - contents.len()]].concat()
    };
    let chunks = [chunk(b"JSON", json.as_bytes(), b' '), chunk(b"BIN\0", buffer, 0)].concat();
    [b"glTF", &word(2)[..], &word(12 + chunks.len()), &chunks].concat()
}
