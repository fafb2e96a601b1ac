#include "scanner/os/process_list.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"

/* In /proc/PID/stat, counted from 0 after the name. */
#define FIELD_PARENT 1
#define FIELD_STARTED 19

#define TEXT_MAX 65536 /* bytes that are read of each file */

static struct span read_text(int proc, int64_t pid, const char *name,
			     struct buf *out)
{
	char path[48];
	ssize_t n = 0;
	int fd;

	snprintf(path, sizeof(path), "%lld/%s", (long long)pid, name);
	buf_resize(out, 0);
	if ((fd = openat(proc, path, O_RDONLY | O_CLOEXEC)) >= 0)
		n = read(fd, buf_room(out, TEXT_MAX), TEXT_MAX);
	file_close(fd);
	buf_resize(out, (size_t)MAX(n, 0));
	return buf_span(out);
}

/* Returns 0 if the process has gone. Its name may hold any byte. */
static int64_t read_field(int proc, int64_t pid, int index, struct buf *scratch)
{
	struct span rest = read_text(proc, pid, "stat", scratch), field = { 0 };
	const char *end = memrchr(rest.p, ')', rest.n);
	int64_t value = 0;

	rest = span_skip(rest, end ? (size_t)(end - rest.p) + 2 : rest.n);
	for (int i = 0; i <= index; i++)
		if (!span_cut(&rest, ' ', &field))
			return 0;
	span_number(field, &value);
	return value;
}

/* A program that sets its title, as npm does, has all its words in one. */
static void split_command(struct span line, struct strings *argv)
{
	struct span word;
	char separator;

	while (line.n && !line.p[line.n - 1])
		line.n--;
	separator = memchr(line.p, 0, line.n) ? '\0' : ' ';
	while (line.n && span_cut(&line, separator, &word))
		PUSH(*argv, span_dup(word));
}

/* Has the parent the same arguments, as that of a subshell has? */
static bool is_fork(int proc, int64_t pid, struct buf *scratch)
{
	int64_t parent = read_field(proc, pid, FIELD_PARENT, scratch);
	struct buf parents = { 0 };
	bool is = span_eq(read_text(proc, pid, "cmdline", scratch),
			  read_text(proc, parent, "cmdline", &parents));

	buf_release(&parents);
	return is;
}

static void add_process(struct process_list *out, int proc, int64_t pid,
			int64_t started, struct buf *scratch)
{
	struct listed_process p = { .pid = (pid_t)pid, .started = started };
	char path[48];

	snprintf(path, sizeof(path), "%lld/cwd", (long long)pid);
	if ((p.cwd = file_link(proc, path)))
		split_command(read_text(proc, pid, "cmdline", scratch),
			      &p.argv);
	if (p.argv.n)
		PUSH(*out, p);
	else
		free(p.cwd);
}

void process_list_get(struct process_list *out, int64_t age)
{
	DIR *dir = opendir("/proc");
	int64_t now = clock_now(), ticks = sysconf(_SC_CLK_TCK), pid;
	struct map ancestors = { 0 };
	struct buf scratch = { 0 };
	const struct dirent *e;
	struct timespec uptime;

	if (!dir)
		return;
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	for (pid = getpid(); pid && !(*map_at(&ancestors, (uint64_t)pid))++;)
		pid = read_field(dirfd(dir), pid, FIELD_PARENT, &scratch);
	while ((e = readdir(dir))) {
		struct stat st;
		int64_t lived;

		if (!span_number(span_of(e->d_name), &pid) || !pid ||
		    map_get(&ancestors, (uint64_t)pid) ||
		    fstatat(dirfd(dir), e->d_name, &st, 0) < 0 ||
		    st.st_uid != getuid())
			continue;
		lived = clock_ms(uptime) -
			read_field(dirfd(dir), pid, FIELD_STARTED, &scratch) *
				SECOND / ticks;
		if (lived <= age && !is_fork(dirfd(dir), pid, &scratch))
			add_process(out, dirfd(dir), pid, now - lived,
				    &scratch);
	}
	closedir(dir);
	map_release(&ancestors);
	buf_release(&scratch);
}

void process_list_release(struct process_list *list)
{
	EACH (p, *list) {
		free(p->cwd);
		strings_release(&p->argv);
	}
	free(list->v);
	*list = (struct process_list){ 0 };
}

/* An environment holds secrets, so it is wiped after use. */
bool process_is_foreign(const struct listed_process *p)
{
	int proc = open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct buf text = { 0 };
	struct span rest = read_text(proc, p->pid, "environ", &text), variable;
	struct stat ours, theirs;
	bool other = false;

	/* One that has ended since it was listed has no arguments either. */
	if (!rest.n)
		other = !read_text(proc, p->pid, "cmdline", &text).n;
	while (path_home() && span_cut(&rest, '\0', &variable))
		if (span_starts(variable, "HOME="))
			other = stat(path_home(), &ours) == 0 &&
				(stat(variable.p + strlen("HOME="), &theirs) <
					 0 ||
				 ours.st_dev != theirs.st_dev ||
				 ours.st_ino != theirs.st_ino);
	if (text.n)
		explicit_bzero(text.p, text.n);
	buf_release(&text);
	file_close(proc);
	return other;
}
