//! The system calls at which a subject is paused.

/// The arguments that name a file: a descriptor, a path, or a path relative to a descriptor.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub directory: Option<usize>,
    pub path: Option<usize>,
}

pub(super) struct Traced {
    pub number: u32,
    pub name: &'static str,
    pub operands: &'static [Operand],
    /// An argument, and bits of it with which the call is not paused.
    pub unless: Option<(usize, u32)>,
}

impl Traced {
    const fn unless(self, argument: usize, bits: libc::c_int) -> Self {
        Self { unless: Some((argument, bits as u32)), ..self }
    }
}

const fn path(index: usize) -> Operand {
    Operand { directory: None, path: Some(index) }
}

const fn at(index: usize) -> Operand {
    Operand { directory: Some(index), path: Some(index + 1) }
}

const AT: &[Operand] = &[at(0)];
const TWO_AT: &[Operand] = &[at(0), at(2)];
const SECOND_AT: &[Operand] = &[at(1)];
const PATH: &[Operand] = &[path(0)];
const DESCRIPTOR: &[Operand] = &[Operand { directory: Some(0), path: None }];

const fn call(number: libc::c_long, name: &'static str, operands: &'static [Operand]) -> Traced {
    Traced { number: number as u32, name, operands, unless: None }
}

/// The kernel's name for this architecture, where the table below is complete for it.
pub(super) const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

pub(super) fn traced() -> impl Iterator<Item = &'static Traced> {
    COMMON.iter().chain(OLDER)
}

/// `execve` and `write` are left out: the child makes them before its parent can answer.
const COMMON: &[Traced] = &[
    call(libc::SYS_openat, "openat", AT),
    call(libc::SYS_openat2, "openat2", AT),
    #[cfg(target_pointer_width = "64")]
    call(libc::SYS_newfstatat, "fstatat", AT).unless(3, libc::AT_EMPTY_PATH),
    call(libc::SYS_statx, "statx", AT).unless(2, libc::AT_EMPTY_PATH),
    call(libc::SYS_faccessat, "faccessat", AT),
    call(libc::SYS_faccessat2, "faccessat2", AT),
    call(libc::SYS_readlinkat, "readlinkat", AT),
    call(libc::SYS_mkdirat, "mkdirat", AT),
    call(libc::SYS_mknodat, "mknodat", AT),
    call(libc::SYS_unlinkat, "unlinkat", AT),
    call(libc::SYS_renameat2, "renameat2", TWO_AT),
    call(libc::SYS_linkat, "linkat", TWO_AT),
    call(libc::SYS_symlinkat, "symlinkat", SECOND_AT),
    call(libc::SYS_fchmodat, "fchmodat", AT),
    call(libc::SYS_fchownat, "fchownat", AT),
    call(libc::SYS_utimensat, "utimensat", AT),
    call(libc::SYS_truncate, "truncate", PATH),
    call(libc::SYS_chdir, "chdir", PATH),
    call(libc::SYS_getxattr, "getxattr", PATH),
    call(libc::SYS_lgetxattr, "lgetxattr", PATH),
    call(libc::SYS_setxattr, "setxattr", PATH),
    call(libc::SYS_listxattr, "listxattr", PATH),
    // The libc crate lacks these two numbers for some targets.
    call(if cfg!(target_arch = "x86_64") { 264 } else { 38 }, "renameat", TWO_AT),
    call(452, "fchmodat2", AT),
    // These fall between the read and the write of an edit that opens nothing in between.
    call(libc::SYS_flock, "flock", DESCRIPTOR),
    call(libc::SYS_fcntl, "fcntl", DESCRIPTOR),
    call(libc::SYS_lseek, "lseek", DESCRIPTOR).unless(2, libc::SEEK_CUR),
    call(libc::SYS_ftruncate, "ftruncate", DESCRIPTOR),
];

/// Newer architectures have only the forms that take a descriptor.
#[cfg(target_arch = "x86_64")]
const OLDER: &[Traced] = &[
    call(libc::SYS_open, "open", PATH),
    call(libc::SYS_creat, "creat", PATH),
    call(libc::SYS_stat, "stat", PATH),
    call(libc::SYS_lstat, "lstat", PATH),
    call(libc::SYS_access, "access", PATH),
    call(libc::SYS_readlink, "readlink", PATH),
    call(libc::SYS_mkdir, "mkdir", PATH),
    call(libc::SYS_rmdir, "rmdir", PATH),
    call(libc::SYS_unlink, "unlink", PATH),
    call(libc::SYS_rename, "rename", const { &[path(0), path(1)] }),
    call(libc::SYS_link, "link", const { &[path(0), path(1)] }),
    call(libc::SYS_symlink, "symlink", const { &[path(1)] }),
    call(libc::SYS_chmod, "chmod", PATH),
    call(libc::SYS_chown, "chown", PATH),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[Traced] = &[];
