//! Bytes from any editor to text with `\n` line ends.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, IBM866, KOI8_U, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The detector takes its prior from a country's domain. Without a Western one it misreads `naïve` or `£5`.
const WESTERN_DOMAIN: &[u8] = b"uk";

pub struct Decoded {
    pub text: String,
    pub form: ByteForm,
    /// Set when the encoding had to be guessed or some bytes were lost.
    pub warning: Option<String>,
}

/// How a file's text is written as bytes.
#[derive(Clone, Copy)]
pub struct ByteForm {
    encoding: &'static Encoding,
    pub has_bom: bool,
}

/// Fails on what is not text at all.
pub fn decode(bytes: &[u8]) -> Result<Decoded, &'static str> {
    let mut decoded = decode_exactly(bytes)?;
    if decoded.text.contains('\r') {
        decoded.text = decoded.text.replace("\r\n", "\n").replace('\r', "\n");
    }
    Ok(decoded)
}

/// Decodes as `decode` does, but keeps the line ends as they are.
pub fn decode_exactly(bytes: &[u8]) -> Result<Decoded, &'static str> {
    const NOT_TEXT: &str = "it holds NUL bytes, so it is not text";
    let (encoding, bom_length) = match (Encoding::for_bom(bytes), bytes) {
        (Some(marked), _) => marked,
        // The detector does not know UTF-16.
        (None, [1..=127, 0, _, 0, ..]) => (UTF_16LE, 0),
        (None, [0, 1..=127, 0, _, ..]) => (UTF_16BE, 0),
        (None, _) if bytes.contains(&0) => return Err(NOT_TEXT),
        (None, _) if is_mostly_utf8(bytes) => (UTF_8, 0),
        (None, _) => (legacy_encoding(bytes), 0),
    };
    let (text, lossy) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
    if text.contains('\0') {
        return Err(NOT_TEXT);
    }
    let warning = if lossy {
        Some("some bytes are not valid text and were replaced; save it as UTF-8".to_owned())
    } else if encoding.output_encoding() != UTF_8 {
        let name = encoding.name().replace("windows", "Windows");
        Some(format!("it is not UTF-8 and was read as {name}; save it as UTF-8"))
    } else {
        None
    };
    Ok(Decoded { text: text.into_owned(), form: ByteForm { encoding, has_bom: bom_length > 0 }, warning })
}

/// The detector gives up on UTF-8 at the first stray byte, which would garble all of a file's other letters.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let letters = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
    let faults = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty());
    letters.count() >= faults.count()
}

fn legacy_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let guess = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny);
    // No current editor saves in these two, and Western punctuation is sometimes taken for them.
    if guess == IBM866 || guess == KOI8_U { WINDOWS_1252 } else { guess }
}

impl ByteForm {
    /// Describes the form, unless it is plain UTF-8, which every client reads.
    pub fn unusual(self) -> Option<String> {
        let mark = if self.has_bom { " with a byte order mark" } else { "" };
        (self.has_bom || self.encoding != UTF_8).then(|| format!("{}{mark}", self.encoding.name()))
    }

    /// Returns `None` if the encoding lacks one of the characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = format!("{}{text}", if self.has_bom { "\u{feff}" } else { "" });
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let order = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Some(text.encode_utf16().flat_map(order).collect());
        }
        let (bytes, _, lossy) = self.encoding.encode(&text);
        (!lossy).then(|| bytes.into_owned())
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251};

    use super::*;

    #[test]
    fn legacy_encodings_are_read_and_named() {
        let western =
            ["thé", "naïve", "£5", "5 µs", "don’t", "Größe", "65 °C"].map(|text| (WINDOWS_1252, text));
        let others = [
            (SHIFT_JIS, "お茶を淹れる方法を説明します。"),
            (GBK, "生成数据库迁移脚本并检查结果。"),
            (BIG5, "產生資料庫遷移腳本並檢查結果。"),
            (EUC_KR, "녹차를 우리는 방법을 설명합니다."),
            (WINDOWS_1251, "Заваривает зелёный чай."),
        ];
        for (encoding, words) in western.into_iter().chain(others) {
            let text = format!("---\nname: tea\ndescription: Brew {words} now.\n---\n");
            let bytes = encoding.encode(&text).0;
            let decoded = decode(&bytes).unwrap();
            assert_eq!(decoded.text, text);
            assert!(decoded.warning.unwrap().to_lowercase().contains(&encoding.name().to_lowercase()));
            assert_eq!(decoded.form.encode(&text).unwrap(), *bytes);
        }
    }

    #[test]
    fn a_stray_byte_costs_a_utf8_file_only_that_byte() {
        let decoded = decode(b"th\xC3\xA9 and caf\xE9 au lait").unwrap();
        assert_eq!(decoded.text, "thé and caf\u{fffd} au lait");
        assert!(decoded.warning.is_some());
    }
}
