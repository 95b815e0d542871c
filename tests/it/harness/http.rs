//! A blocking HTTP/1.1 client that shows each step, so that a test can stop between any two.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(120));

pub struct Connection {
    reader: BufReader<Box<dyn Read + Send>>,
    pub writer: Box<dyn Write + Send>,
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Connection {
    pub fn unix(path: &Path) -> io::Result<Self> {
        let stream = UnixStream::connect(path)?;
        stream.set_read_timeout(PATIENCE)?;
        Ok(Self { writer: Box::new(stream.try_clone()?), reader: BufReader::new(Box::new(stream)) })
    }

    pub fn tcp(address: &str) -> io::Result<Self> {
        Self::over(TcpStream::connect(address)?)
    }

    pub fn over(stream: TcpStream) -> io::Result<Self> {
        stream.set_read_timeout(PATIENCE)?;
        Ok(Self { writer: Box::new(stream.try_clone()?), reader: BufReader::new(Box::new(stream)) })
    }

    pub fn request(&mut self, method: &str, route: &str, headers: &[(&str, &str)], body: &[u8]) -> io::Result<Reply> {
        self.send_head(method, route, &[headers, &[("Content-Length", &body.len().to_string())]].concat())?;
        self.writer.write_all(body)?;
        self.read_reply()
    }

    pub fn send_head(&mut self, method: &str, route: &str, headers: &[(&str, &str)]) -> io::Result<()> {
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        self.writer.write_all(format!("{method} {route} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n").as_bytes())
    }

    /// An empty chunk ends the body.
    pub fn send_chunk(&mut self, chunk: &str) -> io::Result<()> {
        self.writer.write_all(format!("{:x}\r\n{chunk}\r\n", chunk.len()).as_bytes())
    }

    pub fn read_reply(&mut self) -> io::Result<Reply> {
        self.read_head().and_then(|head| self.read_body(head))
    }

    /// As a server: the method and the target, and the rest in the form of a reply.
    pub fn read_request(&mut self) -> io::Result<(String, Reply)> {
        let line = self.line()?.trim_end_matches(" HTTP/1.1").to_owned();
        Ok((line, self.read_headers(0).and_then(|head| self.read_body(head))?))
    }

    fn read_body(&mut self, mut reply: Reply) -> io::Result<Reply> {
        if let Some(length) = reply.header("content-length") {
            reply.body = vec![0; length.parse().map_err(io::Error::other)?];
            self.reader.read_exact(&mut reply.body)?;
        } else if reply.header("transfer-encoding").is_some() {
            while let Some(chunk) = self.read_chunk()? {
                reply.body.extend(chunk);
            }
        }
        Ok(reply)
    }

    pub fn read_head(&mut self) -> io::Result<Reply> {
        let status = self.line()?.split(' ').nth(1).unwrap_or_default().parse().map_err(io::Error::other)?;
        self.read_headers(status)
    }

    fn read_headers(&mut self, status: u16) -> io::Result<Reply> {
        let mut headers = Vec::new();
        while let Some((name, value)) = self.line()?.split_once(':') {
            headers.push((name.to_lowercase(), value.trim().to_owned()));
        }
        Ok(Reply { status, headers, body: Vec::new() })
    }

    /// `None` at the end of the body.
    pub fn read_chunk(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut chunk = vec![0; usize::from_str_radix(&self.line()?, 16).map_err(io::Error::other)?];
        self.reader.read_exact(&mut chunk)?;
        self.line()?;
        Ok(Some(chunk).filter(|chunk| !chunk.is_empty()))
    }

    fn line(&mut self) -> io::Result<String> {
        let mut line = String::new();
        match self.reader.read_line(&mut line)? {
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(line.trim_end().to_owned()),
        }
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }

    /// In a reply of `/metrics`, the sum of the series that start like this.
    pub fn metric(&self, series: &str) -> f64 {
        let lines = self.text().lines().filter(|line| line.starts_with(series));
        lines.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }

    /// The message of an error with this status.
    #[track_caller]
    pub fn refusal(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text());
        self.json()["error"]["message"].as_str().unwrap().to_owned()
    }
}
