#include "agent/doctor/check.h"

#include <unistd.h>

#include "scanner/base/error.h"
#include "scanner/shell/shell.h"

PRINTF(1, 0) static char *format(const char *fmt, va_list ap)
{
	struct buf text = { 0 };

	buf_vaddf(&text, fmt, ap);
	return buf_detach(&text);
}

static void push_check(struct doctor *d, enum check_state state, char *detail)
{
	PUSH(*d->checks,
	     (struct check){ d->name, d->harness ? xstrdup(d->harness) : NULL,
			     state, detail, NULL });
}

void check_add(struct doctor *d, enum check_state state, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	push_check(d, state, format(fmt, ap));
	va_end(ap);
}

void check_pass(struct doctor *d, const char *fmt, ...)
{
	va_list ap;

	EACH (check, *d->checks)
		if (check->state > CHECK_NOTE && str_eq(check->name, d->name) &&
		    str_eq(check->harness, d->harness))
			return;
	va_start(ap, fmt);
	push_check(d, CHECK_OK, format(fmt, ap));
	va_end(ap);
}

void check_fix(struct doctor *d, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	d->checks->v[d->checks->n - 1].fix = format(fmt, ap);
	va_end(ap);
}

void check_fix_on(struct doctor *d, const char *command, const char *path)
{
	struct buf word = { 0 };

	shell_quote(&word, span_of(path));
	check_fix(d, "%s %s", command, buf_str(&word));
	buf_release(&word);
}

void check_add_error(struct doctor *d, enum check_state state)
{
	char *message = error_take_message();

	check_add(d, state, "%s", message);
	free(message);
}

char *program_on_path(const char *name)
{
	struct span rest = span_of(getenv("PATH")), dir;

	while (span_cut(&rest, ':', &dir)) {
		char *path = xformat("%.*s/%s", (int)dir.n, dir.p, name);

		if (access(path, X_OK) == 0)
			return path;
		free(path);
	}
	return NULL;
}

void checks_release(struct checks *checks)
{
	EACH (check, *checks) {
		free(check->harness);
		free(check->detail);
		free(check->fix);
	}
	free(checks->v);
}
