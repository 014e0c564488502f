//! `pngine lsp`: the [editor's features](crate::editor), in the words of the Language Server Protocol.
//!
//! Messages are handled in order, on one thread. Documents are checked only when no message waits, so a burst
//! of keystrokes costs one check.

mod checks;
mod convert;
mod places;
mod refusal;
mod rename;
mod requests;
mod uri;
mod workspace;

use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

use gen_lsp_types::{LspNotificationMethod as NotificationMethod, LspRequestMethod as RequestMethod};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::checks::Checks;
use self::refusal::Refusal;
use self::requests::Client;
use self::workspace::Workspace;
use super::exit::Failure;
use super::terminal;

/// Serve an editor: the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "An editor starts this by itself. docs/editors.md has the lines for VS Code, Neovim and Helix."
)]
pub struct Args {
    /// The folder that `:file` paths may not leave [default: each document's own]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Some editors pass this to every server.
    #[arg(long, hide = true)]
    stdio: bool,
}

struct Server {
    workspace: Workspace,
    checks: Checks,
    /// `None` until the editor has sent `initialize`.
    client: Option<Client>,
    is_shut_down: bool,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let workspace = Workspace::new(args.root.clone());
    let mut server = Server { workspace, checks: Checks::default(), client: None, is_shut_down: false };
    let incoming = listen();
    // The compiler needs a deep stack, and would otherwise start a thread for each keystroke.
    crate::workers::deep(move || {
        while let Some(message) = server.next(&incoming)? {
            match message {
                Message::Notification(exit) if exit.method == NotificationMethod::Exit.as_str() => {
                    // The protocol has the exit code say whether the editor sent `shutdown` first.
                    return if server.is_shut_down { Ok(()) } else { Err(Failure::Reported.into()) };
                }
                Message::Notification(notification) => server.notice(notification)?,
                Message::Request(request) => server.answer(request)?,
                Message::Response(_) => {}
            }
        }
        Ok(())
    })
}

/// The messages on standard input. One that cannot be understood is skipped.
fn listen() -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            match Message::read(&mut io::stdin().lock()) {
                Ok(Some(message)) => drop(sender.send(message)),
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    terminal::warning("a malformed message was skipped")
                }
                Ok(None) | Err(_) => break,
            }
        }
    });
    receiver
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

impl Server {
    /// The next message; `None` once the editor has gone.
    fn next(&mut self, incoming: &Receiver<Message>) -> io::Result<Option<Message>> {
        if let Ok(message) = incoming.try_recv() {
            return Ok(Some(message));
        }
        self.publish()?;
        Ok(incoming.recv().ok())
    }

    /// Checks what has changed, and tells the editor.
    fn publish(&mut self) -> io::Result<()> {
        let mut news = self.checks.refresh(&mut self.workspace).into_iter();
        news.try_for_each(|params| {
            send(Notification::new(NotificationMethod::TextDocumentPublishDiagnostics.into(), params))
        })
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let workspace = &mut self.workspace;
        let understood = match NotificationMethod::from(method.as_str()) {
            NotificationMethod::Initialized => return self.watch_files(),
            NotificationMethod::TextDocumentDidOpen => {
                serde_json::from_value(params).map(|it| workspace.open(it))
            }
            NotificationMethod::TextDocumentDidChange => {
                serde_json::from_value(params).map(|it| workspace.edit(it))
            }
            NotificationMethod::TextDocumentDidSave => {
                serde_json::from_value(params).map(|it| workspace.save(&it))
            }
            NotificationMethod::TextDocumentDidClose => {
                serde_json::from_value(params).map(|it| workspace.close(&it))
            }
            NotificationMethod::WorkspaceDidChangeWatchedFiles => {
                serde_json::from_value(params).map(|it| workspace.touch(&it))
            }
            _ => Ok(()),
        };
        if let Err(error) = understood {
            terminal::warning(&format!("a `{method}` was skipped: {error}"));
        }
        Ok(())
    }

    /// Asks to hear when a file changes on disk, since a document may name any file.
    fn watch_files(&self) -> io::Result<()> {
        if !self.client.as_ref().is_some_and(|client| client.watches_files) {
            return Ok(());
        }
        let registration = json!({
            "id": "files",
            "method": NotificationMethod::WorkspaceDidChangeWatchedFiles,
            "registerOptions": {"watchers": [{"globPattern": "**/*"}]},
        });
        send(Request::new(
            0.into(),
            RequestMethod::ClientRegisterCapability.into(),
            json!({"registrations": [registration]}),
        ))
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let method = RequestMethod::from(method.as_str());
        if matches!(method, RequestMethod::TextDocumentCodeAction | RequestMethod::Shutdown) {
            self.publish()?;
        }
        let result = catch_unwind(AssertUnwindSafe(|| self.result(method, params)));
        send(match result.unwrap_or_else(|_| Err(Refusal::new(ErrorCode::InternalError, checks::PANICKED))) {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
        })
    }

    fn result(&mut self, method: RequestMethod<'_>, params: Value) -> Result<Value, Refusal> {
        match (method, &self.client) {
            _ if self.is_shut_down => {
                Err(Refusal::new(ErrorCode::InvalidRequest, "the server has shut down"))
            }
            (RequestMethod::Initialize, _) => {
                self.client = Some(Client::new(&params["capabilities"]));
                let about = json!({"name": "pngine", "version": env!("CARGO_PKG_VERSION")});
                Ok(json!({"capabilities": requests::capabilities(), "serverInfo": about}))
            }
            (_, None) => Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` comes first")),
            (RequestMethod::Shutdown, _) => {
                self.is_shut_down = true;
                Ok(Value::Null)
            }
            (_, Some(client)) => {
                requests::Handler { workspace: &self.workspace, checks: &self.checks, client }
                    .answer(method, params)
            }
        }
    }
}
