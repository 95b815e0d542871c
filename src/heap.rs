//! Sparing glibc's allocator the system calls that it would make on every long request.

const RESERVED_BYTES: usize = 4 << 20;

/// Makes room in this thread's heap. No page is touched, so it takes no memory until it is used.
///
/// glibc gives memory back above twice the largest block that has been freed (see mallopt(3)), so freeing the first block
/// keeps each request from faulting its buffers in again. The second block then comes from the thread's own heap, which
/// would otherwise grow by one `mprotect` for each page.
pub fn reserve() {
    for _ in 0..2 {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(RESERVED_BYTES)));
    }
}
