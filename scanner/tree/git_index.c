#include "scanner/tree/git_index.h"

#include <errno.h>
#include <limits.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define INDEX_MAX (64 * MIB)
#define HEADER_SIZE 12
#define STAT_SIZE 40
#define SHA1_SIZE 20
#define SHA256_SIZE 32

/* In the first byte of an entry's flags. */
#define FLAG_EXTENDED 0x40
#define FLAG_STAGE 0x30

/* In the first byte of its extended flags. */
#define FLAG_SKIP_WORKTREE 0x40

static uint32_t number_at(struct span s, size_t at)
{
	uint32_t value = 0;

	for (size_t i = at; i < at + 4; i++)
		value = value << 8 | (unsigned char)s.p[i];
	return value;
}

/* In version 4, a path starts as the previous one, less so many bytes. */
static bool drop_suffix(struct span *rest, struct buf *path)
{
	size_t n = 0;

	for (size_t i = 0; i < MIN(rest->n, 4); i++) {
		n = (n + (i > 0)) << 7 | (rest->p[i] & 0x7f);
		if (rest->p[i] & 0x80)
			continue;
		if (n > path->n)
			break;
		buf_resize(path, path->n - n);
		*rest = span_skip(*rest, i + 1);
		return true;
	}
	return false;
}

static bool next_path(struct span *rest, uint32_t version, size_t hash_size,
		      struct buf *path)
{
	size_t fixed = STAT_SIZE + hash_size + 2;
	struct span name;

	if (rest->n <= fixed)
		return false;
	if (rest->p[fixed - 2] & FLAG_EXTENDED)
		fixed += 2;
	*rest = span_skip(*rest, fixed);
	if (version < 4)
		buf_resize(path, 0);
	else if (!drop_suffix(rest, path))
		return false;
	if (!span_cut(rest, '\0', &name))
		return false;
	buf_add(path, name);
	if (version < 4)
		*rest = span_skip(*rest, 7 - (fixed + name.n) % 8);
	return path->n <= PATH_MAX;
}

static void add_entry(struct git_index *index, struct span path,
		      struct span bytes)
{
	const char *flags = bytes.p + STAT_SIZE + index->hash_size;
	struct git_entry *e;

	if (table_get(&index->tracked, path))
		return;
	e = xcalloc(1, sizeof(*e));
	e->seconds = number_at(bytes, 8);
	e->nanoseconds = number_at(bytes, 12);
	e->mode = number_at(bytes, 24);
	e->size = number_at(bytes, 36);
	memcpy(e->hash, bytes.p + STAT_SIZE, index->hash_size);
	e->sparse = flags[0] & FLAG_EXTENDED && flags[2] & FLAG_SKIP_WORKTREE;
	table_put(&index->tracked, path, e);
}

/*
 * Is the folder `prefix`, or one above it, up to date in the index's cache of
 * trees? The cache lists each folder before those within it. `git add` marks
 * the folders around a file as stale, with a count of -1, until the next
 * commit.
 */
static bool has_fresh_tree(struct span rest, size_t hash_size,
			   struct span prefix)
{
	struct span name, count, subtrees, wanted = span_of("");
	int64_t inner = 0; /* records left to skip in another folder */
	int64_t siblings = 1, n;

	while ((siblings || inner) && span_cut(&rest, '\0', &name) &&
	       span_cut(&rest, ' ', &count) &&
	       span_cut(&rest, '\n', &subtrees) && span_number(subtrees, &n) &&
	       n <= (int64_t)rest.n) {
		bool fresh = !span_starts(count, "-");

		rest = span_skip(rest, fresh ? hash_size : 0);
		if (inner) {
			inner += n - 1;
		} else if (!span_eq(name, wanted)) {
			siblings--;
			inner = n;
		} else if (fresh || !prefix.n) {
			return fresh;
		} else {
			span_cut(&prefix, '/', &wanted);
			siblings = n;
		}
	}
	return false;
}

bool git_index_parse(struct git_index *index, struct span bytes,
		     size_t hash_size, const char *prefix, struct span *shared)
{
	struct span rest = span_skip(bytes, HEADER_SIZE);
	bool ok = rest.n && span_starts(bytes, "DIRC");
	uint32_t version = ok ? number_at(bytes, 4) : 0;
	struct buf path = { 0 };

	index->hash_size = hash_size;
	ok = ok && version >= 2 && version <= 4;
	for (uint32_t n = ok ? number_at(bytes, 8) : 0; n && ok; n--) {
		struct span entry = rest;

		ok = next_path(&rest, version, hash_size, &path);
		index->unmerged |=
			ok && (entry.p[STAT_SIZE + hash_size] & FLAG_STAGE);
		/* A split index has entries without paths. */
		if (ok && path.n && span_starts(buf_span(&path), prefix))
			add_entry(index,
				  span_skip(buf_span(&path), strlen(prefix)),
				  entry);
	}
	buf_release(&path);
	/* Then come extensions, each with a name and a size, and a checksum. */
	while (ok && rest.n >= hash_size + 8) {
		struct span body =
			span_take(span_skip(rest, 8), number_at(rest, 4));

		if (span_starts(rest, "link"))
			*shared = span_take(body, hash_size);
		if (span_starts(rest, "TREE"))
			index->committed = has_fresh_tree(body, hash_size,
							  span_of(prefix));
		rest = span_skip(rest, 8 + body.n);
	}
	return ok && rest.n == hash_size;
}

static size_t hash_size_of(const char *common)
{
	char *path = path_join(common, "config");
	struct buf config = { 0 };
	bool sha256 = file_read(path, &config, MIB) == 0 &&
		      strcasestr(buf_str(&config), "objectformat = sha256");

	buf_release(&config);
	free(path);
	return sha256 ? SHA256_SIZE : SHA1_SIZE;
}

static bool read_files(struct git_index *index, const struct git_layout *l,
		       const char *prefix)
{
	struct buf bytes = { 0 }, path = { 0 };
	size_t hash_size = hash_size_of(l->common);
	struct span shared = { 0 };
	bool ok;

	index->hash_size = hash_size;
	if (file_read(index->file, &bytes, INDEX_MAX) < 0)
		ok = errno == ENOENT;
	else
		ok = git_index_parse(index, buf_span(&bytes), hash_size, prefix,
				     &shared);
	if (ok && shared.n) {
		/* The shared index keeps conflicts that have been resolved. */
		bool unmerged = index->unmerged;

		buf_addf(&path, "%s/sharedindex.", l->own);
		for (size_t i = 0; i < shared.n; i++)
			buf_addf(&path, "%02x", (unsigned char)shared.p[i]);
		buf_resize(&bytes, 0);
		ok = file_read(buf_str(&path), &bytes, INDEX_MAX) == 0 &&
		     git_index_parse(index, buf_span(&bytes), hash_size, prefix,
				     &shared);
		index->unmerged = unmerged;
		index->split = true;
	}
	buf_release(&bytes);
	buf_release(&path);
	return ok;
}

void git_index_read(struct git_index *index, const char *dir)
{
	struct git_layout l;

	*index = (struct git_index){ 0 };
	if (git_layout_around(dir, &l)) {
		const char *below = path_below(dir, l.top);
		char *prefix = xformat("%s%s", below, *below ? "/" : "");

		index->top = xstrdup(l.top);
		index->file = path_join(l.own, "index");
		index->unreadable = !read_files(index, &l, prefix);
		free(prefix);
	}
	git_layout_release(&l);
}

void git_index_read_all(struct git_index *index, const struct git_layout *l,
			const char *file)
{
	*index = (struct git_index){
		.top = xstrdup(l->top),
		.file = file ? xstrdup(file) : path_join(l->own, "index"),
	};
	index->unreadable = !read_files(index, l, "");
}

void git_index_release(struct git_index *index)
{
	table_release(&index->tracked, free);
	free(index->top);
	free(index->file);
	*index = (struct git_index){ 0 };
}

bool git_index_tracks(const struct git_index *index, const char *path)
{
	return index->unreadable || table_get(&index->tracked, span_of(path));
}
