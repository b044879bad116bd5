//! Tells the random text of a credential from words that happen to have its shape.
//!
//! Each character is weighed, in bits, by how much likelier it is to follow the one before it in
//! random text than in words. So no word is listed, and any name or placeholder can pass.

/// Words must win by this much. A credential that passes does more harm than a refused note.
const MARGIN: i32 = 6;
/// A stretch with this much evidence is random, however many words surround it. A short commit
/// hash in a branch's name has less.
const CONCLUSIVE: i32 = 40;

/// The weight of each letter from `a` to `z` after a row's letter, plus 3. `scripts/letter-pairs`
/// counted them in the words of Python 3.11's standard library.
const LETTER_PAIRS: [&[u8; 26]; 26] = [
    b"83237548394132939121446549", // a
    b"15341688238156249335179438", // b
    b"17461662393267078351387659", // c
    b"24330455176344248324354659", // d
    b"25223356487331535112545369", // e
    b"26452267098365158233277549", // f
    b"34341443287343338223354977", // g
    b"16450566187555159343476969", // h
    b"44233439796230248322949594", // i
    b"26460667495667058546177958", // j
    b"25340455177343447324463969", // k
    b"25430466197265249523365929", // l
    b"13550677297536219535385979", // m
    b"25222416385454248521445959", // n
    b"54325558495320439133243798", // o
    b"17551575397166129142386939", // p
    b"56557667589574765536066899", // q
    b"25340546285533249322455939", // r
    b"35341453285444337421264949", // s
    b"25341461187455349223365848", // t
    b"43342449399221529111899799", // u
    b"17560778198767369767878989", // v
    b"16542671198463259235674899", // w
    b"23131365297545519541676558", // x
    b"34232354266333327211453877", // y
    b"26560567297556378654796857", // z
];

pub(super) fn is_random(text: &[u8]) -> bool {
    let (mut total, mut stretch) = (0, 0);
    // Random text with separators is base64, which changes case at every other letter.
    let has_separators = text.iter().filter(|byte| !byte.is_ascii_alphanumeric()).count() > 2;
    for at in 1..text.len() {
        let recent = &text[at.saturating_sub(2)..=at];
        let keeps_case =
            recent.iter().all(u8::is_ascii_lowercase) || recent.iter().all(u8::is_ascii_uppercase);
        let bits = weight(&text[..=at]) - i32::from(has_separators && keeps_case);
        total += i64::from(bits);
        stretch = (stretch + bits).max(0);
        if stretch >= CONCLUSIVE {
            return true;
        }
    }
    total > i64::from(-MARGIN)
}

/// How strongly the last character of `text` speaks for randomness. Below 0 it speaks for words.
fn weight(text: &[u8]) -> i32 {
    match *text {
        [.., _, last] if !last.is_ascii_alphanumeric() => -3,
        [.., before, _] if !before.is_ascii_alphanumeric() => 0,
        // Dates and counters are as much at home in names as digits are in keys.
        [.., b'0'..=b'9', b'0'..=b'9'] => 0,
        [.., b'0'..=b'9', _] | [.., b'0'..=b'9'] => 3,
        // In words, a capital starts a word, and so several small letters follow it.
        [.., b'A'..=b'Z', b'a'..=b'z', b'A'..=b'Z']
        | [.., b'a'..=b'z', b'A'..=b'Z', b'A'..=b'Z'] => 4,
        [.., b'a'..=b'z', b'A'..=b'Z'] => 2,
        [.., b'A'..=b'Z', before @ b'A'..=b'Z', last @ b'a'..=b'z'] => 3 + pair(before, last),
        // No word has a letter three times in a row, however common the pair is.
        [.., a, b, c] if a == b && b == c => 1,
        [.., before, last] => pair(before, last),
        _ => 0,
    }
}

fn pair(first: u8, second: u8) -> i32 {
    let index = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    i32::from(LETTER_PAIRS[index(first)][index(second)] - b'0') - 3
}
