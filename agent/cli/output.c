#include "agent/cli/output.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/utf8.h"
#include "scanner/os/child.h"
#include "scanner/text/diff.h"

/* The shell's status for a program that it cannot find or run. */
#define NOT_RUN 126

/* output_offer() waits so many milliseconds for room for so many bytes. */
#define OFFER_WAIT 50
#define OFFER_BYTES 256

void output_init(struct output *out)
{
	*out = (struct output){ .terminal = isatty(STDOUT_FILENO) };
	out->colour = out->terminal && !span_of(getenv("NO_COLOR")).n &&
		      !str_eq(getenv("TERM"), "dumb");
}

int output_set_colour(struct output *out, const char *when)
{
	if (!when || str_eq(when, "auto"))
		return 0;
	out->colour = str_eq(when, "always");
	return str_in(when, "always never")
		       ? 0
		       : error_invalid("--color takes always, never or auto, "
				       "not '%s'",
				       when);
}

static bool fills_screen(struct span text)
{
	struct winsize size = { 0 };
	struct span line;
	size_t rows = 0;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) < 0 || !size.ws_row)
		size.ws_row = 24;
	while (rows < size.ws_row && span_line(&text, &line))
		rows++;
	return rows >= size.ws_row;
}

/* Returns false if the text has not been shown. */
static bool run_pager(struct span text)
{
	const char *pager = getenv("SKILLTRAIL_PAGER");
	const char *argv[] = { "sh", "-c", NULL, NULL };
	struct child shell;
	int status;

	pager = pager ? pager : getenv("PAGER");
	argv[2] = pager ? pager : "exec less 2>/dev/null";
	setenv("LESS", "FRX", 0);
	child_init(&shell, argv);
	shell.program = "/bin/sh";
	shell.in = CHILD_PIPE;
	if (!*argv[2] || child_start(&shell) < 0)
		return false;
	/* The pager may quit early, and ^C is for the pager to act on. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	file_write_fd(shell.in, text);
	close(shell.in);
	status = child_wait(shell.pid);
	return !WIFEXITED(status) || (WEXITSTATUS(status) & ~1) != NOT_RUN;
}

int output_flush(struct output *out)
{
	struct span text = buf_span(&out->text);
	bool paged = out->terminal && out->may_page && fills_screen(text) &&
		     run_pager(text);
	int rc = 0;

	if (!paged && file_write_fd(STDOUT_FILENO, text) < 0 && errno != EPIPE)
		rc = error_errno("cannot write the output");
	buf_release(&out->text);
	return rc;
}

void output_offer(struct output *out)
{
	struct pollfd reader = { .fd = STDOUT_FILENO, .events = POLLOUT };
	struct span rest = buf_span(&out->text);
	struct buf kept = { 0 };

	while (rest.n && poll(&reader, 1, OFFER_WAIT) > 0) {
		ssize_t n =
			write(STDOUT_FILENO, rest.p, MIN(rest.n, OFFER_BYTES));

		rest = span_skip(rest, n < 0 ? rest.n : (size_t)n);
	}
	/* Past 1 MiB, all but the present line is dropped; `log` has it. */
	buf_add(&kept, span_take(rest, rest.n > MIB ? span_find(rest, "\n") + 1
						    : rest.n));
	buf_release(&out->text);
	out->text = kept;
}

void output_paint(struct output *out, enum colour colour, struct span text)
{
	bool painted = out->colour && colour != PLAIN && text.n;

	if (painted)
		buf_addf(&out->text, "\033[%dm", colour);
	buf_add(&out->text, text);
	if (painted)
		buf_adds(&out->text, "\033[m");
}

void output_line(struct output *out, enum colour colour, const char *fmt, ...)
{
	struct buf raw = { 0 }, safe = { 0 };
	va_list ap;

	va_start(ap, fmt);
	buf_vaddf(&raw, fmt, ap);
	va_end(ap);
	utf8_escape(&safe, buf_span(&raw));
	output_paint(out, colour, buf_span(&safe));
	buf_addc(&out->text, '\n');
	buf_release(&raw);
	buf_release(&safe);
}

void output_more(struct output *out, size_t total, size_t shown)
{
	if (total > shown)
		output_line(out, DIM, "  and %zu more; --json lists them",
			    total - shown);
}

/* A pipe may feed patch(1), so only terminal commands are escaped there. */
void output_file_line(struct output *out, enum colour colour, struct span line)
{
	struct span text = line_text(line);
	struct buf safe = { 0 };

	if (out->terminal)
		utf8_escape(&safe, text);
	else
		utf8_escape_controls(&safe, text);
	output_paint(out, colour, buf_span(&safe));
	buf_add(&out->text, span_skip(line, text.n));
	buf_release(&safe);
}

void output_patch(struct output *out, struct span patch)
{
	bool in_header = true;
	struct span line;

	while (span_line(&patch, &line)) {
		enum colour colour = line.p[0] == '+'	? GREEN
				     : line.p[0] == '-' ? RED
							: PLAIN;

		if (is_one_of(line.p[0], "d#@"))
			in_header = line.p[0] != '@';
		output_file_line(out,
				 in_header	    ? BOLD
				 : line.p[0] == '@' ? CYAN
						    : colour,
				 line);
	}
}

/* json-c lets DEL and the C1 controls through, and a terminal obeys them. */
static void add_json(struct output *out, struct span text)
{
	while (text.n) {
		int32_t c;
		size_t n = utf8_next(text, &c);

		if (c >= 0x7f && c < 0xa0)
			buf_addf(&out->text, "\\u%04x", (unsigned)c);
		else
			buf_add(&out->text, span_take(text, n));
		text = span_skip(text, n);
	}
	buf_addc(&out->text, '\n');
}

void output_json(struct output *out, json_object *o)
{
	add_json(out, json_dump(o));
}

void output_json_pretty(struct output *out, json_object *o)
{
	add_json(out,
		 span_of(json_object_to_json_string_ext(
			 o, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
				    JSON_C_TO_STRING_NOSLASHESCAPE)));
}

struct clock_text output_time(int64_t time)
{
	return clock_local(time, "%Y-%m-%d %H:%M:%S");
}

struct clock_text output_age(int64_t time)
{
	static const struct {
		int64_t length;
		const char *name;
	} units[] = { { DAY, "day" },
		      { HOUR, "hour" },
		      { MINUTE, "minute" },
		      { SECOND, "second" } };
	struct clock_text text = { "a moment ago" };
	int64_t age = clock_now() - time;

	for (size_t i = 0; i < LEN(units); i++)
		if (age >= 2 * units[i].length) {
			snprintf(text.s, sizeof(text.s), "%lld %ss ago",
				 (long long)(age / units[i].length),
				 units[i].name);
			break;
		}
	return text;
}
