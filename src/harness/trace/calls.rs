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
}

const fn path(index: usize) -> Operand {
    Operand { directory: None, path: Some(index) }
}

const fn at(index: usize) -> Operand {
    Operand { directory: Some(index), path: Some(index + 1) }
}

const DESCRIPTOR: Operand = Operand { directory: Some(0), path: None };

const fn call(number: libc::c_long, name: &'static str, operands: &'static [Operand]) -> Traced {
    Traced { number: number as u32, name, operands }
}

/// The kernel's name for this architecture, where the table below is complete for it.
pub(super) const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(super) const TRACED: &[Traced] = &[];

/// `execve` and `write` are left out: the child makes them before its parent can answer.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) const TRACED: &[Traced] = &[
    call(libc::SYS_openat, "openat", &[at(0)]),
    call(libc::SYS_openat2, "openat2", &[at(0)]),
    call(libc::SYS_newfstatat, "fstatat", &[at(0)]),
    call(libc::SYS_statx, "statx", &[at(0)]),
    call(libc::SYS_faccessat, "faccessat", &[at(0)]),
    call(libc::SYS_faccessat2, "faccessat2", &[at(0)]),
    call(libc::SYS_readlinkat, "readlinkat", &[at(0)]),
    call(libc::SYS_mkdirat, "mkdirat", &[at(0)]),
    call(libc::SYS_mknodat, "mknodat", &[at(0)]),
    call(libc::SYS_unlinkat, "unlinkat", &[at(0)]),
    call(libc::SYS_renameat2, "renameat2", &[at(0), at(2)]),
    call(libc::SYS_linkat, "linkat", &[at(0), at(2)]),
    call(libc::SYS_symlinkat, "symlinkat", &[at(1)]),
    call(libc::SYS_fchmodat, "fchmodat", &[at(0)]),
    call(libc::SYS_fchownat, "fchownat", &[at(0)]),
    call(libc::SYS_utimensat, "utimensat", &[at(0)]),
    call(libc::SYS_truncate, "truncate", &[path(0)]),
    call(libc::SYS_chdir, "chdir", &[path(0)]),
    call(libc::SYS_getxattr, "getxattr", &[path(0)]),
    call(libc::SYS_lgetxattr, "lgetxattr", &[path(0)]),
    call(libc::SYS_setxattr, "setxattr", &[path(0)]),
    call(libc::SYS_listxattr, "listxattr", &[path(0)]),
    // The libc crate lacks these two numbers for some targets.
    call(if cfg!(target_arch = "x86_64") { 264 } else { 38 }, "renameat", &[at(0), at(2)]),
    call(452, "fchmodat2", &[at(0)]),
    // These fall between the read and the write of an edit that opens nothing in between.
    call(libc::SYS_flock, "flock", &[DESCRIPTOR]),
    call(libc::SYS_fcntl, "fcntl", &[DESCRIPTOR]),
    call(libc::SYS_lseek, "lseek", &[DESCRIPTOR]),
    call(libc::SYS_ftruncate, "ftruncate", &[DESCRIPTOR]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_open, "open", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_creat, "creat", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_stat, "stat", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_lstat, "lstat", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_access, "access", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_readlink, "readlink", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_mkdir, "mkdir", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_rmdir, "rmdir", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_unlink, "unlink", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_rename, "rename", &[path(0), path(1)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_link, "link", &[path(0), path(1)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_symlink, "symlink", &[path(1)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_chmod, "chmod", &[path(0)]),
    #[cfg(target_arch = "x86_64")]
    call(libc::SYS_chown, "chown", &[path(0)]),
];
