#include "agent/revoke/cut.h"

#include <sys/stat.h>
#include <unistd.h>

#include "agent/revoke/joined.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/fence.h"
#include "scanner/text/mask.h"
#include "scanner/text/merge.h"
#include "scanner/text/plain.h"
#include "scanner/text/toml_frame.h"
#include "scanner/tree/frontmatter.h"

/* A note names this many runs of lines. */
#define RUNS_NAMED 12

/* An item's one file. Its lines are without the byte order mark. */
struct text_file {
	struct version_files files;
	struct buf bytes, decoded;
	struct lines lines;
};

/* The file that a step will write. */
struct new_file {
	struct buf text;
	struct file_map map;
	const char *line_end; /* for a last line that is last no more */
};

/* False if the content is not at hand. */
static bool read_lines(struct text_file *t, content_fn *load, void *context,
		       const struct tree_file *f)
{
	struct span rest, line;

	if (!tree_has_content(f) || load(context, &f->hash, &t->bytes) < 0)
		return false;
	for (rest = plain_decode(buf_span(&t->bytes), &t->decoded);
	     span_line(&rest, &line);)
		PUSH(t->lines, line);
	return true;
}

/* Content that has been forgotten is no error here. */
static int load_quietly(void *store, const struct digest *hash, struct buf *out)
{
	return blob_read(store, hash, out) ? -1 : 0;
}

static bool read_version(struct text_file *t, struct store *s, int64_t skill,
			 int64_t number)
{
	struct version v;
	bool read = version_get(s, skill, number, &v) &&
		    version_read_files(s, &v, &t->files) == 0 &&
		    read_lines(t, load_quietly, s, tree_main(&t->files.tree));

	version_release(&v);
	return read;
}

static void text_file_release(struct text_file *t)
{
	version_files_release(&t->files);
	lines_release(&t->lines);
	buf_release(&t->bytes);
	buf_release(&t->decoded);
}

static struct line_id first_written(const struct text_file *t, size_t line)
{
	return linemap_first_written(
		&t->files.map, (struct line_id){ t->files.version, 0, line });
}

/* Gives the part a fault unless the lines can be written back as they are. */
static void check_editable(struct part *part, const struct text_file *t)
{
	struct buf again = { 0 };

	plain_encode(&again, lines_text(&t->lines), buf_span(&t->bytes));
	if (!span_eq(buf_span(&again), buf_span(&t->bytes)))
		plan_fault(part, "its encoding is mixed, and is left as it is");
	plan_check_place(part);
	if (!part->fault)
		plan_check_in_use(part, part->path, "");
	buf_release(&again);
}

/* `from` has the version 0 if the line is to count as new. */
static void add_line(struct new_file *out, struct span line,
		     struct line_id from)
{
	if (out->text.n && !span_ends(buf_span(&out->text), "\n"))
		buf_adds(&out->text, out->line_end);
	out->line_end = span_ends(line, "\r\n") ? "\r\n"
			: span_ends(line, "\n") ? "\n"
						: out->line_end;
	buf_add(&out->text, line);
	file_map_add(&out->map, from.version ? LINE_KEPT : LINE_NEW, 1, from);
}

/* Adds the step that replaces `old`, whose content is `t`. Takes over `new`. */
static void add_step(struct plan *p, struct part *part,
		     const struct tree_file *old, const struct text_file *t,
		     struct new_file *new)
{
	struct tree_file f = *old;
	struct buf bytes = { 0 };
	struct step *step;
	struct stat st;

	plain_encode(&bytes, buf_span(&new->text), buf_span(&t->bytes));
	f.size = (int64_t)bytes.n;
	f.hash = plan_add_content(p, buf_span(&bytes));
	step = plan_replace(part, part->path, old, &f);
	PUSH(step->lines, new->map);
	if (lstat(part->path, &st) == 0 && st.st_nlink > 1) {
		step->in_place =
			f.type != TREE_MASKED && access(part->path, W_OK) == 0;
		plan_note(part, "its other hard links %s",
			  step->in_place ? "change with it"
					 : "keep the old text");
	}
	buf_release(&bytes);
	buf_release(&new->text);
}

/* "line 3" or "lines 3, 5-7"; NULL for none. The caller frees it. */
static char *name_lines(const uint8_t *verdicts, size_t n,
			enum line_verdict verdict)
{
	struct buf list = { 0 };
	size_t runs = 0, count = 0;
	char *text;

	for (size_t i = 0; i < n; i++) {
		size_t first = i;

		if (verdicts[i] != verdict)
			continue;
		while (i + 1 < n && verdicts[i + 1] == verdict)
			i++;
		count += i + 1 - first;
		if (runs++ >= RUNS_NAMED)
			continue;
		buf_addf(&list, "%s%zu", list.n ? ", " : "", first + 1);
		if (i > first)
			buf_addf(&list, "-%zu", i + 1);
	}
	text = count ? xformat("line%s %s%s", plural((int64_t)count),
			       buf_str(&list), runs > RUNS_NAMED ? ", ..." : "")
		     : NULL;
	buf_release(&list);
	return text;
}

/* Marks the lines around a block as `frame`, unless the whole block goes. */
static void keep_frame(uint8_t *verdicts, bool *frame, size_t open,
		       size_t close)
{
	bool stays = false;

	for (size_t i = open; i <= close; i++)
		stays |= verdicts[i] != VERDICT_REVOKED;
	for (size_t i = open; stays && i <= close; i += close - open)
		if (verdicts[i] == VERDICT_REVOKED) {
			verdicts[i] = VERDICT_CLEAN;
			frame[i] = true;
		}
}

/* An opening fence without what follows its marks. */
static struct span bare_fence(struct span line)
{
	size_t n = MIN(span_find(line, "```"), span_find(line, "~~~"));
	size_t start = n;

	while (n < line.n && line.p[n] == line.p[start])
		n++;
	return span_take(line, n);
}

/*
 * Without its fences, or the dashes around front matter, a line that stays
 * would mean something else. With `bare`, a revoked fence that stays is still
 * revoked if it has words after its marks.
 */
static void keep_frames(struct part *part, const struct text_file *t,
			uint8_t *verdicts, bool *frame, bool bare)
{
	struct frontmatter front;
	struct fence fence = { 0 };
	size_t body, open = 0;

	frontmatter_parse(&front, lines_text(&t->lines));
	body = front.body > 2 ? MIN(front.body - 1, t->lines.n) : 0;
	if (body > 1)
		keep_frame(verdicts, frame, 0, body - 1);
	if (memchr(verdicts, VERDICT_REVOKED, body))
		plan_note(part, "its front matter changes; check that it still "
				"says what you mean");
	for (size_t i = body; i < t->lines.n; i++) {
		if (!fence_next(&fence, t->lines.v[i]))
			continue;
		if (fence.n) {
			open = i;
			continue;
		}
		keep_frame(verdicts, frame, open, i);
		if (bare && frame[open] &&
		    bare_fence(t->lines.v[open]).n <
			    line_text(t->lines.v[open]).n)
			verdicts[open] = VERDICT_REVOKED;
	}
	frontmatter_release(&front);
}

static void check_removable(struct part *part, bool masked, struct span line)
{
	if (span_has(span_trim(line), "\r"))
		plan_fault(part,
			   "its line ends are mixed, and it is left as it is");
	if (masked && span_has(line, MASK))
		plan_fault(part, "a revoked line holds a secret that could not "
				 "be put back, so it is left as it is");
}

/* Finds what stays of revoked lines, given each line of a file in turn. */
struct remnants {
	struct revoke_check *check;
	struct joiner joiner;
	int64_t skill;
	bool toml;
	char quote; /* see toml_frame_next() */
	/* Of the last line: */
	struct buf text;
	struct line_id from;
};

static bool is_clean(struct remnants *r, struct line_id at)
{
	struct span text = buf_span(&r->text);
	uint8_t *copies = revoke_check_match(
		r->check, r->skill, at, &(struct lines){ .v = &text, .n = 1 });
	bool clean = *copies != COPY_SENTENCE;

	free(copies);
	return clean;
}

/* The user's words stay, as do fences, and a TOML string's key and quotes. */
static bool find_remnant(struct remnants *r, struct line_id at,
			 struct span line, bool revoked, bool frame)
{
	struct span text = span_trim(line);
	struct joined parts;

	buf_resize(&r->text, 0);
	r->from = (struct line_id){ 0 };
	if (r->toml)
		toml_frame_next(&r->quote, line, &r->text);
	if (revoked && frame && !r->text.n)
		buf_add(&r->text, bare_fence(line));
	if (revoked && !r->text.n &&
	    joined_split(&r->joiner, r->skill, at, line, &parts)) {
		buf_add(&r->text, span_take(line, (size_t)(text.p - line.p)));
		buf_add(&r->text, parts.own);
		r->from = parts.from;
	}
	if (!revoked || !r->text.n || !(frame || is_clean(r, at)))
		return false;
	buf_add(&r->text, span_skip(line, line_text(line).n));
	return true;
}

static void keep_lines(struct new_file *new, struct part *part,
		       struct revoke_check *c, const struct text_file *t,
		       const uint8_t *verdicts, const bool *frame)
{
	struct remnants r = { .check = c,
			      .joiner.descendants = &c->descendants,
			      .skill = part->skill,
			      .toml = span_ends(span_of(part->path), ".toml") };
	uint8_t *shortened = xcalloc(t->lines.n + 1, 1);
	const struct line_id unwritten = { 0 };
	char *named;

	for (size_t i = 0; i < t->lines.n; i++) {
		struct line_id at = { t->files.version, 0, i };
		bool revoked = verdicts[i] == VERDICT_REVOKED;

		if (find_remnant(&r, at, t->lines.v[i], revoked, frame[i])) {
			add_line(new, buf_span(&r.text), r.from);
			shortened[i] = VERDICT_REVOKED;
		} else if (!revoked) {
			add_line(new, t->lines.v[i],
				 frame[i] ? unwritten : first_written(t, i));
		}
	}
	if ((named = name_lines(shortened, t->lines.n, VERDICT_REVOKED)))
		plan_note(part, "keeps the part of %s that is not the source's",
			  named);
	joiner_release(&r.joiner);
	buf_release(&r.text);
	free(shortened);
	free(named);
}

static void plan_lines(struct plan *p, struct part *part,
		       struct revoke_check *c, const struct text_file *t,
		       uint8_t *verdicts)
{
	const struct tree_file *f = tree_main(&t->files.tree);
	bool masked = f && f->type == TREE_MASKED;
	bool *frame = xcalloc(t->lines.n + 1, sizeof(*frame));
	struct new_file new = { .line_end = "\n" };
	char *revoked;

	/* The last line of a masked text is its hash, and not in the file. */
	if (masked && t->lines.n)
		verdicts[t->lines.n - 1] = VERDICT_CLEAN;
	keep_frames(part, t, verdicts, frame, revoke_check_is_containing(c));
	if (!(revoked = name_lines(verdicts, t->lines.n, VERDICT_REVOKED)))
		goto out;
	check_editable(part, t);
	for (size_t i = 0; i < t->lines.n; i++)
		if (verdicts[i] == VERDICT_REVOKED)
			check_removable(part, masked, t->lines.v[i]);
	plan_note(part, part->fault ? "take out %s yourself" : "takes out %s",
		  revoked);
	if (part->fault || !f)
		goto out;
	keep_lines(&new, part, c, t, verdicts, frame);
	add_step(p, part, f, t, &new);
out:
	free(revoked);
	free(frame);
}

/* A revoked sentence goes wherever else it stands in the file. */
static void revoke_repeats(const struct text_file *t, uint8_t *verdicts)
{
	struct table revoked = { 0 };

	for (size_t i = 0; i < t->lines.n; i++)
		if (verdicts[i] == VERDICT_REVOKED &&
		    span_trim(t->lines.v[i]).n >= SENTENCE_BYTES)
			table_add(&revoked, span_trim(t->lines.v[i]));
	for (size_t i = 0; i < t->lines.n; i++)
		if (verdicts[i] == VERDICT_DOUBTED &&
		    table_get(&revoked, span_trim(t->lines.v[i])))
			verdicts[i] = VERDICT_REVOKED;
	table_release(&revoked, NULL);
}

void cut_plan(struct plan *p, struct revoke_check *c,
	      const struct version *latest)
{
	struct part *part = plan_add_part(p, latest);
	struct text_file t = { 0 };
	uint8_t *verdicts;
	char *doubted;

	part->basis = latest->number;
	if (!read_version(&t, p->store, latest->skill, latest->number))
		plan_fault(part, "the record does not hold its text");
	verdicts = revoke_check_lines(c, latest, &t.lines);
	if (!c->source.version)
		revoke_repeats(&t, verdicts);
	plan_lines(p, part, c, &t, verdicts);
	doubted = name_lines(verdicts, t.lines.n, VERDICT_DOUBTED);
	if (doubted && c->strict)
		plan_fault(part,
			   "the evidence is too weak to take out %s; edit it "
			   "yourself",
			   doubted);
	else if (doubted)
		plan_note(part, "keeps %s, which may also be from the source",
			  doubted);
	if (!part->steps.n)
		plan_fault(part, "its revoked lines cannot be told from the "
				 "rest; edit it yourself");
	free(doubted);
	free(verdicts);
	text_file_release(&t);
}

void cuts_find(const struct operations *list, struct cuts *out)
{
	for (size_t i = list->n; i; i--) {
		const struct operation *op = &list->v[i - 1];

		EACH (part, op->parts)
			if (op->revocation && !part->undoes &&
			    part_done(part) && part_edits_file(part) &&
			    !part_undone(list, op, part))
				PUSH(*out, (struct cut){ op, part });
	}
}

/* The file on either side of a cut. */
struct cut_texts {
	struct text_file before, after;
	bool *taken; /* for each line of `before` */
};

/* False if the record no longer holds both. Release them either way. */
static bool cut_texts_read(struct cut_texts *ct, struct store *s,
			   const struct part *done)
{
	*ct = (struct cut_texts){ 0 };
	if (!read_version(&ct->before, s, done->skill, done->prior_version) ||
	    !read_lines(&ct->after, load_quietly, s, done->steps.v->after.v))
		return false;
	ct->taken = merge_find_taken(&ct->before.lines, &ct->after.lines);
	return true;
}

static void cut_texts_release(struct cut_texts *ct)
{
	text_file_release(&ct->before);
	text_file_release(&ct->after);
	free(ct->taken);
}

bool cut_is_upheld(const struct cut *cut, struct revoke_check *c)
{
	struct store *s = c->lineage.store;
	struct version v = { 0 };
	struct cut_texts ct;
	bool upheld = false;

	if (cut_texts_read(&ct, s, cut->part) &&
	    version_get(s, cut->part->skill, cut->part->prior_version, &v) &&
	    !revoke_check_spares(c, &v)) {
		uint8_t *verdicts = revoke_check_lines(c, &v, &ct.before.lines);

		for (size_t i = 0; i < ct.before.lines.n; i++)
			upheld |= ct.taken[i] && verdicts[i] == VERDICT_REVOKED;
		free(verdicts);
	}
	version_release(&v);
	cut_texts_release(&ct);
	return upheld;
}

/* Returns false if `now` has all the lines again already. */
static bool put_back(struct new_file *out, const struct cut_texts *ct,
		     const struct text_file *now)
{
	struct merged_lines merged = { 0 };
	bool restores = merge_back(&merged, &ct->before.lines, &ct->after.lines,
				   &now->lines);

	EACH (line, merged) {
		const struct text_file *from =
			line->restored ? &ct->before : now;

		add_line(out, from->lines.v[line->index],
			 first_written(from, line->index));
	}
	free(merged.v);
	return restores;
}

/* Reads the file as the plan will leave it. NULL if that is not at hand. */
static const struct tree_file *read_planned(struct text_file *t, struct plan *p,
					    const struct version *latest)
{
	const struct step *last = NULL;

	EACH (part, p->op.parts)
		if (part->skill == latest->skill && part_edits_file(part))
			last = part->steps.v;
	if (!last)
		return read_version(t, p->store, latest->skill, latest->number)
			       ? tree_main(&t->files.tree)
			       : NULL;
	PUSH(t->files.map, (struct file_map){ 0 });
	EACH (run, *last->lines.v)
		file_map_add(t->files.map.v, run->change, run->count,
			     run->from);
	return read_lines(t, plan_load, p, last->after.v) ? last->after.v
							  : NULL;
}

void cut_plan_undo(struct plan *p, const struct cut *cut)
{
	struct part *part = plan_add_undo_part(p, cut->op, cut->part);
	struct new_file new = { .line_end = "\n" };
	const struct tree_file *f = NULL;
	struct text_file now = { 0 };
	struct version latest;
	struct cut_texts ct;
	bool held = cut_texts_read(&ct, p->store, cut->part);

	if (version_latest(p->store, part->skill, &latest)) {
		str_set(&part->path, latest.path);
		str_set(&part->name, latest.name);
	}
	if (held && (f = read_planned(&now, p, &latest)))
		check_editable(part, &now);
	else if (latest.change != CHANGE_REMOVED)
		plan_fault(part, "the record does not hold its text");
	else if (latest.checkout)
		plan_note(part, "it is put away, so its lines stay out");
	else
		plan_fault(part, "it has been removed; restore it first");
	if (f && !part->fault && put_back(&new, &ct, &now)) {
		add_step(p, part, f, &now, &new);
	} else {
		buf_release(&new.text);
		free(new.map.v);
	}
	plan_drop_empty_part(p);
	version_release(&latest);
	text_file_release(&now);
	cut_texts_release(&ct);
}
