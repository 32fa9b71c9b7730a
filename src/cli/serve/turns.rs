//! Stdio, one tool call at a time.
//!
//! Left alone, rmcp reads ahead without limit, and drops what it has not answered soon after the input ends.

use std::future::{Future, pending};
use std::io;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{Stdin, Stdout};

pub struct Turns {
    inner: AsyncRwTransport<RoleServer, Stdin, Stdout>,
    owes_answer: bool,
    has_begun: bool,
}

pub fn stdio() -> Turns {
    Turns {
        inner: AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout()),
        owes_answer: false,
        has_begun: false,
    }
}

impl Transport<RoleServer> for Turns {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.owes_answer = false;
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        if self.owes_answer {
            // The server drops this future in order to send, and then asks again.
            pending::<()>().await;
        }
        loop {
            let message = self.inner.receive().await?;
            if let JsonRpcMessage::Request(request) = &message {
                self.owes_answer = matches!(request.request, ClientRequest::CallToolRequest(_));
                self.has_begun = true;
            }
            // A notification before the first request would end the session.
            if self.has_begun {
                return Some(message);
            }
        }
    }

    fn close(&mut self) -> impl Future<Output = io::Result<()>> + Send {
        self.inner.close()
    }
}
