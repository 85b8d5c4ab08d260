//! Landlock keeps writes within one folder, and seccomp allows only the system calls that cannot reach outside.
//!
//! Both refuse with `EACCES`, which is how a worker knows that a call has met the sandbox.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, path_beneath_rules};
#[allow(clippy::wildcard_imports, reason = "the lists name a hundred system calls")]
use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// What touches only the process itself, reads, or is judged by Landlock. So there is no call that opens a socket, or
/// changes a file's owner, mode, times or attributes.
#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_lseek, SYS_close,
    SYS_close_range, SYS_dup, SYS_dup3, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_getdents64,
    SYS_readlinkat, SYS_faccessat, SYS_faccessat2, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_umask, SYS_fsync, SYS_fdatasync,
    SYS_ftruncate, SYS_copy_file_range, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_linkat, SYS_symlinkat,
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_membarrier,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_getcpu,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times, SYS_getrusage,
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_uname, SYS_sysinfo,
    SYS_getrandom, SYS_pipe2, SYS_eventfd2, SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_execve, SYS_exit, SYS_exit_group,
    // The other filter answers this one.
    SYS_clone3,
];

/// Older forms of those, which Arm does not have.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_wait, SYS_time,
    SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_arch_prctl,
];
/// `renameat`, which libc names only for some C libraries.
#[cfg(target_arch = "aarch64")]
const ALLOWED_HERE: &[c_long] = &[38];

/// Rules that allow a call if the masked bits of an argument have one of these values.
fn argument(position: u8, alternatives: impl IntoIterator<Item = (u64, u64)>) -> Result<Vec<SeccompRule>> {
    let rule = |(mask, value)| {
        SeccompRule::new(vec![SeccompCondition::new(
            position,
            SeccompCmpArgLen::Dword,
            SeccompCmpOp::MaskedEq(mask),
            value,
        )?])
    };
    Ok(alternatives.into_iter().map(rule).collect::<Result<_, _>>()?)
}

fn one_of<const N: usize>(position: u8, values: [u64; N]) -> Result<Vec<SeccompRule>> {
    argument(position, values.map(|value| (u32::MAX.into(), value)))
}

fn filter(
    rules: BTreeMap<c_long, Vec<SeccompRule>>,
    otherwise: SeccompAction,
    matched: SeccompAction,
) -> Result<()> {
    let program: BpfProgram =
        SeccompFilter::new(rules, otherwise, matched, std::env::consts::ARCH.try_into()?)?.try_into()?;
    seccompiler::apply_filter(&program).context("the kernel has no seccomp")
}

#[allow(clippy::unnecessary_cast, reason = "the types of these constants differ between C libraries")]
fn limit_system_calls() -> Result<()> {
    let (own, bits) = (std::process::id().into(), |flags: c_int| flags as u64);
    // Before its third version, Landlock lets a file be emptied by opening it for reading.
    let modes = [(O_TRUNC, 0), (O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)]
        .map(|(mask, value)| (bits(mask), bits(value)));
    let mut rules = BTreeMap::from([
        (SYS_openat, argument(2, modes)?),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, argument(1, modes)?),
        (SYS_clone, argument(0, [(bits(CLONE_THREAD), bits(CLONE_THREAD))])?),
        (SYS_kill, one_of(0, [own])?),
        (SYS_tgkill, one_of(0, [own])?),
        (SYS_prctl, one_of(0, [PR_SET_NAME, PR_GET_NAME].map(bits))?),
        // `F_SETOWN` would have the kernel send signals.
        (SYS_fcntl, one_of(1, [F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD, F_DUPFD_CLOEXEC].map(bits))?),
        (
            SYS_ioctl,
            one_of(
                1,
                [TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX].map(|request| request as u64),
            )?,
        ),
    ]);
    // The whole pointer must be null, or a limit is being set.
    let only_reads = SeccompCondition::new(2, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, 0)?;
    rules.insert(SYS_prlimit64, vec![SeccompRule::new(vec![only_reads])?]);
    rules.extend(ALLOWED.iter().chain(ALLOWED_HERE).map(|&call| (call, Vec::new())));
    // A filter cannot read the flags of `clone3`. Told that there is none, the C library uses `clone`.
    filter(
        BTreeMap::from([(SYS_clone3, Vec::new())]),
        SeccompAction::Allow,
        SeccompAction::Errno(ENOSYS as u32),
    )?;
    filter(rules, SeccompAction::Errno(EACCES as u32), SeccompAction::Allow)
}

/// Confines this process and what it becomes. It must have one thread.
pub fn confine(scratch: &Path) -> Result<()> {
    let writing = AccessFs::from_write(ABI::V3);
    // Root could otherwise write to a disk through a device file of its own.
    let in_scratch = writing & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let allowed = path_beneath_rules([scratch, Path::new("/dev/null")], in_scratch);
    let status = Ruleset::default().handle_access(writing)?.create()?.add_rules(allowed)?.restrict_self()?;
    ensure!(
        status.ruleset != RulesetStatus::NotEnforced,
        "the kernel has no Landlock, which came with Linux 5.13"
    );
    limit_system_calls()
}
