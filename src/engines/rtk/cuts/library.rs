//! Which frames and locations are in a library.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

/// Where runtimes, the system and installed packages are.
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "site-packages/", "site-packages\\", "dist-packages/", "/lib/python", "<frozen ", "node_modules/",
    "node_modules\\", "(node:", "at node:", "at async node:", "(<anonymous>)", "/rustc/", "/.cargo/registry/",
    "/.rustup/", "/usr/include/", "/usr/lib/", "/lib/x86_64-", "/lib/aarch64-", "/include/c++/", "/sysdeps/",
    "/csu/", "libsanitizer/", "__libc_start", "/go/src/runtime/", "/go/src/testing/", "/go/src/net/",
    "/go/src/reflect/", "/pkg/mod/", "/gems/", "/lib/ruby/", "<internal:", "/vendor/", "at java.", "at javax.",
    "at jakarta.", "at jdk.", "at sun.", "at com.sun.", "at kotlin.", "at kotlinx.", "at scala.", "at android.",
    "at org.junit.", "at org.springframework.", "at org.apache.", "at org.gradle.", "at org.hibernate.",
    "at org.eclipse.", "at org.mockito.", "at io.netty.", "at reactor.", "at com.fasterxml.",
    "at com.zaxxer.", "at io.grpc.", "at okhttp3.", "at org.testng.", "at org.postgresql.", "at com.mysql.", "at System.", "at Microsoft.",
    " std::", " core::", " std[", " core[", " <core", " <std", " <alloc", "__rust", " _start", "<unknown>",
];

static PLACE_FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| AhoCorasick::new(PLACES).expect("a few short patterns"));

/// Whether a frame or a location is in one of the [`PLACES`].
pub fn is_library(text: &str) -> bool {
    PLACE_FINDER.is_match(text)
}

pub fn prepare() {
    LazyLock::force(&PLACE_FINDER);
}
