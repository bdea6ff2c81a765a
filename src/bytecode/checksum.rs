//! The CRC-32 of a bytecode file.

#[cfg(not(target_family = "wasm"))]
pub use crc32fast::hash as crc32;

/// `crc32fast` would add 16 KB of tables to the module, and this adds one.
#[cfg(target_family = "wasm")]
pub fn crc32(bytes: &[u8]) -> u32 {
    static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    CRC.checksum(bytes)
}
