#include "scanner/os/privilege.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/fanotify.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scanner/base/error.h"

static int group = -1, group_errno;

/*
 * The kernel decides here, once, whether the group may learn pids. Asking for
 * pidfds makes it refuse, where it would otherwise report every pid as 0.
 */
static int make_group(void)
{
	return fanotify_init(FAN_CLASS_NOTIF | FAN_CLOEXEC | FAN_NONBLOCK |
				     FAN_REPORT_DFID_NAME | FAN_REPORT_PIDFD,
			     O_RDONLY | O_CLOEXEC);
}

void privilege_drop(void)
{
	struct __user_cap_header_struct self = { _LINUX_CAPABILITY_VERSION_3,
						 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (geteuid() == 0 || syscall(SYS_capget, &self, sets) < 0 ||
	    !(sets[0].permitted & CAP_TO_MASK(CAP_SYS_ADMIN)))
		return;
	group = make_group();
	group_errno = group < 0 ? errno : 0;
	memset(sets, 0, sizeof(sets));
	/*
	 * A process that is not dumpable cannot be traced, so no other can take
	 * the group from it. Emptying these sets empties the ambient set too.
	 */
	if (prctl(PR_SET_DUMPABLE, 0) < 0 ||
	    syscall(SYS_capset, &self, sets) < 0)
		die("cannot give up capabilities: %s", strerror(errno));
}

int privilege_fanotify(void)
{
	int fd = group;

	group = -1;
	if (fd < 0 && !group_errno)
		return make_group();
	errno = group_errno;
	return fd;
}

/*
 * The filter supports the architectures that are little-endian and have no
 * socketcall(2), whose arguments a filter cannot see.
 */
#if defined(__x86_64__) && defined(__LP64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__AARCH64EL__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#elif defined(__ARMEL__) && defined(__ARM_EABI__)
#define ARCHITECTURE AUDIT_ARCH_ARM
#elif defined(__riscv) && defined(__LP64__)
#define ARCHITECTURE AUDIT_ARCH_RISCV64
#elif defined(__loongarch64)
#define ARCHITECTURE AUDIT_ARCH_LOONGARCH64
#endif

/* The system calls of x32, which reports x86-64's architecture, start here. */
#define FIRST_X32_CALL 0x40000000

#define LOAD(field) \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1)
#define UNLESS(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 1, 0)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define REFUSE(call) IF(BPF_JEQ, call), FAIL(EPERM)

/* io_uring can make a socket or open a file without the usual system call. */
#define NATIVE_CALLS_ONLY                                                  \
	LOAD(arch), UNLESS(BPF_JEQ, ARCHITECTURE), FAIL(ENOSYS), LOAD(nr), \
		IF(BPF_JGE, FIRST_X32_CALL), FAIL(ENOSYS),                 \
		IF(BPF_JEQ, SYS_io_uring_setup), FAIL(ENOSYS)

#ifdef ARCHITECTURE
static int install(struct sock_filter *steps, unsigned short count)
{
	struct sock_fprog filter = { count, steps };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0)
		return -1;
	return prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter);
}

int confine_to_unix_sockets(void)
{
	struct sock_filter steps[] = {
		NATIVE_CALLS_ONLY,  UNLESS(BPF_JEQ, SYS_socket), ALLOW,
		LOAD(args[0]),	    IF(BPF_JEQ, AF_UNIX),	 ALLOW,
		FAIL(EAFNOSUPPORT),
	};

	return install(steps, LEN(steps));
}

int confine_to_reading(void)
{
	struct sock_filter steps[] = {
		NATIVE_CALLS_ONLY,
		REFUSE(SYS_execve),
		REFUSE(SYS_execveat),
		REFUSE(SYS_socket),
		REFUSE(SYS_flock),
		REFUSE(SYS_truncate),
		REFUSE(SYS_openat2),
		REFUSE(SYS_linkat),
		REFUSE(SYS_mkdirat),
		REFUSE(SYS_mknodat),
		REFUSE(SYS_renameat2),
		REFUSE(SYS_symlinkat),
		REFUSE(SYS_unlinkat),
#ifdef SYS_renameat
		REFUSE(SYS_renameat),
#endif
#ifdef SYS_open
		REFUSE(SYS_open),
		REFUSE(SYS_creat),
		REFUSE(SYS_link),
		REFUSE(SYS_mkdir),
		REFUSE(SYS_mknod),
		REFUSE(SYS_rename),
		REFUSE(SYS_rmdir),
		REFUSE(SYS_symlink),
		REFUSE(SYS_unlink),
#endif
		UNLESS(BPF_JEQ, SYS_openat),
		ALLOW,
		LOAD(args[2]),
		IF(BPF_JSET, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC),
		FAIL(EPERM),
		ALLOW,
	};

	return install(steps, LEN(steps));
}
#else
int confine_to_unix_sockets(void)
{
	errno = ENOSYS;
	return -1;
}

int confine_to_reading(void)
{
	errno = ENOSYS;
	return -1;
}
#endif
