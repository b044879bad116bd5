//! Paths to validate. They are many and varied, since a repeated one trains the branch predictor.

const COUNT: usize = 10_000;

const DIRECTORIES: &str = "projects people notes archive src api app ops tmp docs config \
    contacts company meetings 2025 2026 q3 customers research feedback reference tasks team \
    infra web .drafts v2 Personal billing-service data_pipeline";
const WORDS: &str = "user preferences notes todo plan context comments decisions progress auth \
    bug fix log api review release summary style guide meeting budget conventions testing deploy \
    schema migration onboarding roadmap status ideas Alice README null-checks v1.2 2026-03-14 042";
const EXTENSIONS: &str = ".md .md .md .md .md .md .txt .txt .json .xml";
const COMMON_FILES: &str = "MEMORY.md MEMORY.md notes.md todo.md progress.md .index user.md";
const CJK_WORDS: &str = "项目 会议记录 用户偏好 笔记 待办事项 客户 設計 輸入 決策 進度 議事録 \
    メモ プロジェクト ユーザー設定 お知らせ ふりかえり 買い物リスト 회의록 프로젝트 메모 사용자 일정 2026";
const ESCAPED: &str = "%20 %20 %20 %20 %2C %3A %2F %28 %C3%A9 %E4%B8%AD 100%25 -50%- _5%_ 20%off";
const PERCENT_NAMES: &str = "growth-15% q3%20plan 100% top-5%-accounts caf%C3%A9 50%25 a%2Fb-test";
const OTHER_SCRIPTS: &str = "ملاحظات مشروع اجتماع العملاء یادداشت\u{200C}ها บันทึก โครงการ การประชุม ลูกค้า \
    टिप्पणी परियोजना बैठक ग्राहक কাজ குறிப்புகள் შენიშვნები kế-hoạch";

/// English names: some short, some with spaces, dates or brackets, some that start like a device.
pub fn ascii() -> Vec<&'static str> {
    generate(1, |dice| {
        let directories = dice.directories(DIRECTORIES);
        match dice.below(20) {
            0..=1 => dice.word(COMMON_FILES).to_owned(),
            2 => directories + dice.word(DIRECTORIES) + dice.pick(&["", "/"]),
            3 => directories + &dice.phrase(WORDS, &[" "]) + dice.pick(&[".md", " (2).md"]),
            _ => directories + &dice.phrase(WORDS, &["-", "_"]) + dice.word(EXTENSIONS),
        }
    })
}

/// Chinese, Japanese and Korean names, with the punctuation of those scripts.
pub fn cjk() -> Vec<&'static str> {
    generate(2, |dice| {
        let vocabulary = dice.pick(&[CJK_WORDS, CJK_WORDS, DIRECTORIES]);
        dice.directories(vocabulary)
            + &dice.phrase(CJK_WORDS, &["", "", "-", "_", " ", "・", "、", "：", "，"])
            + dice.pick(&["", "", "", "", "", "（草稿）", "【重要】", "？"])
            + dice.word(EXTENSIONS)
    })
}

/// English names, each with a harmless escape or a bare percent sign.
pub fn percent() -> Vec<&'static str> {
    generate(3, |dice| {
        let joint = dice.word(ESCAPED);
        dice.directories(DIRECTORIES)
            + dice.word(WORDS)
            + joint
            + dice.word(WORDS)
            + dice.word(EXTENSIONS)
    })
}

/// Paths in which the directories, too, may hold a percent sign.
pub fn percent_throughout() -> Vec<&'static str> {
    generate(5, |dice| {
        let vocabulary = dice.pick(&[PERCENT_NAMES, DIRECTORIES]);
        dice.directories(vocabulary) + &dice.phrase(PERCENT_NAMES, &["-"]) + dice.word(EXTENSIONS)
    })
}

/// Names in Arabic, Thai, Devanagari and other scripts that only the full rules judge.
pub fn other_scripts() -> Vec<&'static str> {
    generate(6, |dice| {
        let vocabulary = dice.pick(&[OTHER_SCRIPTS, OTHER_SCRIPTS, DIRECTORIES]);
        dice.directories(vocabulary)
            + &dice.phrase(OTHER_SCRIPTS, &["-", "_", " "])
            + dice.word(EXTENSIONS)
    })
}

/// English names with a `~`, as in a backup's name or an estimate.
pub fn tilde() -> Vec<&'static str> {
    generate(7, |dice| {
        dice.directories(DIRECTORIES)
            + &dice.phrase(WORDS, &["-", "_"])
            + dice.pick(&[".md~", "~old.md", " ~5 min.md", "~draft.txt"])
    })
}

/// English names with an emoji, which only the full rules judge.
pub fn emoji() -> Vec<&'static str> {
    generate(4, |dice| {
        dice.directories(DIRECTORIES)
            + &dice.phrase(WORDS, &["-", "_"])
            + dice.pick(&["✅", "📝", "🚀", "⚠\u{FE0F}", "👩\u{200D}💻"])
            + dice.word(EXTENSIONS)
    })
}

/// Shapes that make the full rules work hardest, each at the limit of length and at a tenth of it.
pub fn hostile() -> Vec<(&'static str, String, String)> {
    // The start of a name, what it repeats, and its end.
    let shapes = [
        ("nested escapes", "%", "25", "41"),
        ("escapes that unwind", "", "%3", "%30"),
        ("full-width escapes", "％", "２５", "41"),
        ("%u escapes", "", "%u0025", "x"),
        ("escaped UTF-8", "", "%C3%A9", ""),
        ("stray bytes", "", "%FF0", ""),
        ("encoded separators", "", "%2F-", ""),
        ("hex digits", "%", "a", ""),
        ("dots", "%2F", ".", "x"),
    ];
    let both_lengths = |(shape, start, unit, end): (_, &str, &str, &str)| {
        let path = |name_bytes: usize| {
            let units = unit.repeat((name_bytes - 2 - start.len() - end.len()) / unit.len());
            // The `%` keeps the shortcut from accepting the path, and the rules from skipping it.
            "/memories".to_owned() + &format!("/%-{start}{units}{end}").repeat(4)
        };
        (shape, path(250), path(25))
    };
    shapes.map(both_lengths).into()
}

fn generate(seed: u64, below_root: impl Fn(&mut Dice) -> String) -> Vec<&'static str> {
    let mut dice = Dice(fastrand::Rng::with_seed(seed));
    let lines: String =
        (0..COUNT).map(|_| format!("/memories/{}\n", below_root(&mut dice))).collect();
    // They lie in one buffer, so that no side is timed waiting for memory.
    lines.leak().lines().collect()
}

struct Dice(fastrand::Rng);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.usize(..limit)
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn word<'a>(&mut self, vocabulary: &'a str) -> &'a str {
        self.pick(&vocabulary.split(' ').collect::<Vec<_>>())
    }

    /// One to three words.
    fn phrase(&mut self, vocabulary: &str, joints: &[&str]) -> String {
        let words: Vec<_> = (0..=self.below(3)).map(|_| self.word(vocabulary)).collect();
        words.join(self.pick(joints))
    }

    /// None to three directories, each with its slash.
    fn directories(&mut self, vocabulary: &str) -> String {
        (0..self.below(4)).map(|_| self.word(vocabulary).to_owned() + "/").collect()
    }
}
