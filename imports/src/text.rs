//! Text as people's tools save it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    BIG5, EUC_KR, Encoding, GBK, MACINTOSH, SHIFT_JIS, UTF_16BE, UTF_16LE, WINDOWS_1252,
};
use projections::api::Question;

use crate::Unreadable;
use crate::import::{excerpt, question};

/// A whole file's text. Windows-1252 is taken as read. Any other code page is only a guess, and
/// comes with a question.
pub fn of_file(
    file: &[u8],
    encoding: Option<&str>,
) -> Result<(String, Option<Question>), Unreadable> {
    match file {
        [0xd0, 0xcf, 0x11, 0xe0, ..] => return Err("this is an old or a password-protected Excel file; save it as xlsx or CSV, with no password".into()),
        [0x1f, 0x8b, ..] => return Err("this file is compressed with gzip; unpack it first".into()),
        _ => {}
    }
    let bytes = ascii_compatible(file);
    // DOS ends a file with Ctrl-Z, and a transfer can pad one with zeros.
    let bytes =
        &bytes[..bytes.iter().rposition(|it| ![0, 0x1a].contains(it)).map_or(0, |last| last + 1)];
    if bytes.contains(&0) {
        return Err(
            "this is no table and no calendar; import CSV, TSV, xlsx, JSON or iCalendar".into()
        );
    }
    let in_code_page =
        |page: &'static Encoding| page.decode_without_bom_handling(bytes).0.into_owned();
    let error = match std::str::from_utf8(bytes) {
        Ok(text) => return Ok((text.into(), None)),
        Err(error) => error,
    };
    if let Some(label) = encoding {
        let page = Encoding::for_label(label.as_bytes());
        return Ok((
            in_code_page(
                page.ok_or(format!("{} is no encoding such as shift_jis", excerpt(label)))?,
            ),
            None,
        ));
    }
    let (valid, rest) = bytes.split_at(error.valid_up_to());
    let line = 1 + valid.iter().filter(|it| **it == b'\n').count();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(64 << 10)], rest.len() <= 64 << 10);
    let guess = detector.guess(None, Utf8Detection::Deny);
    let is_western = guess == WINDOWS_1252 || in_code_page(guess) == in_code_page(WINDOWS_1252);
    let guess = match is_western {
        true if seems_mac_roman(bytes) => MACINTOSH,
        true => return Ok((in_code_page(WINDOWS_1252), None)),
        false => guess,
    };
    // A few words are too little for the detector to tell these apart.
    let fits =
        |page: &&'static Encoding| *page != guess && !page.decode_without_bom_handling(bytes).1;
    let pages = [guess]
        .into_iter()
        .chain([SHIFT_JIS, EUC_KR, GBK, BIG5, WINDOWS_1252].into_iter().filter(fits));
    let answer = |page: &'static Encoding| {
        let text = in_code_page(page);
        (
            page.name(),
            format!("{}: {}", page.name(), excerpt(text.lines().nth(line - 1).unwrap_or_default())),
        )
    };
    let answers: Vec<_> = pages.map(answer).collect();
    let message = format!(
        "line {line} is not Unicode, and looks like {}. Which encoding is it?",
        guess.name()
    );
    let answers: Vec<_> = answers.iter().map(|(value, label)| (*value, label.as_str())).collect();
    Ok((in_code_page(guess), Some(question("encoding", message, &answers))))
}

/// Its accented letters are where Windows-1252 has rare signs or nothing.
fn seems_mac_roman(bytes: &[u8]) -> bool {
    let is_odd = |it: &u8| matches!(it, 0x81 | 0x87..=0x8a | 0x8d..=0x90 | 0x9a | 0x9d | 0x9f);
    bytes.iter().any(is_odd) && !bytes.iter().any(|it| *it >= 0xe0)
}

/// With no byte order mark, UTF-16 is told by the zeros beside its first letters.
pub fn unmarked_utf16(file: &[u8]) -> Option<&'static Encoding> {
    match file {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// The file without its byte order mark, and with UTF-16 turned to UTF-8, so that line ends can be
/// found byte by byte.
pub fn ascii_compatible(file: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, rest) = match (Encoding::for_bom(file), unmarked_utf16(file)) {
        (Some((encoding, mark)), _) => (encoding, &file[mark..]),
        (None, Some(encoding)) => (encoding, file),
        (None, None) => return file.into(),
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
