//! JSON-RPC on a pair of streams, one request at a time, with a reply to every one.
//!
//! rmcp's own transport reads ahead without limit, drops what it has not answered soon after the input ends,
//! and is silent on a line that it cannot parse.

use std::collections::VecDeque;
use std::future::{Future, pending, ready};
use std::io::{self, BufRead, Write};
use std::sync::mpsc::Sender;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;

use super::message::{Incoming, InputLine, read_line};

/// Its reads and writes block, which holds up nothing, since no request is under way during either.
pub struct SerialTransport<R, W> {
    input: R,
    output: W,
    /// The messages of the current line that have not been dealt with.
    queued: VecDeque<Incoming>,
    /// The replies so far, when the current line is a batch.
    batch_replies: Option<Vec<Value>>,
    owes_reply: bool,
    /// rmcp has no way to hear why a stream ended, so the error goes past it.
    errors: Sender<io::Error>,
    has_failed: bool,
}

impl<R: BufRead, W: Write> SerialTransport<R, W> {
    pub fn new(input: R, output: W, errors: Sender<io::Error>) -> Self {
        Self {
            input,
            output,
            queued: VecDeque::new(),
            batch_replies: None,
            owes_reply: false,
            errors,
            has_failed: false,
        }
    }

    /// The next well-formed message. Those before it that are malformed get their errors here.
    fn next_message(&mut self) -> io::Result<Option<ClientJsonRpcMessage>> {
        loop {
            match self.queued.pop_front() {
                Some(Incoming::Valid(message)) => return Ok(Some(*message)),
                Some(Incoming::Malformed { reply }) => self.reply(reply)?,
                Some(Incoming::Ignored) => {}
                None => {
                    if let Some(replies) = self.batch_replies.take().filter(|replies| !replies.is_empty()) {
                        self.write(&replies.into())?;
                    }
                    match read_line(&mut self.input)? {
                        Some(InputLine::Single(message)) => self.queued.push_back(message),
                        Some(InputLine::Batch(messages)) => {
                            self.queued = messages.into();
                            self.batch_replies = Some(Vec::new());
                        }
                        None => return Ok(None),
                    }
                }
            }
        }
    }

    fn reply(&mut self, reply: Value) -> io::Result<()> {
        let Some(replies) = &mut self.batch_replies else { return self.write(&reply) };
        replies.push(reply);
        Ok(())
    }

    fn write(&mut self, message: &Value) -> io::Result<()> {
        self.output.write_all(format!("{message}\n").as_bytes())?;
        self.output.flush()
    }

    fn fail(&mut self, cause: io::Error) {
        self.has_failed = true;
        let _ = self.errors.send(cause);
    }
}

impl<R: BufRead + Send, W: Write + Send> Transport<RoleServer> for SerialTransport<R, W> {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.owes_reply = false;
        let sent = serde_json::to_value(message).map_err(io::Error::from).and_then(|reply| self.reply(reply));
        if let Err(cause) = sent {
            self.fail(cause);
        }
        ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.owes_reply {
            // The server drops this future in order to send, and then asks again.
            pending::<()>().await;
        }
        // The tasks that rmcp has spawned get their turn before the thread blocks.
        tokio::task::yield_now().await;
        if self.has_failed {
            return None;
        }
        let message = self.next_message().unwrap_or_else(|cause| {
            self.fail(cause);
            None
        });
        self.owes_reply = matches!(message, Some(JsonRpcMessage::Request(_)));
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
