//! Text as people's tools save it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The file without its byte order mark, and with UTF-16 turned to UTF-8, so that line ends can be
/// found byte by byte.
pub fn ascii_compatible(file: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, rest) = match (Encoding::for_bom(file), file) {
        (Some((encoding, mark)), _) => (encoding, &file[mark..]),
        (None, [1..=255, 0, 1..=255, 0, ..]) => (UTF_16LE, file),
        (None, [0, 1..=255, 0, 1..=255, ..]) => (UTF_16BE, file),
        (None, _) => return file.into(),
    };
    if encoding.is_ascii_compatible() {
        return rest.into();
    }
    encoding.decode_without_bom_handling(rest).0.into_owned().into_bytes().into()
}

/// UTF-8 where it is valid, and otherwise what older Windows programs write.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    std::str::from_utf8(bytes)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Cow::Borrowed)
}
