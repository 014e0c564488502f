//! The error with which the server answers a request.

use lsp_server::ErrorCode;

use crate::editor::CannotRename;

pub struct Refusal {
    pub code: ErrorCode,
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Self {
        Self::new(ErrorCode::InvalidParams, error)
    }
}

impl From<CannotRename> for Refusal {
    fn from(reason: CannotRename) -> Self {
        Self::new(ErrorCode::RequestFailed, reason)
    }
}
