//! The node's HTTP side: `/metrics`, `/health`, and the operations of the command line.
//!
//! # Invariants
//!
//! 1. Without the token nothing can be changed, and nothing of the schema or the data can be read.
//! 2. No handler waits on a network thread.

mod credentials;
mod inspect;
mod layout;
mod maintenance;
mod operation;
mod repair;
mod running;
mod snapshots;
mod tables;
mod task;
mod vitals;

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::base::{Error, Result};
use crate::query::{Context, Processor};
use running::Running;
use vitals::Vitals;

pub use credentials::Credentials;
pub use maintenance::{Compact, Flush};
pub use operation::{Driver, Operation};
pub use running::{EVENTS, Event};
pub use tables::Tables;
pub use task::Task;

struct Admin {
    processor: Arc<Processor>,
    credentials: Credentials,
}

pub async fn serve(listener: TcpListener, processor: Arc<Processor>, credentials: Credentials) {
    let router = Router::new()
        .route("/metrics", get(metrics))
        .route("/health", get(health))
        .route("/operations/{operation}", post(operate))
        .with_state(Arc::new(Admin { processor, credentials }));
    if let Err(error) = axum::serve(listener, router).await {
        tracing::error!("The metrics port is no longer served: {error}");
    }
}

async fn metrics(State(admin): State<Arc<Admin>>) -> Response {
    let text = blocking(admin, |context| {
        Vitals::of(context).publish(context);
        Ok(context.metrics.render())
    });
    match text.await {
        Ok(text) => {
            ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text).into_response()
        }
        Err(error) => failure(StatusCode::INTERNAL_SERVER_ERROR, error),
    }
}

async fn health(State(admin): State<Arc<Admin>>) -> Response {
    match vitals::health(&admin.processor.context) {
        Ok(()) => "OK\n".into_response(),
        Err(error) => failure(StatusCode::SERVICE_UNAVAILABLE, error),
    }
}

async fn operate(
    State(admin): State<Arc<Admin>>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let authorization = headers.get(header::AUTHORIZATION).map(|value| value.as_bytes());
    if !authorization.is_some_and(|offered| admin.credentials.admit(offered)) {
        return failure(StatusCode::UNAUTHORIZED, "Operations need the token in the node's data directory");
    }
    let operation = serde_json::from_slice(&body)
        .and_then(|arguments: Value| serde_json::from_value::<Operation>(json!({ name: arguments })));
    let operation = match operation {
        Ok(operation) => operation,
        Err(cause) => return failure(StatusCode::BAD_REQUEST, cause),
    };
    let running = Running::start(admin.processor.clone(), operation);
    if headers.get(header::ACCEPT).is_some_and(|accepted| accepted == EVENTS) {
        return ([(header::CONTENT_TYPE, EVENTS)], running.into_events()).into_response();
    }
    match running.finish().await {
        Ok(Value::Null) => StatusCode::NO_CONTENT.into_response(),
        Ok(output) => Json(output).into_response(),
        Err(error @ Error::Invalid(_)) => failure(StatusCode::BAD_REQUEST, error),
        Err(error) => failure(StatusCode::INTERNAL_SERVER_ERROR, error),
    }
}

async fn blocking<T: Send + 'static>(
    admin: Arc<Admin>,
    work: impl FnOnce(&Context) -> Result<T> + Send + 'static,
) -> Result<T> {
    let task = tokio::task::spawn_blocking(move || work(&admin.processor.context));
    task.await.map_err(|error| Error::Internal(error.to_string()))?
}

fn failure(status: StatusCode, cause: impl std::fmt::Display) -> Response {
    (status, format!("{cause}\n")).into_response()
}
