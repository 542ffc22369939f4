//! An operation under way on the blocking pool, and the lines that tell a client how it goes.

use std::sync::Arc;

use axum::body::Body;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::JoinHandle;

use super::Operation;
use crate::base::progress::{PROGRESS_INTERVAL, Position};
use crate::base::{Error, Progress, Result};
use crate::query::Processor;

/// The media type of a reply that is one [`Event`] to a line.
pub const EVENTS: &str = "application/x-ndjson";

/// Any number of `Progress`, and then one of the others.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event<T> {
    Progress(Position),
    Result(T),
    Error(String),
}

pub struct Running {
    task: JoinHandle<Result<Value>>,
    progress: Arc<Progress>,
}

impl Running {
    pub fn start(processor: Arc<Processor>, operation: Operation) -> Self {
        let progress = Arc::new(Progress::default());
        let reported = progress.clone();
        let task = tokio::task::spawn_blocking(move || operation.run(&processor.context, &reported));
        Self { task, progress }
    }

    pub async fn finish(mut self) -> Result<Value> {
        self.outcome().await
    }

    pub fn into_events(self) -> Body {
        Body::from_stream(futures_util::stream::unfold(Some(self), |running| async {
            let mut running = running?;
            let (event, rest) = match tokio::time::timeout(PROGRESS_INTERVAL, running.outcome()).await {
                Err(_) => (Event::Progress(running.progress.position()), Some(running)),
                Ok(Ok(output)) => (Event::Result(output), None),
                Ok(Err(error)) => (Event::Error(error.to_string()), None),
            };
            Some((serde_json::to_string(&event).map(|line| line + "\n"), rest))
        }))
    }

    async fn outcome(&mut self) -> Result<Value> {
        (&mut self.task).await.map_err(|error| Error::Internal(error.to_string()))?
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.progress.abandon();
    }
}
