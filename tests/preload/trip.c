/*
 * For LD_PRELOAD: trips a process when it reads or receives a certain text.
 *
 *	TRIP_ON		the text
 *	TRIP_IN		if set, the only program that trips, by its argv[0]
 *	TRIP_HOW	"hold" to wait for as long as TRIP_MARK exists, "abort",
 *			"kill" for SIGKILL, or "swell" to take 100 MB first
 *	TRIP_MARK	a file that gets a line each time, if it exists. Without
 *			it nothing happens.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SWELL ((size_t)100 << 20)

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value ? value : "";
}

/* As work that outgrows its memory would, it computes while it grows. */
static void swell(void)
{
	static volatile char memory[SWELL];
	clock_t until = 0;

	while (!until || clock() < until) {
		for (size_t i = 0; i < SWELL; i += 64)
			memory[i]++;
		if (!until)
			until = clock() + CLOCKS_PER_SEC / 4;
	}
}

static ssize_t check(const void *bytes, ssize_t n)
{
	const char *text = setting("TRIP_ON"), *how = setting("TRIP_HOW");
	const char *mark = setting("TRIP_MARK"), *in = setting("TRIP_IN");
	int fd;

	if (*in && strcmp(in, program_invocation_name) != 0)
		return n;
	if (n <= 0 || !memmem(bytes, (size_t)n, text, strlen(text)) ||
	    (fd = open(mark, O_WRONLY | O_APPEND)) < 0)
		return n;
	if (write(fd, "\n", 1) < 0 || close(fd) < 0 ||
	    strcmp(how, "abort") == 0)
		abort();
	if (strcmp(how, "swell") == 0)
		swell();
	if (strcmp(how, "hold") != 0)
		raise(SIGKILL);
	while (access(mark, F_OK) == 0)
		usleep(10000);
	return n;
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
	return check(buf, syscall(SYS_read, fd, buf, nbytes));
}

ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
	return check(buf, syscall(SYS_pread64, fd, buf, nbytes, offset));
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
	return check(buf, syscall(SYS_recvfrom, fd, buf, n, flags, NULL, NULL));
}
