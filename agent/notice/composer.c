#include "agent/notice/composer.h"

#include "agent/store/label.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

#define LINE_BYTES 400
/* Of a list within a line, so that the advice after it is not cut off. */
#define LIST_BYTES 280

int64_t composer_since(const struct composer *c, const char *path)
{
	return path_below(path, c->top) ? c->since_here : c->since;
}

static PRINTF(2, 0) void add_line(struct buf *out, const char *fmt, va_list ap)
{
	struct buf text = { 0 };
	size_t n;

	buf_vaddf(&text, fmt, ap);
	n = MIN(text.n, LINE_BYTES);
	while (n < text.n && utf8_continues(text.p[n]))
		n--;
	buf_adds(out, out->n ? "\n" : "skilltrail: ");
	utf8_escape(out, span_take(buf_span(&text), n));
	buf_adds(out, n < text.n ? "..." : "");
	buf_release(&text);
}

void say(struct buf *out, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	add_line(out, fmt, ap);
	va_end(ap);
}

void say_see(struct buf *out, const char *commands, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	add_line(out, fmt, ap);
	va_end(ap);
	buf_adds(out, "; see ");
	utf8_escape(out, span_of(commands));
}

bool was_shown(struct composer *c, const char *what)
{
	struct digest_text key = shown_key(what);

	json_set_bool(c->now, key.s, true);
	return json_true(c->before, key.s);
}

const char *plain(const char *name)
{
	return name_is_plain(name) ? name : "(an unusual name)";
}

void list_add(struct name_list *l, struct store *s, size_t most,
	      const char *prefix, const char *name, const char *path)
{
	struct buf place = { 0 };
	const char *comma = l->n ? ", " : "";

	if (l->full)
		return;
	label_path(&place, s, name, path);
	l->full = l->n == most ||
		  (l->n && place.n &&
		   l->user.n + strlen(prefix) + strlen(name) + place.n >
			   LIST_BYTES);
	if (l->full) {
		buf_adds(&l->user, " and others");
		buf_adds(&l->model, " and others");
	} else {
		buf_addf(&l->user, "%s%s%s%s", comma, prefix, plain(name),
			 buf_str(&place));
		buf_addf(&l->model, "%s%s%s%s", comma, prefix, plain(name),
			 path_is_plain(path) ? buf_str(&place) : "");
		l->n++;
	}
	buf_release(&place);
}

void list_release(struct name_list *l)
{
	buf_release(&l->user);
	buf_release(&l->model);
}

void say_error(struct composer *c, const char *what)
{
	char *cause = error_take_message();

	say(&c->user, "cannot check %s: %s", what, cause);
	free(cause);
}
