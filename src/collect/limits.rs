//! How large an input may be. A dump of 5,000 nodes is about 1.5 GB, and its largest object under 2 MB.

use std::io::{self, Read};

pub struct Limit {
    pub amount: usize,
    pub breach: &'static str,
}

pub const OBJECT: Limit = Limit {
    amount: 64 << 20,
    breach: "an object is larger than 64 MiB",
};
pub const LINE: Limit = Limit {
    amount: 16 << 20,
    breach: "a line of text is longer than 16 MiB",
};
pub const NESTING: Limit = Limit {
    amount: 100,
    breach: "values are nested more than 100 deep",
};
pub const YAML_DOCUMENT: Limit = Limit {
    amount: 2047 << 20,
    breach: "a YAML document is larger than 2 GiB",
};
pub const YAML_ALIASES: Limit = Limit {
    amount: 1_000_000,
    breach: "YAML aliases expand to over 1,000,000 values",
};
pub const DATABASE: Limit = Limit {
    amount: 1 << 30,
    breach: "the database is larger than 1 GiB",
};
pub const WRAPPERS: Limit = Limit {
    amount: 4,
    breach: "archives are packed more than 4 deep",
};
pub const FOLDERS: Limit = Limit {
    amount: 32,
    breach: "folders are nested more than 32 deep",
};

const UNPACKED: u64 = 32 << 30;
/// Real dumps shrink 15 to 60 times. The ratio counts only past the floor, since small files can be very regular.
const UNPACKED_RATIO: u64 = 500;
const RATIO_FLOOR: u64 = 64 << 20;

/// Counts the bytes that pass through it.
pub struct Counted<R> {
    inner: R,
    count: u64,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.count += length as u64;
        Ok(length)
    }
}

/// Unpacks gzip, and fails as soon as it grows beyond reason.
pub struct Unzipped<R>(Counted<flate2::read::MultiGzDecoder<Counted<R>>>);

impl<R: Read> Unzipped<R> {
    pub fn new(packed: R) -> Self {
        Self(Counted {
            inner: flate2::read::MultiGzDecoder::new(Counted {
                inner: packed,
                count: 0,
            }),
            count: 0,
        })
    }
}

impl<R: Read> Read for Unzipped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (unpacked, packed) = (self.0.count, self.0.inner.get_ref().count);
        if unpacked > UNPACKED {
            return Err(io::Error::other(
                "it unpacks to more than the limit of 32 GiB",
            ));
        }
        if unpacked > RATIO_FLOOR.max(packed * UNPACKED_RATIO) {
            return Err(io::Error::other(
                "it unpacks to more than the limit of 500 times its size",
            ));
        }
        self.0.read(buffer)
    }
}
