//! Bytes from any editor to text with `\n` line ends.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub struct Decoded {
    pub text: String,
    pub form: Form,
    /// Set when the encoding had to be guessed or some bytes were lost.
    pub warning: Option<&'static str>,
}

/// How a file's text is written as bytes.
#[derive(Clone, Copy)]
pub struct Form {
    encoding: &'static Encoding,
    marked: bool,
}

/// Fails on what is not text at all.
pub fn decode(bytes: &[u8]) -> Result<Decoded, &'static str> {
    let mut decoded = decode_exactly(bytes)?;
    if decoded.text.contains('\r') {
        decoded.text = decoded.text.replace("\r\n", "\n").replace('\r', "\n");
    }
    Ok(decoded)
}

/// Keeps the line ends as they are.
pub fn decode_exactly(bytes: &[u8]) -> Result<Decoded, &'static str> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, lossy) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if text.contains('\0') {
        return Err("it holds NUL bytes, so it is not text");
    }
    let warning = if lossy {
        Some("some bytes are not valid text and were replaced; save it as UTF-8")
    } else if encoding == WINDOWS_1252 {
        Some("it is not UTF-8 and was read as Windows-1252; save it as UTF-8")
    } else {
        None
    };
    Ok(Decoded { text: text.into_owned(), form: Form { encoding, marked: mark > 0 }, warning })
}

impl Form {
    /// `None` for plain UTF-8, which every client reads.
    pub fn unusual(self) -> Option<String> {
        let mark = if self.marked { " with a byte order mark" } else { "" };
        (self.marked || self.encoding != UTF_8).then(|| format!("{}{mark}", self.encoding.name()))
    }

    /// `None` if the encoding lacks one of the characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = format!("{}{text}", if self.marked { "\u{feff}" } else { "" });
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let order = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Some(text.encode_utf16().flat_map(order).collect());
        }
        let (bytes, _, lossy) = self.encoding.encode(&text);
        (!lossy).then(|| bytes.into_owned())
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=127, 0, _, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, _, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        // One stray byte must not turn a UTF-8 file's other letters into mojibake.
        _ if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) => UTF_8,
        _ => WINDOWS_1252,
    }
}
