//! A loopback proxy in front of Postgres that can cut a connection at its next COMMIT, or switch to
//! another database.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use super::Database;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cut {
    /// Postgres never hears the COMMIT.
    BeforeCommit,
    /// Postgres commits, and its answer is lost.
    AfterCommit,
}

pub struct Proxy {
    pub url: String,
    planned: Arc<Mutex<Option<Cut>>>,
    socket: Arc<Mutex<PathBuf>>,
}

impl Proxy {
    pub fn to(database: &Database) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let socket = Arc::new(Mutex::new(database.socket()));
        let planned = Arc::<Mutex<_>>::default();
        let target = socket.clone();
        let plan = planned.clone();
        thread::spawn(move || {
            for node in listener.incoming().flatten() {
                let Ok(postgres) = UnixStream::connect(&*target.lock().unwrap()) else { continue };
                let plan = plan.clone();
                thread::spawn(move || relay(&node, &postgres, &plan));
            }
        });
        Self {
            url: format!("postgres://almanac@{address}/postgres?sslmode=disable"),
            planned,
            socket,
        }
    }

    /// Sends new connections to `database`. With `None`, they are closed at once.
    pub fn forward_to(&self, database: Option<&Database>) {
        *self.socket.lock().unwrap() = database.map(Database::socket).unwrap_or_default();
    }

    pub fn plan(&self, cut: Cut) {
        *self.planned.lock().unwrap() = Some(cut);
    }

    pub fn has_cut(&self) -> bool {
        self.planned.lock().unwrap().is_none()
    }
}

fn relay(node: &TcpStream, postgres: &UnixStream, planned: &Mutex<Option<Cut>>) {
    let lose_the_answer = AtomicBool::new(false);
    let hang_up = || drop((node.shutdown(Shutdown::Both), postgres.shutdown(Shutdown::Both)));
    thread::scope(|scope| {
        scope.spawn(|| {
            copy_while(postgres, node, |_| !lose_the_answer.load(Ordering::SeqCst));
            hang_up();
        });
        copy_while(node, postgres, |bytes| {
            let is_commit = bytes.ends_with(b"COMMIT\0");
            let cut = planned.lock().unwrap().take_if(|_| is_commit);
            lose_the_answer.fetch_or(cut == Some(Cut::AfterCommit), Ordering::SeqCst);
            cut != Some(Cut::BeforeCommit)
        });
        hang_up();
    });
}

fn copy_while(mut from: impl Read, mut to: impl Write, passes: impl Fn(&[u8]) -> bool) {
    let mut buffer = [0; 16 << 10];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        if !passes(&buffer[..length]) || to.write_all(&buffer[..length]).is_err() {
            return;
        }
    }
}
