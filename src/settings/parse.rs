//! Values as people write them. An error says what was expected, and never repeats the value.

use std::net::SocketAddr;
use std::time::Duration;

use bytesize::ByteSize;
use jiff::SignedDuration;

type Parsed<T> = Result<T, &'static str>;

pub fn switch(text: &str) -> Parsed<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "on" | "1" => Ok(true),
        "false" | "f" | "no" | "n" | "off" | "0" => Ok(false),
        _ => Err("expected true or false"),
    }
}

pub fn size(text: &str) -> Parsed<ByteSize> {
    let size = text.parse().ok().filter(|size| *size >= ByteSize::kib(64));
    size.ok_or("expected a size with a unit, such as 500MB or 4GiB, of 64KiB or more")
}

/// `167000`, `167,000` or `167k`. A count under 1,000 was surely meant in thousands.
pub fn tokens(text: &str) -> Parsed<u64> {
    let digits = text.replace([',', '_'], "");
    let (digits, unit) = digits.strip_suffix(['k', 'K']).map_or((&*digits, 1), |digits| (digits, 1000));
    let count = digits.parse::<u32>().ok().map(|count| u64::from(count) * unit);
    count
        .filter(|count| (1000..=1_000_000).contains(count))
        .ok_or("expected 1,000 to 1,000,000 tokens, such as 167000 or 167k")
}

pub fn duration(text: &str) -> Parsed<Duration> {
    let duration = text.parse::<SignedDuration>().ok().and_then(|duration| duration.try_into().ok());
    duration.ok_or("expected a duration with its unit, such as 20m or 1h")
}

/// `660`, or as TOML writes it, `0o660`.
pub fn mode(text: &str) -> Parsed<u32> {
    let mode = u32::from_str_radix(text.trim_start_matches("0o"), 8).ok();
    mode.filter(|mode| *mode <= 0o777).ok_or("expected an octal mode such as 600 or 660")
}

/// A port by itself is on loopback.
pub fn address(text: &str) -> Parsed<SocketAddr> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let on_loopback = port.parse().map(|port: u16| SocketAddr::from(([127, 0, 0, 1], port)));
    on_loopback.or_else(|_| text.parse()).map_err(|_| "expected a port, or an address such as 127.0.0.1:8787")
}
