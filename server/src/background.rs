//! Runs long computations, such as checks and compiles, on threads that give way to the others. So
//! when the cores are all busy, polls and stops still go first.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

/// Only this runtime's pool of blocking threads is used.
static POOL: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_current_thread();
    builder.thread_name("background").on_thread_start(lower_priority);
    builder.build().expect("a runtime with no driver needs nothing from the system")
});

/// Gives what `work` gives, or panics if it does. Once begun, `work` runs to its end even if the
/// caller goes away, so it should own any permit that limits it.
pub async fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    run_if(true, work).await
}

/// As [`run`] if the work `is_long`. Short work keeps the usual priority, so that it does not queue
/// for a core among the long.
pub async fn run_if<T: Send + 'static>(
    is_long: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    let running =
        if is_long { POOL.spawn_blocking(work) } else { tokio::task::spawn_blocking(work) };
    running.await.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
}

/// Only Linux gives each thread a priority of its own. A niceness of 5 leaves the thread a quarter of
/// a contested core, so that a flood of polls cannot starve a compile.
fn lower_priority() {
    if cfg!(target_os = "linux")
        && let Err(error) = rustix::process::nice(5)
    {
        tracing::debug!(%error, "could not lower a background thread's priority");
    }
}
