//! Puts VP8 frames into a WebM file, with the length and the index that let a player seek.

use std::time::Duration;

use crate::tab::context::options::Size;

// The ids of Matroska's elements (RFC 9559).
const EBML: u32 = 0x1A45_DFA3;
const DOC_TYPE: u32 = 0x4282;
const DOC_TYPE_VERSION: u32 = 0x4287;
const DOC_TYPE_READ_VERSION: u32 = 0x4285;
const SEGMENT: u32 = 0x1853_8067;
const INFO: u32 = 0x1549_A966;
const TIMESTAMP_SCALE: u32 = 0x2A_D7B1;
const DURATION: u32 = 0x4489;
const MUXING_APP: u32 = 0x4D80;
const WRITING_APP: u32 = 0x5741;
const TRACKS: u32 = 0x1654_AE6B;
const TRACK_ENTRY: u32 = 0xAE;
const TRACK_NUMBER: u32 = 0xD7;
const TRACK_UID: u32 = 0x73C5;
const TRACK_TYPE: u32 = 0x83;
const DEFAULT_DURATION: u32 = 0x23_E383;
const CODEC_ID: u32 = 0x86;
const VIDEO: u32 = 0xE0;
const PIXEL_WIDTH: u32 = 0xB0;
const PIXEL_HEIGHT: u32 = 0xBA;
const CUES: u32 = 0x1C53_BB6B;
const CUE_POINT: u32 = 0xBB;
const CUE_TIME: u32 = 0xB3;
const CUE_TRACK_POSITIONS: u32 = 0xB7;
const CUE_TRACK: u32 = 0xF7;
const CUE_CLUSTER_POSITION: u32 = 0xF1;
const CLUSTER: u32 = 0x1F43_B675;
const TIMESTAMP: u32 = 0xE7;
const SIMPLE_BLOCK: u32 = 0xA3;

const NANOSECONDS_IN_MILLISECOND: u64 = 1_000_000;
/// The only track's number, as a block has it.
const FIRST_TRACK: u8 = 0x81;
const KEYFRAME: u8 = 0x80;

pub struct Chunk {
    /// In milliseconds.
    pub time: u64,
    pub is_key: bool,
    pub bytes: Vec<u8>,
}

pub fn file_of(size: Size, fps: f64, chunks: &[Chunk], length: Duration) -> Vec<u8> {
    let name = crate::PROGRAM.as_bytes();
    let info = [
        number(TIMESTAMP_SCALE, NANOSECONDS_IN_MILLISECOND),
        element(DURATION, &(length.as_millis() as f64).to_be_bytes()),
        element(MUXING_APP, name),
        element(WRITING_APP, name),
    ];
    let track = [
        number(TRACK_NUMBER, 1),
        number(TRACK_UID, 1),
        number(TRACK_TYPE, 1),
        // Without it, a converter takes the video to have a thousand frames a second.
        number(DEFAULT_DURATION, (1e9 / fps) as u64),
        element(CODEC_ID, b"V_VP8"),
        parent(VIDEO, &[number(PIXEL_WIDTH, size.width.into()), number(PIXEL_HEIGHT, size.height.into())]),
    ];
    let head = [parent(INFO, &info), parent(TRACKS, &[parent(TRACK_ENTRY, &track)])].concat();
    let (mut clusters, mut keys) = (Vec::new(), Vec::new());
    for run in runs_of(chunks) {
        keys.extend(run[0].is_key.then_some((run[0].time, clusters.len())));
        clusters.extend(cluster_of(run));
    }
    // Numbers have one width, so the index is as long whatever it says.
    let start = head.len() + cues_of(&keys, 0).len();
    let header = [element(DOC_TYPE, b"webm"), number(DOC_TYPE_VERSION, 2), number(DOC_TYPE_READ_VERSION, 2)];
    [parent(EBML, &header), parent(SEGMENT, &[head, cues_of(&keys, start), clusters])].concat()
}

/// A cluster starts at each keyframe, and wherever a block's time would not fit its 16 bits.
fn runs_of(mut chunks: &[Chunk]) -> impl Iterator<Item = &[Chunk]> {
    std::iter::from_fn(move || {
        let (first, rest) = chunks.split_first()?;
        let belongs = |chunk: &&Chunk| !chunk.is_key && i16::try_from(chunk.time.saturating_sub(first.time)).is_ok();
        chunks.split_off(..1 + rest.iter().take_while(belongs).count())
    })
}

fn cluster_of(run: &[Chunk]) -> Vec<u8> {
    let block = |Chunk { time, is_key, bytes }: &Chunk| {
        let [high, low] = (time.saturating_sub(run[0].time) as u16).to_be_bytes();
        element(SIMPLE_BLOCK, &[&[FIRST_TRACK, high, low, if *is_key { KEYFRAME } else { 0 }], &bytes[..]].concat())
    };
    parent(CLUSTER, &[number(TIMESTAMP, run[0].time)].into_iter().chain(run.iter().map(block)).collect::<Vec<_>>())
}

/// Each key is a cluster's time, and its place after `start`.
fn cues_of(keys: &[(u64, usize)], start: usize) -> Vec<u8> {
    let point = |(time, place): &(u64, usize)| {
        let position = [number(CUE_TRACK, 1), number(CUE_CLUSTER_POSITION, (start + place) as u64)];
        parent(CUE_POINT, &[number(CUE_TIME, *time), parent(CUE_TRACK_POSITIONS, &position)])
    };
    parent(CUES, &keys.iter().map(point).collect::<Vec<_>>())
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}

fn parent(id: u32, children: &[Vec<u8>]) -> Vec<u8> {
    element(id, &children.concat())
}

/// Its size is written in the longest form, whose first byte says so.
fn element(id: u32, content: &[u8]) -> Vec<u8> {
    let size = 1 << 56 | content.len() as u64;
    [&id.to_be_bytes()[id.leading_zeros() as usize / 8..], &size.to_be_bytes(), content].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_frame_is_in_one_cluster_that_can_hold_its_time() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let mut time = 0;
            let mut chunk = |_| {
                time += random.u64(1..20_000);
                Chunk { time, is_key: random.u8(..5) == 0, bytes: Vec::new() }
            };
            let chunks: Vec<_> = (0..30).map(&mut chunk).collect();
            let runs: Vec<_> = runs_of(&chunks).collect();
            assert!(runs.iter().flat_map(|run| *run).map(|it| it.time).eq(chunks.iter().map(|it| it.time)));
            for run in runs {
                assert!(run[1..].iter().all(|it| !it.is_key && it.time - run[0].time <= i16::MAX as u64));
            }
        }
    }
}
