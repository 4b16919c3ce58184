//! Sends large bodies with `sendfile`, since copying them to the socket is most of a poll's cost.
//!
//! hyper only hands a connection slices to write. So a body is mirrored in a file in memory, and
//! known again by the address at which it ends: hyper consumes it from the front.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, Write};
use std::os::fd::AsRawFd;
use std::pin::Pin;
use std::sync::{Arc, PoisonError, RwLock};
use std::task::{Context, Poll, ready};

use axum::body::Bytes;
use nix::libc::{MSG_MORE, off_t};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::sendfile::sendfile;
use nix::sys::socket::{MsgFlags, send};
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;

/// A smaller body is not worth a second system call and an open file.
const WORTHWHILE: usize = 48 << 10;

/// Each mirror and its length, by the address at which its body ends.
static MIRRORS: RwLock<BTreeMap<usize, (Arc<File>, usize)>> = RwLock::new(BTreeMap::new());

/// The same bytes, which a [`Connection`] sends without copying if they are many.
pub fn mirrored(body: Vec<u8>) -> Bytes {
    let mirror = || -> io::Result<File> {
        let mut file = File::from(memfd_create("body", MFdFlags::MFD_CLOEXEC)?);
        file.write_all(&body).map(|()| file)
    };
    // Without a mirror, it is copied as any other body is.
    let Some(Ok(file)) = (body.len() >= WORTHWHILE).then(mirror) else { return body.into() };
    let mut mirrors = MIRRORS.write().unwrap_or_else(PoisonError::into_inner);
    mirrors.insert(end_of(&body), (file.into(), body.len()));
    Bytes::from_owner(Mirrored(body))
}

struct Mirrored(Vec<u8>);

impl AsRef<[u8]> for Mirrored {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// This runs before the bytes are freed, so no other slice can end at a listed address.
impl Drop for Mirrored {
    fn drop(&mut self) {
        MIRRORS.write().unwrap_or_else(PoisonError::into_inner).remove(&end_of(&self.0));
    }
}

fn end_of(bytes: &[u8]) -> usize {
    bytes.as_ptr_range().end.addr()
}

/// The file that holds `rest`, and where in it that starts.
fn mirror_of(rest: &[u8]) -> Option<(Arc<File>, off_t)> {
    if rest.len() < WORTHWHILE {
        return None;
    }
    let mirrors = MIRRORS.read().unwrap_or_else(PoisonError::into_inner);
    let (file, length) = mirrors.get(&end_of(rest))?;
    Some((file.clone(), (length - rest.len()).try_into().ok()?))
}

pub struct Connection(pub TcpStream);

impl Connection {
    fn when_writable(
        &self,
        context: &mut Context,
        mut write: impl FnMut(&TcpStream) -> nix::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        loop {
            ready!(self.0.poll_write_ready(context))?;
            match self.0.try_io(Interest::WRITABLE, || Ok(write(&self.0)?)) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return Poll::Ready(outcome),
            }
        }
    }
}

impl AsyncWrite for Connection {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let mut filled = slices.iter().filter(|it| !it.is_empty());
        let Some(first) = filled.next() else { return Poll::Ready(Ok(0)) };
        if let Some((file, mut offset)) = mirror_of(first) {
            self.when_writable(context, |to| sendfile(to, &file, Some(&mut offset), first.len()))
        } else if filled.any(|it| mirror_of(it).is_some()) {
            // The headers wait for their body, and share its first packet.
            let more = MsgFlags::from_bits_retain(MSG_MORE);
            self.when_writable(context, |to| send(to.as_raw_fd(), first, more))
        } else {
            Pin::new(&mut self.0).poll_write_vectored(context, slices)
        }
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_body_that_takes_many_writes_arrives_whole_and_its_mirror_goes_with_it() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut reader = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let mut connection = Connection(listener.accept().await.unwrap().0);
        let body = mirrored((0..4_000_000_u32).flat_map(u32::to_le_bytes).collect());
        let (file, offset) = mirror_of(&body[7..]).unwrap();
        assert_eq!(offset, 7);

        let parts = [b"head", &body[..], b"tail"];
        let write = async {
            let mut rest = &mut parts.map(IoSlice::new)[..];
            while !rest.is_empty() {
                let written = connection.write_vectored(rest).await.unwrap();
                IoSlice::advance_slices(&mut rest, written);
            }
            connection.shutdown().await.unwrap();
        };
        let mut arrived = Vec::new();
        tokio::join!(write, reader.read_to_end(&mut arrived)).1.unwrap();
        assert!(arrived == parts.concat());

        drop(body);
        assert_eq!(Arc::strong_count(&file), 1);
    }
}
