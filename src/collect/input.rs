//! A window on a stream of bytes that knows its line number, for readers that must look ahead.

use std::io::{self, Read};

use super::limits;

#[derive(Debug)]
pub enum Stop {
    Io(io::Error),
    CutShort,
    Syntax { line: usize, problem: String },
    Limit { line: usize, limit: &'static str },
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        // This is how gzip and tar say that they were cut.
        if error.kind() == io::ErrorKind::UnexpectedEof {
            Self::CutShort
        } else {
            Self::Io(error)
        }
    }
}

pub struct Input<'a> {
    reader: &'a mut dyn Read,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// The line breaks before the start of the buffer.
    lines_dropped: usize,
    /// A failure to read, held back until the bytes before it have been used.
    failure: Option<io::Error>,
    has_ended: bool,
}

impl<'a> Input<'a> {
    pub fn new(reader: &'a mut dyn Read) -> Self {
        Self {
            reader,
            buffer: vec![0; 128 << 10],
            start: 0,
            end: 0,
            lines_dropped: 0,
            failure: None,
            has_ended: false,
        }
    }

    pub fn window(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Moves past `length` bytes of the window, and returns them.
    pub fn take(&mut self, length: usize) -> &[u8] {
        self.start += length;
        &self.buffer[self.start - length..self.start]
    }

    /// The line on which the window starts.
    pub fn line(&self) -> usize {
        self.lines_dropped + line_breaks(&self.buffer[..self.start]) + 1
    }

    /// Makes the window longer. False at the end of the input.
    pub fn grow(&mut self) -> bool {
        if self.end == self.buffer.len() {
            self.lines_dropped += line_breaks(&self.buffer[..self.start]);
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            if self.end > self.buffer.len() / 2 {
                self.buffer.resize(self.buffer.len() * 2, 0);
            }
        }
        while !self.has_ended {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.has_ended = true,
                Ok(length) => {
                    self.end += length;
                    return true;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.failure, self.has_ended) = (Some(error), true),
            }
        }
        false
    }

    /// Whether the input ended because it could not be read.
    pub fn finish(&mut self) -> Result<(), Stop> {
        self.failure
            .take()
            .map_or(Ok(()), |error| Err(error.into()))
    }

    /// Why the input ended where it should not have.
    pub fn early_end(&mut self) -> Stop {
        self.finish().err().unwrap_or(Stop::CutShort)
    }

    /// At least `length` bytes, unless the input ends first.
    pub fn peek(&mut self, length: usize) -> &[u8] {
        while self.window().len() < length && self.grow() {}
        self.window()
    }

    /// Skips white space, and shows the byte after it.
    pub fn next_visible(&mut self) -> Option<u8> {
        loop {
            self.start = self.end - self.window().trim_ascii_start().len();
            if self.start < self.end {
                return Some(self.buffer[self.start]);
            }
            if !self.grow() {
                return None;
            }
        }
    }

    /// The next line with its line break, without moving past it. Empty at the end.
    pub fn peek_line(&mut self) -> Result<&[u8], Stop> {
        let mut searched = 0;
        loop {
            if let Some(index) = memchr::memchr(b'\n', &self.window()[searched..]) {
                return Ok(&self.window()[..=searched + index]);
            }
            searched = self.window().len();
            if searched > limits::LINE.amount {
                return Err(self.past(&limits::LINE));
            }
            if !self.grow() {
                return Ok(self.window());
            }
        }
    }

    pub fn take_line(&mut self) -> Result<&[u8], Stop> {
        let length = self.peek_line()?.len();
        Ok(self.take(length))
    }

    pub fn past(&self, limit: &limits::Limit) -> Stop {
        Stop::Limit {
            line: self.line(),
            limit: limit.breach,
        }
    }
}

pub fn line_breaks(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}
