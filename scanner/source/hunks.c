#include "scanner/source/hunks.h"

#include "scanner/text/diff.h"

static void add_line(struct buf *hunks, enum hunk_tag tag, struct span line)
{
	buf_addc(hunks, (char)tag);
	buf_add(hunks, line_text(line));
	buf_addc(hunks, '\n');
}

void hunks_add(struct buf *hunks, enum hunk_tag tag, struct span text)
{
	struct span line;

	while (span_line(&text, &line))
		add_line(hunks, tag, line);
}

void hunks_add_patch_line(struct buf *hunks, struct span line)
{
	/* Models leave out the space before an empty line of context. */
	if (!line_text(line).n)
		add_line(hunks, HUNK_KEPT, line);
	else if (is_one_of(line.p[0], " -+"))
		add_line(hunks, (enum hunk_tag)line.p[0], span_skip(line, 1));
	else if (line.p[0] != '\\')
		add_line(hunks, HUNK_START, span_of(""));
}

/* Adds lines of `all`, the new string, whose first and last may be parts. */
static void add_new(struct buf *hunks, struct span lines, struct span all)
{
	struct span line;

	while (span_line(&lines, &line))
		add_line(hunks,
			 line.p == all.p || line.p + line.n == all.p + all.n
				 ? HUNK_PART
				 : HUNK_ADDED,
			 line);
}

void hunks_add_edit(struct buf *hunks, struct span old, struct span new)
{
	struct buf a = { 0 }, b = { 0 };
	struct diff_walk w = { 0 };
	struct diff d = { 0 };

	buf_add(&a, old);
	buf_add(&b, new);
	/* Unless both end a line, their last lines run on into the file's. */
	if ((old.n && !span_ends(old, "\n")) ||
	    (new.n && !span_ends(new, "\n"))) {
		buf_adds(&a, old.n ? "\n" : "");
		buf_addc(&b, '\n');
	}
	old = buf_span(&a);
	new = buf_span(&b);
	add_line(hunks, HUNK_START, span_of(""));
	diff_find(&d, old, new);
	for (bool first = true; diff_next(&w, &d, old, new); first = false) {
		if (first)
			hunks_add(hunks, HUNK_KEPT, w.before);
		hunks_add(hunks, HUNK_REMOVED, w.removed);
		add_new(hunks, w.added, new);
		hunks_add(hunks, HUNK_KEPT, w.same);
	}
	diff_release(&d);
	buf_release(&a);
	buf_release(&b);
}

void hunks_add_diff(struct buf *hunks, struct span old, struct span new)
{
	struct buf patch = { 0 };
	struct span rest, line;

	add_line(hunks, HUNK_START, span_of(""));
	diff_unified(&patch, old, new);
	for (rest = buf_span(&patch); span_line(&rest, &line);)
		hunks_add_patch_line(hunks, line);
	buf_release(&patch);
}

void hunks_text(struct span hunks, bool earlier, struct buf *out)
{
	struct span line;

	while (span_line(&hunks, &line))
		if (earlier ==
		    (line.p[0] == HUNK_KEPT || line.p[0] == HUNK_REMOVED))
			buf_add(out, span_skip(line, 1));
}
