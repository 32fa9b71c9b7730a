//! Reading a line of input as JSON-RPC, and the error that answers it when it is not.

use std::fmt::{self, Display};
use std::io::{self, BufRead, BufReader, Read};

use rmcp::model::{ClientJsonRpcMessage, ClientRequest, ErrorCode, JsonRpcMessage, JsonRpcRequest};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};

use crate::text::without_lone_surrogates;

const MAX_LINE_BYTES: u64 = 16 << 20;
/// A line past `MAX_LINE_BYTES` is searched for its id this much further, which bounds the memory that a key can take.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;
/// A batch's replies are held in memory until the last is ready.
const MAX_BATCH: usize = 256;

pub enum InputLine {
    Single(Incoming),
    /// The protocol's version 2025-03-26 allows an array of messages, which is answered by an array.
    Batch(Vec<Incoming>),
}

pub enum Incoming {
    Valid(Box<ClientJsonRpcMessage>),
    Malformed {
        reply: Value,
    },
    /// A blank line, a response or a malformed notification. None of these may be answered.
    Ignored,
}

/// Returns `None` at the end of the input.
pub fn read_line(input: &mut impl BufRead) -> io::Result<Option<InputLine>> {
    let mut line = RestOfLine { input, has_ended: false };
    let mut bytes = Vec::new();
    let length = line.by_ref().take(MAX_LINE_BYTES + 1).read_to_end(&mut bytes)?;
    if length as u64 > MAX_LINE_BYTES {
        // The TypeScript SDK writes the id last.
        let id = find_id(bytes.chain(line.by_ref().take(MAX_SEARCHED_BYTES)));
        io::copy(&mut line, &mut io::sink())?;
        let reason = format!("the message is over the limit of {} MiB", MAX_LINE_BYTES >> 20);
        return Ok(Some(InputLine::Single(malformed(id, ErrorCode::INVALID_REQUEST, reason))));
    }
    Ok((length > 0).then(|| parse_line(&String::from_utf8_lossy(&bytes))))
}

fn parse_line(line: &str) -> InputLine {
    let json = without_lone_surrogates(line.trim_start_matches('\u{feff}').trim());
    if json.is_empty() {
        return InputLine::Single(Incoming::Ignored);
    }
    InputLine::Single(match serde_json::from_str(&json) {
        Ok(Value::Array(messages)) if (1..=MAX_BATCH).contains(&messages.len()) => {
            return InputLine::Batch(messages.into_iter().map(classify).collect());
        }
        Ok(Value::Array(_)) => malformed(
            Value::Null,
            ErrorCode::INVALID_REQUEST,
            format!("a batch must hold 1 to {MAX_BATCH} messages"),
        ),
        Ok(message) => classify(message),
        Err(cause) => malformed(
            find_id(json.as_bytes()),
            ErrorCode::PARSE_ERROR,
            format!("the line cannot be read as JSON: {cause}"),
        ),
    })
}

/// The members decide what a message is, since rmcp takes a request with a bad id for a notification.
fn classify(message: Value) -> Incoming {
    let id = message.get("id").cloned();
    if !message["method"].is_string() {
        let is_response = message.get("method").is_none()
            && (message.get("result").is_some() || message.get("error").is_some());
        if is_response {
            return Incoming::Ignored;
        }
        return malformed(
            id.unwrap_or_default(),
            ErrorCode::INVALID_REQUEST,
            "a request is an object with a string `method`",
        );
    }
    let Some(id) = id else {
        return match serde_json::from_value(message) {
            Ok(notification) => Incoming::Valid(Box::new(JsonRpcMessage::Notification(notification))),
            Err(_) => Incoming::Ignored,
        };
    };
    if message["jsonrpc"] != "2.0" || !(id.is_string() || id.is_i64()) {
        return malformed(
            id,
            ErrorCode::INVALID_REQUEST,
            "a request has `jsonrpc` \"2.0\", and a string or integer `id`",
        );
    }
    let is_tool_call = message["method"] == "tools/call";
    match serde_json::from_value::<JsonRpcRequest<ClientRequest>>(message) {
        // rmcp would call the method unknown.
        Ok(request) if is_tool_call && !matches!(request.request, ClientRequest::CallToolRequest(_)) => {
            malformed(
                id,
                ErrorCode::INVALID_PARAMS,
                "tools/call takes a string `name` and an object `arguments`",
            )
        }
        Ok(request) => Incoming::Valid(Box::new(JsonRpcMessage::Request(request))),
        Err(_) => {
            malformed(id, ErrorCode::INVALID_PARAMS, "`params` does not have the form that the method takes")
        }
    }
}

fn malformed(id: Value, code: ErrorCode, reason: impl Display) -> Incoming {
    let id = if id.is_string() || id.is_number() { id } else { Value::Null };
    let error = json!({"code": code, "message": reason.to_string()});
    Incoming::Malformed { reply: json!({"jsonrpc": "2.0", "id": id, "error": error}) }
}

/// The id of a message that is too long, too deep or broken further on, without which its client would wait for good.
fn find_id(json: impl Read) -> Value {
    let mut id = Value::Null;
    // The parser objects to being left in the middle of an object, but the id has been kept by then.
    let _ = serde_json::Deserializer::from_reader(BufReader::new(json)).deserialize_map(IdFinder(&mut id));
    id
}

struct IdFinder<'a>(&'a mut Value);

impl<'de> Visitor<'de> for IdFinder<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            if key == "id" {
                *self.0 = members.next_value()?;
                break;
            }
            members.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// Reads up to and including the next line break, and takes nothing after it from the input.
struct RestOfLine<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(buffer.len())];
        let line_break = available.iter().position(|&byte| byte == b'\n');
        let count = line_break.map_or(available.len(), |at| at + 1);
        buffer[..count].copy_from_slice(&available[..count]);
        self.input.consume(count);
        self.has_ended = line_break.is_some();
        Ok(count)
    }
}
