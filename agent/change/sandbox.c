#include "agent/change/sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/json.h"
#include "scanner/os/child.h"

#define RESULT_MAX (16 * MIB)
#define LOG_KEPT ((size_t)2048)
#define CHUNK ((size_t)65536)
#define POLL_MS 50

/*
 * The first byte of output shows that the sandbox was made. The files come back
 * through a pipe, so no link or mode that the command leaves can affect us.
 */
#define SCRIPT                                                   \
	"echo; mkdir -p \"$2\"; /bin/sh -c \"$1\" >&2 || exit; " \
	"find \"$2\" -type f -exec cat {} \\; -exec echo \\;"

#define APPARMOR_SWITCH "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"

/* Ubuntu 24.04 packages this profile, and does not load it. */
#define APPARMOR_FIX                                                 \
	"sudo apt install apparmor-profiles && sudo install -m 644 " \
	"/usr/share/apparmor/extra-profiles/bwrap-userns-restrict "  \
	"/etc/apparmor.d/ && sudo apparmor_parser -r "               \
	"/etc/apparmor.d/bwrap-userns-restrict"

enum { PIPE_RESULT, PIPE_LOG, PIPE_INFO, PIPES };

struct launch {
	struct sandbox *s;
	struct strings argv;
	VEC(int) inherited; /* descriptors for bubblewrap */
	int error;	    /* the first errno from opening them */
	int pipes[PIPES];   /* our ends */
	struct buf info;
	pid_t pid;
	DIR *processes; /* the sandbox's own /proc */
};

static void add_words(struct launch *l, const char *words)
{
	struct span rest = span_of(words), word;

	while (span_cut(&rest, ' ', &word))
		PUSH(l->argv, span_dup(word));
}

static int pass_fd(struct launch *l, int fd)
{
	if (fd < 0 && !l->error)
		l->error = errno;
	PUSH(l->inherited, fd);
	return fd;
}

static void add_file(struct launch *l, const char *path, struct span content,
		     unsigned mode)
{
	if (span_ends(span_of(path), "/")) {
		add_words(l, "--dir");
		strings_add(&l->argv, path);
		return;
	}
	add_words(l, "--perms");
	PUSH(l->argv, xformat("%04o", mode & 0777));
	add_words(l, "--file");
	PUSH(l->argv, xformat("%d", pass_fd(l, child_input(content))));
	strings_add(&l->argv, path);
}

static void add_mount(struct launch *l, const char *option, struct span path)
{
	add_words(l, option);
	PUSH(l->argv, span_dup(path));
	PUSH(l->argv, span_dup(path));
}

/* Mounts those of `paths`, a list with spaces, that this system has. */
static void add_system(struct launch *l, const char *paths)
{
	struct span rest = span_of(paths), path;

	while (span_cut(&rest, ' ', &path))
		add_mount(l, "--ro-bind-try", path);
}

static void add_tmpfs(struct launch *l, const char *path)
{
	add_words(l, "--size");
	PUSH(l->argv, xformat("%lld", (long long)l->s->runner->memory));
	add_words(l, "--tmpfs");
	add_words(l, path);
}

static void build_argv(struct launch *l, int info)
{
	const struct runner *r = l->s->runner;

	add_words(l, "bwrap --unshare-all --unshare-user --uid 1000 --gid 1000 "
		     "--hostname replay --cap-drop ALL --new-session "
		     "--die-with-parent --proc /proc --dev /dev");
	add_system(l, "/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives "
		      "/etc/ld.so.cache /etc/nsswitch.conf /etc/ssl/certs "
		      "/etc/ssl/openssl.cnf /etc/ca-certificates "
		      "/etc/pki/ca-trust /etc/pki/tls/certs");
	if (r->network) {
		add_words(l, "--share-net");
		add_system(l, "/etc/resolv.conf /etc/hosts");
	}
	add_file(l, "/etc/passwd",
		 span_of("replay:x:1000:1000::" SANDBOX_HOME ":/bin/sh\n"),
		 0444);
	add_tmpfs(l, "/tmp");
	add_tmpfs(l, "/dev/shm");
	add_tmpfs(l, SANDBOX_HOME);
	EACH (path, r->mounts)
		add_mount(l, "--ro-bind", span_of(*path));
	EACH (f, l->s->files)
		add_file(l, f->path, f->content, f->mode);
	add_words(l, "--info-fd");
	PUSH(l->argv, xformat("%d", info));
	add_words(l, "--remount-ro / --remount-ro /dev --chdir " SANDBOX_HOME
		     " -- /bin/sh -c");
	strings_add(&l->argv, SCRIPT);
	add_words(l, "sh");
	strings_add(&l->argv, r->command);
	strings_add(&l->argv, l->s->result_dir);
	PUSH(l->argv, NULL);
}

/* --setenv is not used, since ps(1) would show a key to every user. */
static void make_environment(const struct sandbox *s, struct strings *out)
{
	const struct strings *passed = &s->runner->environment;

	EACH (variable, s->variables)
		strings_add(out, *variable);
	strings_add(out, "HOME=" SANDBOX_HOME);
	if (!strings_has(passed, "PATH"))
		strings_add(out, "PATH=/usr/local/bin:/usr/bin:/bin");
	if (!strings_has(passed, "LANG"))
		strings_add(out, "LANG=C.UTF-8");
	EACH (name, *passed)
		if (getenv(*name) && !str_eq(*name, "HOME"))
			PUSH(*out, xformat("%s=%s", *name, getenv(*name)));
	PUSH(*out, NULL);
}

/* Returns 0 or an error number. */
static int start(struct launch *l)
{
	struct strings environment = { 0 };
	int info[2] = { -1, -1 }, input = child_input(l->s->input);
	struct child bwrap;

	l->error = input < 0 ? errno : 0;
	build_argv(l, pass_fd(l, pipe2(info, O_CLOEXEC) < 0 ? -1 : info[1]));
	make_environment(l->s, &environment);
	child_init(&bwrap, (const char *const *)l->argv.v);
	bwrap.environment = environment.v;
	bwrap.in = input;
	bwrap.out = bwrap.err = CHILD_PIPE;
	bwrap.kept = l->inherited.v;
	bwrap.kept_count = l->inherited.n;
	if (!l->error && child_start(&bwrap) < 0)
		l->error = errno;
	l->pid = bwrap.pid;
	l->pipes[PIPE_RESULT] = bwrap.out;
	l->pipes[PIPE_LOG] = bwrap.err;
	l->pipes[PIPE_INFO] = info[0];
	strings_release(&environment);
	file_close(input);
	EACH (fd, l->inherited)
		file_close(*fd);
	return l->error;
}

/*
 * Opens the sandbox's /proc. Call it only once the sandbox is made: until then
 * its first process has our root. Also true if the sandbox has ended.
 */
static bool open_processes(struct launch *l)
{
	json_object *info = json_parse(buf_span(&l->info), NULL);
	char *path = xformat("/proc/%lld/root/proc",
			     (long long)json_int(info, "child-pid"));
	bool ended;

	l->processes = opendir(path);
	ended = !l->processes && info && (errno == ENOENT || errno == ESRCH);
	json_object_put(info);
	free(path);
	return l->processes || ended;
}

/*
 * A resource limit would count each process apart, and count address space,
 * of which JavaScript engines reserve far more than they use.
 */
static int64_t memory_in_use(DIR *processes)
{
	const struct dirent *e;
	struct buf text = { 0 };
	int64_t total = 0, pages;

	rewinddir(processes);
	while ((e = readdir(processes))) {
		char *name = xformat("%s/statm", e->d_name);
		int fd = is_digit(name[0]) ? openat(dirfd(processes), name,
						    O_RDONLY | O_CLOEXEC)
					   : -1;

		buf_resize(&text, 0);
		if (fd >= 0 && file_read_fd(fd, &text, LOG_KEPT) == 0 &&
		    span_number(span_between(buf_span(&text), " ", " "),
				&pages))
			total += pages;
		file_close(fd);
		free(name);
	}
	buf_release(&text);
	return total * sysconf(_SC_PAGESIZE);
}

/* Returns false once every pipe is at its end. */
static bool drain(struct launch *l)
{
	struct buf *log = &l->s->log;
	struct buf *into[PIPES] = { &l->s->result, log, &l->info };
	struct pollfd fds[PIPES];
	bool open = false;

	for (size_t i = 0; i < PIPES; i++)
		fds[i] = (struct pollfd){ .fd = l->pipes[i], .events = POLLIN };
	poll(fds, PIPES, POLL_MS);
	for (size_t i = 0; i < PIPES; i++) {
		ssize_t n = -1;

		if (fds[i].revents)
			n = read(fds[i].fd, buf_room(into[i], CHUNK), CHUNK);
		if (n > 0)
			buf_resize(into[i], into[i]->n + (size_t)n);
		if (n == 0) {
			close(l->pipes[i]);
			l->pipes[i] = -1;
		}
		open |= l->pipes[i] >= 0;
	}
	if (log->n > LOG_KEPT) {
		memmove(log->p, log->p + log->n - LOG_KEPT, LOG_KEPT);
		buf_resize(log, LOG_KEPT);
	}
	return open;
}

/* Returns why the run must be ended, or NULL once it has ended by itself. */
static char *supervise(struct launch *l)
{
	const struct runner *r = l->s->runner;
	int64_t began = clock_steady(), measured = began;
	int refusals = 0;

	while (drain(l)) {
		int64_t now = clock_steady();

		if (now - began > r->timeout)
			return xstrdup("the runner ran out of time");
		if (l->s->result.n > RESULT_MAX)
			return xstrdup("the runner wrote over 16 MiB");
		if (!l->s->result.n || now - measured < POLL_MS)
			continue;
		measured = now;
		/* A sandbox that is exiting may refuse access for a moment. */
		if (!l->processes && !open_processes(l) && ++refusals > 20)
			return xstrdup(
				"the runner's memory cannot be measured");
		if (l->processes && memory_in_use(l->processes) > r->memory)
			return xstrdup("the runner went over its memory limit");
	}
	return NULL;
}

/* AppArmor lets the namespace be made, and then denies each right within it. */
static bool is_denied_by_apparmor(struct span log)
{
	struct buf value = { 0 };
	bool denied = (span_has(log, "Permission denied") ||
		       span_has(log, "not permitted") ||
		       span_has(log, "No permissions")) &&
		      file_read(APPARMOR_SWITCH, &value, CHUNK) == 0 &&
		      span_is(span_trim(buf_span(&value)), "1");

	buf_release(&value);
	return denied;
}

/* Waits for the command. Returns why it failed, or NULL. */
static char *wait_for_exit(struct launch *l)
{
	char *failure = supervise(l);
	int status;

	if (failure)
		kill(l->pid, SIGKILL);
	status = child_wait(l->pid);
	if (failure)
		return failure;
	if (!l->s->result.n && is_denied_by_apparmor(buf_span(&l->s->log))) {
		l->s->fix = APPARMOR_FIX;
		return xstrdup(
			"bubblewrap could not make the sandbox, since "
			"AppArmor restricts user namespaces "
			"(kernel.apparmor_restrict_unprivileged_userns); "
			"'skilltrail doctor' gives the fix");
	}
	if (!l->s->result.n)
		return xstrdup("bubblewrap could not make the sandbox");
	if (!WIFEXITED(status))
		return xstrdup("the sandbox was killed");
	l->s->status = WEXITSTATUS(status);
	return status ? xformat("the runner exited with status %d",
				WEXITSTATUS(status))
		      : NULL;
}

void sandbox_init(struct sandbox *s, const struct runner *runner,
		  const char *result_dir)
{
	*s = (struct sandbox){ .runner = runner };
	s->result_dir = result_dir ? result_dir : SANDBOX_HOME "/nothing";
}

int sandbox_run(struct sandbox *s)
{
	struct launch l = { .s = s };
	int error = start(&l);

	s->status = -1;
	if (error == ENOENT) {
		s->failure = xstrdup("bubblewrap (bwrap) is not installed");
		s->fix = "install the package bubblewrap";
	} else if (error) {
		s->failure = xformat("bubblewrap could not be started: %s",
				     strerror(error));
	} else {
		s->failure = wait_for_exit(&l);
	}
	for (size_t i = 0; i < PIPES; i++)
		file_close(l.pipes[i]);
	if (l.processes)
		closedir(l.processes);
	strings_release(&l.argv);
	buf_release(&l.info);
	free(l.inherited.v);
	return s->failure ? -1 : 0;
}

void sandbox_release(struct sandbox *s)
{
	EACH (f, s->files)
		free(f->path);
	free(s->files.v);
	strings_release(&s->variables);
	buf_release(&s->result);
	buf_release(&s->log);
	free(s->failure);
}
