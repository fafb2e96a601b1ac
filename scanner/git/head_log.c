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

bool head_log_cloned(struct span log, const char *commit)
{
	return span_starts(span_between(log, "\t", "\n"), "clone:") &&
	       !head_log_made(log, commit);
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

/* Returns the line's message, which is empty if the line is malformed. */
static struct span parse_move(struct span line, struct head_move *m)
{
	struct span old, new, head, seconds;

	*m = (struct head_move){ 0 };
	if (!span_cut(&line, '\t', &head) || !span_cut(&head, ' ', &old) ||
	    !span_cut(&head, ' ', &new) || old.n >= sizeof(m->old.s) ||
	    new.n >= sizeof(m->new.s))
		return span_of("");
	memcpy(m->old.s, old.p, old.n);
	memcpy(m->new.s, new.p, new.n);
	head = span_skip(head, span_find(head, "> "));
	if (span_cut(&head, ' ', &seconds) && span_cut(&head, ' ', &seconds))
		span_number(seconds, &m->ended);
	m->began = m->ended;
	return line;
}

static bool is_remote_ref(struct span ref, const struct strings *remotes)
{
	struct span name = span_take(ref, span_find(ref, "/"));

	EACH (remote, *remotes)
		if (span_is(name, *remote))
			return true;
	return span_starts(ref, "refs/remotes/") || span_has(ref, "@{u") ||
	       span_is(ref, "FETCH_HEAD");
}

static bool is_pull(struct span message, const struct strings *remotes)
{
	static const char *const before_ref[] = { "merge ", "reset: moving to ",
						  "rebase (start): checkout " };

	for (size_t i = 0; i < LEN(before_ref); i++)
		if (span_starts(message, before_ref[i])) {
			message = span_skip(message, strlen(before_ref[i]));
			return is_remote_ref(
				span_take(message, span_find(message, ":")),
				remotes);
		}
	/* A pull that met a conflict ends in a commit. */
	if (span_starts(message, "commit (merge): Merge "))
		return span_has(message, "' of ") ||
		       span_has(message, " remote-tracking ");
	return span_starts(message, "pull");
}

void head_log_moves(struct span log, const struct strings *remotes,
		    struct head_moves *out)
{
	struct head_move move = { 0 }, step;
	bool rebasing = false;
	int64_t last = 0;
	struct span line;

	while (span_cut(&log, '\n', &line)) {
		struct span message = parse_move(line, &step);
		struct span action =
			span_take(message, span_find(message, ":"));
		bool merge = span_is(action, "commit (merge)");

		/* A rebase that was quit leaves no entry. */
		if (span_ends(action, "(start)") || span_is(action, "checkout"))
			rebasing = false;
		if (rebasing) {
			move.new = step.new;
			move.ended = step.ended;
		} else {
			move = step;
			move.pull = is_pull(message, remotes);
			move.began = merge ? last : step.began;
		}
		last = step.ended;
		rebasing = span_ends(action, "(start)") ||
			   (rebasing && !span_ends(action, "(finish)") &&
			    !span_ends(action, "(abort)"));
		if (!rebasing && message.n &&
		    (merge || !span_starts(action, "commit")) &&
		    !span_is(action, "clone") &&
		    !str_eq(move.old.s, move.new.s))
			PUSH(*out, move);
	}
}
