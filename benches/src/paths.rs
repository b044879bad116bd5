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

/// English names with a character that only the full rules can judge.
pub fn emoji() -> Vec<&'static str> {
    generate(4, |dice| {
        dice.directories(DIRECTORIES)
            + &dice.phrase(WORDS, &["-", "_"])
            + dice.pick(&["✅", "📝", "🚀"])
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
        ("dots", "", ".", "x"),
    ];
    let both_lengths = |(shape, start, unit, end): (_, &str, &str, &str)| {
        let path = |name_bytes: usize| {
            let units = unit.repeat((name_bytes - 1 - start.len() - end.len()) / unit.len());
            // The `~` keeps the short path, too, from being accepted by the shortcut.
            "/memories".to_owned() + &format!("/~{start}{units}{end}").repeat(4)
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
