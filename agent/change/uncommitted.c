#include "agent/change/uncommitted.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "agent/change/folder.h"
#include "agent/store/version.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/git_index.h"
#include "scanner/tree/listing.h"

#define DEPTH_MAX 64
#define REFLOG_MAX (4 * MIB)
#define FILES_LISTED 100 /* in JSON */
#define FILES_NAMED 3	 /* in the text */

/* The part of a git working tree that lies in `dir`. */
struct worktree {
	struct move_warnings *warnings;
	const char *dir;
	struct git_index index;
	bool readable; /* there is a repository, and its index was read */
	bool tracks_any;
	struct uncommitted_files modified, untracked;
};

static struct move_warning *PRINTF(4, 5)
	warn(struct move_warnings *warnings, const char *kind, const char *path,
	     const char *fmt, ...)
{
	struct buf text = { 0 };
	va_list ap;

	va_start(ap, fmt);
	buf_vaddf(&text, fmt, ap);
	va_end(ap);
	PUSH(*warnings, (struct move_warning){ .kind = kind,
					       .path = xstrdup(path),
					       .text = buf_detach(&text) });
	return &warnings->v[warnings->n - 1];
}

/* Git's hash of a file covers a header with the size, and then the bytes. */
static bool has_hash(const char *path, const struct stat *st,
		     const unsigned char *hash, size_t hash_size)
{
	char *header = xformat("blob %lld", (long long)st->st_size);
	char *link = file_link(AT_FDCWD, path), block[65536];
	unsigned char actual[EVP_MAX_MD_SIZE];
	EVP_MD_CTX *md = EVP_MD_CTX_new();
	struct stat opened;
	int fd = link ? -1 : file_open(AT_FDCWD, path, O_NOFOLLOW, &opened);
	ssize_t n = 0;
	bool ok = md && (link || fd >= 0) &&
		  EVP_DigestInit_ex(md,
				    hash_size == GIT_HASH_MAX ? EVP_sha256()
							      : EVP_sha1(),
				    NULL) &&
		  EVP_DigestUpdate(md, header, strlen(header) + 1);

	if (ok && link)
		ok = EVP_DigestUpdate(md, link, strlen(link));
	while (ok && !link && (n = read(fd, block, sizeof(block))) > 0)
		ok = EVP_DigestUpdate(md, block, (size_t)n);
	ok = ok && n == 0 && EVP_DigestFinal_ex(md, actual, NULL) &&
	     memcmp(actual, hash, hash_size) == 0;
	EVP_MD_CTX_free(md);
	file_close(fd);
	free(link);
	free(header);
	return ok;
}

static void add_file(struct uncommitted_files *f, const char *name)
{
	if (f->count++ < FILES_LISTED)
		strings_add(&f->listed, name);
}

static void check_file(struct worktree *w, const char *path,
		       const struct stat *st)
{
	const char *name = path_below(path, w->dir);
	const struct git_entry *e = table_get(&w->index.tracked, span_of(name));

	w->tracks_any |= e != NULL;
	/* Size and time come first, as a git filter can change the hash. */
	if (!e)
		add_file(&w->untracked, name);
	else if ((e->size != (uint32_t)st->st_size ||
		  e->seconds != (uint32_t)st->st_mtim.tv_sec ||
		  e->nanoseconds != (uint32_t)st->st_mtim.tv_nsec) &&
		 !has_hash(path, st, e->hash, w->index.hash_size))
		add_file(&w->modified, name);
}

static void worktree_init(struct worktree *w, struct move_warnings *warnings,
			  const char *dir)
{
	char *git_dir = NULL;

	*w = (struct worktree){ .warnings = warnings, .dir = dir };
	git_index_read(&w->index, dir);
	if (w->index.file)
		path_up(git_dir = xstrdup(w->index.file));
	/* git_index_read() skips a broken .git, and finds an outer one. */
	w->readable =
		git_dir && !w->index.unreadable &&
		folder_entry_mode(git_dir, "HEAD") &&
		(!folder_entry_mode(dir, ".git") || str_eq(w->index.top, dir));
	free(git_dir);
}

static void describe(struct buf *text, const struct uncommitted_files *f,
		     const char *what)
{
	if (!f->count)
		return;
	buf_addf(text, "%s%lld %s file%s (", text->n ? " and " : "",
		 (long long)f->count, what, plural(f->count));
	for (size_t i = 0; i < MIN(f->listed.n, FILES_NAMED); i++)
		buf_addf(text, "%s%s", i ? ", " : "", f->listed.v[i]);
	buf_adds(text, f->count > FILES_NAMED ? ", ...)" : ")");
}

/* Adds the warnings for all that was scanned, and releases `w`. */
static void worktree_finish(struct worktree *w)
{
	const char *top =
		folder_entry_mode(w->dir, ".git") ? w->dir : w->index.top;
	struct buf files = { 0 };
	struct move_warning *added;

	if (top && !w->readable)
		warn(w->warnings, "unreadable", top,
		     "the git repository at '%s' cannot be read, so it is not "
		     "known whether this takes uncommitted work",
		     top);
	describe(&files, &w->modified, "modified");
	describe(&files, &w->untracked, "untracked or ignored");
	if (files.n) {
		added = warn(w->warnings, "uncommitted", top,
			     "this takes uncommitted work from the git "
			     "repository at '%s': %s",
			     top, buf_str(&files));
		/* The warning takes over both lists. */
		added->modified = w->modified;
		added->untracked = w->untracked;
	}
	if (w->tracks_any && !w->index.committed)
		warn(w->warnings, "staged", top,
		     "this may take uncommitted work that is staged in the git "
		     "repository at '%s'",
		     top);
	buf_release(&files);
	git_index_release(&w->index);
}

static void warn_of_repository(struct move_warnings *warnings,
			       const char *dot_git, mode_t mode)
{
	char *top = xstrdup(dot_git);

	path_up(top);
	if (!S_ISDIR(mode))
		warn(warnings, "worktree", top,
		     "this takes '%s', a linked worktree or a submodule of a "
		     "git repository",
		     top);
	else
		warn(warnings, "repository", top,
		     "this takes the whole git repository at '%s', with its "
		     "history%s",
		     top,
		     folder_entry_mode(dot_git, "worktrees")
			     ? "; its linked worktrees will stop working"
			     : "");
	free(top);
}

static void scan(struct worktree *w, const char *path, int depth);

static void scan_folder(struct worktree *w, const char *path, int depth)
{
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct listing list = { 0 };

	if (depth > DEPTH_MAX || dir < 0 || listing_read(&list, dir) < 0)
		warn(w->warnings, "unreadable", path,
		     "'%s' was not searched for a repository or uncommitted "
		     "work: %s",
		     path,
		     depth > DEPTH_MAX ? "it lies too deep" : strerror(errno));
	file_close(dir);
	EACH (child, list) {
		char *below = path_join(path, child->name);

		scan(w, below, depth + 1);
		free(below);
	}
	listing_release(&list);
}

static void scan(struct worktree *w, const char *path, int depth)
{
	struct worktree nested;
	struct stat st;

	if (lstat(path, &st) < 0)
		return;
	if (str_eq(path_base(path), ".git")) {
		warn_of_repository(w->warnings, path, st.st_mode);
	} else if (!S_ISDIR(st.st_mode)) {
		if (w->readable && (S_ISREG(st.st_mode) || S_ISLNK(st.st_mode)))
			check_file(w, path, &st);
	} else if (folder_entry_mode(path, "HEAD") &&
		   folder_entry_mode(path, "objects") &&
		   folder_entry_mode(path, "refs")) {
		warn(w->warnings, "repository", path,
		     "this takes the bare git repository at '%s'", path);
	} else if (folder_entry_mode(path, ".git") && !str_eq(path, w->dir)) {
		worktree_init(&nested, w->warnings, path);
		scan_folder(&nested, path, depth);
		worktree_finish(&nested);
	} else {
		scan_folder(w, path, depth);
	}
}

void uncommitted_warn(struct move_warnings *warnings, const struct part *part)
{
	char *path = part->former_path ? part->former_path : part->path;
	char *dir = version_folder(
		&(struct version){ .kind = part->kind, .path = path });
	struct worktree w = { 0 };

	EACH (step, part->steps) {
		if (!step->to || !path_below(step->path, path))
			continue;
		if (!w.dir)
			worktree_init(&w, warnings, dir);
		scan(&w, step->path, 0);
	}
	if (w.dir)
		worktree_finish(&w);
	free(dir);
}

/* Has HEAD only followed the remote? Any other entry may be a commit. */
static bool only_follows(const char *git_dir)
{
	char *path = path_join(git_dir, "logs/HEAD");
	struct buf log = { 0 };
	bool only = file_read(path, &log, REFLOG_MAX) == 0;
	struct span rest = buf_span(&log), line, who;

	while (only && span_cut(&rest, '\n', &line)) {
		span_cut(&line, '\t', &who);
		only = !line.n || span_starts(line, "clone:") ||
		       span_starts(line, "checkout:") ||
		       span_starts(line, "reset:") ||
		       (!span_starts(line, "commit") &&
			span_ends(line, ": Fast-forward"));
	}
	buf_release(&log);
	free(path);
	return only;
}

bool uncommitted_is_worked_in(const char *top)
{
	char *git_dir = path_join(top, ".git");
	struct move_warnings warnings = { 0 };
	struct worktree w;
	bool worked = !only_follows(git_dir) ||
		      folder_entry_mode(git_dir, "worktrees") ||
		      folder_entry_mode(git_dir, "logs/refs/stash");

	if (!worked) {
		worktree_init(&w, &warnings, top);
		scan(&w, top, 0);
		worktree_finish(&w);
	}
	EACH (warning, warnings)
		worked |= !str_eq(warning->kind, "repository");
	move_warnings_release(&warnings);
	free(git_dir);
	return worked;
}

static void set_files(json_object *o, const char *key,
		      const struct uncommitted_files *f)
{
	o = json_set_object(o, key);
	json_set_int(o, "count", f->count);
	json_set_strings(o, "files", &f->listed);
}

void move_warning_encode(json_object *o, const struct move_warning *w)
{
	json_set_str(o, "kind", w->kind);
	json_set_str(o, "path", w->path);
	json_set_str(o, "text", w->text);
	if (w->modified.count || w->untracked.count) {
		set_files(o, "modified", &w->modified);
		set_files(o, "untracked", &w->untracked);
	}
}

void move_warnings_release(struct move_warnings *warnings)
{
	EACH (w, *warnings) {
		free(w->path);
		free(w->text);
		strings_release(&w->modified.listed);
		strings_release(&w->untracked.listed);
	}
	free(warnings->v);
}
