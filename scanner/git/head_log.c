#include "scanner/git/head_log.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"

#define LOG_MAX (16 * MIB)

void head_log_read(struct buf *log, const char *top)
{
	struct git_layout l;
	char *path;

	if (!git_layout_around(top, &l))
		return;
	path = path_join(l.own, "logs/HEAD");
	file_read(path, log, LOG_MAX);
	free(path);
	git_layout_release(&l);
}

/* Finds the next "OLD NEW WHO WHEN\tMESSAGE" that moved HEAD to the commit. */
static bool next_move(struct span *log, const char *commit,
		      struct span *message)
{
	struct span old, new;

	while (span_cut(log, '\n', message))
		if (span_cut(message, ' ', &old) &&
		    span_cut(message, ' ', &new) && span_is(new, commit) &&
		    !span_eq(old, new)) {
			*message = span_between(*message, "\t", "\n");
			return true;
		}
	return false;
}

bool head_log_made(struct span log, const char *commit)
{
	struct span message;

	while (next_move(&log, commit, &message))
		if (span_starts(message, "commit:") ||
		    span_starts(message, "commit (amend):"))
			return true;
	return false;
}

bool head_log_rewrote(struct span log, const char *commit)
{
	struct span message;

	while (next_move(&log, commit, &message))
		if (span_starts(message, "commit (merge):") ||
		    (span_in(span_word(message, ""),
			     "reset rebase pull merge") &&
		     !span_has(message, ": Fast-forward")))
			return true;
	return false;
}
