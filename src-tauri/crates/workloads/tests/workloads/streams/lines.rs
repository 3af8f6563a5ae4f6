//! Splitting a log into harmless lines, and resuming it.

use jiff::Timestamp;
use keelyard_model::text::is_disruptive;
use keelyard_workloads::{LineSplitter, LogCursor, StampedLine};

const STAMP: &str = "2026-03-04T05:06:07.123456789Z ";

fn split(log: &[u8], longest: usize, mut chunk_size: impl FnMut() -> usize) -> Vec<StampedLine> {
    let (mut splitter, mut lines, mut rest) = (LineSplitter::new(longest), Vec::new(), log);
    while !rest.is_empty() {
        let mut chunk = rest.split_off(..chunk_size().min(rest.len())).unwrap();
        lines.extend(std::iter::from_fn(|| splitter.take(&mut chunk)));
        assert!(chunk.is_empty());
    }
    lines.extend(splitter.rest());
    lines
}

#[test]
fn escape_sequences_go_and_text_stays() {
    let cases: [(&[u8], &str); 8] = [
        (b"\x1b[1;31mred\x1b[0m\tand <b>plain</b>\r", "red\tand <b>plain</b>"),
        (b"\x1b]0;title\x07after", "after"),
        (b"\x1b]8;;http://a.test\x1b\\link\x1b]8;;\x1b\\", "link"),
        (b"\x1b]never ends", "never ends"),
        (b"\x1b(Bcharset\x1b", "charset"),
        (b"10%\r20%", "10% 20%"),
        (
            b"bad \xff, C1 \xc2\x9b, bidi \xe2\x80\xae, \xc3\xa9",
            "bad \u{FFFD}, C1 \u{FFFD}, bidi \u{FFFD}, é",
        ),
        (&[b'x'; 200], &format!("{} [cut]", "x".repeat(60))),
    ];
    for (bytes, text) in cases {
        let expected = StampedLine { at: Some(STAMP.trim().parse().unwrap()), text: text.into() };
        assert_eq!(split(&[STAMP.as_bytes(), bytes, b"\n"].concat(), 60, || 7), [expected]);
    }
}

#[test]
fn any_bytes_give_short_harmless_lines_however_they_arrive() {
    let pieces =
        ["\n", "\r", "\x1b", "[", "]", "\x07", "m", "3;1", "é", "😀", "\u{9b}", "\u{202e}", " ", STAMP];
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut log = Vec::new();
        for _ in 0..random.usize(..120) {
            match random.choice(pieces).filter(|_| random.u8(..5) > 0) {
                Some(piece) => log.extend(piece.as_bytes()),
                None => log.push(random.u8(..)),
            }
        }
        let longest = random.usize(1..50);
        let lines = split(&log, longest, || random.usize(1..9));
        assert_eq!(lines, split(&log, longest, || usize::MAX), "seed {seed}");
        assert_eq!(lines.len(), log.split_inclusive(|byte| *byte == b'\n').count(), "seed {seed}");
        for StampedLine { text, .. } in lines {
            assert!(text.len() <= longest + " [cut]".len(), "seed {seed}: {text:?}");
            assert!(text.chars().all(|c| c == '\t' || !is_disruptive(c)), "seed {seed}: {text:?}");
        }
    }
}

#[test]
fn lines_without_times_are_counted_within_one_log() {
    let read = |cursor: &mut LogCursor, log: &str| {
        assert_eq!(cursor.resume(), None);
        log.chars()
            .filter(|text| cursor.admit(&StampedLine { at: None, text: text.to_string() }))
            .collect::<String>()
    };
    let mut cursor = LogCursor::default();
    assert_eq!(["aab", "a", "aabbc", "xy"].map(|log| read(&mut cursor, log)), ["aab", "", "bc", "xy"]);
    cursor.start_run();
    assert_eq!(read(&mut cursor, "xyz"), "xyz");
}

#[test]
fn resuming_loses_and_doubles_nothing_even_with_equal_or_disordered_times() {
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut log, mut clock) = (Vec::new(), 1_700_000_000_000);
        for turn in 0..30 {
            // Lines that are read together share a time, and may be written after newer ones.
            clock += random.i64(0..8) * 100;
            let at = Timestamp::from_millisecond(clock - random.i64(0..3) * 100 + turn).ok();
            log.extend((0..random.u8(1..4)).map(|_| StampedLine { at, text: random.u8(..2).to_string() }));
        }
        let (mut cursor, mut read) = (LogCursor::default(), Vec::new());
        for is_last in (0..10).map(|attempt| attempt == 9) {
            let since = cursor.resume();
            let sent = log.iter().filter(|line| line.at >= since);
            let sent = sent.take(if is_last { usize::MAX } else { random.usize(..25) });
            read.extend(sent.filter(|line| cursor.admit(line)));
        }
        assert_eq!(read, log.iter().collect::<Vec<_>>(), "seed {seed}");
    }
}
