//! Bytes as text. A byte order mark or the user names the encoding, and otherwise it is UTF-8.
//! Nothing is guessed, since a wrong guess would reach players.

use std::io::Read;

use api::Question;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::import::{excerpt, question};

/// The encodings that the question offers. Any label of the WHATWG Encoding Standard is accepted.
const OFFERED: &str =
    "windows-1252 windows-1250 windows-1251 windows-1254 macintosh shift_jis euc-kr gbk big5";

/// Reads `file` as UTF-8. With no byte order mark and no `encoding`, its bytes pass as they are,
/// valid or not.
pub fn reader(file: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(encoding.is_none())
        .bom_override(true)
        .strip_bom(true)
        .build(file)
}

/// Reads all of `file` through [`reader`].
pub fn utf8(file: &[u8], encoding: Option<&'static Encoding>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(file.len());
    reader(file, encoding).read_to_end(&mut bytes).expect("a slice can always be read");
    bytes
}

pub fn encoding(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| format!("{} is no encoding such as windows-1252", excerpt(label)))
}

/// The encoding that `label` names, unless the file is UTF-8. A script may give one label for all
/// its files, and it must not garble those.
pub fn named(label: Option<&str>, file: &[u8]) -> Result<Option<&'static Encoding>, String> {
    let named = label.map(encoding).transpose()?;
    Ok(named.filter(|_| file.contains(&0) || str::from_utf8(file).is_err()))
}

/// The question to ask if `line` is not UTF-8. Each answer shows how the line would read.
pub fn doubt(number: usize, line: &[u8]) -> Option<Question> {
    let first_fault = str::from_utf8(line).err()?.valid_up_to();
    let shown = &line[first_fault.saturating_sub(30)..];
    let answer = |label: &'static str| {
        let (text, has_faults) =
            Encoding::for_label(label.as_bytes())?.decode_without_bom_handling(shown);
        (!has_faults).then(|| (label, format!("{label}: {}", excerpt(text.trim()))))
    };
    let answers: Vec<_> = OFFERED.split(' ').filter_map(answer).collect();
    let answers: Vec<_> = answers.iter().map(|(value, label)| (*value, label.as_str())).collect();
    let message = format!("line {number} is not UTF-8. Which encoding shows it rightly?");
    Some(question("encoding", message, &answers))
}
