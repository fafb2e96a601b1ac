#include "agent/record/crash.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "scanner/base/file.h"

#define NOTE_FILE "crash"

/* The growth at which a note is written, and how often it is measured. */
#define GROWTH_KIB (64 * 1024L)
#define SAMPLE_MICROSECONDS 10000

static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };

/* What the signal handlers need. The note is the work, a space and the path. */
static struct {
	char file[PATH_MAX], note[2 * PATH_MAX];
	size_t length;
	long peak; /* of memory in KiB, when the work began */
	volatile sig_atomic_t working, noted;
	struct sigaction before[LEN(faults)];
	bool handling;
} state;

static void leave_note(void)
{
	int error = errno, fd;

	if (!state.working || state.noted)
		return;
	state.noted = true;
	fd = open(state.file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (fd >= 0 && write(fd, state.note, state.length) < 0)
		unlink(state.file);
	if (fd >= 0)
		close(fd);
	errno = error;
}

static long peak_memory(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_maxrss : 0;
}

static void on_sample(int number)
{
	(void)number;
	if (peak_memory() - state.peak > GROWTH_KIB)
		leave_note();
}

static void on_fault(int number)
{
	leave_note();
	for (size_t i = 0; i < LEN(faults); i++)
		sigaction(faults[i], &state.before[i], NULL);
	raise(number);
}

void crash_recover(struct store *s)
{
	struct buf note = { 0 };
	struct span path, work;

	if (!state.handling) {
		struct sigaction fault = { .sa_handler = on_fault };
		struct sigaction sample = { .sa_handler = on_sample,
					    .sa_flags = SA_RESTART };

		for (size_t i = 0; i < LEN(faults); i++)
			sigaction(faults[i], &fault, &state.before[i]);
		sigaction(SIGVTALRM, &sample, NULL);
		/* die() ends the process through exit(). */
		atexit(leave_note);
		state.handling = true;
	}
	snprintf(state.file, sizeof(state.file), "%s/" NOTE_FILE, store_dir(s));
	if (file_read(state.file, &note, sizeof(state.note)) == 0) {
		path = buf_span(&note);
		span_cut(&path, ' ', &work);
		if (span_is(work, WORK_SKILL))
			set_aside_put(
				s, WORK_SKILL, path.p, 0,
				"its changes are not recorded, since reading "
				"them ended the process");
		else if (span_is(work, WORK_TRANSCRIPT))
			set_aside_put(
				s, WORK_TRANSCRIPT, path.p, 0,
				"the rest of it is unread, since reading it "
				"ended the process");
		unlink(state.file);
	}
	buf_release(&note);
}

/* The timer counts only time spent computing, so it interrupts no call. */
static void set_timer(long microseconds)
{
	struct timeval every = { .tv_usec = microseconds };

	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ every, every }, NULL);
}

bool crash_begin(struct store *s, const char *work, const char *path)
{
	if (set_aside_has_path(s, work, path))
		return false;
	snprintf(state.note, sizeof(state.note), "%s %s", work, path);
	state.length = strlen(state.note);
	state.peak = peak_memory();
	state.working = true;
	set_timer(SAMPLE_MICROSECONDS);
	return true;
}

void crash_end(void)
{
	int error = errno;

	set_timer(0);
	state.working = false;
	if (state.noted)
		unlink(state.file);
	state.noted = false;
	errno = error;
}
