/*
 * In the reader: finds the commit of each line, as `git blame` does.
 *
 * git_blame_file() cannot be given a deadline, and fails as a whole where
 * history is shallow or partial. So this walks by itself, with libgit2's diffs.
 */
#include "scanner/git/answer.h"

#include "scanner/base/clock.h"
#include "scanner/git/blob_id.h"
#include "scanner/text/diff.h"

#define FILE_MAX (32 * MIB)

/* Lines count from 0. */
struct suspect_line {
	uint32_t here;	/* in the suspect's file */
	uint32_t final; /* in the content that is being blamed */
};

struct suspect_lines {
	struct suspect_line *v;
	size_t n, cap;
};

/* A commit that has some lines, and wrote those that no parent has. */
struct suspect {
	struct commit_node node;
	char *path;
	git_oid blob;
	struct suspect_lines lines;
};

struct blame_walk {
	git_repository *repo;
	VEC(struct suspect) suspects;
	json_object *commits;
	uint32_t *blamed; /* for each line, its index in `commits` plus one */
};

static void suspect_release(struct suspect *s)
{
	free(s->path);
	free(s->lines.v);
}

/* Adds the suspect, or merges it with its equal. Takes it over. */
static void suspect_add(struct blame_walk *w, struct suspect *s)
{
	EACH (other, w->suspects)
		if (id_eq(&other->node.id, &s->node.id) &&
		    str_eq(other->path, s->path)) {
			EACH (line, s->lines)
				PUSH(other->lines, *line);
			s->lines.n = 0;
		}
	if (s->lines.n)
		PUSH(w->suspects, *s);
	else
		suspect_release(s);
}

struct hunk_range {
	int64_t start, end; /* of its lines in the newer text */
	int64_t shift;	    /* from a later line's number to its older one */
};

struct hunk_ranges {
	struct hunk_range *v;
	size_t n, cap;
};

static int add_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk,
		    void *context)
{
	struct hunk_ranges *hunks = context;
	/* A side without lines names the line before the change. */
	int64_t start = hunk->new_start - (hunk->new_lines > 0);
	int64_t shift = hunks->n ? hunks->v[hunks->n - 1].shift : 0;

	(void)delta;
	PUSH(*hunks,
	     (struct hunk_range){ start, start + hunk->new_lines,
				  shift + hunk->old_lines - hunk->new_lines });
	return 0;
}

static int by_line_here(const void *a, const void *b)
{
	return COMPARE(((const struct suspect_line *)a)->here,
		       ((const struct suspect_line *)b)->here);
}

/* Moves from `lines` to `passed` those that the older text has too. */
static bool pass_lines(struct span older, struct span newer,
		       struct suspect_lines *lines,
		       struct suspect_lines *passed)
{
	git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
				     .flags = GIT_DIFF_FORCE_TEXT |
					      GIT_DIFF_INDENT_HEURISTIC };
	struct hunk_ranges hunks = { 0 };
	size_t next = 0, kept = 0;
	int64_t shift = 0;

	if (git.diff_buffers(older.p, older.n, NULL, newer.p, newer.n, NULL,
			     &options, NULL, NULL, add_hunk, NULL,
			     &hunks) < 0) {
		free(hunks.v);
		return false;
	}
	SORT(*lines, by_line_here);
	EACH (line, *lines) {
		for (; next < hunks.n && hunks.v[next].end <= line->here;
		     next++)
			shift = hunks.v[next].shift;
		if (next < hunks.n && hunks.v[next].start <= line->here)
			lines->v[kept++] = *line;
		else
			PUSH(*passed, (struct suspect_line){
					      (uint32_t)(line->here + shift),
					      line->final });
	}
	lines->n = kept;
	free(hunks.v);
	return true;
}

static bool is_file(const struct git_path_entry *e)
{
	return e->mode == GIT_FILEMODE_BLOB ||
	       e->mode == GIT_FILEMODE_BLOB_EXECUTABLE;
}

/* Keeps the deleted files and one added one, so that only it is compared. */
static int skip_others(const git_diff *diff, const git_diff_delta *delta,
		       const char *pathspec, void *path)
{
	(void)diff;
	(void)pathspec;
	return delta->status != GIT_DELTA_DELETED &&
	       !str_eq(delta->new_file.path, path);
}

static void take_old_file(struct suspect *parent, const git_diff_delta *d)
{
	str_set(&parent->path, d->old_file.path);
	parent->blob = d->old_file.id;
}

/* As find_rename(), among the files that this diff deletes. */
static bool pick_rename(git_diff *diff, git_odb *odb, const struct suspect *s,
			struct suspect *parent)
{
	git_diff_find_options options = { .version =
						  GIT_DIFF_FIND_OPTIONS_VERSION,
					  .flags = GIT_DIFF_FIND_RENAMES };
	bool known = true;

	for (size_t i = 0; i < git.diff_num_deltas(diff); i++) {
		const git_diff_delta *d = git.diff_get_delta(diff, i);

		if (d->status != GIT_DELTA_DELETED ||
		    d->old_file.mode == GIT_FILEMODE_COMMIT)
			continue;
		if (id_eq(&d->old_file.id, &s->blob)) {
			take_old_file(parent, d);
			return true;
		}
		/*
		 * A partial clone lacks the files that it would compare with.
		 */
		known = known && git.odb_exists(odb, &d->old_file.id) == 1;
	}
	if (git.diff_find_similar(diff, &options) < 0)
		return false;
	for (size_t i = 0; i < git.diff_num_deltas(diff); i++)
		if (git.diff_get_delta(diff, i)->status == GIT_DELTA_RENAMED)
			take_old_file(parent, git.diff_get_delta(diff, i));
	return known || parent->path;
}

/*
 * Sets the parent's path and blob if it was renamed. False if that is unknown.
 */
static bool find_rename(git_repository *repo, const struct suspect *s,
			struct suspect *parent)
{
	git_diff_options options = { .version = GIT_DIFF_OPTIONS_VERSION,
				     .notify_cb = skip_others,
				     .payload = s->path };
	git_tree *before = NULL, *after = NULL;
	git_diff *diff = NULL;
	git_odb *odb = NULL;
	bool known = git.repository_odb(&odb, repo) == 0 &&
		     git.tree_lookup(&before, repo, &parent->node.tree) == 0 &&
		     git.tree_lookup(&after, repo, &s->node.tree) == 0 &&
		     git.diff_tree_to_tree(&diff, repo, before, after,
					   &options) == 0 &&
		     pick_rename(diff, odb, s, parent);

	git.diff_free(diff);
	git.tree_free(after);
	git.tree_free(before);
	git.odb_free(odb);
	return known;
}

/* If the parent has the very same file, it takes all the lines. */
static void pass_all_if_same(struct suspect *s, struct suspect *parent)
{
	if (s->lines.n && parent->path && id_eq(&parent->blob, &s->blob)) {
		parent->lines = s->lines;
		s->lines = (struct suspect_lines){ 0 };
	}
}

/* Hands lines on to the parents. False if one of them could not be read. */
static bool pass_to_parents(struct blame_walk *w, struct suspect *s)
{
	struct buf newer = { 0 }, older = { 0 };
	struct suspect heirs[PARENTS_MAX];
	struct commit_parents parents;
	bool exact;

	node_parents(w->repo, &s->node, &parents);
	exact = !parents.incomplete;
	for (size_t i = 0; i < parents.n; i++) {
		struct git_path_entry e;

		heirs[i] = (struct suspect){ .node = parents.v[i] };
		if (!entry_at(w->repo, &parents.v[i].tree, span_of(s->path),
			      &e)) {
			exact = false;
		} else if (is_file(&e)) {
			heirs[i].path = xstrdup(s->path);
			heirs[i].blob = e.id;
		}
		pass_all_if_same(s, &heirs[i]);
	}
	for (size_t i = 0; i < parents.n && s->lines.n; i++) {
		if (!heirs[i].path)
			exact &= find_rename(w->repo, s, &heirs[i]);
		pass_all_if_same(s, &heirs[i]);
	}
	for (size_t i = 0; i < parents.n; i++) {
		if (s->lines.n && heirs[i].path)
			exact &= (newer.p || blob_content(w->repo, &s->blob,
							  FILE_MAX, &newer)) &&
				 blob_content(w->repo, &heirs[i].blob, FILE_MAX,
					      &older) &&
				 pass_lines(buf_span(&older), buf_span(&newer),
					    &s->lines, &heirs[i].lines);
		suspect_add(w, &heirs[i]);
	}
	buf_release(&older);
	buf_release(&newer);
	return exact;
}

/* Newest first, so that lines which a merge has parted meet again. */
static struct suspect take_newest(struct blame_walk *w)
{
	struct suspect *newest = w->suspects.v, taken;

	EACH (s, w->suspects)
		if (s->node.time > newest->node.time)
			newest = s;
	taken = *newest;
	*newest = w->suspects.v[--w->suspects.n];
	return taken;
}

static void walk(struct blame_walk *w)
{
	int64_t until = clock_steady() + WALK_FOR;

	while (w->suspects.n) {
		struct suspect s = take_newest(w);
		bool exact = clock_steady() < until && pass_to_parents(w, &s);

		if (s.lines.n)
			json_object_array_add(
				w->commits,
				node_describe(w->repo, &s.node.id, exact));
		EACH (line, s.lines)
			w->blamed[line->final] =
				(uint32_t)json_count(w->commits);
		suspect_release(&s);
	}
}

/* False if no start can be read. The blob stays zero if none has the file. */
static bool choose_start(git_repository *repo, json_object *request,
			 struct suspect *first)
{
	bool readable = false;

	JSON_EACH (it, json_get(request, "starts")) {
		struct git_path_entry e;
		struct commit_node node;
		bool same;

		if (!node_named(repo, json_text(it.v, "").p, &node) ||
		    !entry_at(repo, &node.tree, span_of(first->path), &e))
			continue;
		readable = true;
		same = id_among(&e.id, json_get(request, "ids"));
		if (is_file(&e) && (same || id_is_zero(&first->blob))) {
			first->node = node;
			first->blob = e.id;
		}
		if (same)
			break;
	}
	return readable;
}

/* Gives the first suspect the lines that are no local edits. */
static bool pass_committed(git_repository *repo, const struct message *request,
			   struct suspect *first)
{
	struct buf blob = { 0 }, older = { 0 }, newer = { 0 };
	struct span content = buf_span(&request->bytes);
	size_t count = text_lines(content);
	struct suspect_lines all = { 0 };
	bool ok;

	for (uint32_t i = 0; i < count; i++)
		PUSH(all, (struct suspect_line){ i, i });
	if (id_among(&first->blob, json_get(request->head, "ids"))) {
		first->lines = all;
		return true;
	}
	ok = blob_content(repo, &first->blob, FILE_MAX, &blob);
	git_add_with_lf(&older, buf_span(&blob));
	git_add_with_lf(&newer, content);
	ok = ok && pass_lines(buf_span(&older), buf_span(&newer), &all,
			      &first->lines);
	free(all.v);
	buf_release(&newer);
	buf_release(&older);
	buf_release(&blob);
	return ok;
}

void answer_blame(struct open_repo *r, const struct message *request,
		  struct message *reply)
{
	struct suspect first = { .path = json_bytes(request->head, "path") };
	size_t count = text_lines(buf_span(&request->bytes));
	struct blame_walk w = { .repo = r->repo };

	if (!choose_start(r->repo, request->head, &first) ||
	    (!id_is_zero(&first.blob) &&
	     !pass_committed(r->repo, request, &first))) {
		suspect_release(&first);
		return;
	}
	w.commits = json_set_array(reply->head, "commits");
	w.blamed = xcalloc(count, sizeof(*w.blamed));
	suspect_add(&w, &first);
	walk(&w);
	buf_add(&reply->bytes, (struct span){ (const char *)w.blamed,
					      count * sizeof(*w.blamed) });
	free(w.blamed);
	free(w.suspects.v);
}
