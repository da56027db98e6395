"""seccomp: the system calls that a guest may make. Any other fails with an OSError."""

import ctypes
import errno
import fcntl
import os
import socket
import tempfile
import termios

import pyseccomp
from pyseccomp import ALLOW, EQ, MASKED_EQ, Arg, SyscallFilter

from autograder.sandbox.confine.limits import give_up_new_privileges

_CLONE_THREAD = 0x00010000
_SOCKET_TYPE = 0xF
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _INSTRUCTION_BYTES = 22, 2, 8

_ALLOWED = {
    "memory": "brk madvise mbind mmap mprotect mremap munmap",
    "open files": "close dup dup2 dup3 fdatasync flock fsync ftruncate lseek pipe pipe2 pread64 "
    "pwrite64 read readv recvfrom sendto write writev getsockname",
    "paths, which Landlock rules on": "chdir fchdir getcwd getdents64 mkdir mkdirat rename "
    "renameat renameat2 rmdir unlink unlinkat",
    "metadata": "access faccessat faccessat2 fstat lstat newfstatat readlink readlinkat stat statx",
    "waiting": "clock_nanosleep epoll_create1 epoll_ctl epoll_pwait epoll_wait futex nanosleep "
    "pause poll ppoll pselect6 restart_syscall sched_yield select",
    "its own signals": "alarm getitimer rt_sigaction rt_sigprocmask rt_sigreturn setitimer "
    "sigaltstack",
    "threads": "exit exit_group rseq set_robust_list set_tid_address",
    "facts": "clock_getres clock_gettime getcpu getegid geteuid getgid getpid getppid getrandom "
    "getrlimit getrusage gettid gettimeofday getuid sched_getaffinity sysinfo time times uname",
}
# F_SETOWN is left out: it would send signals to another process.
_FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC)
_IOCTL = (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.TCGETS)


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class SyscallRules:
    """The system calls that a guest may make.

    They are compiled once in the warm process. libseccomp's own `load` would do it in every guest.
    """

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            _filter().export_bpf(file)
            file.seek(0)
            code = file.read()
        self._program = _Program(len(code) // _INSTRUCTION_BYTES, code)
        self._prctl = ctypes.CDLL(None, use_errno=True).prctl

    def apply(self) -> None:
        """Put this process under the filter for good."""
        give_up_new_privileges()  # the kernel requires it
        mode = ctypes.c_ulong(_SECCOMP_MODE_FILTER)
        if self._prctl(_PR_SET_SECCOMP, mode, ctypes.byref(self._program), 0, 0):
            raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")


def _filter() -> SyscallFilter:
    rules = SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for name in " ".join(_ALLOWED.values()).split():
        rules.add_rule(ALLOW, name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty a file that may only be read.
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    for name, requests in (("fcntl", _FCNTL), ("ioctl", _IOCTL)):
        for request in requests:
            rules.add_rule(ALLOW, name, Arg(1, EQ, request))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # reading its own limits
    # asyncio needs a connected pair, which leads nowhere else.
    stream = Arg(1, MASKED_EQ, _SOCKET_TYPE, socket.SOCK_STREAM)
    rules.add_rule(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), stream)
    # Threads, but no processes. clone3 hides its flags from a filter, so libc must fall back.
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
    return rules
