#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "agent/cli/command.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"
#include "scanner/harness/reader.h"

/* Lines go in batches of about this size, or as soon as the input pauses. */
#define BATCH (4 * MIB)
#define CHUNK MIB
#define PAUSE 5

struct input_file {
	struct client client;
	const char *name;
	int fd;
	struct buf pending;
	size_t complete; /* how much of `pending` is complete lines */
	int64_t lines;	 /* sent so far */
};

static int send_lines(struct input_file *f)
{
	struct span batch = span_take(buf_span(&f->pending), f->complete), line;
	int64_t bad_line;
	int rc;

	if (!batch.n)
		return 0;
	if (!f->lines)
		batch = utf8_skip_bom(batch);
	rc = client_feed(&f->client, batch, &bad_line);
	if (bad_line) {
		char *cause = error_take_message();

		error_invalid("%s:%lld: %s", f->name,
			      (long long)f->lines + bad_line, cause);
		free(cause);
	}
	while (span_line(&batch, &line))
		f->lines++;
	memmove(f->pending.p, f->pending.p + f->complete,
		f->pending.n - f->complete);
	buf_resize(&f->pending, f->pending.n - f->complete);
	f->complete = 0;
	return rc;
}

/* PowerShell writes UTF-16. Such a file is converted whole, not as it comes. */
static int convert_utf16(struct input_file *f)
{
	struct buf converted = { 0 };

	if (file_read_fd(f->fd, &f->pending, SESSION_LINE_MAX) < 0)
		return error_errno("cannot read '%s' as UTF-16", f->name);
	utf16_decode(&converted, buf_span(&f->pending),
		     utf16_bom_encoding(buf_span(&f->pending)));
	buf_release(&f->pending);
	f->pending = converted;
	f->complete = converted.n;
	return 0;
}

/* Returns 1, 0 at the end of the input, or -1. */
static int read_more(struct input_file *f)
{
	struct span fresh = { buf_room(&f->pending, CHUNK), 0 };
	ssize_t n = read(f->fd, f->pending.p + f->pending.n, CHUNK);
	const char *end;

	if (n < 0)
		return errno == EINTR
			       ? 1
			       : error_errno("cannot read '%s'", f->name);
	fresh.n = (size_t)n;
	if (f->pending.n - f->complete + span_find(fresh, "\n") >
	    SESSION_LINE_MAX) {
		if (send_lines(f) == 0)
			error_invalid(
				"%s:%lld: the line is over the limit of 64 MiB",
				f->name, (long long)f->lines + 1);
		return -1;
	}
	buf_resize(&f->pending, f->pending.n + fresh.n);
	if (!f->lines && utf16_bom_encoding(buf_span(&f->pending)))
		return convert_utf16(f);
	end = memrchr(fresh.p, '\n', fresh.n);
	if (end || !n)
		f->complete =
			end ? (size_t)(end + 1 - f->pending.p) : f->pending.n;
	return n > 0;
}

static int pump(struct input_file *f)
{
	struct pollfd input = { .fd = f->fd, .events = POLLIN };
	int more;

	while ((more = read_more(f)) > 0) {
		bool paused = poll(&input, 1, PAUSE) == 0;

		if ((paused || f->complete >= BATCH) && send_lines(f) < 0)
			return -1;
		/* An agent may keep the pipe open for days. */
		if (paused && client_unlock(&f->client) < 0)
			return -1;
	}
	return more < 0 ? -1 : send_lines(f);
}

static enum status run(struct invocation *in)
{
	struct input_file f = { .client = { &in->settings,
					    .confined = in->confined },
				.name = in->confined ? "body" : "stdin" };
	int rc;

	if (in->count && !str_eq(in->operands[0], "-")) {
		f.name = in->operands[0];
		f.fd = open(f.name, O_RDONLY | O_CLOEXEC);
	}
	rc = f.fd < 0 ? error_errno("cannot read '%s'", f.name) : pump(&f);
	if (client_unlock(&f.client) < 0)
		rc = -1;
	if (in->json)
		json_set_int(in->json, "lines", f.lines);
	buf_release(&f.pending);
	file_close(f.fd);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command feed_command = {
	.name = "feed",
	.operands = "[FILE]",
	.summary = "take any agent's reads and writes, as JSON Lines",
	.max = 1,
	.run = run,
	.reports = true,
};
