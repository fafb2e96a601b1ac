#include "scanner/os/privilege.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/fanotify.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "scanner/base/error.h"

static int group = -1, refusal;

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
	refusal = group < 0 ? errno : 0;
	memset(sets, 0, sizeof(sets));
	/*
	 * A process that is not dumpable cannot be traced, and so robbed of the
	 * group. Emptying these sets empties the ambient one too.
	 */
	if (prctl(PR_SET_DUMPABLE, 0) < 0 ||
	    syscall(SYS_capset, &self, sets) < 0)
		die("cannot give up capabilities: %s", strerror(errno));
}

int privilege_fanotify(void)
{
	int fd = group;

	group = -1;
	if (fd < 0 && !refusal)
		return make_group();
	errno = refusal;
	return fd;
}
