//! Made-up credentials. They are built at run time, so that the repository holds none.

const ALNUM: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/// `{a36}` stands for 36 letters and digits. `u` is upper case, `h` hex and `d` digits.
#[rustfmt::skip]
pub const TOKENS: &[&str] = &[
    "AKIA{u16}", "ASIA{u16}", "IQoJb3JpZ2lu{a60}/{a200}==", "ABSK{a128}", "AIza{a20}_{a14}", "ya29.{a40}-{a80}",
    "GOCSPX-{a28}", "{a52}JQQJ99{a26}", "{a3}8Q~{a20}.{a13}", "LTAI{a20}", "dop_v1_{h64}", "ghp_{a36}", "gho_{a36}",
    "ghu_{a36}", "ghs_{a36}", "ghr_{a76}", "github_pat_{a22}_{a59}", "glpat-{a10}-{a9}", "glpat-{a35}.01.{d9}",
    "glrt-{a20}", "xoxb-{d12}-{d13}-{a24}", "xoxp-{d12}-{d12}-{d13}-{h32}", "xapp-1-A{u10}-{d13}-{h64}",
    "sk-ant-api03-{a40}_{a52}AA", "sk-ant-admin01-{a93}AA", "sk-ant-oat01-{a95}", "sk-proj-{a74}T3BlbkFJ{a74}",
    "sk-{a20}T3BlbkFJ{a20}", "sk-or-v1-{h64}", "sk-{h32}", "hf_{a34}", "gsk_{a52}", "xai-{a80}", "pplx-{a48}",
    "sk_live_{a24}", "rk_live_{a99}", "whsec_{a32}", "SG.{a22}.{a43}", "npm_{a36}", "pypi-AgEIcHlwaS5vcmc{a70}",
    "dckr_pat_{a27}", "hvs.{a95}", "eyJ{a33}.eyJ{a50}.{a43}", "AGE-SECRET-KEY-1{u58}",
    "xoxc-{d12}-{d13}-{d13}-{h64}", "xoxd-{a30}%2F{a60}%3D", "r8_{a37}", "nvapi-{a30}-{a33}",
    // Shorter than what is issued today, or cut short, and plainly a credential all the same.
    "sk-ant-{a40}", "sk-ant-api-{a24}", "sk-proj-{a32}", "xoxb-{a40}", "xoxp-{d12}-{a12}",
];

/// Credentials that are known by what comes before them.
pub const SETTINGS: &[(&str, &str)] = &[
    ("aws_secret_access_key = ", "{a19}/{a20}"),
    ("export AWS_SECRET_ACCESS_KEY=", "{a40}"),
    ("\"SecretAccessKey\": \"", "{a40}"),
    ("The AWS secret key is `", "{a40}"),
    ("AccountName=a;AccountKey=", "{a76}+ASt{a6}=="),
    ("https://hooks.slack.com/services/", "T{u8}/B{u8}/{a24}"),
];

pub fn fill(template: &str) -> String {
    let mut state =
        template.bytes().fold(1u64, |state, byte| state.wrapping_mul(31).wrapping_add(byte.into()));
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (field, after) = piece.split_once('}').unwrap();
        let alphabet = match &field[..1] {
            "a" => ALNUM,
            "u" => &ALNUM[..26],
            "h" => "0123456789abcdef",
            _ => &ALNUM[52..],
        };
        for _ in 0..field[1..].parse().unwrap() {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            text.push(alphabet.as_bytes()[(state >> 33) as usize % alphabet.len()].into());
        }
        text += after;
    }
    text
}

pub fn token() -> String {
    fill("ghp_{a36}")
}

/// A header or a footer.
pub fn armour(edge: &str, label: &str) -> String {
    format!("-----{edge} {label}-----")
}

pub fn body() -> String {
    fill("{a30}/{a33}\n{a20}+{a43}\n{a64}\n{a10}==")
}

pub fn key(label: &str, body: &str) -> String {
    [armour("BEGIN", label), body.into(), armour("END", label)].join("\n")
}

pub fn private_keys() -> Vec<String> {
    let (body, pem) = (body(), key("PRIVATE KEY", &body()));
    vec![
        key("RSA PRIVATE KEY", &body),
        key("OPENSSH PRIVATE KEY", &body),
        key(
            "EC PRIVATE KEY",
            &fill("Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{h32}\n\n{a64}\n{a8}"),
        ),
        key("PGP PRIVATE KEY BLOCK", &format!("Comment: work\n\n{body}\n=ab1C")),
        key("PRIVATE KEY", &fill(&["{a8}"; 12].join("\n"))),
        pem.replace('\n', "\r\n"),
        pem.replace('\n', "\\n").replace('/', "\\/"),
        pem.replace('\n', "\\\\n"),
        pem.replace('\n', " "),
        pem.replace('\n', ""),
        pem.replace('\n', "\n> "),
        pem.replace('\n', "\\n\" +\n    \""),
        format!("{}\n{body}", armour("BEGIN", "RSA PRIVATE KEY")),
        format!("Private-Lines: 4\n{body}\nPrivate-MAC: {}", fill("{h64}")),
        format!("{}\n{body}", fill("b3BlbnNzaC1rZXktdjE{a51}")),
        format!("{}\n{body}", fill("MII{a3}IBAAKC{a52}")),
    ]
}

pub fn harmless() -> Vec<String> {
    let (header, footer) = (armour("BEGIN", "RSA PRIVATE KEY"), armour("END", "RSA PRIVATE KEY"));
    let templates = [
        "The password is in the team's vault. Rotate the API key and the secret token each month.",
        "password: ask the administrator\naws_secret_access_key = <from the vault>",
        "commit {h40}, sha256:{h64}, md5 {h32}, id {h8}-{h4}-{h4}-{h4}-{h12}",
        "$2b$12${a53} and sha512-{a86}==",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{a48} laptop",
        "Keys look like sk-ant-... or sk-ant-api03-... and tokens start with ghp_ or xoxb- or AKIA.",
        "sk-ant-api03-your-api-key-goes-here xoxb-your-bot-token pk_live_{a24}",
        "sk-ant-keys-are-rotated-by-the-platform-team sk-proj-keys-belong-to-one-project xoxb-style-bot-tokens",
        "task-{h32} risk-assessment-for-the-second-quarter-of-the-year disk-{h40}",
        "npm_config_registry_for_the_private_mirror hf_hub_download ASIAPACIFICREGIONALOFFICES",
        "data:image/png;base64,{a80}AIza{a40}AKIA{u16}{a80}",
    ];
    let mut texts = Vec::from(templates.map(fill));
    texts.extend([
        format!("ghp_{} AKIA{} sk-ant-api03-{}", "x".repeat(36), "X".repeat(16), "x".repeat(95)),
        format!("A key starts with {header} and its last line is {footer}."),
        format!(
            "Look for `{header}`, then call loadPrivateKeyFromFile.\nFixed in {}.",
            fill("{h40}")
        ),
        key("RSA PRIVATE KEY", "..."),
        key("RSA PRIVATE KEY", &"X".repeat(64)),
        key("CERTIFICATE", &body()),
        key("PUBLIC KEY", &body()),
        format!("Not {header}, but:\n{}", key("CERTIFICATE", &body())),
    ]);
    texts
}
