//! Files and pipes as UTF-8.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::GzDecoder;

use super::pipe::{PAUSE, ahead};
use crate::error::{Result, Within, ensure, invalid};

pub type Bytes = Box<dyn Read + Send>;

pub const SAMPLE_BYTES: usize = 1 << 20;
const MAX_PIPED_BYTES: u64 = 4 << 30;
const BLOCK: usize = 1 << 18;

pub enum Input {
    File(File),
    /// Text, with its first lines apart.
    Pipe(Vec<u8>, Bytes),
}

impl Input {
    /// `-` is standard input. A pipe goes into a temporary file, unless it holds text and `streams`.
    pub fn open(path: &Path, streams: bool) -> Result<Self> {
        ensure!(Io: !path.is_dir(), "it is a folder, not a table");
        let mut pipe: Bytes = if path == "-" {
            Box::new(std::io::stdin())
        } else {
            let file = File::open(path).within("cannot read it")?;
            if file.metadata()?.is_file() {
                return Ok(Self::File(file));
            }
            #[cfg(unix)]
            ensure!(
                !std::os::unix::fs::FileTypeExt::is_char_device(&file.metadata()?.file_type())
                    || std::io::IsTerminal::is_terminal(&file),
                "it is a device, not a table"
            );
            Box::new(file)
        };
        let blocks = ahead(
            4,
            std::iter::from_fn(move || {
                let mut block = vec![0; BLOCK];
                pipe.read(&mut block).map(|length| (length > 0).then(|| block[..length].to_vec())).transpose()
            }),
        );
        let (mut start, mut end) = (Vec::new(), None::<Instant>);
        while start.len() < SAMPLE_BYTES {
            let block = match end {
                None => blocks.recv().ok(),
                Some(end) => blocks.recv_timeout(end.saturating_duration_since(Instant::now())).ok(),
            };
            let Some(block) = block else { break };
            start.extend(block?);
            // Two lines are the least that show a table, and what follows them at once is taken too.
            end = end
                .or_else(|| (start.iter().filter(|&&byte| byte == b'\n').count() > 1).then(|| Instant::now() + PAUSE));
        }
        let rest = Blocks(blocks, Cursor::default());
        if streams
            && ![&b"PAR1"[..], b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf"].iter().any(|magic| start.starts_with(magic))
        {
            return Ok(Self::Pipe(start, Box::new(rest)));
        }
        let mut copy = tempfile::tempfile()?;
        let length = std::io::copy(&mut Cursor::new(start).chain(rest).take(MAX_PIPED_BYTES + 1), &mut copy)?;
        ensure!(TooLarge: length <= MAX_PIPED_BYTES, "a pipe that must be read whole may bring at most 4 GB");
        Ok(Self::File(copy))
    }
}

struct Blocks(Receiver<std::io::Result<Vec<u8>>>, Cursor<Vec<u8>>);

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        if self.1.position() == self.1.get_ref().len() as u64 {
            self.1 = Cursor::new(self.0.recv().unwrap_or(Ok(Vec::new()))?);
        }
        self.1.read(buffer)
    }
}

pub fn first_bytes(mut file: &File) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    file.rewind()?;
    file.take(4).read_to_end(&mut start)?;
    file.rewind()?;
    Ok(start)
}

pub fn is_gzip(file: &File) -> Result<bool> {
    Ok(first_bytes(file)?.starts_with(b"\x1f\x8b"))
}

/// A file from its start, unpacked if it is gzip. Any earlier reader of it loses its place.
pub fn from_start(file: &File) -> Result<Bytes> {
    let copy = file.try_clone()?;
    Ok(if is_gzip(file)? { Box::new(Members(GzDecoder::new(BufReader::new(copy)))) } else { Box::new(copy) })
}

/// A gzip file's members in turn. flate2's own reader of them refuses the zeros that pad a file to a block.
struct Members(GzDecoder<BufReader<File>>);

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        loop {
            let length = self.0.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let rest = self.0.get_mut();
            while let Some(0 | b'\r' | b'\n') = rest.fill_buf()?.first() {
                rest.consume(1);
            }
            if rest.fill_buf()?.is_empty() {
                return Ok(0);
            }
            let stand_in = BufReader::with_capacity(0, rest.get_ref().try_clone()?);
            self.0 = GzDecoder::new(std::mem::replace(rest, stand_in));
        }
    }
}

/// The encoding of this name, or else the one that a byte order mark or the bytes suggest.
pub fn encoding(name: Option<&str>, bytes: impl Read) -> Result<&'static Encoding> {
    if let Some(name) = name {
        return Encoding::for_label_no_replacement(name.as_bytes())
            .ok_or_else(|| invalid!("there is no encoding {name:?}; try utf-8, utf-16le, windows-1252 or shift_jis"));
    }
    let (mut detector, mut bytes) = (EncodingDetector::new(Iso2022JpDetection::Deny), bytes.take(256 << 20));
    let (mut block, mut letters, mut telling_blocks) = (Vec::new(), 0u64, 0);
    bytes.by_ref().take(3).read_to_end(&mut block)?;
    if let Some((marked, _)) = Encoding::for_bom(&block) {
        return Ok(marked);
    }
    // Plain ASCII tells nothing, so read on until two blocks have held something else.
    while telling_blocks < 2 && bytes.by_ref().take(BLOCK as u64).read_to_end(&mut block)? > 0 {
        if detector.feed(&block, false) {
            telling_blocks += 1;
            block.iter().filter(|&&byte| byte >= 0xc0).for_each(|byte| letters |= 1 << (byte - 0xc0));
        }
        block.clear();
    }
    // Signs such as µ, £ and ° with at most one letter suggest no language, and are most often from Western Windows.
    Ok(detector.guess((letters.count_ones() < 2).then_some(b"uk"), Utf8Detection::Allow))
}

/// UTF-8 passes unchanged, so that the parser finds what is wrong with it.
pub fn decoded(bytes: impl Read + Send + 'static, encoding: &'static Encoding) -> Bytes {
    let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding).filter(|&encoding| encoding != UTF_8)).utf8_passthru(true).strip_bom(true);
    Box::new(builder.build(bytes))
}
