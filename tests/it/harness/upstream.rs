//! A provider on loopback that keeps what it is sent.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use super::{Connection, Reply};

pub struct Upstream {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

/// A request's first line without its version, and its headers and body.
#[derive(Clone)]
pub struct Seen {
    pub line: String,
    pub message: Reply,
}

impl Upstream {
    pub fn start() -> Self {
        Self::replying("200 OK", "", b"{}")
    }

    /// Each of `headers` ends with CRLF.
    pub fn replying(status: &str, headers: &str, body: &[u8]) -> Self {
        let reply = reply(status, headers, body);
        Self::scripted(move |stream| stream.write_all(&reply).unwrap())
    }

    /// `answer` writes each reply, and the connection then closes.
    pub fn scripted(mut answer: impl FnMut(&mut TcpStream) + Send + 'static) -> Self {
        Self::listening(move |_, stream| answer(stream))
    }

    /// `answer` gives the status and the JSON of each request's reply.
    pub fn answering(mut answer: impl FnMut(&Seen) -> (u16, serde_json::Value) + Send + 'static) -> Self {
        Self::listening(move |seen, stream| {
            let (status, body) = answer(seen);
            let _ = stream.write_all(&reply(&format!("{status} Scripted"), "", body.to_string().as_bytes()));
        })
    }

    fn listening(mut answer: impl FnMut(&Seen, &mut TcpStream) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let upstream = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let seen = upstream.seen.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                if let Ok((line, message)) =
                    stream.try_clone().and_then(Connection::over).and_then(|mut it| it.read_request())
                {
                    let request = Seen { line, message };
                    seen.lock().unwrap().push(request.clone());
                    answer(&request, &mut stream);
                }
            }
        });
        upstream
    }

    /// Writes `start`, and then says on the channel when the other side has hung up.
    pub fn unfinished(start: &'static str) -> (Self, std::sync::mpsc::Receiver<()>) {
        let (hung_up, told) = std::sync::mpsc::channel();
        let upstream = Self::scripted(move |stream| {
            stream.write_all(start.as_bytes()).unwrap();
            let _ = stream.read_to_end(&mut Vec::new());
            let _ = hung_up.send(());
        });
        (upstream, told)
    }

    pub fn count(&self) -> usize {
        self.seen.lock().unwrap().len()
    }

    /// Takes the newest request.
    #[track_caller]
    pub fn last(&self) -> Seen {
        self.seen.lock().unwrap().pop().expect("the upstream got a request")
    }
}

fn reply(status: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status}\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}
