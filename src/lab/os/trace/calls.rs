//! The system calls at which a subject is paused: all that take a path, and those that write.

use super::Effect::{self, Change, Look, Metadata, Other, Remove, Run, Send, Write};
use crate::lab::os::filter::{Action, NO_IO_URING, Rule, Test};

/// The arguments that name a file: a descriptor, a path, or a path relative to a descriptor.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub directory: Option<usize>,
    pub path: Option<usize>,
}

/// What else must be read to know what a call does. A number is that of an argument.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    /// It acts on a link itself, if the path ends in one.
    NoFollow,
    Follows,
    /// It follows a last link unless these flags hold `AT_SYMLINK_NOFOLLOW`.
    AtFlags(usize),
    OpenFlags(usize),
    /// The address of a `struct open_how`.
    OpenHow(usize),
    /// It does nothing if the name is taken, and callers count on that.
    IfMissing,
    /// The address of a program's arguments.
    Arguments(usize),
}

pub(super) struct Traced {
    pub number: libc::c_long,
    pub name: &'static str,
    pub effect: Effect,
    pub operands: &'static [Operand],
    pub detail: Detail,
    /// When the call is not worth a pause.
    unless: Option<Test>,
}

impl Traced {
    const fn with(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    const fn follows(self) -> Self {
        self.with(Detail::Follows)
    }

    const fn unless(self, argument: usize, mask: libc::c_int, value: libc::c_int) -> Self {
        Self { unless: Some(Test { argument, mask, value }), ..self }
    }

    /// With this flag it is `fstat`, and looks nothing up.
    const fn unless_empty_path(self, flags: usize) -> Self {
        self.unless(flags, libc::AT_EMPTY_PATH, libc::AT_EMPTY_PATH)
    }

    const fn unless_standard_output(self) -> Self {
        self.unless(0, !0, libc::STDOUT_FILENO)
    }
}

const fn path(index: usize) -> Operand {
    Operand { directory: None, path: Some(index) }
}

const fn at(index: usize) -> Operand {
    Operand { directory: Some(index), path: Some(index + 1) }
}

const fn descriptor(index: usize) -> Operand {
    Operand { directory: Some(index), path: None }
}

const AT: &[Operand] = &[at(0)];
const TWO_AT: &[Operand] = &[at(0), at(2)];
const PATH: &[Operand] = &[path(0)];
const SECOND_PATH: &[Operand] = &[path(1)];
const DESCRIPTOR: &[Operand] = &[descriptor(0)];

const fn call(
    number: libc::c_long,
    name: &'static str,
    effect: Effect,
    operands: &'static [Operand],
) -> Traced {
    Traced { number, name, effect, operands, detail: Detail::NoFollow, unless: None }
}

pub(super) fn traced() -> impl Iterator<Item = &'static Traced> {
    COMMON.iter().chain(OLDER)
}

/// The start of a program is always paused, since that is how a subject's calls are told from ours.
/// So is `chroot`, which changes what all later paths mean.
pub(in crate::lab::os) fn rules(pauses: fn(Effect) -> bool) -> Vec<Rule> {
    let is_paused = |traced: &&Traced| {
        traced.effect == Run || traced.number == libc::SYS_chroot || pauses(traced.effect)
    };
    let rules = traced().filter(is_paused).flat_map(|&Traced { number, unless, .. }| {
        let exception = unless.map(|_| Rule { number, only_if: unless, action: Action::Allow });
        exception.into_iter().chain([Rule { number, only_if: None, action: Action::Pause }])
    });
    rules.chain([NO_IO_URING]).collect()
}

/// A bare number is one that the libc crate lacks for some targets. Calls that mount, swap or keep
/// accounts take a path too, but they need privileges, and change no file.
#[rustfmt::skip]
const COMMON: &[Traced] = &[
    call(libc::SYS_openat, "openat", Look, AT).with(Detail::OpenFlags(2)),
    call(libc::SYS_openat2, "openat2", Look, AT).with(Detail::OpenHow(2)),

    call(if cfg!(target_arch = "x86_64") { 262 } else { 79 }, "fstatat", Look, AT).unless_empty_path(3),
    call(libc::SYS_statx, "statx", Look, AT).unless_empty_path(2),
    call(if cfg!(target_arch = "x86_64") { 137 } else { 43 }, "statfs", Look, PATH),
    call(libc::SYS_faccessat, "faccessat", Look, AT),
    call(libc::SYS_faccessat2, "faccessat2", Look, AT),
    call(libc::SYS_readlinkat, "readlinkat", Look, AT),
    call(libc::SYS_chdir, "chdir", Look, PATH),
    call(libc::SYS_chroot, "chroot", Look, PATH),
    call(libc::SYS_getxattr, "getxattr", Look, PATH),
    call(libc::SYS_lgetxattr, "lgetxattr", Look, PATH),
    call(464, "getxattrat", Look, AT),
    call(libc::SYS_listxattr, "listxattr", Look, PATH),
    call(libc::SYS_llistxattr, "llistxattr", Look, PATH),
    call(465, "listxattrat", Look, AT),
    call(468, "file_getattr", Look, AT),
    call(libc::SYS_name_to_handle_at, "name_to_handle_at", Look, AT),
    call(libc::SYS_open_tree, "open_tree", Look, AT),
    call(467, "open_tree_attr", Look, AT),
    call(libc::SYS_inotify_add_watch, "inotify_add_watch", Look, SECOND_PATH),
    call(libc::SYS_fanotify_mark, "fanotify_mark", Look, const { &[at(3)] }),

    call(libc::SYS_mkdirat, "mkdirat", Change, AT).with(Detail::IfMissing),
    call(libc::SYS_mknodat, "mknodat", Change, AT),
    call(if cfg!(target_arch = "x86_64") { 264 } else { 38 }, "renameat", Change, TWO_AT),
    call(libc::SYS_renameat2, "renameat2", Change, TWO_AT),
    call(libc::SYS_linkat, "linkat", Change, TWO_AT),
    call(libc::SYS_symlinkat, "symlinkat", Change, const { &[at(1)] }),
    call(libc::SYS_truncate, "truncate", Change, PATH).follows(),
    call(libc::SYS_unlinkat, "unlinkat", Remove, AT),

    call(libc::SYS_fchmodat, "fchmodat", Metadata, AT).follows(),
    call(452, "fchmodat2", Metadata, AT).with(Detail::AtFlags(3)),
    call(libc::SYS_fchmod, "fchmod", Metadata, DESCRIPTOR),
    call(libc::SYS_fchownat, "fchownat", Metadata, AT).with(Detail::AtFlags(4)),
    call(libc::SYS_fchown, "fchown", Metadata, DESCRIPTOR),
    call(libc::SYS_utimensat, "utimensat", Metadata, AT).with(Detail::AtFlags(3)),
    call(libc::SYS_setxattr, "setxattr", Metadata, PATH).follows(),
    call(libc::SYS_lsetxattr, "lsetxattr", Metadata, PATH),
    call(libc::SYS_fsetxattr, "fsetxattr", Metadata, DESCRIPTOR),
    call(463, "setxattrat", Metadata, AT).with(Detail::AtFlags(2)),
    call(libc::SYS_removexattr, "removexattr", Metadata, PATH).follows(),
    call(libc::SYS_lremovexattr, "lremovexattr", Metadata, PATH),
    call(libc::SYS_fremovexattr, "fremovexattr", Metadata, DESCRIPTOR),
    call(466, "removexattrat", Metadata, AT).with(Detail::AtFlags(2)),
    call(469, "file_setattr", Metadata, AT).with(Detail::AtFlags(4)),

    call(libc::SYS_write, "write", Write, DESCRIPTOR).unless_standard_output(),
    call(libc::SYS_writev, "writev", Write, DESCRIPTOR).unless_standard_output(),
    call(libc::SYS_pwrite64, "pwrite", Write, DESCRIPTOR),
    call(libc::SYS_pwritev, "pwritev", Write, DESCRIPTOR),
    call(libc::SYS_pwritev2, "pwritev2", Write, DESCRIPTOR),
    call(if cfg!(target_arch = "x86_64") { 40 } else { 71 }, "sendfile", Write, DESCRIPTOR),
    call(libc::SYS_copy_file_range, "copy_file_range", Write, const { &[descriptor(2)] }),
    call(libc::SYS_splice, "splice", Write, const { &[descriptor(2)] }),
    call(libc::SYS_fallocate, "fallocate", Write, DESCRIPTOR),
    call(libc::SYS_fsync, "fsync", Write, DESCRIPTOR),
    call(libc::SYS_fdatasync, "fdatasync", Write, DESCRIPTOR),
    call(libc::SYS_ftruncate, "ftruncate", Change, DESCRIPTOR),

    call(libc::SYS_execve, "execve", Run, PATH).with(Detail::Arguments(1)),
    call(libc::SYS_execveat, "execveat", Run, AT).with(Detail::Arguments(2)),

    call(libc::SYS_sendto, "sendto", Send, DESCRIPTOR),
    call(libc::SYS_sendmsg, "sendmsg", Send, DESCRIPTOR),

    // These fall between the read and the write of an edit that opens nothing in between. The
    // commands of `fcntl` up to `F_GETFL` only copy a descriptor or handle its flags.
    call(libc::SYS_flock, "flock", Other, DESCRIPTOR),
    call(libc::SYS_fcntl, "fcntl", Other, DESCRIPTOR).unless(1, !libc::F_GETFL, 0),
    call(libc::SYS_lseek, "lseek", Other, DESCRIPTOR).unless(2, !0, libc::SEEK_CUR),
];

/// Newer architectures have only the forms that take a descriptor.
#[cfg(target_arch = "x86_64")]
const OLDER: &[Traced] = &[
    call(libc::SYS_open, "open", Look, PATH).with(Detail::OpenFlags(1)),
    call(libc::SYS_stat, "stat", Look, PATH),
    call(libc::SYS_lstat, "lstat", Look, PATH),
    call(libc::SYS_access, "access", Look, PATH),
    call(libc::SYS_readlink, "readlink", Look, PATH),
    call(libc::SYS_creat, "creat", Change, PATH).follows(),
    call(libc::SYS_mkdir, "mkdir", Change, PATH).with(Detail::IfMissing),
    call(libc::SYS_mknod, "mknod", Change, PATH),
    call(libc::SYS_rename, "rename", Change, const { &[path(0), path(1)] }),
    call(libc::SYS_link, "link", Change, const { &[path(0), path(1)] }),
    call(libc::SYS_symlink, "symlink", Change, SECOND_PATH),
    call(libc::SYS_rmdir, "rmdir", Remove, PATH),
    call(libc::SYS_unlink, "unlink", Remove, PATH),
    call(libc::SYS_chmod, "chmod", Metadata, PATH).follows(),
    call(libc::SYS_chown, "chown", Metadata, PATH).follows(),
    call(libc::SYS_lchown, "lchown", Metadata, PATH),
    call(libc::SYS_utime, "utime", Metadata, PATH).follows(),
    call(libc::SYS_utimes, "utimes", Metadata, PATH).follows(),
    call(libc::SYS_futimesat, "futimesat", Metadata, AT).follows(),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[Traced] = &[];
