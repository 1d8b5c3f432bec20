//! Runs several scenarios at once, each in its own context of a shared browser.

use std::sync::Arc;

use clickcast_browser::Browser;
use clickcast_model::{
    Error, Result, check,
    settings::{LaunchSettings, Settings},
};
use tokio::{
    runtime::Handle,
    sync::{Mutex, Semaphore},
    task,
};

pub const MAX_WORKERS: usize = 64;

/// The results of `work`, in the order of `jobs`. At most `workers` run at once, or one.
pub async fn in_parallel<Job, Work>(
    jobs: Vec<Job>,
    workers: Option<usize>,
    work: impl Fn(Job) -> Work + Clone + Send + 'static,
) -> Result<Vec<Work::Output>>
where
    Job: Send + 'static,
    Work: Future<Output: Send + 'static>,
{
    let workers = workers.unwrap_or(1);
    check::range("workers", workers, 1..=MAX_WORKERS)?;
    let (turns, mut running) = (Arc::new(Semaphore::new(workers)), Vec::new());
    for job in jobs {
        let (turn, work) = (turns.clone().acquire_owned().await.map_err(Error::internal)?, work.clone());
        // Finishing a reel or comparing pictures blocks, so each job has a thread.
        running.push(task::spawn_blocking(move || {
            let result = Handle::current().block_on(work(job));
            drop(turn);
            result
        }));
    }
    let mut results = Vec::new();
    for job in running {
        results.push(job.await.map_err(Error::internal)?);
    }
    Ok(results)
}

/// A pool with one browser for each launch setting and device scale, since the scale is fixed at launch.
#[derive(Default)]
pub struct Browsers(Mutex<Vec<(Launch, Arc<Browser>)>>);

type Launch = (LaunchSettings, f64);

impl Browsers {
    pub async fn lend(&self, settings: &Settings) -> Result<Arc<Browser>> {
        let wanted = (settings.launch.clone(), settings.context.screen.scale);
        let mut running = self.0.lock().await;
        if let Some((_, browser)) = running.iter().find(|(launch, browser)| *launch == wanted && browser.is_alive()) {
            return Ok(browser.clone());
        }
        let browser = Arc::new(Browser::start(&wanted.0, &settings.context).await?);
        running.push((wanted, browser.clone()));
        Ok(browser)
    }

    pub async fn close(&self) {
        for (_, browser) in self.0.lock().await.drain(..) {
            browser.close().await;
        }
    }
}
