#include "scanner/tree/masked.h"

#include "scanner/base/span.h"
#include "scanner/text/mask.h"

#define HASH_LINE "# masked by skilltrail: "

/* The hash's line ends as the text does, so that its end can be given back. */
static void add_hash_line(struct buf *masked, struct span hash)
{
	bool ended = span_ends(buf_span(masked), "\n");

	buf_addf(masked, "%s" HASH_LINE "%.*s%s", ended ? "" : "\n",
		 (int)MIN(hash.n, 16), hash.p, ended ? "\n" : "");
}

void masked_finish(struct buf *masked, const struct digest *hash)
{
	add_hash_line(masked, span_of(digest_hex(hash).s));
}

struct span masked_lines(struct span stored)
{
	return span_take(stored, span_find_last(stored, "\n" HASH_LINE) +
					 span_ends(stored, "\n"));
}

bool masked_has_hash(struct span stored, const struct digest *hash)
{
	struct buf again = { 0 };
	bool same;

	buf_add(&again, masked_lines(stored));
	masked_finish(&again, hash);
	same = span_eq(buf_span(&again), stored);
	buf_release(&again);
	return same;
}

void masked_secrets(struct buf *out, struct span masked, struct span text)
{
	struct span line, real;

	while (span_line(&masked, &line) && span_line(&text, &real))
		if (span_has(line, MASK))
			buf_add(out, real);
	/* Nothing may escape the hash, should the lines ever be out of step. */
	buf_add(out, text);
}

bool masked_fits(struct span stored, struct span text)
{
	struct span rest = masked_lines(stored), line, real;

	while (span_line(&rest, &line))
		if (!span_line(&text, &real) ||
		    !(span_eq(line, real) || span_has(line, MASK)))
			return false;
	return !text.n;
}

static bool next_secret(struct span *rest, struct span *line)
{
	while (span_line(rest, line))
		if (span_has(*line, MASK))
			return true;
	return false;
}

bool masked_adapt(struct buf *out, struct span wanted, struct span old)
{
	struct span lines = masked_lines(wanted), a = lines, x;
	struct span b = masked_lines(old), y, last = span_skip(old, b.n);

	while (next_secret(&a, &x))
		if (!next_secret(&b, &y) || !span_eq(x, y))
			return false;
	if (next_secret(&b, &y))
		return false;
	buf_add(out, lines);
	add_hash_line(out, span_between(last, HASH_LINE, "\n"));
	return true;
}

void masked_fill(struct buf *out, struct span wanted, struct span old,
		 struct span text)
{
	struct span rest = masked_lines(wanted), line, left;
	struct buf secrets = { 0 };

	masked_secrets(&secrets, masked_lines(old), text);
	for (left = buf_span(&secrets); span_line(&rest, &line);) {
		if (span_has(line, MASK))
			span_line(&left, &line);
		buf_add(out, line);
	}
	buf_release(&secrets);
}
