//! A file of the emulator's host, by semihosting.

use core::ffi::CStr;

use cortex_m_semihosting::nr::open::RW_BINARY;
use cortex_m_semihosting::syscall;

pub(super) struct HostFile(usize);

impl HostFile {
    pub(super) fn open(name: &CStr) -> Option<Self> {
        // SAFETY: the host reads the name, which is that long and ends in a zero.
        let handle = unsafe { syscall!(OPEN, name.as_ptr(), RW_BINARY, name.count_bytes()) };
        (handle != usize::MAX).then(|| Self(handle))
    }

    pub(super) fn read(&self, buffer: &mut [u8]) -> Option<()> {
        // SAFETY: the host writes no more than the buffer's length.
        let missing = unsafe { syscall!(READ, self.0, buffer.as_mut_ptr(), buffer.len()) };
        (missing == 0).then_some(())
    }

    pub(super) fn write_at(&self, offset: usize, bytes: &[u8]) -> Option<()> {
        // SAFETY: the host reads no more than those bytes.
        let is_written = unsafe {
            syscall!(SEEK, self.0, offset) == 0
                && syscall!(WRITE, self.0, bytes.as_ptr(), bytes.len()) == 0
        };
        is_written.then_some(())
    }
}

impl Drop for HostFile {
    fn drop(&mut self) {
        // SAFETY: the call touches no memory.
        unsafe { syscall!(CLOSE, self.0) };
    }
}
