#include "scanner/git/layout.h"

#include <limits.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"

/* The path that follows `label` in a file such as ".git" or "HEAD", or NULL. */
static char *path_named_in(const char *dir, const char *name, const char *label)
{
	char *file = path_join(dir, name), *path = NULL;
	struct buf text = { 0 };

	if (file_read(file, &text, PATH_MAX) == 0 &&
	    span_starts(buf_span(&text), label))
		path = span_dup(
			span_trim(span_skip(buf_span(&text), strlen(label))));
	buf_release(&text);
	free(file);
	return path;
}

static char *folder_named_in(const char *dir, const char *name,
			     const char *label)
{
	char *given = path_named_in(dir, name, label), *whole, *real;

	if (!given)
		return NULL;
	whole = *given == '/' ? xstrdup(given) : path_join(dir, given);
	real = path_real(whole);
	free(whole);
	free(given);
	return real;
}

static bool has(const char *dir, const char *name)
{
	char *path = path_join(dir, name);
	struct stat st;
	bool found = file_stat(path, &st) == 0;

	free(path);
	return found;
}

static char *common_folder(const char *own)
{
	char *common = folder_named_in(own, "commondir", "");

	if (common)
		return common;
	/* A worktree that has been pruned still shows whose it was. */
	common = xstrdup(own);
	if (!has(own, "HEAD") && path_up(common) &&
	    str_eq(path_base(common), "worktrees"))
		path_up(common);
	else
		str_set(&common, own);
	return common;
}

/* In a linked worktree or a submodule, ".git" is a file with a path. */
static bool is_work_tree(const char *top, struct git_layout *out)
{
	char *dot_git = path_join(top, ".git"), *own = NULL;
	struct stat st = { 0 };

	if (file_stat(dot_git, &st) == 0 && S_ISREG(st.st_mode))
		own = folder_named_in(top, ".git", "gitdir:");
	/* Sandboxes leave an empty ".git", which git too passes over. */
	else if (S_ISDIR(st.st_mode) &&
		 (has(dot_git, "HEAD") || has(dot_git, "config") ||
		  has(dot_git, "objects")))
		own = path_real(dot_git);
	if (own)
		*out = (struct git_layout){ xstrdup(top), own,
					    common_folder(own) };
	free(dot_git);
	return own;
}

bool git_layout_around(const char *path, struct git_layout *out)
{
	char *top = xstrdup(path);

	*out = (struct git_layout){ 0 };
	while (!is_work_tree(top, out) && path_up(top))
		continue;
	free(top);
	return out->own;
}

bool git_layout_at(const char *path, struct git_layout *out)
{
	static const char *const suffixes[] = { "", ".git" };

	*out = (struct git_layout){ 0 };
	for (size_t i = 0; i < LEN(suffixes) && !out->own; i++) {
		char *given = xformat("%s%s", path, suffixes[i]);
		char *dir = path_real(given);

		if (!is_work_tree(dir, out) && has(dir, "HEAD") &&
		    has(dir, "objects"))
			*out = (struct git_layout){ NULL, xstrdup(dir),
						    xstrdup(dir) };
		free(dir);
		free(given);
	}
	return out->own;
}

void git_layout_release(struct git_layout *l)
{
	free(l->top);
	free(l->own);
	free(l->common);
	*l = (struct git_layout){ 0 };
}

char *git_layout_branch(const char *own)
{
	return path_named_in(own, "HEAD", "ref:");
}

static uint64_t add_stamp(uint64_t stamp, const char *dir, const char *name)
{
	char *path = path_join(dir, name);
	struct stat st;

	if (file_stat(path, &st) == 0) {
		const int64_t facts[] = { (int64_t)stamp, (int64_t)st.st_ino,
					  st.st_size, st.st_ctim.tv_sec,
					  st.st_ctim.tv_nsec };

		stamp = hash_bytes(KEY(facts));
	}
	free(path);
	return stamp;
}

/* Takes over `dot_git`. A folder counts only if it names the repository too. */
static void add_work_tree(char *dot_git, const char *common,
			  struct strings *out)
{
	struct git_layout l = { 0 };

	if (dot_git && path_up(dot_git) && is_work_tree(dot_git, &l) &&
	    str_eq(l.common, common))
		strings_add(out, dot_git);
	git_layout_release(&l);
	free(dot_git);
}

void git_layout_work_trees(const char *common, struct strings *out)
{
	char *pattern = path_join(common, "worktrees/*");
	struct strings linked = { 0 };

	add_work_tree(xstrdup(common), common, out);
	path_glob_last(pattern, &linked);
	EACH (own, linked)
		add_work_tree(folder_named_in(*own, "gitdir", ""), common, out);
	strings_release(&linked);
	free(pattern);
}

bool git_layout_locked(const char *path, int64_t time)
{
	return git_layout_operation(path, time).lock;
}

/* A bisection that was left for a branch, and never reset, is over. */
static bool is_bisecting(const struct git_layout *l, int64_t stale)
{
	char *log = path_join(l->own, "BISECT_LOG"), *branch = NULL;
	struct stat st;
	bool is =
		lstat(log, &st) == 0 && (clock_ms(st.st_mtim) > stale ||
					 !(branch = git_layout_branch(l->own)));

	free(branch);
	free(log);
	return is;
}

struct git_operation git_layout_operation(const char *path, int64_t stale)
{
	/* A rebase may leave the files of a merge, so it comes first. */
	static const struct {
		const char *file, *name;
		bool lock;
	} signs[] = {
		{ "index.lock", "update of the index", true },
		{ "HEAD.lock", "update of HEAD", true },
		{ "rebase-apply/applying", "am", false },
		{ "rebase-apply", "rebase", false },
		{ "rebase-merge", "rebase", false },
		{ "MERGE_HEAD", "merge", false },
		{ "CHERRY_PICK_HEAD", "cherry-pick", false },
		{ "REVERT_HEAD", "revert", false },
		{ "sequencer/todo", "cherry-pick or revert", false },
	};
	struct git_operation op = { 0 };
	struct git_layout l;

	if (!git_layout_around(path, &l))
		return op;
	for (size_t i = 0; i < LEN(signs) && !op.name; i++) {
		char *file = path_join(l.own, signs[i].file);
		struct stat st;

		if (lstat(file, &st) == 0 &&
		    (!signs[i].lock || clock_ms(st.st_mtim) > stale))
			op = (struct git_operation){ signs[i].name,
						     signs[i].lock };
		free(file);
	}
	if (!op.name && is_bisecting(&l, stale))
		op.name = "bisect";
	git_layout_release(&l);
	return op;
}

uint64_t git_layout_stamp(const char *own, const char *common)
{
	char *branch = git_layout_branch(own);
	uint64_t stamp = add_stamp(0, own, "HEAD");

	stamp = add_stamp(stamp, own, "logs/HEAD");
	stamp = add_stamp(stamp, common, "config");
	stamp = add_stamp(stamp, common, "shallow");
	/* Without a reflog, only the branch shows a new commit. */
	if (branch)
		stamp = add_stamp(stamp, common, branch);
	free(branch);
	return stamp;
}
