#include "agent/notice/highlight.h"

#include "agent/pack/summary.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"

#define SEARCH_TIME (SECOND / 5)
#define SUBJECT_BYTES 60

void highlighter_release(struct highlighter *h)
{
	if (h->loaded)
		trait_rules_release(&h->rules);
}

static bool has_rules(struct highlighter *h)
{
	const struct composer *c = h->composer;

	if (h->loaded)
		return !h->failed;
	h->loaded = true;
	h->failed = trait_rules_load(&h->rules, c->settings->rules_dir) < 0;
	if (h->failed)
		error_clear();
	/* While items wait to be judged, they need the time more. */
	h->deadline = c->unchecked ? 0 : clock_steady() + SEARCH_TIME;
	return !h->failed;
}

static bool is_own_machine(const struct novelty *n)
{
	return n->kind == TRAIT_HOST &&
	       span_in(span_of(n->subject), "localhost 127.0.0.1 0.0.0.0");
}

/* A sentence that names a command may forbid it, and reads badly when cut. */
static bool is_prose(struct span line)
{
	return !line.n || !is_lower(*line.p) || span_has(line, "`") ||
	       span_ends(line, ".");
}

/* A program's name says little. */
static void add_first(struct buf *out, const struct novelties *news)
{
	EACH (n, *news) {
		bool quotes = n->kind == TRAIT_RISKY && n->text && !n->is_file;
		struct span text =
			span_trim(span_of(quotes ? n->text : n->subject));
		size_t size = MIN(text.n, SUBJECT_BYTES);

		if (n->kind >= TRAIT_PROGRAM || n->minor || is_own_machine(n) ||
		    (quotes && is_prose(text)) ||
		    (n->changed && n->kind != TRAIT_HOOK))
			continue;
		while (size < text.n && utf8_continues(text.p[size]))
			size--;
		buf_addf(out, "; %s %s: %.*s%s", n->changed ? "changed" : "new",
			 trait_kind_name(n->kind), (int)size, text.p,
			 size < text.n ? "..." : "");
		return;
	}
}

void highlight_update(struct buf *out, struct highlighter *h,
		      const struct update *u)
{
	struct update_summary summary;

	if (!has_rules(h))
		return;
	update_glance(&summary, h->composer->store, &h->rules, u, h->deadline);
	add_first(out, &summary.news);
	update_summary_release(&summary);
}

static void add_files(struct tree *out, struct store *s,
		      const struct version *v)
{
	struct version_files files = { 0 };

	if (v->skill)
		version_read_files(s, v, &files);
	EACH (f, files.tree) {
		struct tree_file moved = *f;
		char *path = version_file_path(v, f->path);
		const char *below =
			v->work_tree ? path_below(path, v->work_tree) : NULL;

		moved.path = below ? path + (below - path) : path;
		tree_add(out, &moved);
		free(path);
	}
	version_files_release(&files);
}

void highlight_items(struct buf *out, struct highlighter *h,
		     const struct recent_items *items)
{
	struct store *s = h->composer->store;
	struct tree before = { 0 }, after = { 0 };
	struct novelties news = { 0 };

	EACH (item, *items) {
		add_files(&before, s, &item->from);
		add_files(&after, s, &item->to);
	}
	tree_sort(&before);
	tree_sort(&after);
	if (has_rules(h)) {
		novelties_glance(&news, &h->rules, blob_load, s, &before,
				 &after, h->deadline);
		add_first(out, &news);
	}
	novelties_release(&news);
	tree_release(&before);
	tree_release(&after);
}
