#include "scanner/os/confine.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "scanner/base/base.h"

/*
 * Those that are little-endian and have no socketcall(2), whose arguments a
 * filter cannot see.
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

/* From here up are the calls of x32, which has x86-64's architecture. */
#define FIRST_X32_CALL 0x40000000

#define LOAD(field) \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1)
#define UNLESS(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 1, 0)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))

int confine_to_unix_sockets(void)
{
#ifdef ARCHITECTURE
	struct sock_filter steps[] = {
		LOAD(arch),
		UNLESS(BPF_JEQ, ARCHITECTURE),
		FAIL(ENOSYS),
		LOAD(nr),
		IF(BPF_JGE, FIRST_X32_CALL),
		FAIL(ENOSYS),
		/* A ring can make a socket without the system call. */
		IF(BPF_JEQ, SYS_io_uring_setup),
		FAIL(ENOSYS),
		UNLESS(BPF_JEQ, SYS_socket),
		ALLOW,
		LOAD(args[0]),
		IF(BPF_JEQ, AF_UNIX),
		ALLOW,
		FAIL(EAFNOSUPPORT),
	};
	struct sock_fprog filter = { LEN(steps), steps };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) < 0)
		return -1;
	return prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter);
#else
	errno = ENOSYS;
	return -1;
#endif
}
