//! Builds seccomp filters from a list of rules.

use std::mem::offset_of;

use libc::{seccomp_data, sock_filter};

/// The kernel's name for this architecture, where our lists of calls are complete for it.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

/// What the kernel does with one system call. The first rule that matches decides, and a call that
/// matches none goes ahead.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub number: libc::c_long,
    pub only_if: Option<Test>,
    pub action: Action,
}

/// Holds if the bits `mask` of an argument equal `value`.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub argument: usize,
    pub mask: libc::c_int,
    pub value: libc::c_int,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Allow,
    Fail(libc::c_int),
    Pause,
}

/// What goes through io_uring passes no filter. Runtimes do without it if they must.
pub(super) const NO_IO_URING: Rule =
    Rule { number: libc::SYS_io_uring_setup, only_if: None, action: Action::Fail(libc::ENOSYS) };

/// `None` on an architecture that we have no lists for.
pub(super) fn compile(rules: impl IntoIterator<Item = Rule>) -> Option<Vec<sock_filter>> {
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0, 0);
    let compare = |value, skip_if_equal, skip_if_not| {
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, value, skip_if_equal, skip_if_not)
    };
    let give = |action| {
        let code = match action {
            Action::Allow => libc::SECCOMP_RET_ALLOW,
            Action::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
            Action::Pause => libc::SECCOMP_RET_USER_NOTIF,
        };
        step(libc::BPF_RET | libc::BPF_K, code, 0, 0)
    };
    let load_number = load(offset_of!(seccomp_data, nr));

    let mut program = vec![
        load(offset_of!(seccomp_data, arch)),
        compare(ARCHITECTURE?, 1, 0),
        give(Action::Allow),
        load_number,
    ];
    for Rule { number, only_if, action } in rules {
        let body = match only_if {
            None => vec![give(action)],
            Some(Test { argument, mask, value }) => vec![
                // Both architectures are little-endian, so this loads the argument's low half.
                load(offset_of!(seccomp_data, args) + argument * size_of::<u64>()),
                step(libc::BPF_ALU | libc::BPF_AND | libc::BPF_K, mask as u32, 0, 0),
                compare(value as u32, 0, 1),
                give(action),
                load_number,
            ],
        };
        program.push(compare(number as u32, 0, body.len() as u8));
        program.extend(body);
    }
    program.push(give(Action::Allow));
    Some(program)
}
