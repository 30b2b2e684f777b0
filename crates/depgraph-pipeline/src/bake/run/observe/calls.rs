//! The system calls that take a path, and the filter that stops a process at them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use nix::libc::{self, c_long};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// The data of a stop at a call of another architecture.
pub const FOREIGN: u32 = 1;
/// As the sixth argument, it lets our own `execve` through, for which the tracer is not ready yet.
pub const FIRST_EXEC: u64 = 0x6465_7067_7261_7068;

#[derive(Clone, Copy)]
pub enum Use {
    Look,
    Write,
    /// The next argument has the flags, or points to them.
    Open,
    OpenHow,
    List,
}

/// The argument that has the folder from which a path starts, the one that has the path, and its use.
pub type Operand = (Option<usize>, usize, Use);

const fn at(use_: Use) -> Operand {
    (Some(0), 1, use_)
}

const CALLS: &[(c_long, &[Operand])] = &[
    (libc::SYS_openat, &[at(Use::Open)]),
    (libc::SYS_openat2, &[at(Use::OpenHow)]),
    (libc::SYS_newfstatat, &[at(Use::Look)]),
    (libc::SYS_statx, &[at(Use::Look)]),
    (libc::SYS_faccessat, &[at(Use::Look)]),
    (libc::SYS_faccessat2, &[at(Use::Look)]),
    (libc::SYS_readlinkat, &[at(Use::Look)]),
    (libc::SYS_execveat, &[at(Use::Look)]),
    (libc::SYS_execve, &[(None, 0, Use::Look)]),
    (libc::SYS_chdir, &[(None, 0, Use::Look)]),
    (libc::SYS_getdents64, &[at(Use::List)]),
    (libc::SYS_mkdirat, &[at(Use::Write)]),
    (libc::SYS_mknodat, &[at(Use::Write)]),
    (libc::SYS_unlinkat, &[at(Use::Write)]),
    (libc::SYS_truncate, &[(None, 0, Use::Write)]),
    (libc::SYS_symlinkat, &[(Some(1), 2, Use::Write)]),
    (libc::SYS_linkat, &[at(Use::Look), (Some(2), 3, Use::Write)]),
    (libc::SYS_renameat2, &[at(Use::Write), (Some(2), 3, Use::Write)]),
    (RENAMEAT, &[at(Use::Write), (Some(2), 3, Use::Write)]),
];
/// The libc crate has no name for AArch64's.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

#[cfg(target_arch = "x86_64")]
const OLD_CALLS: &[(c_long, &[Operand])] = &[
    (libc::SYS_open, &[(None, 0, Use::Open)]),
    (libc::SYS_stat, &[(None, 0, Use::Look)]),
    (libc::SYS_lstat, &[(None, 0, Use::Look)]),
    (libc::SYS_access, &[(None, 0, Use::Look)]),
    (libc::SYS_readlink, &[(None, 0, Use::Look)]),
    (libc::SYS_getdents, &[at(Use::List)]),
    (libc::SYS_creat, &[(None, 0, Use::Write)]),
    (libc::SYS_mkdir, &[(None, 0, Use::Write)]),
    (libc::SYS_mknod, &[(None, 0, Use::Write)]),
    (libc::SYS_rmdir, &[(None, 0, Use::Write)]),
    (libc::SYS_unlink, &[(None, 0, Use::Write)]),
    (libc::SYS_symlink, &[(None, 1, Use::Write)]),
    (libc::SYS_link, &[(None, 0, Use::Look), (None, 1, Use::Write)]),
    (libc::SYS_rename, &[(None, 0, Use::Write), (None, 1, Use::Write)]),
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_CALLS: &[(c_long, &[Operand])] = &[];

/// None for a call whose reads cannot be followed.
pub fn operands(number: u64) -> Option<&'static [Operand]> {
    CALLS.iter().chain(OLD_CALLS).find(|call| call.0 as u64 == number).map(|call| call.1)
}

pub static FILTER: LazyLock<BpfProgram> = LazyLock::new(|| filter().expect("the filter is valid"));

fn filter() -> Result<BpfProgram, seccompiler::BackendError> {
    let only_if = |argument, test, value| {
        SeccompRule::new(vec![SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Qword,
            test,
            value,
        )?])
    };
    let mut rules: BTreeMap<_, _> =
        CALLS.iter().chain(OLD_CALLS).map(|call| (call.0, Vec::new())).collect();
    rules.insert(libc::SYS_execve, vec![only_if(5, SeccompCmpOp::Ne, FIRST_EXEC)?]);
    // With this flag, the C library asks about a file that is open already.
    let is_by_name = SeccompCmpOp::MaskedEq(libc::AT_EMPTY_PATH as u64);
    rules.insert(libc::SYS_newfstatat, vec![only_if(3, is_by_name, 0)?]);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter =
        SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Trace(0), architecture)?;
    let mut program: BpfProgram = filter.try_into()?;
    // The library's first three instructions would kill a program of another architecture.
    program[2].k = SeccompAction::Trace(FOREIGN).into();
    // Programs are told that there is no io_uring, through which they could open files unseen.
    let instruction =
        |code: u32, jf, k| seccompiler::sock_filter { code: code as u16, jt: 0, jf, k };
    let refusal = [
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        instruction(
            libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K,
            1,
            libc::SYS_io_uring_setup as u32,
        ),
        instruction(
            libc::BPF_RET | libc::BPF_K,
            0,
            SeccompAction::Errno(libc::ENOSYS as u32).into(),
        ),
    ];
    program.splice(3..3, refusal);
    Ok(program)
}
