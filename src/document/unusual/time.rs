//! Reads dates and times, only in order to compare neighbours. Zones are not read.

const DAY: f64 = 86_400.0;

/// The date (`2026-11-03`), time of day (`10:00:07.25`) or both that `text` starts with, in seconds, and its length.
pub(crate) fn seconds(text: &str) -> Option<(f64, usize)> {
    let bytes = text.as_bytes();
    let Some(day) = day(bytes) else { return clock(bytes) };
    let time = matches!(bytes.get(10), Some(b'T' | b' ')).then(|| clock(&bytes[11..])).flatten();
    Some(time.map_or((day * DAY, 10), |(time, length)| (day * DAY + time, 11 + length)))
}

fn day(text: &[u8]) -> Option<f64> {
    let [_, _, _, _, b'-' | b'/', _, _, b'-' | b'/', _, _, ..] = text else { return None };
    let (year, month, day) = (number(&text[..4])?, number(&text[5..7])?, number(&text[8..10])?);
    let date = jiff::civil::Date::new(year as i16, month as i8, day as i8).ok()?;
    Some(date.duration_since(jiff::civil::Date::ZERO).as_secs_f64() / DAY)
}

fn clock(text: &[u8]) -> Option<(f64, usize)> {
    let [_, _, b':', _, _, b':', _, _, rest @ ..] = text else { return None };
    let whole = number(&text[..2])? * 3_600.0 + number(&text[3..5])? * 60.0 + number(&text[6..8])?;
    let [b'.' | b',', fraction @ ..] = rest else { return Some((whole, 8)) };
    Some(match fraction.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count() {
        0 => (whole, 8),
        digits => (whole + number(&fraction[..digits])? / 10_f64.powi(digits as i32), 9 + digits),
    })
}

fn number(digits: &[u8]) -> Option<f64> {
    digits.iter().try_fold(0.0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10.0 + f64::from(digit - b'0')))
}
