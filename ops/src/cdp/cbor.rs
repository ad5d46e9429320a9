//! The browser's own encoding of messages, to and from JSON. It is CBOR, with three habits that no library shares:
//! each map and array is in an envelope that gives its size, a plain byte string is UTF-16, and bytes carry a tag.

use std::io::{self, ErrorKind, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use serde::Serializer as _;
use serde_json::Serializer;
use serde_json::ser::Formatter;

// The major types, in a byte's three high bits.
const UNSIGNED: u8 = 0x00;
const NEGATIVE: u8 = 0x20;
const UTF16: u8 = 0x40;
const UTF8: u8 = 0x60;
// Whole bytes.
const ARRAY: u8 = 0x9f;
const MAP: u8 = 0xbf;
const BYTES: u8 = 0xd6;
const FALSE: u8 = 0xf4;
const TRUE: u8 = 0xf5;
const NULL: u8 = 0xf6;
const DOUBLE: u8 = 0xfb;
const END: u8 = 0xff;
/// Four bytes of size follow it.
const ENVELOPE: [u8; 3] = [0xd8, 0x18, 0x5a];
const HEADER_SIZE: usize = ENVELOPE.len() + 4;

/// The size of the message that `start` begins. `None` until enough of it is there.
pub fn message_size(start: &[u8]) -> io::Result<Option<usize>> {
    let Some(header) = start.get(..HEADER_SIZE) else { return Ok(None) };
    let size = take(&mut header.strip_prefix(&ENVELOPE).ok_or(ErrorKind::InvalidData)?)?;
    Ok(Some(HEADER_SIZE + u32::from_be_bytes(size) as usize))
}

/// Writes one message. After an error, `json` has as much of it as could be read.
pub fn to_json(mut cbor: &[u8], json: &mut impl Write) -> io::Result<()> {
    // Each open map or array, with how many keys and values it has had.
    let mut open: Vec<(u8, usize)> = Vec::new();
    loop {
        if cbor.starts_with(&ENVELOPE) {
            take::<HEADER_SIZE>(&mut cbor)?;
        }
        let [first] = take(&mut cbor)?;
        if let Some((kind, count)) = open.last_mut().filter(|_| first != END) {
            if *count > 0 {
                json.write_all(if *kind == MAP && *count % 2 == 1 { b":" } else { b"," })?;
            }
            *count += 1;
        }
        match first {
            MAP | ARRAY => {
                open.push((first, 0));
                json.write_all(if first == MAP { b"{" } else { b"[" })?;
            }
            END => json.write_all(if open.pop().ok_or(ErrorKind::InvalidData)?.0 == MAP { b"}" } else { b"]" })?,
            _ => write_scalar(first, &mut cbor, json)?,
        }
        if open.is_empty() {
            return Ok(());
        }
    }
}

fn write_scalar(first: u8, cbor: &mut &[u8], json: &mut impl Write) -> io::Result<()> {
    match (first, first & 0xe0) {
        (FALSE, _) => json.write_all(b"false"),
        (TRUE, _) => json.write_all(b"true"),
        (NULL, _) => json.write_all(b"null"),
        (DOUBLE, _) => match f64::from_be_bytes(take(cbor)?) {
            // A whole number must read as an integer, and adding 0 takes the sign off -0.
            number if number.is_finite() => write!(json, "{}", number + 0.0),
            _ => json.write_all(b"null"),
        },
        (_, UNSIGNED) => write!(json, "{}", take_number(first, cbor)?),
        (_, NEGATIVE) => write!(json, "{}", -1 - i128::from(take_number(first, cbor)?)),
        (BYTES, _) | (_, UTF8 | UTF16) => {
            json.write_all(b"\"")?;
            write_string(first, cbor, json)?;
            json.write_all(b"\"")
        }
        _ => Err(ErrorKind::InvalidData.into()),
    }
}

fn write_string(first: u8, cbor: &mut &[u8], json: &mut impl Write) -> io::Result<()> {
    let [head] = if first == BYTES { take(cbor)? } else { [first] };
    let size = usize::try_from(take_number(head, cbor)?).unwrap_or(usize::MAX);
    let bytes = cbor.split_off(..size).ok_or(ErrorKind::UnexpectedEof)?;
    if first == BYTES {
        let mut base64 = EncoderWriter::new(json, &BASE64_STANDARD);
        return base64.write_all(bytes).and_then(|()| base64.finish().map(drop));
    }
    if first & 0xe0 == UTF8 {
        return match str::from_utf8(bytes) {
            Ok(text) => escape(text, json),
            // The browser's own JSON leaves out the bytes that are not UTF-8 too.
            Err(_) => bytes.utf8_chunks().try_for_each(|chunk| escape(chunk.valid(), json)),
        };
    }
    let mut text = String::with_capacity(size);
    for character in char::decode_utf16(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes)) {
        match character {
            Ok(character) => text.push(character),
            Err(half) => {
                escape(&std::mem::take(&mut text), json)?;
                write!(json, "\\u{:04x}", half.unpaired_surrogate())?;
            }
        }
    }
    escape(&text, json)
}

fn escape(text: &str, json: &mut impl Write) -> io::Result<()> {
    struct Unquoted;
    impl Formatter for Unquoted {
        fn begin_string<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
            Ok(())
        }
        fn end_string<W: ?Sized + Write>(&mut self, _: &mut W) -> io::Result<()> {
            Ok(())
        }
    }
    Ok(Serializer::with_formatter(json, Unquoted).serialize_str(text)?)
}

fn take<const N: usize>(cbor: &mut &[u8]) -> io::Result<[u8; N]> {
    let (bytes, rest) = cbor.split_first_chunk().ok_or(ErrorKind::UnexpectedEof)?;
    *cbor = rest;
    Ok(*bytes)
}

/// The value or the size that `first` has in its five low bits, or says that the next bytes have.
fn take_number(first: u8, cbor: &mut &[u8]) -> io::Result<u64> {
    match first & 0x1f {
        small @ ..24 => Ok(small.into()),
        24 => Ok(u8::from_be_bytes(take(cbor)?).into()),
        25 => Ok(u16::from_be_bytes(take(cbor)?).into()),
        26 => Ok(u32::from_be_bytes(take(cbor)?).into()),
        27 => Ok(u64::from_be_bytes(take(cbor)?)),
        _ => Err(ErrorKind::InvalidData.into()),
    }
}

/// One message, from valid JSON. It is read here, since serde's strings cannot hold half a surrogate pair.
pub fn from_json(mut json: &str) -> Option<Vec<u8>> {
    let (mut cbor, mut open) = (Vec::with_capacity(json.len() + 64), Vec::new());
    while let Some(first) = json.bytes().next() {
        let rest = json.get(1..)?;
        json = match first {
            b'{' | b'[' => {
                cbor.extend(ENVELOPE.into_iter().chain([0; 4]));
                open.push(cbor.len());
                cbor.push(if first == b'{' { MAP } else { ARRAY });
                rest
            }
            b'}' | b']' => {
                cbor.push(END);
                let start = open.pop()?;
                let size = u32::try_from(cbor.len() - start).ok()?;
                cbor[start - 4..start].copy_from_slice(&size.to_be_bytes());
                rest
            }
            b'"' => put_string(rest, &mut cbor)?,
            b',' | b':' | b' ' | b'\t' | b'\n' | b'\r' => rest,
            _ => put_word(json, &mut cbor)?,
        };
    }
    Some(cbor)
}

/// Gives the JSON that follows the word or the number.
fn put_word<'a>(json: &'a str, cbor: &mut Vec<u8>) -> Option<&'a str> {
    let (word, rest) = json.split_at(json.find([',', ']', '}'])?);
    match word.trim_ascii_end() {
        "false" => cbor.push(FALSE),
        "true" => cbor.push(TRUE),
        "null" => cbor.push(NULL),
        number => match number.parse::<f64>().map(|number| (number, number as i32)).ok()? {
            (number, whole) if f64::from(whole) != number => cbor.extend([DOUBLE].iter().chain(&number.to_be_bytes())),
            (_, whole @ 0..) => put_number(UNSIGNED, whole.unsigned_abs(), cbor),
            (_, whole) => put_number(NEGATIVE, whole.unsigned_abs() - 1, cbor),
        },
    }
    Some(rest)
}

/// Takes the JSON after a string's first quote, and gives that after its last. As in the browser's own conversion, a
/// string is UTF-16 unless it is all ASCII.
fn put_string<'a>(mut json: &'a str, cbor: &mut Vec<u8>) -> Option<&'a str> {
    let mut units = Vec::new();
    loop {
        let end = json.bytes().position(|byte| matches!(byte, b'"' | b'\\'))?;
        let (plain, is_last) = (&json[..end], json.as_bytes()[end] == b'"');
        json = &json[end + 1..];
        if is_last && units.is_empty() && plain.is_ascii() {
            put_number(UTF8, plain.len().try_into().ok()?, cbor);
            cbor.extend_from_slice(plain.as_bytes());
            return Some(json);
        }
        units.extend(plain.encode_utf16());
        if is_last {
            break;
        }
        let escaped;
        (escaped, json) = json.split_at_checked(if json.starts_with('u') { 5 } else { 1 })?;
        units.push(match escaped.as_bytes()[0] {
            b'u' => u16::from_str_radix(&escaped[1..], 16).ok()?,
            b'b' => 0x08,
            b't' => 0x09,
            b'n' => 0x0a,
            b'f' => 0x0c,
            b'r' => 0x0d,
            itself => itself.into(),
        });
    }
    let length = u32::try_from(units.len()).ok()?;
    if units.iter().all(|unit| *unit < 0x80) {
        put_number(UTF8, length, cbor);
        cbor.extend(units.iter().map(|unit| *unit as u8));
    } else {
        put_number(UTF16, length.checked_mul(2)?, cbor);
        cbor.extend(units.iter().flat_map(|unit| unit.to_le_bytes()));
    }
    Some(json)
}

fn put_number(major: u8, number: u32, cbor: &mut Vec<u8>) {
    match number.to_be_bytes() {
        [0, 0, 0, small @ ..24] => cbor.push(major | small),
        [0, 0, 0, low] => cbor.extend([major | 24, low]),
        [0, 0, high, low] => cbor.extend([major | 25, high, low]),
        all => cbor.extend([major | 26].into_iter().chain(all)),
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value, json};

    use super::*;

    fn as_json(cbor: &[u8]) -> io::Result<String> {
        let mut json = Vec::new();
        to_json(cbor, &mut json).map(|()| String::from_utf8(json).unwrap())
    }

    fn random_value(random: &mut Rng, depth: usize) -> Value {
        let alphabet = ['a', '"', '\\', 'u', '/', '\n', '\r', '\t', '\0', '\x08', '\x0c', ',', ']', 'é', '語', '😀'];
        let text = |random: &mut Rng| -> String {
            let (length, letters) = (random.choice([0, 3, 23, 24, 300]).unwrap(), random.usize(1..=alphabet.len()));
            (0..length).map(|_| alphabet[random.usize(..letters)]).collect()
        };
        match random.usize(..if depth == 0 { 5 } else { 7 }) {
            0 => random.choice([Value::Null, true.into(), false.into()]).unwrap(),
            1 => (random.i64(..) >> random.u8(12..64)).into(),
            2 => (f64::from(random.i32(..)) + 0.25).into(),
            3 | 4 => text(random).into(),
            5 => (0..random.usize(..4)).map(|_| random_value(random, depth - 1)).collect(),
            _ => (0..random.usize(..4)).map(|_| (text(random), random_value(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn any_message_comes_back_the_same() {
        let mut random = Rng::with_seed(3);
        for _ in 0..crate::fuzz_rounds(1000) {
            let message = json!({ "params": random_value(&mut random, 4) });
            let cbor = from_json(&if random.bool() { format!("{message}") } else { format!("{message:#}") }).unwrap();
            assert_eq!(message_size(&cbor).unwrap(), Some(cbor.len()));
            assert_eq!(as_json(&cbor).unwrap(), message.to_string());
        }
    }

    #[test]
    fn half_a_surrogate_pair_is_kept() {
        let cbor = from_json(r#"["\ud83d", "\ude00\"\ud83d\ude00\ud83d"]"#).unwrap();
        assert_eq!(as_json(&cbor).unwrap(), r#"["\ud83d","\ude00\"😀\ud83d"]"#);
    }

    #[test]
    fn what_only_the_browser_sends_reads_as_in_its_own_json() {
        let double = |number: f64| [&[DOUBLE][..], &number.to_be_bytes()].concat();
        for (cbor, expected) in [
            (vec![BYTES, 0x44, 0xff, 0, 1, 2], r#""/wABAg==""#),
            (vec![0x63, b'a', 0xe9, b'b'], r#""ab""#),
            (double(f64::NAN), "null"),
            (double(-0.0), "0"),
        ] {
            assert_eq!(as_json(&cbor).unwrap(), expected);
        }
    }

    #[test]
    fn a_message_that_is_cut_short_is_an_error_and_no_damage_is_a_panic() {
        let mut random = Rng::with_seed(4);
        for _ in 0..crate::fuzz_rounds(1000) {
            let mut cbor = from_json(&json!([random_value(&mut random, 3)]).to_string()).unwrap();
            let at = random.usize(..cbor.len());
            assert!(as_json(&cbor[..at]).is_err());
            cbor[at] = random.u8(..);
            drop(as_json(&cbor));
        }
    }
}
